"""YAML as plain values that remember their lines.

Only `true`, `false`, `null` and ordinary numbers are anything but text: `no`, `007`, `+8613800000000`,
`12:30` and `2025-01-31` stay as they were typed, and so does every key.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from ...domain.jsonvalue import Json
from .faults import FileError, Place, file_error
from .slips import syntax_slip
from .text import read_text

MAX_DEPTH = 60
MAX_ALIASED = 2_000_000
"""How many characters the aliases of one file may stand for."""

KeyPath: TypeAlias = Sequence[str | int]

_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"-?(0|[1-9][0-9]{0,99}|(?=\.))(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map)")


@dataclass(frozen=True, slots=True)
class Node:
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

    def child(self, key: str | int) -> "Node | None":
        match self.content, key:
            case dict(entries), str():
                return entries.get(key)
            case list(items), int() if 0 <= key < len(items):
                return items[key]
            case _:
                return None


@dataclass(frozen=True, slots=True)
class YamlFile:
    path: Path
    root: Node
    lines: Sequence[str]

    @property
    def value(self) -> Json:
        return self.root.value

    def place(self, keys: KeyPath = ()) -> Place:
        """Where these keys and indexes lead, as far as they exist."""
        node = self.root
        for key in keys:
            node = node.child(key) or node
        return Place(self.path, node.line)


def read_yaml(path: Path) -> YamlFile:
    """Read a YAML or JSON file. Any failure is a `FileError` with the line and a remedy."""
    return parse_yaml(read_text(path), path)


def parse_yaml(text: str, path: Path) -> YamlFile:
    lines = text.split("\n")
    yaml: Any = YAML(typ="safe", pure=True)
    try:
        return YamlFile(path, _Builder(yaml.parse(text), path, lines).document(), lines)
    except MarkedYAMLError as error:
        if "\\t" in str(error) and (spaced := "\n".join(map(_without_inner_tabs, lines))) != text:
            return parse_yaml(spaced, path)
        raise _syntax_error(error, path, lines) from error
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise file_error(path, line, "This line holds a control character. Remove it.") from error
    except FileError:
        raise
    except (AssertionError, ValueError, OverflowError) as error:
        # The parser lets these out for an unknown %YAML version and for an escape beyond Unicode.
        raise file_error(path, yaml.reader.line + 1, f"This is not valid YAML: {error}.") from error


def _without_inner_tabs(line: str) -> str:
    """YAML allows a tab anywhere but in the indentation. The parser does not."""
    words = line.lstrip(" \t")
    return line.removesuffix(words) + words.replace("\t", " ") if words and words[0] != "#" else words


def _typed(text: str) -> Json:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


def _syntax_error(error: Any, path: Path, lines: Sequence[str]) -> FileError:
    """The parser often stumbles a line after the slip, or at the end of what the slip opened."""
    stumbled = min(error.problem_mark.line + 1, len(lines))
    opened = error.context_mark.line + 1 if error.context_mark else stumbled
    before = next((n for n in range(stumbled - 1, 0, -1) if lines[n - 1].strip()), stumbled)
    for line in (stumbled, opened, before):
        if slip := syntax_slip(lines[line - 1]):
            return file_error(path, line, slip)
    if "flow" in (error.context or "") or "quoted" in (error.context or ""):
        remedy = "Close the bracket or quote that opens here, and quote any text that holds , : [ ] { or }."
        return file_error(path, opened, f"This is not valid YAML: {error.problem}. {remedy}")
    remedy = "Check that the line is indented like its neighbours, and that each key ends in ': '."
    line = opened if "simple key" in (error.context or "") else stumbled
    return file_error(path, line, f"This is not valid YAML: {error.problem}. {remedy}")


class _Builder:
    """Turns the parser's events into nodes. It builds no Python object that a file names."""

    def __init__(self, stream: Iterator[Any], path: Path, lines: Sequence[str]) -> None:
        self._stream = stream
        self._path = path
        self._lines = lines
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def document(self) -> Node:
        roots = [self._node(event, 0) for event in self._stream if isinstance(event, events.NodeEvent)]
        filled = [root for root in roots if root.content != ""]
        if len(filled) > 1:
            raise self._error(filled[1].line, "A second document starts here. Remove the '---' before it.")
        return filled[0] if filled else Node(1, "", bare=True)

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        node = self._alias(event.anchor, line) if isinstance(event, events.AliasEvent) else None
        if depth + (node.height if node else 0) > MAX_DEPTH:
            raise self._error(line, f"This is nested more than {MAX_DEPTH} deep. Flatten it.")
        if node is not None:
            return node
        if event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            raise self._error(
                line, f"Tags such as {event.tag} are not read. If it is text, put it in quotes."
            )
        if type(event) is events.ScalarEvent:
            bare = event.style is None and not (event.tag or "").endswith("str")
            node = Node(line, self._whole_characters(event.value, line), bare, len(event.value) + 1)
        elif type(event) is events.SequenceStartEvent:
            items = list(self._children(depth))
            node = _collection(line, items, items)
        else:
            entries = self._entries(depth)
            node = _collection(line, entries, list(entries.values()))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _entries(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        children = self._children(depth)
        for key, node in zip(children, children, strict=True):
            if not isinstance(key.content, str):
                slip = syntax_slip(self._lines[key.line - 1])
                raise self._error(key.line, slip or "A key is a list or a map here. Put the text in quotes.")
            if first := entries.get(key.content):
                problem = f"The duplicate key {key.content!r} is already on line {first.line}."
                raise self._error(key.line, f"{problem} Remove or rename one; a new list item needs '- '.")
            entries[key.content] = Node(key.line, node.content, node.bare, node.size, node.height)
        return self._merged(entries.pop("<<")) | entries if "<<" in entries else entries

    def _merged(self, source: Node) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for node in source.content if isinstance(source.content, list) else [source]:
            if not isinstance(node.content, dict):
                raise self._error(source.line, "'<<' merges maps. Give it the alias of a map.")
            entries = node.content | entries
        return entries

    def _alias(self, name: str, line: int) -> Node:
        if name not in self._anchors:
            problem = f"*{name} refers to no finished &{name} above it."
            raise self._error(line, f"{problem} If it is text, put it in quotes.")
        self._aliased += self._anchors[name].size
        if self._aliased > MAX_ALIASED:
            problem = f"The aliases expand to more than the limit of {MAX_ALIASED:,} characters."
            raise self._error(line, f"{problem} Use fewer aliases inside anchors.")
        return self._anchors[name]

    def _whole_characters(self, text: str, line: int) -> str:
        """JSON writes an emoji as two escapes, which the parser leaves as two halves."""
        try:
            return text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError as error:
            raise self._error(line, "An escape here is half of a character. Type the character.") from error

    def _error(self, line: int, message: str) -> FileError:
        return file_error(self._path, line, message)


def _collection(line: int, content: list[Node] | dict[str, Node], children: Sequence[Node]) -> Node:
    size = 1 + sum(child.size for child in children)
    return Node(line, content, size=size, height=1 + max((child.height for child in children), default=0))
