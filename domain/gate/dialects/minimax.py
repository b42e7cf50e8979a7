"""MiniMax M2, and M1's one call object on each line."""

from ..grammars.json import JSON
from ..grammars.tags import Tags
from .dialect import Dialect, End, Form, Section

_PARAMETERS = Tags(
    key=r"""<parameter\s+name=["']?(?P<key>[^"'<>\n]{1,200})["']?\s*>""",
    value_end="</parameter>",
    template='<parameter name="$key">$value</parameter>\n',
    outer="</?minimax:tool_call>",
)

MINIMAX = Dialect(
    "minimax",
    [
        Form(r"""<invoke\s+name=["']?\s*{name}\s*["']?\s*>""", _PARAMETERS, "</invoke>"),
        Form("<tool_calls>", JSON, "</tool_calls>"),
        Section("<minimax:tool_call>", "</minimax:tool_call>"),
        End(r"\[e~\["),
    ],
    call='<invoke name="$name">\n$arguments</invoke>',
    calls="$text\n<minimax:tool_call>\n$calls\n</minimax:tool_call>",
    result="<response>$result</response>",
    stop=("[e~[",),
)
