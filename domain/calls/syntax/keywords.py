"""Keyword arguments, as in Python."""

from ...jsonvalue import JsonObject
from ..values import is_object
from .literals import LiteralReader


def read_keywords(reader: LiteralReader, closer: str = ")") -> JsonObject:
    """The arguments from the cursor to `closer`: keywords, or one dict."""
    reader.take("(")
    arguments: JsonObject = {}
    for _ in reader.entries(closer, 1):
        if reader.peek() == "*" and reader.text.startswith("**", reader.at):
            reader.at += 2
        elif reader.peek() != "{" or arguments:
            _read_keyword(reader, arguments)
            continue
        members = reader.value(0)
        if not is_object(members):
            raise reader.fail("not_literal", "a dict")
        for key, value in members.items():
            reader.put(arguments, key, value)
    return arguments


def _read_keyword(reader: LiteralReader, arguments: JsonObject) -> None:
    start = reader.at
    key = reader.key()
    if key is None or not (reader.take("=") or reader.take(":")):
        if not reader.peek() or (key is None and reader.at + 1 == len(reader.text)):
            raise reader.source.cut_off("before the call was complete")
        reader.at = start
        raise reader.fail("positional_arguments", "name=value. Name every argument")
    reader.put(arguments, key, reader.value(1))
