"""The two formats that a prompt teaches to any chat model: ReAct, and LangChain's structured chat."""

from ..grammars.json import JSON, JSON_OR_TEXT
from ..grammars.python import PYTHON
from .dialect import Answer, Dialect, Form, Skip
from .labels import (
    ACTION,
    FINAL,
    FINAL_AFTER_THOUGHT,
    INVENTED_RESULT,
    OBSERVATION,
    ONLY_A_SIGNATURE,
    THOUGHT,
    label,
    refused,
)

_INPUT = r"\*{0,2}" + label(r"Action(?: \d{1,3})?[ _][Ii]nput")
_NEXT_LABEL = rf"(?=\s?\*{{0,2}}(?:{OBSERVATION}|{FINAL})|\n\*{{0,2}}(?:{label('Thought')}|{ACTION})|<\|)"
# Action: `weather`
_ANY_TOOL = ACTION + r"""\s*(?!None\b|N/A)[`"'\[*]{0,2}{name}(?:\(\))?[`"'\]*]{0,2}"""
_KNOWN_TOOL = _ANY_TOOL.replace("{name}", "{tool}")
# Action: Look It Up
_IN_WORDS = ACTION + r"\s*(?!None\b|N/A|Final Answer)(?P<name>[^\s{`][^\n{`]{0,80})\n"
# ```json [{  The brace is doubled by a model that copies it from a prompt template.
_BLOB = r"\s*(?:```\w{0,20}\s*)?(?:\[\s*)?\{\{?\s*"
_ACTION_KEY = r"""["'“]?action(?:_input)?["'”]?\s*[:：]"""
# ```json {"action":
_FENCED_ACTION = rf"(?=```\w{{0,20}}\s*(?:\[\s*)?\{{\s*{_ACTION_KEY})"
_THEN_INPUT = r'\s*"[^"\n]{1,128}",\s*"action_input"'

_LABELS = (
    THOUGHT,
    Answer(r"\*{0,2}" + FINAL, place="start"),
    Answer(rf"{ACTION}\s*Final Answer\s*{_INPUT}", after_reasoning=True),
    INVENTED_RESULT,
)
_BULLET = r"[\s,]{1,9}(?:[-#*\d.]{1,4} ?)?"
_OTHER_INPUT = _BULLET + label(r"(?i:(?:action |tool )?(?:input|arg\w{0,6}|param\w{0,5}))")
_NAMES_A_TOOL = ACTION + r" ?(?:[Uu]se|[Cc]all)? ?(?:the )?`?{tool}"
_ATTEMPTS = (
    # action: weather\n- Arguments: Oslo
    *(refused(label(word) + " ?{tool}" + _OTHER_INPUT) for word in ("Action", "action", "ACTION", "Tool")),
    # Action: weather[Oslo]
    refused(ACTION + r" ?(?:{name}[(\[]|\s{0,9}\Z)", "line"),
    refused(ACTION + r" ?{name}\s{0,9}\Z", "start"),
    # Action: weather, city=Oslo. Further down, an answer may give advice that starts with a tool's name.
    refused(_NAMES_A_TOOL + r"\b", "start"),
    refused(_NAMES_A_TOOL + r"`?(?: tool| with| \d|[,:=\n]|\Z)", "line"),
    refused(label("Action Input"), "line"),
    ONLY_A_SIGNATURE,
)
_STOP = ("\nObservation:",)
_FINISH = "\n\nWhen you know the answer, write it after `Final Answer:`."

REACT = Dialect(
    "react",
    [
        Form(_ANY_TOOL + rf"[\s,]*{_INPUT}", JSON_OR_TEXT, _NEXT_LABEL, last=True),
        Form(_KNOWN_TOOL + rf"[\s,]*{_INPUT}", JSON_OR_TEXT, _NEXT_LABEL, last=True),
        Form(_KNOWN_TOOL + r"(?=\s*(?:\Z|\{|```|Observation))", JSON, "(?=Observation)", last=True),
        Form(ACTION + r"\s*{tool}(?=\()", PYTHON, last=True),
        *_LABELS,
    ],
    lookalikes=[
        Form(rf"{_IN_WORDS}\s*{_INPUT}", JSON_OR_TEXT, _NEXT_LABEL, last=True),
        Form(ACTION + r"\s*(?P<name>\w{1,64}_\w{0,64})", JSON, "(?=Observation)", place="line", last=True),
        *_ATTEMPTS,
        Skip(rf"{ACTION} ?(?:None|N/A)\s{{1,9}}(?={FINAL})"),
        FINAL_AFTER_THOUGHT,
    ],
    call="Action: $name\nAction Input: $arguments",
    separator=None,
    tools="You have these tools ($names):\n$lines" + _FINISH,
    result="Observation: $result",
    stop=_STOP,
)

STRUCTURED_CHAT = Dialect(
    "structured_chat",
    [
        Form(f"{ACTION}(?={_BLOB}{_ACTION_KEY})", JSON, last=True),
        Form(f"{ACTION}(?={_BLOB})", JSON, marked=False, last=True),
        Form(_FENCED_ACTION, JSON, place="start", marked=False, last=True),
        *_LABELS,
    ],
    lookalikes=[
        Form(_FENCED_ACTION.removesuffix(")") + _THEN_INPUT + ")", JSON, last=True),
        Form(_FENCED_ACTION, JSON, marked=False, last=True),
        Form(rf"(?=\{{\s*{_ACTION_KEY})", JSON, place="line", marked=False, last=True),
        Form(rf"(?=\[\s*\{{\s*{_ACTION_KEY})", JSON, place="line", marked=False, last=True),
        FINAL_AFTER_THOUGHT,
    ],
    call='{"action": "$name", "action_input": $arguments}',
    calls="$text\nAction:\n```json\n$calls\n```",
    separator=None,
    tools='You have these tools ($names):\n$lines\n\nTo reply to the user, use the action "Final Answer".',
    result="Observation: $result",
    stop=_STOP,
)
