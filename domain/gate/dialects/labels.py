"""The labels of a scratchpad, such as `Thought:`, which several dialects share."""

from ...jsonvalue import JsonObject
from ..grammars.site import NAME, CallSite
from .dialect import Answer, End, Form, Placement, Reasoning


def label(words: str) -> str:
    """A label such as `Action:`, which models also number, set in bold and end with a full-width colon."""
    return rf"{words}(?: ?\d{{1,3}})?\*{{0,2}} ?[:：]\*{{0,2}}"


class _Unreadable:
    def read(self, site: CallSite) -> bool:
        return False

    def write(self, arguments: JsonObject) -> str:
        return ""


def refused(opens: str, place: Placement = "anywhere") -> Form:
    """An attempt at a call that is too far from the format to run, and must not pass as an answer."""
    return Form(opens, _Unreadable(), place=place)


ACTION, FINAL, OBSERVATION = label("Action"), label("Final [Aa]nswer"), label("Observation")

FENCED_TOOL_CALL = r"\s{0,40}```(?:python|py)?\s{0,40}(?=tool_call ?[(（])"
"""What follows the name in a call of ChatGLM3's."""
BEFORE_NAME, AFTER_NAME = r"(?:<|\*\*|`)", r"(?:>|\*\*|`)?[:：]?"
DAMAGED_FENCE = r"[ \t]*\r?\n(?:```|~~~)\w{0,20}\s(?=[^`~]{0,200}\btool_call\(|\s{0,9}\w{0,9}\Z)"
"""The same with other code before `tool_call`, or cut off before it."""
_NAMED_FENCE = rf"(?<![\w.-]){BEFORE_NAME}?{NAME}(?:{AFTER_NAME}{FENCED_TOOL_CALL}|{DAMAGED_FENCE})"

THOUGHT = Reasoning(
    r"\*{0,2}" + label("Thought"),
    rf"(?=\*{{0,2}}(?:{ACTION}|{FINAL})|```(?:json)?\s*[\[{{]|\n[\[{{<]|<\|assistant\|>|{_NAMED_FENCE})",
    place="start",
    is_label=True,
)
FINAL_AFTER_THOUGHT = Answer(FINAL, after_reasoning=True)
"""For a reply that goes on from the prompt's own `Thought:`."""
INVENTED_RESULT = End(OBSERVATION, after_call=True)
ONLY_A_SIGNATURE = refused(
    r"(?:```\w{0,20}\s{1,9})?{tool}(?=\([^()\n]{0,500}\)\s{0,9}(?:```\s{0,9})?\Z)", "start"
)
"""`weather(city="Oslo")` as the whole reply."""
