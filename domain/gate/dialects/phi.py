"""Phi-4-mini."""

from ..grammars.json import JSON
from .dialect import Dialect, Form, Section

PHI4 = Dialect(
    "phi4",
    [
        Form(r"functools ?(?=\[\s*\{)", JSON),
        Form(r"<\|tool_call\|>", JSON, r"<\|/tool_call\|>"),
        Section(r"<\|tool_call\|>", r"<\|/tool_call\|>"),
    ],
    lookalikes=[Form(r"functools(?=\[)", JSON, place="start")],
    call='{"name": "$name", "arguments": $arguments}',
    calls="$text\nfunctools[$calls]",
    separator=", ",
    tools="You can call these functions:\n$list",
    result="<|tool_response|>$result",
    stop=("<|end|>",),
)
