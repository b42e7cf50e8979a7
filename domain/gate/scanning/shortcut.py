"""The commonest reply by far, one clean call in Hermes form, read without the scanner."""

import re

from ..calls.checker import WrittenCall
from ..syntax.literals import LiteralReader
from ..syntax.source import Source
from ..values.json import is_object

_HEAD = re.compile(r'\s*+<tool_call>\s*+(\{"name": ?"([\w.-]++)", ?"arguments": ?)(?=\{)')
_TAIL = re.compile(r"(\})\s*+</tool_call>\s*+")


def clean_call(text: str) -> WrittenCall | None:
    """Exactly what the scanner would find, or None if the text holds anything else."""
    head = _HEAD.match(text)
    if head is None:
        return None
    reader = LiteralReader(Source(text), head.end())
    arguments = reader.strict(depth=1)
    tail = _TAIL.fullmatch(text, reader.at)
    if tail is None or not is_object(arguments):
        return None
    return WrittenCall(head[2], arguments, set(), text[head.start(1) : tail.end(1)])
