"""The labels of a scratchpad, such as `Thought:`, which several dialects share."""

from ..grammars.site import NAME
from .dialect import Answer, End, Reasoning


def label(words: str) -> str:
    """A label such as `Action:`, which models also number, set in bold and end with a full-width colon."""
    return rf"{words}(?: ?\d{{1,3}})?\*{{0,2}} ?[:：]\*{{0,2}}"


ACTION, FINAL, OBSERVATION = label("Action"), label("Final Answer"), label("Observation")

FENCED_TOOL_CALL = r"\s{0,40}```(?:python|py)?\s{0,40}(?=tool_call ?[(（])"
"""What follows the name in a call of ChatGLM3's."""
BEFORE_NAME, AFTER_NAME = r"(?:<|\*\*|`)", r"(?:>|\*\*|`)?[:：]?"
_NAMED_FENCE = rf"(?<![\w.-]){BEFORE_NAME}?{NAME}{AFTER_NAME}{FENCED_TOOL_CALL}"

THOUGHT = Reasoning(
    r"\*{0,2}" + label("Thought"),
    rf"(?=\*{{0,2}}(?:{ACTION}|{FINAL})|```(?:json)?\s*[\[{{]|\n[\[{{<]|<\|assistant\|>|{_NAMED_FENCE})",
    place="start",
    is_label=True,
)
FINAL_AFTER_THOUGHT = Answer(FINAL, after_reasoning=True)
"""For a reply that goes on from the prompt's own `Thought:`."""
INVENTED_RESULT = End(OBSERVATION, after_call=True)
