"""Kimi K2, where the tool's name exists only inside the call's id, and K3, where tokens are the brackets."""

from ..grammars.json import JSON
from ..grammars.tags import Tags
from .dialect import Answer, Dialect, End, Form, Reasoning, Section, Skip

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


def _opens(element: str) -> str:
    return rf"<\|open\|> ?{element} ?<\|sep\|>"


def _closes(element: str) -> str:
    return rf"<\|close\|> ?{element} ?<\|sep\|>"


_INDEX = r'(?: index="\d{1,9}")?'
_CALL = _opens(f'call{_INDEX} tool="{{name}}"{_INDEX}')
_TYPED = Tags(
    key=_opens(r'argument key="(?P<key>[^"<>\n]{1,200})"(?: type="(?:(?P<is_string>string)|\w{1,20})")?'),
    value_end=_closes("argument"),
    template='<|open|>argument key="$key" type="$type"<|sep|>$value<|close|>argument<|sep|>',
    outer=_closes("(?:tools|message)"),
)

KIMI_K3 = Dialect(
    "kimi_k3",
    [
        Form(_CALL, _TYPED, _closes("call")),
        Form(_CALL + _opens('json(?: type="object")?'), JSON, _closes("json") + _closes("call")),
        Section(_opens("tools"), _closes("tools")),
        Reasoning(_opens("think"), _closes("think")),
        Answer(_opens("response")),
        Skip(_closes("response")),
        Skip(_opens('message role="assistant"')),
        End(_closes("message")),
        End(r"<\|end_of_msg\|>"),
    ],
    call='<|open|>call tool="$name" index="$index"<|sep|>$arguments<|close|>call<|sep|>',
    calls="<|open|>response<|sep|>$text<|close|>response<|sep|><|open|>tools<|sep|>$calls<|close|>tools<|sep|>",
    calls_alone="<|open|>tools<|sep|>$calls<|close|>tools<|sep|>",
    separator="",
    tools="# Tools\n```json\n$list\n```",
    result='<|open|>message role="tool" tool="$name"<|sep|>$result<|close|>message<|sep|>',
    stop=("<|end_of_msg|>",),
)
