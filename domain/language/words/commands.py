"""What customers say about the conversation itself."""

from ..phrases import Phrases

_PERSON = (
    "(?:(?:an?|the|your|some) )?(?:real |live |actual |human )?(?:human(?: being)?|person|people|agent"
    "|operator"
    "|representative|rep|someone|somebody|manager|supervisor|staff|customer (?:service|support)|support)"
    "(?: agent| rep| team| member| real| else)?"
)

# Small words that may stand around any command.
AROUND = Phrases(
    "ok|okay|um+|uh+|hm+|er+|so|hey|hi|no|right|alright|oh|maybe|really|for now|right now|for me",
    "you know what",
    "(?:can|could|may|would|will) (?:i|you|we)|i (?:want|need|would like|wanna)(?: to)?",
    "i'?d (?:like|rather)(?: to)?|let'?s|let me",
    "好的?|嗯|呃|额|还是|先|我们?|你|您|我[要想]|帮我|给我|能不能|可不可以|可以|能|一下|吗|么|快|赶紧|直接",
    "暂时",
)
CANCEL = Phrases(
    "(?:cancel|stop|abort|quit|exit|drop|scrap|scratch|forget(?: about)?)(?: (?:it|that|this)(?: all)?"
    "| (?:this|that|the|my) (?:request|task|process|whole thing))?",
    "never ?mind(?: that| it| this)?|nvm|leave it|don'?t bother|call it off|i give up",
    "i (?:don'?t|do not|no longer) want to (?:continue|do (?:this|that|it)|go on|proceed)(?: any ?more)?",
    "算了|算啦|罢了|作罢|取消(?:操作|这个|这次|刚才的|它|掉)?|停止?|停下|退出|放弃|结束|不[弄办搞做]了",
    "不继续了|不想[弄办搞]了|当我没说",
)
CANCEL_ALL = Phrases(
    "(?:cancel|stop|forget|drop) (?:everything|all|them all|both|all of (?:it|them))",
    "start (?:over|again|afresh)|reset|restart",
    "全?都(?:取消|算了|不[弄办]了)|全部取消|取消全部|取消所有|重新开始|从头来",
)
# These also make sense as the answer to "why?", so they cancel only where no free text is expected.
LOST_INTEREST = Phrases(
    "i(?:'ve| have)? changed my mind|i don'?t (?:want|need) (?:it|this|that|to)(?: any ?more)?",
    "not any ?more|no need|no thanks",
    "不想?要了|不用了|不需要了|不必了|改主意了",
)
DROP = Phrases(
    "forget(?: about)?|never ?mind|scrap|scratch|drop|abort|stop|skip|give up on|leave|no need (?:for|to)",
    "no longer",
    "算了|放弃|别管|停止|先?不用?(?=.{1,6}了)",
)
CANCEL_VERB = Phrases("cancel", "取消")
THE_THING = Phrases("it", "它|这个|这单|那就|(?<=取消)[吧掉]")
ACKNOWLEDGING = Phrases(
    "ok|okay|okey|k|kk|alright|all right|fine|good|great|perfect|👍|👌", "好[的滴嘞]?|嗯|恩|行"
)
RETRY = Phrases(
    "retry|resend|(?:try|send|submit|do)(?: it| that)? (?:again|once more|one more time)",
    "重试|(?:再|重新)(?:试|提交)试?一?[次下遍]?",
)
SKIP = Phrases(
    "skip(?: (?:it|that|this)(?: one| question| step| part)?| the question)?|pass|next(?: question)?",
    "move on|no comment|n a",
    "(?:i'?d |i would |i )?(?:rather|prefer) not(?: to)?(?: (?:say|answer|tell you|share|give)(?: it"
    "| that)?)?|leave (?:it|that) (?:blank|empty|out)",
    "i (?:don'?t|do not) want to (?:say|answer|tell you|share|give)(?: it| that| this)?",
    "(?:这[个项题步]|这个问题)?(?:跳过|略过)(?:这[个项题步]|这个问题)?|下一[个题步]|不想?[填说写答]",
    "不想?(?:回答|告诉你|提供)|不方便(?:说|透露|提供)?|留空|保密",
)
NOTHING = Phrases(
    "none|nothing(?: else| to add| special)?|not (?:needed|necessary)|(?:it )?doesn'?t matter",
    "i don'?t (?:care|mind|have (?:one|any))|whatever|no preference",
    "无|没有?|没什么|没啥|随便|都行|都可以|无所谓",
)
DONT_KNOW = Phrases(
    "i (?:do not|don'?t|can'?t|cannot) (?:know|remember|recall|find|have)(?: (?:it|that|one"
    "|the [a-z ]{1,20}|my [a-z ]{1,20}))?",
    "i (?:forgot|forget|lost)(?: it)?|no idea|dunno|idk|(?:i'?m )?not sure(?: yet)?",
    "i (?:do not|don'?t) know yet",
    "还?不知道|还?没想好|不记得|记不[得清住]|忘记?了|不清楚|找不到",
)
WAIT = Phrases(
    "wait|hold on|hang on|hold up|bear with me|brb|(?:i'?ll )?be right back|not yet",
    "(?:(?:give me|gimme|wait|just|hold on|hang on) )?(?:a|one|1|two|2|a few) (?:sec|second|moment|min"
    "|minute|mo|bit)s?",
    "(?:while |let me |lemme |i'?ll |i need to |i have to |i'?m )(?:go (?:and )?)?(?:check|look|find|see"
    "|think|get|grab|ask)(?:ing)?(?: (?:it|that|up|for|about|over|(?:the|my) [a-z]+(?: number)?))*",
    "稍[等候后](?:片刻|一?会儿?)?|等等|等我?一?(?:下|会儿?)|等我?[一两几]分钟|马上|别急|待会儿?",
    "(?:回头|以后|晚点|待会儿?|改天)?再说(?!一)",
    "(?:让|等)?我(?:先|再|去)*(?:找找看?|看看|查查|想想|问问|[找看查想问]一?下|考虑(?:考虑|一?下)?)|再想想",
    "考虑(?:考虑|一?下)",
)
REPEAT = Phrases(
    "(?:say|repeat) (?:that|it|this|the question|the last (?:message|thing)|what you (?:just )?said)"
    "(?: again| one more time| once more)?",
    "repeat|say again|come again|again|one more time|pardon(?: me)?|what|huh",
    "what (?:did you (?:just )?(?:say|ask)|was (?:that|the question))(?: again)?",
    "i (?:didn'?t|did not) (?:catch|hear|get|see) (?:that|it|you)|i missed that",
    "(?:再|重新)[说讲发]一?[遍次下]|重复一?[遍次下]?|重说|没[听看](?:清楚?|到|见)",
    "(?:刚才|刚刚)?[说问]的?是?(?:什么|啥)(?:来着)?|什么|啥",
)
EXPLAIN = Phrases(
    "why|how come|what for|for what|what do you mean(?: by [a-z ]{1,25})?|what does (?:that|this|it) mean",
    "explain(?: that| it| why)?",
    "i (?:don'?t|do not) (?:understand|get it)",
    "(?:is (?:that|it|this)|do (?:i|you)) (?:really )?(?:necessary|required|needed|have to)|like what",
    "such as|for example",
    "为什么|为啥|为何|干嘛|什么意思|啥意思|[不没]太?(?:明白|懂)|解释|(?:必须|一定)要?[填给说]?|比如|举个例子",
)
WHY_ASKED = Phrases(
    "why (?:do|would|are|must|should|did|does) (?:you|u|i) (?:even |really )?(?:need|want|ask|asking"
    "|have to|give|tell|provide|require)",
    "why(?:'s| is) (?:that|this|it|(?:my|the|an?) [a-z ]{1,20}) (?:needed|necessary|required|important)",
    "why does (?:it|that) matter",
    "what (?:do|will|would) you (?:need|want|use|do with)",
    "what(?:'s| is) (?:that|this|it|(?:my|the) [a-z ]{1,20}) (?:used )?for$",
    "do (?:you|i) (?:really )?(?:need|have to give)",
    "(?:为什么|为啥|为何|干嘛|干吗)你?们?[还需]?(?:要|问|得|填)",
    "[要问填].{0,10}(?:干什么|干嘛|干吗|干啥|做什么|有什么用|有啥用)",
)
WHERE_TO_FIND = Phrases(
    "(?:where|how) (?:do|can|would|should) i (?:find|get|see|look)",
    "what (?:format|does [a-z ]{1,20} look like)",
    "(?:在哪|哪里|哪儿|去哪|怎么)[里儿]?(?:可以|能)?[看找填]|什么格式",
)
WHAT_OPTIONS = Phrases(
    "(?:what|which)(?: [a-z]+){0,3} (?:are there|is there|(?:are|is) (?:available|on offer|possible|free)"
    "|do you (?:have|offer|do|stock|take|accept)|have you got|can i (?:choose|pick|have|get|use))",
    "(?:what are|what'?re|show|list|tell)(?: me)?(?: the| my| your| all)*(?: [a-z]+)? (?:options|choices)",
    "^(?:options|choices)$",
    "有(?:哪些|什么|啥|哪几|几种)|(?:哪些|什么).{0,4}(?:可以?选|能选)|(?:可以?|能)选(?:哪些|什么)",
)
OPTION_WORDS = Phrases(
    "options?|choices?|ones|kinds?|types?|else|other|available|choose|pick|from|there|offer|got|have|show",
    "list|tell",
    "选项|选择|可选|种类?|别的|其他|哪些|哪几|选|有",
)
RESUME = Phrases(
    "continue|resume|carry on|go on|keep going|(?:go |get |going )?back|return to|pick up|finish",
    "where were we|where we left off|i'?m back|(?:i'?m )?ready",
    "继续|接着|回到|返回|恢复|回来|说回",
)
RESUME_WORDS = Phrases(
    "to|with|it|that|the|my|earlier|previous|one|task", "刚才|之前|刚刚|那个|的|说|办|弄|事"
)
HANDOFF = Phrases(
    f"(?:talk|speak|chat)(?:ing)? (?:to|with) {_PERSON}",
    f"(?:transfer|connect|put|pass|hand) (?:me|this)(?: (?:through|over))? (?:to|with) {_PERSON}",
    f"(?:get|give) me {_PERSON}|(?:transfer|escalate) (?:me|this)",
    "[转找接换叫要]一?下?个?[接到]?(?:人工|真人)(?:客服|服务|坐席)?|人工(?:客服|服务)",
    "[转找接叫]一?下?(?:你们的?)?(?:客服|经理|主管)|[和跟](?:真人|人工|客服)(?:说|聊|沟通|对话)",
)
PERSON = Phrases(_PERSON, "人工|真人|客服")
NONE_OF_THESE = Phrases(
    "(?:none|neither)(?: of (?:these|those|them|the above)| one)?|something else|not (?:these|those)",
    "都不是|都不对|都不要|以上都不是|别的|其[他它]",
)
HEDGE = Phrases(
    "i guess|i suppose|i think so|maybe|perhaps|probably|possibly|not (?:so |too |really |quite )?sure",
    "unsure|i don'?t know|dunno|idk",
    "kind of|sort of|if you say so|whatever|let me think|think about it|later|hm+|um+|not yet",
    "再说|再看|再想|想想|考虑|也许|可能|大概|或许|应该|好像|不确定|不知道|不好说|随便|看情况|犹豫|差不多",
)
DONT_ASK = Phrases(
    "(?:don'?t|do not|no need to|without|stop|skip(?: the)?) (?:bother )?(?:ask|confirm|check"
    "|question)[a-z]*|no (?:questions|confirmation)",
    "(?:不用|不要|不必|无需|别)再?(?:跟我|和我|找我)?(?:问|确认)",
)
WHICH = Phrases("what|which|what'?s", "什么|啥|都")
GIVING_UP = Phrases("never ?mind|forget|scrap|scratch|leave|no", "算了|不")
# After a yes, any of these takes it back or attaches a condition.
DOUBT = HEDGE | Phrases(
    "wrong|mistake|different|错|but|if|unless|not|no|don'?t|wait|instead|another|other|first|only|too|also",
    "help|ask|know|tell|wondering|hello|hi",
    "但|不|别|如果|要是|先|再|只|也|另|问|[你您]$|确认一?下",
)
NOT_A_HANDOFF = Phrases(
    "(?:don'?t|do not|no|never) (?:want|need|have)|already|tried|was|were|yesterday|hours|when|what time",
    "不[要用想需]|别|无需|已经|[找转]过|几点|时间",
)
FORGET = Phrases("^(?:just |please |oh )?(?:forget|never ?mind)", "算了")
ANY_MORE = Phrases("any ?more|after all|request|thing", "的事")
REFUSING = Phrases(
    "no(?! (?:problem|worries))|nope|nah|not|(?:please )?(?:don'?t|do not)", "先?(?:不(?![错过])|别)"
)
