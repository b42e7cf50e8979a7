"""Granite 3: a JSON list after a marker that is never closed."""

from ..grammars.json import JSON
from .dialect import Answer, Dialect, Form, Skip

GRANITE = Dialect(
    "granite",
    [
        Form(r"<\|tool_call\|>", JSON),
        Form(r"(?=\[\s*\{)", JSON, place="start", marked=False),  # A server dropped the special token.
    ],
    lookalikes=[
        Form(r"<tool_call>(?=\s*\[)", JSON),
        Answer("<response>", place="start"),
        Skip("</response>"),
    ],
    call='{"name": "$name", "arguments": $arguments}',
    calls="$text\n<|tool_call|>[$calls]",
    separator=", ",
    tools="You can call these tools:\n$list",
    result="Result of $name:\n$result",
    stop=("<|end_of_text|>",),
)
