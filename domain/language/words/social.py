"""Small talk."""

from ..phrases import Phrases

GREETING = Phrases(
    "(?:hi+|hello+|hey+|hiya|howdy|yo|greetings)(?: there| again| everyone| team)?",
    "good (?:morning|afternoon|evening|day)",
    "(?:is )?any(?:one|body) (?:there|here)|are you (?:still )?there|how are you(?: doing| today)?",
    "how'?s it going|what'?s up",
    "[你您]们?好|嗨|哈[喽啰罗]|喂|(?:早上|上午|中午|下午|晚上)好|早安?|还?在[吗么嘛]|在不在|有人在?[吗么]",
    "你好吗",
)
THANKS = Phrases(
    "(?:many )?thanks?(?: you| u)?(?: (?:so|very) much| a (?:lot|million|bunch)| again| anyway)?"
    "(?: for (?:your|the|all|that|this|everything|[a-z]+ing)[a-z' ]{0,25})?",
    "thx|thanx|ty|cheers|(?:i |much )?(?:really )?appreciated?(?: it| that| your help)?",
    "you(?:'ve| have)? been (?:very |so |really )?(?:helpful|great|a great help)",
    "that(?:'s| was| is) (?:very |really )?helpful",
    "(?:非常|十分|太|真是?)?(?:谢谢?|感谢|多谢)[你您]?们?(?:的?(?:帮助|帮忙|解答|耐心))?|辛苦[你您]?",
    "麻烦[你您]了|3q",
)
GOODBYE = Phrases(
    "(?:good ?)?bye(?: bye)?|see (?:you|ya)(?: later| soon)?|good ?night|take care",
    "have a (?:good|nice|great) (?:day|one|night)",
    "(?:that|it)(?:'s| is| will be|'ll be| would be|'d be) (?:all|everything)(?: i need(?:ed)?)?",
    "(?:that'?s|that is) it for (?:now|today)|nothing (?:else|more|further)",
    "i (?:don'?t|do not) need any(?:thing else|thing more| more help| further help)",
    "i'?m (?:done|all set)",
    "再见|拜拜?|回见|晚安|没事了|没有?(?:别的|其[他它]的?)(?:事|问题)?了",
)
IDENTITY = Phrases(
    "(?:who|what) are (?:you|u)|who (?:is this|am i (?:talking|speaking|chatting) (?:to|with))",
    "what(?:'?s| is) your name",
    "(?:are (?:you|u)|is this|am i (?:talking|speaking|chatting) (?:to|with)) (?:an? )?(?:real |actual )?"
    "(?:(?:ro|chat)?bot|human|person|ai|machine|real)(?: or [a-z ]{1,15})?",
    "what (?:else )?can (?:you|u) (?:do|help(?: me)? with)(?: for me)?|how can you help(?: me)?",
    "help(?: me)?|menu|can you help(?: me)?|i need (?:some )?help",
    "[你您](?:是谁|是哪位|叫什么(?:名字)?|是做什么的|是干[什么嘛]+的)",
    "[你您]是(?:不是)?(?:机器人|真人|人工|人|ai)(?:还是.{1,4})?吗?",
    "[你您]?都?(?:能|会|可以)(?:帮我)?[做干](?:些?什么|啥)|[你您]?有(?:什么|哪些)功能|帮助|菜单",
    "介绍一?下你?自己",
)
BANTER = Phrases(
    "(?:ha|he){2,}h?|lol|lmao|wow|oops|cool|nice|awesome|good (?:job|bot)|well done",
    "(?:i'?m )?(?:just|only) (?:kidding|joking)|jk",
    "you(?:'re| are) (?:so |very |really |pretty )?(?:funny|great|the best|smart|cute|awesome|amazing|nice"
    "|kind|slow|useless)(?: for a (?:ro)?bot)?",
    "i (?:love|like) you|(?:nice|lovely|beautiful) (?:weather|day)(?: today)?(?: isn'?t it)?",
    "how old are you|i see|got it|understood",
    "哈哈+|呵呵+|嘿嘿+|嘻嘻+|666+|厉害|太棒|真棒|不错|开个?玩笑的?|逗你的|笑死我?",
    "[你您][真好太挺很]+(?:逗|棒|聪明|可爱|厉害|有趣|有意思|幽默|搞笑|好|笨)",
    "今天天气[真好很挺]?(?:好|不错)|你吃饭?了[吗没]|你(?:多大|几岁)|知道了|明白|了解|收到|懂了",
)
JOKE = Phrases(
    "(?:tell|know|got|hear)(?: [a-z]+){0,3} jokes?|knock knock|(?:just|only) (?:kidding|joking)",
    "sing (?:me )?a song",
    "[讲说来听].{0,4}(?:笑话|段子)|开个玩笑|唱[首个]歌",
)
PLEASANTRY = Phrases(
    "ok|okay|great|perfect|good|alright|so|by the way|btw|mate|friend|bot|no|nope",
    "for (?:now|today)|right now",
    "好的?|好嘞|嗯|行|对了|客服|太好|真",
)
