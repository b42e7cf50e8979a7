"""The shape of a sentence, and the language that it is in."""

from ..phrases import POLITE, Phrases, following

QUESTION = Phrases(
    "^(?:(?:so|and|but|also|ok|okay|hey|wait|btw|by the way|actually|first) )*(?:(?:what|where|when|who|how"
    "|why)(?:'?s)?|which"
    "|(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have) (?:i|you|u|we|it|my|the|there"
    "|they|this|that|your|[a-z]*\\d+))",
    "(?:ask|know|wondering|tell me|check|see) (?:about|what|where|when|who|how|why|if|whether)",
    "吗|[呢么没]$|请问|问问|问一?下|想问|想知道|(?<![没不])(?:什么|怎么|啥)(?!都|也)|怎样|如何",
    "哪(?![里儿]?都)|谁|多[少久长大远]|(?<![好没了])几[天个点号时]|是不是|能不能|可不可以|有没有|是否",
)
REQUEST = Phrases(
    "(?:i|we) (?:also |just |really |still |first )?(?:want|need|wanna|would like|have to)",
    "(?:i|we)'?d (?:also )?(?:like|rather)",
    "(?:can|could|would|will) (?:you|u|i)|help me|let'?s|instead",
    "^(?:(?:please|pls|just|now|first|also|actually|and|then|wait|ok|oh) )*(?:track|check|cancel|change"
    "|update|book|reserve|show|find|get|give"
    "|send|make|open|close|look|tell|pay|buy|start|set|add|remove|report|schedule|reschedule|renew|transfer",
    "return|switch)",
    "(?<![不没])(?:我[还也再先]?[要想]|想要)|^[就还也]?想|帮我|帮忙|给我|麻烦|请|顺便",
    "^[先再]?(?:查|看看|看一?下|改|修改|取消|预[约订定]|申请|办理|订)",
)
FOR_A_FIGURE = Phrases("^when|how (?:long|soon|many|much)", "多[久少长]|几[天个]|(?:什么|啥)时候|何时")
IT = Phrases("it|its|this|these|they", "它|这[个款件]?")
MINE = Phrases("my|mine|our", "我的|我[买订]的|我[这那]")
NOT_WANTED = Phrases(
    "(?:don'?t|do not|didn'?t|did not|no longer|never) (?:really )?(?:want|need|mean|ask|asked|say|said)",
    "(?:i'?m|i am|it'?s|it is|this is) not (?:asking|looking|trying|after|about|here|an?)",
    "^(?:please )?(?:not|no|don'?t|do not)|no need|rather than|instead of",
    "(?<![是要])不(?:是|要|想|用|需要|打算|必)|没有?(?:说|想|要|打算)|^[先请]?别|无需|先不",
    "^我?不(?=.{1,4}了)",
)
FOLLOW_UP = Phrases(
    "^(?:(?:and|ok|okay|so|but) )*(?:what|how) about|^(?:and )?what if|^and",
    "^(?:is it the )?same (?:for|with)|^even (?:if|for)",
    "^(?:那么?|还有|如果|要是).{1,20}[呢吗]$|^.{1,10}呢$",
)
# What is left of a request when its subject is taken away.
FUNCTION_WORDS = POLITE | Phrases(
    "i|i'?(?:d|m|ll|ve)|me|my|mine|we|our|us|you|u|your|it|it'?s|its|this|that|that'?s|these|those|them|the",
    "a|an|some|one",
    "is|are|am|was|were|be|been|do|does|did|have|has|had|can|could|would|will|should|may|to|of|for|on|in|at",
    "with|about|from|by|as",
    "want|wanna|need|like|help|get|go|ahead|let'?s|let|make|also|too|first|so|but|or|ok|okay|yes",
    "yeah|hi|hello|hey|there",
    "instead|only|really|again|another|possible|asap|quickly|know|ask|tell|wondering|btw|way|wait|kindly",
    "give|right now|at the moment|currently",
    following("what", "where", "when", "who", "how") + "'s",
    "我们?|[你您]们?|的|要|想|想要|需要|帮忙?|给|把|一?下|一?个|这个?|那个?|它|是|吗|么|也|还|再|先|只是?",
    "顺便|另外|然后|对了",
    "可以|能|能不能|请问|问问?|知道|[你您]好|好的|嗯|直接|赶紧|现在|办理?|申请|进行|掉",
    "(?<=[改换])[成为到]",
)
# Where one part of a message ends and the next begins.
JOINT = Phrases(
    "and (?:also|then)|and|also|then|but|plus|because|cause|since|by the way|btw|after that",
    "顺便|另外|然后|还有|并且|而且|同时|但是|不过|而是|因为|以及|接着再|再(?=帮|给|查|把|[退改订])",
)

ENGLISH_GRAMMAR = frozenset(
    """
    i i'd i'm i'll i've me my you your we it it's this that the is are was were do does did don't doesn't
    didn't not can could would will have has want need what what's where where's when who how why which
    to for too never cancel change track check
    """.split()  # noqa: SIM905
)
CHINESE_GRAMMAR = Phrases("[我你您吗呢吧了的请帮想要]|什么|怎么")
# English that Chinese speakers use without changing language.
BORROWED = frozenset({"ok", "okay", "yes", "no", "hi", "hello", "bye", "thanks", "sorry", "please"})
CHINESE_NAME = Phrases(
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁沈姚卢钟]\\w{1,2}"
)
LANGUAGE_REQUESTS = {
    "en": Phrases("english", "英[语文]"),
    "zh": Phrases("chinese|mandarin", "中文|汉语|普通话"),
}
SPEAK = Phrases(
    "can|could|do|you|we|i|speak|talk|reply|answer|switch|use|in|to|let'?s|continue|write",
    "说|讲|用|换成?|切换到?|回[答复]|你|能|会|可以|吗",
)
# A wish that is told as history asks for nothing now.
PAST = Phrases("wanted|tried|was going to|had to|used to", "本来|原本|之前|当时|曾经")
ALSO = Phrases("also|by the way|btw|and", "另外|顺便|还有|对了")
