"""Hermes (also Qwen2.5, Qwen3, Granite 4 and SmolLM2), and Qwen3-Coder."""

from ..grammars.json import JSON
from ..grammars.python import PYTHON
from ..grammars.tags import Tags
from .dialect import Dialect, Form, Section

_STOP = ("<|im_end|>", "<|endoftext|>")
_WITHOUT_OPENER = r'(?=\{"name"[^\n]{1,2000}\n?</tool_call>)'
_BLOCK = Section("<tool_call>", "</tool_call>")

HERMES = Dialect(
    "hermes",
    [
        Form(r"<tool_call>(?!\s*(?:\[\s*\w|<function=))", JSON, "</tool_call>"),
        Form(r"<tool_call>(?!\s*<function=)", PYTHON, "</tool_call>"),
        _BLOCK,
    ],
    lookalikes=[Form(_WITHOUT_OPENER, JSON, "</tool_call>", place="line", marked=False)],
    call='<tool_call>\n{"name": "$name", "arguments": $arguments}\n</tool_call>',
    example='<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>',
    stop=_STOP,
)

_WRAPPER = "(?:seed:|zyphra_)?tool_call>"
PARAMETERS = Tags(
    key=r"""<parameter(?:=| name=)["']?(?P<key>[^<>"'\n]{1,200})["']?>""",
    value_end="</parameter>",
    template="<parameter=$key>\n$value\n</parameter>\n",
    padded=True,
    outer=f"</?{_WRAPPER}",
)
FUNCTION = Form(r"""<function=\s*["']?{name}["']?\s*>""", PARAMETERS, f"</(?:function>|{_WRAPPER})")

QWEN3_CODER = Dialect(
    "qwen3_coder",
    [FUNCTION, _BLOCK],
    call="<tool_call>\n<function=$name>\n$arguments</function>\n</tool_call>",
    stop=_STOP,
)
