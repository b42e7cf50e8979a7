"""The words around a value."""

from dataclasses import dataclass

from ..phrases import POLITE, Phrases, following
from ..text import HAN

CORRECTING = Phrases(
    "actually|i meant?|meant|instead|rather|make (?:it|that)|change[ds]?|switch|update|edit|fix",
    "correct(?:ion)?|should (?:be|have been)|no|not|sorry|oops|but|wait",
    "改[成为到]?|换[成为到]?|重新|修改|更[改正]|应该是|其实|不对|不是|而是|还是|但是?|不过|等等|等一?下",
    "我是说",
    "说的是",
)
MISTAKE = Phrases(
    "wrong|incorrect|mistake|mistyped|typo|not (?:right|correct)|isn'?t (?:right|correct)|different|another",
    "[说写填给打输搞弄记发选]?错|不对|有误|重新?[填写选]|换一?个",
)
OWN_MISTAKE = Phrases(
    "gave|typed|told|entered|said|put|picked|chose|change|edit|fix|update",
    "[说写填给打输搞弄记选]错|改|换|重新",
)
# What stands just before a value that is being taken back, and just after.
NOT_BEFORE = Phrases(
    "(?:not|isn'?t|wasn'?t|instead of|rather than|(?:don'?t|do not|didn'?t) (?:want|mean|use)|can'?t (?:do"
    "|make))(?: (?:the|a|an|on|at|to|in|from|near|for|my|order|number))*",
    "(?:不是|不要|不用|并非|别用?)(?:订单)?",
)
NOT_AFTER = Phrases(
    "(?:is|was) (?:wrong|a mistake|a typo|no good)|(?:doesn'?t|does not|won'?t) work",
    "不对|不行|[说写填打]?错了|[改换][成为到]",
)
# What may stand around values in a message that is nothing but an answer.
AROUND = (POLITE | CORRECTING | MISTAKE | OWN_MISTAKE) | Phrases(
    "i|i'?(?:d|m|ll)|me|my|we|we'?(?:re|ll|d)|us|you|it|it'?s|its|that|that'?s|this|the|a|an|is|was|are|be",
    "will|would|can|could|there",
    "want|need|like|prefer|take|choose|pick|use|go|do|have|say|think|send|pay|move|set|let'?s|try|give|one",
    "ones|them|number|id|new|here",
    "to|of|for|on|in|at|by|with|from|until|about|around|how about|what about|only|also|plus|ok|okay|yes",
    "yeah|yep|sure|um+|uh+|so|maybe",
    "fine|good|great|works?|best|better|possible|items?|pieces?|pcs|units?|dollars?|bucks|euros?|pounds?",
    "yuan|rmb|usd|o'?clock",
    "我们?|你|是的?|的|要|想|选|用|把|给|帮我|在|从|到|至|和|跟|还有|这个?|那个?|一共|总共|大概|左右|好的?",
    "可以|行|嗯|对|号码?|新的?|为|来|去|有|定|订|约|刚才",
    "一?下|[个件只张位份条双台本瓶杯盒套间次元块钱号码人]|[退打转寄送发放][到回]",
)
# What joins a slot's name to its value: "the address is ...", "地址改成...".
IS = Phrases(
    "is|is that|is now|is actually|should be|will be|to|as", "应该是|是|为|[改换][成为到]|修改[成为]|写|填"
)
FROM = Phrases("from|leaving|departing|starting|out of", "从|由")
TO = Phrases("to|into|until|till|through|arriving|returning", "到|至|去|往|飞")
FROM_SLOTS = Phrases("from|origin|source|start|departure|depart|check ?in|pick ?up")
TO_SLOTS = Phrases("to|destination|target|end|arrival|return|check ?out|drop ?off|recipient")

# Words after a number, by the words in the key of the slot that they point to.
UNITS = (
    (
        Phrases("people|guests?|party|persons?|seats?|passengers?|travell?ers|adults?|diners|covers"),
        Phrases("people|persons?|guests?|adults?|of us|pax|seats?", "个?人|位|个?大人"),
    ),
    (Phrases("children|kids"), Phrases("child|children|kids?", "个?(?:小孩|孩子|儿童)")),
    (Phrases("nights?"), Phrases("nights?", "个?晚上?|夜")),
    (Phrases("days?"), Phrases("days?", "天")),
    (Phrases("hours?"), Phrases("hours?", "个?小时")),
    (Phrases("rooms?"), Phrases("rooms?", "间房?|个房间")),
    (Phrases("tickets?"), Phrases("tickets?", "张票?")),
    (Phrases("age"), Phrases("years? old", "岁")),
    (Phrases("rating|score|stars"), Phrases("stars?|out of (?:5|five|10|ten)", "颗?星|分")),
    (Phrases("size"), Phrases("码|号")),
    (
        Phrases("quantity|qty|count"),
        Phrases("items?|pieces?|pcs|units?|of them|copies", "[个件只张份条双台本瓶杯盒套]"),
    ),
)
MONEY = Phrases("dollars?|bucks|euros?|pounds?|yuan|rmb|usd|eur|gbp|cny", "元|块钱?")

ADDRESS = Phrases(
    "\\d+[a-z]? (?:(?!(?:at|to|in|on|for|from|the|an?) )[a-z0-9']+ ){1,4}(?:street|st|road|rd|avenue|ave"
    "|lane|ln|drive|dr|way|boulevard|blvd"
    "|court|place|square|close|terrace)",
    "[省市区县镇].{0,12}[区路街道巷村]|[路街道巷弄] ?[\\d一二三四五六七八九十]+ ?号",
)
PROBLEM = Phrases(
    "broken?|crack(?:ed|s)?|damaged?|defective|faulty|scratch(?:ed|es)?|torn|ripped|dented|stain(?:ed|s)?",
    "leak(?:s|ing|ed)?|missing|smashed|shattered",
    "wrong|late|dead|fake|poor|bad|expired|stolen|lost|hurts?|pain|stopped|mistake|changed my mind|quality",
    "cheaper|too [a-z]+|not (?:as|what|working)",
    "(?:doesn'?t|does not|didn'?t|did not|won'?t|isn'?t|don'?t|do not|no longer|never) (?:[a-z]+ )?(?:work"
    "|fit|like|need|want|turn|charge|match|start|arrive)[a-z]*",
    "^(?:it|they|the [a-z]+(?: [a-z]+)?) (?:is|are|was|were|has|have|came|arrived|keeps|smells|looks)",
    "^it'?s [a-z]+",
    "^(?:my|our) [a-z]+(?: [a-z]+)? (?:is|are|was|were|has|have|got|changed)|^plans changed",
    "^(?:i|we)(?:'m|'re|'ve| am| are| have)? (?:just )?(?:found|bought|ordered|got|received|sick|ill|busy"
    "|can'?t|cannot)",
    "flickers?|noisy|unhappy|disappointed|not (?:happy|satisfied|good)|useless|terrible|awful|no sound",
    "杂音|异味|难[用看吃]|掉[色漆毛]|不灵|失灵|有事|生病|变了|买[多重贵]|多买|重复|坏|破|碎|裂|损|漏|瑕疵",
    "划痕|质量|故障|假货|过期|丢|疼|痛|色差",
    "[发买拍]错|少[了发]|有问题|没声音",
    "太[大小长短紧松贵慢差]|[大小]了",
    "不(?:合适|合身|喜欢|想要|好用|能用|满意|工作|亮|响|符|一样|需要了)|[用开充连]不[了上进]",
)


@dataclass(frozen=True, slots=True)
class TextKind:
    """A kind of free text that can be recognised without having been asked for."""

    slots: Phrases
    """Words in the key of a slot that holds it."""
    lead_in: Phrases | None = None
    """What introduces it."""
    shape: Phrases | None = None
    """What gives it away with no introduction."""


_AREA = "city|town|country|location|area"
_VENUE = "restaurant|hotel|venue|store|cinema|clinic"
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_HEAD = "(?:$| of)"  # The last word of a key says what it holds, but in "city of birth" the first does.

REASON = TextKind(
    Phrases("reason|problem|issue|complaint|symptoms?|fault|description|details|why"),
    Phrases("because(?: of)?|cause|due to", "因为|由于"),
    PROBLEM,
)
TEXT_KINDS = (
    REASON,
    TextKind(
        Phrases("(?:recipient|payee|beneficiary)(?: name)?$"),
        Phrases(
            following("\\d ", "dollars ", "bucks ", "euros ", "pounds ", "money ") + "to",
            "(?:[转汇付打寄]|[块元钱])给",
        ),
    ),
    TextKind(
        Phrases("address"),
        Phrases(
            "(?:send|ship|deliver)(?: it| them| this)? to|i live at|i(?:'ve)? moved to",
            "改?[寄送发][到往至]|我住在?|搬到了?",
        ),
        ADDRESS,
    ),
    TextKind(
        Phrases("^(?:(?:full|first|last|customer|guest|patient|contact|your) )?name$"),
        Phrases("my name(?:'s| is)|call me|under(?: the name(?: of)?)?", "我叫|我的?名字[是叫]"),
    ),
    TextKind(Phrases(f"(?:{_AREA}|{_VENUE}|place|destination|origin|station|airport|branch|name){_HEAD}")),
)
# What stands before a proper name, by the words in the key of the slot that it is for.
NAMED_AFTER = (
    (Phrases("(?:recipient|payee|beneficiary)(?: name)?$"), Phrases("to")),
    (Phrases(f"destination(?: (?:{_AREA}))?$|^(?:to|arrival) (?:{_AREA})$"), Phrases("to")),
    (Phrases(f"origin(?: (?:{_AREA}))?$|^(?:from|departure) (?:{_AREA})$"), Phrases("from")),
    (Phrases(f"(?:{_AREA}){_HEAD}"), Phrases("in|near|around|close to")),
    (Phrases(f"(?:{_VENUE})(?: name)?$"), Phrases("at")),
)
# Words that have a capital, and name no person or place.
NO_NAME = Phrases(
    "(?:mon|tues|wednes|thurs|fri|satur|sun)days?|christmas|easter|noon|midnight|english|chinese",
    following("in ", "on ", "to ", "from ", "around ") + f"(?:{_MONTH})|(?:{_MONTH})(?= \\d)",
)
# An answer that only refers to something said before.
REFERRING = Phrases("there|here|same|that|this|it|him|her|them|^the [a-z]+$")
# What may open an answer in free text without being part of it, and what may come before that.
ANSWER_OPENING = Phrases(
    "it'?s|it is|that'?s|i'?m|i am|this is|make it|use|to|in|at|from|near|around|called|try",
    "^(?:我是|就?是)|[改换][成为到]|^我?[想要]?[在去到从]",
)
BEFORE_AN_ANSWER = AROUND | Phrases(
    "am|going|heading|leaving|look|looking|search|find|live|staying|somewhere|something|anything|get|close"
)
OTHER_UNITS = Phrases(
    "(?:second|minute|hour|day|night|week|month|year|time)s?|[ap]m|percent|%",
    "个?(?:月|小时|星期)|[天周年次点号日晚]|分钟",
)
SECOND_THOUGHT = Phrases("no|sorry|i mean|actually|make (?:it|that)", "不对|不|还是|改成")
IN_ADDITION = Phrases("too|also|as well|another|add", "也|还有|还要|另一?[个单]|再加?|加上")
# What may stand between a slot's name and its value: "the address of my order to ...".
OWNER = Phrases("(?:of|for|on)(?: (?:my|the|this|that))?(?: [a-z]+)?(?: [a-z]*\\d[a-z\\d-]*)?", "帮我|给我")
NO_VALUE = MISTAKE | Phrases("changed?|something else|somewhere else|what|where", "别的|其[他它]|什么|哪里?")
ARTICLES = Phrases("the|my|a|an|this|that|it|one", "这个?|那个?|的")
CHANGING = Phrases(
    "actually|no|sorry|yes|but|instead|make (?:it|that)|(?:change|switch)(?: it)? to|i meant?|it'?s",
    "it should be|(?:ok|okay|yeah|yep|sure|right|对的?|是的|嗯|可以|行|没错)(?=[, ])",
    "不对|好的|但是?|不过|其实|(?:应该)?是|还是|[改换][成为到]?",
)
HEDGED_NUMBER = POLITE | Phrases(
    "around|about|say|maybe|how about|let'?s say|make it|is fine|works", "大概|左右"
)
REMOVING = Phrases(
    "not|remove|drop|without|keep|leave out|take off|don'?t", "不要|不用|去掉|删掉|除了|留[下着]"
)
EITHER = Phrases("or|not", "或者?|还是|不是")
SOMETHING = Phrases("something|things?|stuff|items?|products?|order", "东西|商品|订单|[几一些点]件?")
ID_LIKE = Phrases("[a-z]{1,4}-?\\d[a-z0-9-]*|\\d{4,}")
# What may be left of "yes, I'm fine with a window seat" when the slot's name is taken out.
CONTENT_WITH = Phrases(
    "(?:i'?m|i am|we'?re|we are) (?:fine|ok|okay|happy|good) with|i (?:want|need|would like)|i'?d like",
    "(?:is|are|would be|will be) (?:fine|ok|okay|good|great|nice|perfect)|works?(?: for (?:me|us))?",
)
WITH = Phrases("with|add|include|including|(?:want|need|like)(?: an?| the)?", "需?要|含|带|加上?")
WITHOUT = Phrases(
    "without|no|(?:don'?t|do not) (?:want|need)(?: an?| the| any)?|remove(?: the)?",
    "不需?要|不[含带加用]|无需?|去掉",
)
# A clause that says which thing is meant, or how soon it is wanted, is no reason.
POINTING = Phrases(
    "the (?:[a-z]+ )?one|(?:number|id) (?:is|was)|^it'?s (?:order|number|for|from|[a-z]*\\d+)|urgent|hurry",
    "as soon as",
    "^(?:it is|it was) (?:order|number|[a-z]*\\d+)",
    "(?:bought|ordered|placed|from)(?: it)?(?: [a-z0-9]+){0,2} (?:yesterday|today|last [a-z]+|ago)$",
    "尽快|急|快点|那[个单件]$|[单编]号",
)
INSTEAD = Phrases(
    "instead|(?:i'?d|would) rather|make it|switch to|change (?:it |that )?to", "[改换][成为]|还是"
)
A_THING = Phrases("(?:the|my|both|these|those|all) [a-z]+", f"[{HAN}]")
COMPLAINT = Phrases("^not (?:happy|satisfied|good|working|as|what)|any ?more$", "不(?:想|需)?要了|不好用")
RESTATING = Phrases("actually|i meant?", "其实|我是说")
AFTER_A_NAME = Phrases("from|for|on|at|please|tomorrow|today", "[$¥€£]|\\d+")
