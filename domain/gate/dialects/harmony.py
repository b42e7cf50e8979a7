"""gpt-oss. A message is a header, `<|message|>` and a body; it is a call if the header has a recipient."""

from ..grammars.json import JSON
from .dialect import Answer, Dialect, End, Form, Reasoning, Section, Skip

# The parts of a header come in any order, and are sometimes repeated.
_HEADER = r"(?:[\w /=.-]|<\|(?:channel|constrain)\|>){0,80}"
_RECIPIENT = (
    rf"to=(?!assistant\b|(?:self|user|commentary)<\|message)(?:functions\.)?{{name}}{_HEADER}\s?<\|message\|>"
    r"(?!<[^<>]{1,40}>\s*<atem:)"  # Muse has the same header.
)
_MORE = r"\s*<\|(?:start\|>assistant|channel\|>)"
_RECIPIENT_FOLLOWS = r"(?=(?:<\|message\|>)?(?:(?!to=|<\|message)[^\n{]){0,80}to=(?!assistant\b))"
"""The model has more to send, even if the start of its next header is damaged."""

HARMONY = Dialect(
    "harmony",
    [
        Form(r"<\|channel\|>(?:[\w ]|<\|(?:channel|constrain)\|>){0,40} " + _RECIPIENT, JSON),
        Form(_RECIPIENT, JSON),
        Reasoning(
            r"<\|channel\|>analysis ?<\|message\|>", r"<\|end\|>|(?=<\|start\|>|<\|(?:return|call)\|>\Z)"
        ),
        Answer(r"<\|channel\|>(?:final|commentary) ?(?:<\|constrain\|>\w{0,20} ?)?<\|message\|>"),
        Section(r"<\|channel\|>\w{1,20} (?=to=)"),
        Skip(r"<\|start\|>assistant"),
        Skip(rf"<\|(?:end|call)\|>(?={_MORE})"),
        Skip(r"<\|(?:start|call|eom)\|>" + _RECIPIENT_FOLLOWS),
        End(r"<\|(?:start|call)\|>"),
    ],
    call="<|channel|>commentary to=functions.$name <|constrain|>json<|message|>$arguments<|call|>",
    calls="<|channel|>commentary<|message|>$text<|end|><|start|>assistant$calls",
    calls_alone="$calls",
    separator="<|start|>assistant",
    tools="# Tools\n\n## functions\n\n$lines",
    result="functions.$name returned:\n$result",
    stop=("<|call|>", "<|return|>"),
)
