"""Mistral. No marker closes a call, so it ends where its JSON does."""

from ..grammars.json import JSON
from .dialect import Dialect, End, Form, Reasoning, Section

_ID = r"(?:\[CALL_ID\](?:(?P<id>[A-Za-z0-9]{9})|[\w-]{0,64}))?"

MISTRAL = Dialect(
    "mistral",
    [
        Form(r"\[TOOL_CALLS\]\s*{name}\s*+" + _ID + r"(?:\s*\[ARGS\]|(?=\{|\Z|\[TOOL_CALLS\]|</s>))", JSON),
        Form(r"\[TOOL_CALLS\]", JSON),
        Section(r"\[TOOL_CALLS\]"),
        Reasoning(r"\[THINK\]", r"\[/THINK\]"),
        End(r"\[TOOL_RESULTS\]"),
        Form(r"{tool}(?=\{)", JSON, place="start"),  # What is left when a server drops special tokens.
    ],
    call="[TOOL_CALLS]$name[CALL_ID]$id[ARGS]$arguments",
    calls="$text$calls",
    separator="",
    tools="[AVAILABLE_TOOLS]$list[/AVAILABLE_TOOLS]",
    result="[TOOL_RESULTS]$id[TOOL_CONTENT]$result[/TOOL_RESULTS]",
    stop=("</s>",),
)
