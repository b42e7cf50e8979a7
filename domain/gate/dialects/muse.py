"""Muse Spark and Glimmer. A turn is a series of messages, each to `self`, to the user or to a tool."""

from ..grammars.site import NAME
from .dialect import Dialect, Reasoning, Section, Skip
from .minimax import invoke_form

_MESSAGE = r"<\|message\|>"
_THOUGHT_END = rf"<\|eom\|>|(?=<\|(?:start|eot)\|>|to=(?:user|commentary){_MESSAGE})"

MUSE = Dialect(
    "muse",
    [
        invoke_form("atem:", outer="</?atem:function_calls>"),
        Reasoning(f"to=self{_MESSAGE}", _THOUGHT_END),
        Skip(f"to=(?:user|commentary){_MESSAGE}"),
        Section(rf"to={NAME}{_MESSAGE}(?=\s*<)"),
        Section("<atem:function_calls>", "</atem:function_calls>"),
        Skip(rf"<\|(?:eom|start)\|>(?=\s*(?:<\|start\|>assistant|to=|{_MESSAGE}|</?atem:))"),
    ],
    # A message to nobody.
    lookalikes=[Reasoning(_MESSAGE + r"(?!\s*<|assistant to=)", _THOUGHT_END, place="start")],
    call=' to=$name<|message|><atem:function_calls>\n<atem:invoke name="$name">\n'
    "$arguments</atem:invoke>\n</atem:function_calls>",
    calls="to=commentary<|message|>$text<|eom|><|start|>assistant$calls",
    calls_alone="$calls",
    separator="<|eom|><|start|>assistant",
    result='<tool_output name="$name">\n$result\n</tool_output>',
    stop=("<|eot|>",),
)
