"""Llama 3, and the list of Python calls that Llama 3.2, Llama 4 and LFM2 write."""

from ..grammars.json import JSON
from ..grammars.python import PYTHON
from ..grammars.site import NAME
from .dialect import Dialect, Form, Section


def _after_sentence(bracket: str) -> str:
    """A bracket that starts a line after a full stop. After a colon, it is as likely to be an example."""
    return rf"{bracket}(?:(?<=[.!。！]\n{bracket})|(?<=[.!。！]\n\n{bracket}))"


_OBJECT, _LIST = _after_sentence(r"\{"), _after_sentence(r"\[")

LLAMA3 = Dialect(
    "llama3",
    [
        Form(r"(?=\{)", JSON, place="start", marked=False),
        Form(r"<\|python_tag\|>(?!\s*\[\s*\w)", JSON),
        Form(r"<\|python_tag\|>", PYTHON, r"(?=<\|eo)"),
        Form("<function={name}>", JSON, "</function>"),
        Section(r"<\|python_tag\|>"),
    ],
    lookalikes=[Form(f"(?={_OBJECT})", JSON, marked=False)],
    call='{"name": "$name", "parameters": $arguments}',
    calls="$calls\n$text",
    separator="; ",
    tools="You can call these functions:\n$lines",
    result="Result of $name:\n$result",
    stop=("<|eot_id|>", "<|eom_id|>", "<|end_of_text|>"),
)

PYTHONIC = Dialect(
    "pythonic",
    [
        Form(rf"(?=\[\s*{NAME} ?[(（])", PYTHON, place="start", marked=False),
        Form(r"<\|python_start\|>", PYTHON, r"<\|python_end\|>"),
        Form(r"<\|tool_call_start\|>", PYTHON, r"<\|tool_call_end\|>"),
        Section(r"<\|python_start\|>", r"<\|python_end\|>"),
        Section(r"<\|tool_call_start\|>", r"<\|tool_call_end\|>"),
    ],
    lookalikes=[
        Form(r"{tool}(?=\()", PYTHON, place="start", marked=False),
        Form(r",\s*{tool}(?=\()", PYTHON, place="start", marked=False),
        Form(rf"(?={_LIST}\s*{NAME}\()", PYTHON, marked=False),
    ],
    call="$name($arguments)",
    calls="[$calls]\n$text",
    separator=", ",
    tools="You can call these functions:\n$list",
    result="Result of $name:\n$result",
    stop=("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>"),
)
