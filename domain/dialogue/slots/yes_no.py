"""Yes or no. Only a clear answer counts: a hedge, a question or "yes, but" is neither."""

import re
from typing import Literal

from ...jsonvalue import Json, JsonObject
from ...language.phrases import Phrases, plain_words
from ...language.text import in_language
from .base import Mention, Option, Slot, SlotContext

YES = Phrases(
    "(?:that|this|it)(?:'?s| is) (?:true|(?:much )?better|what i (?:want|need|meant?|asked for))",
    "(?:that|this|it)(?: would|'d| should) (?:work|do)|you(?:'re| are) (?:right|correct)|i accept",
    "accept(?:ed)?",
    "y|ye[sap]+|yeah|yup|yah|aye|ok|okay|okey|k|kk|sure|sure thing|for sure|correct|right|alright|all right",
    "true",
    "confirm(?:ed)?|i confirm|agreed?|i agree|approved?|affirmative|absolutely|definitely|certainly|exactly",
    "indeed|sure why not",
    "of course|go ahead|go for it|do it|do that|do so|please do|proceed|submit(?: it)?",
    "let'?s do (?:it|that|this)",
    "(?:(?:that|this|it|everything|all)(?:'?s| is| was| would be| will be|'d be| all)? )?"
    "(?:all |just |exactly )?(?:correct|right|fine|good|great|perfect|ok|okay)(?: (?:with|by|for) me)?",
    "(?:(?:that|this|it|all|everything) )?(?:sounds?|looks?|seems) (?:good|right|fine|great|correct"
    "|perfect)(?: to me)?",
    "(?:that|this|it) (?:works|will work|will do)(?: for me)?|works for me|that'?s it|you got it|i'?m sure",
    "no problem|👍|👌|✅",
    "是的?|对的?|對|好的?|好滴|好嘞|行|可以|嗯|恩|确认|確認|确定|確定|同意|没错|没问题|没有问题|当然|正确",
    "无误|妥",
    "就这样|就这么办|提交|麻烦了",
)
NO = Phrases(
    "n|no+|nope|nah|no way|negative|false|not really|not quite|not at all",
    "(?:absolutely|definitely|of course) not",
    "(?:(?:that|this|it)(?:'?s| is) )?(?:wrong|incorrect|not (?:right|correct|ok|okay|it))",
    "(?:i )?(?:do not|don'?t)(?: (?:do|want|need|submit|confirm)(?: (?:it|that|this|to|one))?)?|no need",
    "i'?d rather not",
    "i (?:disagree|decline)|decline|👎|❌",
    "不|否|不是的?|不对|不對|不行|不好|不可以|不要|不用|不需要|不必|不想|不同意|不确认|没有|没|错了|有误",
    "先不|先别|先不要|先不用|别",
)
_SHORT_YES = Phrases("i (?:do|am|would|have|will|did)|it (?:is|does|was)|please", "要的?|需要的?|有的?|想")
_BY_THE_WAY = "对了"  # Made of a yes and a particle, and more often a change of subject.
_TRAILS_OFF = re.compile(r"[?？…]|\.\.|。。")


def trails_off(text: str) -> bool:
    """Whether it ends as "嗯……" and "ok?" do, when someone is still thinking."""
    return _TRAILS_OFF.search(text) is not None


def yes_or_no(text: str) -> bool | None:
    """True or False if the whole text is a clear answer."""
    words = plain_words(text)
    if NO.consists_of(words):
        return False
    if not trails_off(text) and words != _BY_THE_WAY and YES.consists_of(words, also=_SHORT_YES):
        return True
    return None


_OPTIONS = (
    Option(value=True, label={"en": "Yes", "zh": "是"}),
    Option(value=False, label={"en": "No", "zh": "否"}),
)


class YesNoSlot(Slot):
    """Yes or no."""

    type: Literal["yes_no"] = "yes_no"

    def check(self, value: Json, context: SlotContext) -> bool:
        answer = self.only_mention(value, context) if isinstance(value, str) else value
        if not isinstance(answer, bool):
            raise self.refusal(zh="请回答“是”或“否”。", en="Please answer yes or no.")
        return answer

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        answer = yes_or_no(text)
        if answer is None and not trails_off(text) and _SHORT_YES.consists_of(plain_words(text)):
            answer = True
        return [] if answer is None else [Mention(0, len(text), answer)]

    def json_schema(self) -> JsonObject:
        return {"type": "boolean"}

    def show(self, value: Json, context: SlotContext) -> str:
        return in_language(_OPTIONS[0 if value else 1].label, context.language)

    def offered(self, context: SlotContext) -> tuple[Option, ...]:
        return _OPTIONS
