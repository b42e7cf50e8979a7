"""Read YAML, or JSON, into nodes that remember their lines.

They are built from the parser's events, so that depth and aliases are limited before anything is expanded.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from .faults import FileError, file_error
from .nodes import Node, SourceFile
from .text import read_text
from .typos import syntax_typo

MAX_DEPTH = 60
MAX_ALIASED = 2_000_000
"""How many characters the aliases of one file may stand for."""

_NOT_A_COMMENT = re.compile(r" +#(?:\{\{|[0-9?])")
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map)")


def read_yaml(path: Path) -> Node:
    """Read a YAML or JSON file. Any failure is a `FileError` with the line and a remedy."""
    return parse_yaml(read_text(path), path)


def parse_yaml(text: str, path: Path) -> Node:
    lines = text.split("\n")
    yaml: Any = YAML(typ="safe", pure=True)
    try:
        return _Builder(yaml.parse(text), path, lines).document()
    except MarkedYAMLError as error:
        if "\\t" in str(error) and (spaced := "\n".join(map(_without_inner_tabs, lines))) != text:
            return parse_yaml(spaced, path)
        raise _syntax_error(error, path, lines) from error
    except ReaderError as error:
        line = text.count("\n", 0, cast(Any, error).position) + 1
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


def _syntax_error(error: Any, path: Path, lines: Sequence[str]) -> FileError:
    """The parser often stumbles a line after the typo, or at the end of what the typo opened."""
    stumbled = min(error.problem_mark.line + 1, len(lines))
    opened = error.context_mark.line + 1 if error.context_mark else stumbled
    before = next((n for n in range(stumbled - 1, 0, -1) if lines[n - 1].strip()), stumbled)
    for line in (stumbled, opened, before):
        if typo := syntax_typo(lines[line - 1]):
            return file_error(path, line, typo)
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
        self._source = SourceFile(path, lines)
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def document(self) -> Node:
        roots = [self._node(event, 0) for event in self._stream if isinstance(event, events.NodeEvent)]
        filled = [root for root in roots if root.content != ""]
        if len(filled) > 1:
            raise self._error(filled[1].line, "A second document starts here. Remove the '---' before it.")
        return filled[0] if filled else Node(self._source, 1, "", bare=True)

    def _node(self, event: Any, depth: int) -> Node:
        line, kind = event.start_mark.line + 1, type(event).__name__
        aliased = self._alias(event.anchor, line) if kind == "AliasEvent" else None
        if depth + (aliased.height if aliased else 0) > MAX_DEPTH:
            raise self._error(line, f"This is nested more than {MAX_DEPTH} deep. Flatten it.")
        if aliased:
            return aliased
        if event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            raise self._error(line, f"Tags such as {event.tag} are not read. If it is text, quote it.")
        if kind == "ScalarEvent":
            node = self._scalar(event, line)
        elif kind == "SequenceStartEvent":
            node = self._collection(line, list(self._children(depth)))
        else:
            node = self._collection(line, self._entries(depth))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _scalar(self, event: Any, line: int) -> Node:
        bare = event.style is None and not (event.tag or "").endswith("str")
        ending = "".join(self._source.lines[event.end_mark.line : event.end_mark.line + 1])
        if bare and event.value and _NOT_A_COMMENT.match(ending, event.end_mark.column):
            remedy = "Put the text in quotes, or if this is a comment, a space after the #."
            raise self._error(event.end_mark.line + 1, f"A # after a space cuts the text short. {remedy}")
        return Node(self._source, line, self._whole_characters(event.value, line), bare, len(event.value) + 1)

    def _collection(self, line: int, content: list[Node] | dict[str, Node]) -> Node:
        children = content.values() if isinstance(content, dict) else content
        size = 1 + sum(child.size for child in children)
        height = 1 + max((child.height for child in children), default=0)
        return Node(self._source, line, content, size=size, height=height)

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _entries(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        children = self._children(depth)
        for key, node in zip(children, children, strict=True):
            if not isinstance(key.content, str):
                typo = syntax_typo(key.line_text)
                raise self._error(key.line, typo or "A key is a list or a map here. Put the text in quotes.")
            if first := entries.get(key.content):
                problem = f"The duplicate key {key.content!r} is already on line {first.line}."
                raise self._error(key.line, f"{problem} Remove or rename one; a new list item needs '- '.")
            entries[key.content] = replace(node, line=key.line)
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
        return file_error(self._source.path, line, message)
