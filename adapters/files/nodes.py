"""The parts of a YAML file, each with the line that it stands on.

Only `true`, `false`, `null` and ordinary numbers are anything but text: `no`, `007`, `+8613800000000`,
`12:30` and `2025-01-31` stay as they were typed, and so does every key.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...domain.dialogue.checks.findings import Keys
from ...domain.jsonvalue import Json
from .faults import Fault, FileError, Place

__all__ = ["Keys", "Node", "SourceFile"]

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,99}|(?=\.))(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: Path
    lines: Sequence[str] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Node:
    source: SourceFile
    line: int
    """For the value of a key, the line of the key."""
    content: "str | list[Node] | dict[str, Node]"
    bare: bool = False
    """A scalar without quotes, which may therefore be a number, a truth value or nothing."""
    size: int = 1
    height: int = 0

    @property
    def value(self) -> Json:
        match self.content:
            case dict(entries):
                return {key: node.value for key, node in entries.items()}
            case list(items):
                return [node.value for node in items]
            case text:
                return _typed(text) if self.bare else text

    @property
    def entries(self) -> "dict[str, Node]":
        """What a map holds. Anything else holds none."""
        return self.content if isinstance(self.content, dict) else {}

    @property
    def items(self) -> "list[Node]":
        """What a list holds. Anything else holds none."""
        return self.content if isinstance(self.content, list) else []

    @property
    def line_text(self) -> str:
        return "".join(self.source.lines[self.line - 1 : self.line])

    def child(self, key: str | int) -> "Node | None":
        if isinstance(key, str):
            return self.entries.get(key)
        return self.items[key] if key < len(self.items) else None

    def at(self, keys: Sequence[str | int]) -> "Node":
        """The node that these keys lead to. A key that is not there is passed over."""
        node = self
        for key in keys:
            node = node.child(key) or node
        return node

    def holding(self, text: str | None) -> "Node":
        """The first scalar in it that is this text, or else itself."""
        return next((each for _, each in self.scalars() if each.content == text), self)

    def place(self, keys: Sequence[str | int] = ()) -> Place:
        node = self.at(keys)
        return Place(node.source.path, node.line)

    def fault(self, message: str) -> Fault:
        return Fault(self.place(), message)

    def error(self, message: str) -> FileError:
        return FileError([self.fault(message)])

    def scalars(self, keys: Keys = ()) -> "Iterator[tuple[Keys, Node]]":
        if isinstance(self.content, str):
            yield keys, self
            return
        for key, node in self.content.items() if isinstance(self.content, dict) else enumerate(self.content):
            yield from node.scalars((*keys, key))


def _typed(text: str) -> Json:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
