"""Zhipu's models: ChatGLM3, GLM-4, and GLM-4.5 and later."""

import re

from ..grammars.json import JSON
from ..grammars.python import PYTHON
from ..grammars.tags import Tags
from .dialect import Dialect, End, Form, Section
from .labels import (
    ACTION,
    AFTER_NAME,
    BEFORE_NAME,
    DAMAGED_FENCE,
    FENCED_TOOL_CALL,
    FINAL_AFTER_THOUGHT,
    ONLY_A_SIGNATURE,
    refused,
)

_STOP = ("<|observation|>", "<|user|>")
_FENCE = r"[ \t]*\r?\n\s*```(?:python|py)?[ \t]*+\r?\n?"
_TOOL_CALL = r"\s*(?=tool_call ?[(（])"

CHATGLM3 = Dialect(
    "chatglm3",
    [
        Form("{tool}" + _FENCE + _TOOL_CALL, PYTHON, "```"),
        Form("{tool}" + _FENCE, PYTHON, "```", place="start"),
        Form(r"{tool}[ \t]*\r?\n" + _TOOL_CALL, PYTHON, place="start"),
        Form("{tool}" + AFTER_NAME + FENCED_TOOL_CALL, PYTHON, "```", place="line"),
        *(
            Form(before + "{tool}" + AFTER_NAME + FENCED_TOOL_CALL, PYTHON, "```", place="start")
            for before in ("<", r"\*\*", "`")
        ),
    ],
    lookalikes=[
        Form(BEFORE_NAME + "?{name}" + AFTER_NAME + FENCED_TOOL_CALL, PYTHON, "```", place="start"),
        Form("{tool}" + _FENCE + r"\s*(?=(?P=name)\()", PYTHON, "```", place="line"),
        Form("(?P<name>interpreter)" + _FENCE, PYTHON, "```", place="start"),
        # With no name before it, this is refused as a call to a tool that does not exist.
        Form(r"```(?:python|py)?" + _TOOL_CALL, PYTHON, "```"),
        Form(r"(?=tool_call[(（])", PYTHON, place="line"),
        refused("{tool}" + DAMAGED_FENCE, "line"),
        refused(r"tool_call(?=[(（]\w{1,128} ?=)"),
        ONLY_A_SIGNATURE,
        FINAL_AFTER_THOUGHT,
        End(ACTION, after_call=True),  # The model goes on to say its call again, in the prompt's format.
    ],
    call="$name\n```python\ntool_call($arguments)\n```",
    calls="$text<|assistant|>$calls",
    calls_alone="$calls",
    separator="<|assistant|>",
    tools="Answer as well as you can. You have these tools ($names):\n$list",
    result="<|observation|>\n$result",
    stop=(*_STOP, "\nObservation:"),
)

_JSON_LINE = r"[ \t]*\r?\n\s*(?=(?:```(?:json)?\s*)?[{｛]|\x22\{)"

GLM4 = Dialect(
    "glm4",
    [Form("{tool}" + _JSON_LINE, JSON, place="start")],
    lookalikes=[
        # Nothing marks a call, so a word that is no declared tool must at least look like one.
        Form(r"(?P<name>[A-Za-z0-9.-]{1,64}_[A-Za-z0-9_.-]{1,64})" + _JSON_LINE, JSON, place="start"),
        Form("{name}" + _JSON_LINE, JSON, place="start", marked=False),
        Form(r"{tool}\n(?=\s*(?:\Z|<\|))", JSON, place="start"),
    ],
    call="$name\n$arguments",
    calls="$text<|assistant|>$calls",
    calls_alone="$calls",
    separator="<|assistant|>",
    tools="# 可用工具\n\n$lines",
    result="<|observation|>\n$result",
    stop=(*_STOP, "<|endoftext|>"),
)


def keys_and_values(prefix: str, gap: str = "", *, suffix: str = "", between: str = "") -> Tags:
    """`<arg_key>k</arg_key><arg_value>v</arg_value>`, for the prefix `arg_`. `gap` is written after each."""
    key, value = (f"{re.escape(prefix)}{part}{suffix}>" for part in ("key", "value"))
    return Tags(
        key=rf"<{key}(?P<key>[^<>]{{1,200}})</{key}\s*{between}<{value}",
        value_end=f"</{value}",
        template=f"<{prefix}key>$key</{prefix}key>{gap}<{prefix}value>$value</{prefix}value>{gap}",
    )


_OPENS = r"<tool_call>(?:[^\S\n]*+\n\s*+| (?=\S+\s*<(?:arg|/tool_call>)))?{name}"
_BLOCK = Section("<tool_call>", "</tool_call>")

GLM45 = Dialect(
    "glm45",
    [Form(_OPENS, keys_and_values("arg_", "\n"), "</tool_call>"), _BLOCK],
    call="<tool_call>$name\n$arguments</tool_call>",
    stop=(*_STOP, "<|endoftext|>"),
)

GLM47 = Dialect(
    "glm47",
    [Form(_OPENS, keys_and_values("arg_"), "</tool_call>"), _BLOCK],
    call="<tool_call>$name$arguments</tool_call>",
    calls="$text$calls",
    separator="",
    result="<tool_response>$result</tool_response>",
    stop=GLM45.stop,
)
