"""MiniMax M3, M2, and M1's one call object on each line."""

import re

from ..grammars.elements import Elements
from ..grammars.json import JSON
from ..grammars.tags import Tags
from .dialect import Dialect, End, Form, Reasoning, Section

_NAMED = r"""\s+name=["']?\s*{name}\s*+["']?\s*+>"""


def invoke_form(prefix: str, outer: str, gap: str = "\n", padded: bool | None = False) -> Form:
    """`<invoke name="f"><parameter name="k">v</parameter></invoke>`, with a prefix in every tag."""
    parameters = Tags(
        key=rf"""<{prefix}parameter\s+name=["']?(?P<key>[^"'<>\n]{{1,200}})["']?\s*+>""",
        value_end=f"</{prefix}parameter>",
        template=f'<{prefix}parameter name="$key">$value</{prefix}parameter>{gap}',
        padded=padded,
        outer=outer,
    )
    return Form(f"<{prefix}invoke{_NAMED}", parameters, f"</{prefix}invoke>")


MINIMAX = Dialect(
    "minimax",
    [
        invoke_form("", outer="</?(?:minimax:tool_call|function_calls)>"),
        Form("<tool_calls>", JSON, "</tool_calls>"),
        Section("<minimax:tool_call>", "</minimax:tool_call>"),
        End(r"\[e~\["),
    ],
    call='<invoke name="$name">\n$arguments</invoke>',
    calls="$text\n<minimax:tool_call>\n$calls\n</minimax:tool_call>",
    result="<response>$result</response>",
    stop=("[e~[",),
)

_TOKEN = "]<]minimax[>["
_TAG = re.escape(_TOKEN) + "<"

MINIMAX_M3 = Dialect(
    "minimax_m3",
    [
        Form(f"{_TAG}invoke{_NAMED}", Elements(_TOKEN, ("invoke", "tool_call")), f"{_TAG}/invoke>"),
        Section(f"{_TAG}tool_call>", f"{_TAG}/tool_call>"),
        Reasoning("<mm:think>", "</mm:think>"),
    ],
    call=f'{_TOKEN}<invoke name="$name">$arguments{_TOKEN}</invoke>',
    calls=f"$text{_TOKEN}<tool_call>\n$calls\n{_TOKEN}</tool_call>",
    result=MINIMAX.result,
    stop=MINIMAX.stop,
)
