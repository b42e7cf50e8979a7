"""Kimi K2. The tool's name exists only inside the call's id."""

from ..grammars.json import JSON
from .dialect import Dialect, Form, Section

_BEGIN, _END = r"<\|tool_call_begin\|>", r"<\|tool_call_end\|>"
_ARGUMENTS = rf"\s*(?:<\|tool_call_argument_begin\|>|(?={_END}))"

KIMI_K2 = Dialect(
    "kimi_k2",
    [
        # The first is the shape that the model copies from a client that rewrote its ids.
        Form(_BEGIN + r"\s*functions[_-](?P<name>[\w.-]{1,128})[_-]\d+" + _ARGUMENTS, JSON, _END),
        Form(_BEGIN + r"\s*(?:functions[._])?{name}(?::\w+)?" + _ARGUMENTS, JSON, _END),
        Section(r"<\|tool_calls?_section_begin\|>", r"<\|tool_calls?_section_end\|>"),
        Section(_BEGIN, _END),
    ],
    call="<|tool_call_begin|>functions.$name:$number<|tool_call_argument_begin|>$arguments<|tool_call_end|>",
    calls="$text\n<|tool_calls_section_begin|>$calls<|tool_calls_section_end|>",
    separator="",
    tools="You can call these tools:\n$list",
    result="## Return of functions.$name:$number\n$result",
    stop=("<|im_end|>",),
)
