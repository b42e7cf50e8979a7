"""One reader for JSON, JSON5, Python literals and Gemma's brace notation.

They differ in little, and models mix them. What the expected notation does not allow is noted as a repair.
Here the `json5` library is only the oracle of our tests: it is a thousand times slower than `json`,
deletes unknown backslashes, and overflows near 60 levels.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from ...jsonvalue import Json, JsonObject
from ..values.json import (
    MAX_DEPTH,
    MAX_DIGITS,
    TOO_DEEP,
    canonical,
    excerpt,
    has_surrogate,
    is_object,
    is_plain,
    is_too_long,
    show,
)
from ..values.reading import ProblemCode
from .source import ParseFailure, Source, skip_space
from .strings import QUOTES, read_string, whole_characters

Notation: TypeAlias = Literal["json", "python", "braces"]

_NEVER_SKIPPED = frozenset(["", *map(chr, range(ord("!"), ord("~") + 1))]) - {"/", "#"}
"""The end of the text, and printable ASCII that starts no comment."""
_COMMENT = re.compile(r"(?://|#)[^\r\n\u2028\u2029]*+|/\*.*?(?:\*/|\Z)", re.S)
_FULLWIDTH = dict(zip("，：；｛｝［］【】（）＝", ",:;{}[][]()=", strict=True))
_NUMBER = re.compile(
    r"[+-]?(?:0[xX][0-9a-fA-F]++|0[oO][0-7]++|0[bB][01]++"
    r"|(?:(?:0|[1-9](?:_?[0-9])*+)(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)(?![\w.])"
)
JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][+-]?[0-9]++)?")
_WORD = re.compile(r"[+-]?[^\W\d]\w*+")
_KEY = re.compile(r"(?:[\w$]|\\u[0-9a-fA-F]{4})(?:[\w$.\u0300-\u036f\u200c\u200d-]|\\_|\\u[0-9a-fA-F]{4})*+")
_BRACE_KEY = re.compile(r"[\w$@#][\w$@#./-]*+(?: [\w$@#./-]++)*+")
_USUAL_KEYWORD = re.compile(r"(\w++)=")
_KEY_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_UNFINISHED_TOKEN = re.compile(r"(?:<\|\"\|?|[^\s,\])}\"'`>]{0,64})\Z")
_WORDS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_TOO_MANY_DIGITS = f"A number may have {MAX_DIGITS} digits at most."
_DELIMITERS = ("<escape>", '<|"|>')
_STRING_OR_MARK = re.compile(
    r""" "(?:[^"\\]++|\\.)*+"? | (?<!\w)'(?:[^'\\]++|\\.)*+'?
       | <escape>.*?(?:<escape>|\Z) | <\|"\|>.*?(?:<\|"\|>|\Z)
       | [{}\[\]()<`] """,
    re.S | re.X,
)

# The standard decoder takes these without a word; the careful reader has something to say about them.
_NEEDS_CARE = re.compile(r'\\u[dD][89a-fA-F]|"[A-Za-z]:\\[bfnrt]')
# Each failure of the standard decoder counts the lines of the whole text, so many would be quadratic.
_STRICT_TRIES = 8


def _unique(pairs: list[tuple[str, Json]]) -> JsonObject:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("not finite")
    return number


_STRICT = json.JSONDecoder(object_pairs_hook=_unique, parse_float=_finite, parse_constant=_finite)


class LiteralReader:
    """Reads values from `at` onwards, and collects the names of the repairs that they needed."""

    def __init__(self, source: Source, at: int = 0, notation: Notation = "json") -> None:
        self.source = source
        self.text = source.text
        self.at = at
        self.notation: Notation = notation
        self.repairs: set[str] = set()

    def strict(self, depth: int) -> Json:
        """The object or array at the cursor if it is valid JSON, which the standard decoder reads faster."""
        if self.notation != "json" or self.source.strict_misses >= _STRICT_TRIES:
            return None
        try:
            value, end = _STRICT.raw_decode(self.text, self.at)
        except (ValueError, RecursionError):
            value, end = None, self.at
        if value is None or not _is_beyond_doubt(value, self.text[self.at : end], depth):
            self.source.strict_misses += 1
            return None
        self.at = end
        return value

    def peek(self) -> str:
        """Move to the next character that counts, and give it in ASCII; empty at the end of the text."""
        char = self.text[self.at : self.at + 1]
        if char in _NEVER_SKIPPED:
            return char
        while True:
            self.at = skip_space(self.text, self.at)
            char = self.text[self.at : self.at + 1]
            if char not in ("/", "#") or not self._skip_comment():
                return _FULLWIDTH.get(char, char)

    def take(self, char: str) -> bool:
        """Move past this punctuation mark if it comes next."""
        if not self.text.startswith(char, self.at):
            if self.peek() != char:
                return False
            if self.text[self.at] != char:
                self.repairs.add("fullwidth_punctuation")
        self.at += 1
        return True

    def value(self, depth: int = 0) -> Json:
        char = self.peek()
        if char in QUOTES:
            return self._string()
        if char not in ("{", "[", "("):
            return self._scalar()
        if depth >= MAX_DEPTH:
            raise ParseFailure("too_large", TOO_DEEP, self.at)
        if (valid := self.strict(depth)) is not None:
            return valid
        self.take(char)
        if char == "{":
            return self._object(depth)
        if char == "(":
            return self._tuple(depth)
        return [self.value(depth + 1) for _ in self.entries("]", depth)]

    def key(self) -> str | None:
        """A quoted or bare key, if one comes next."""
        if self.peek() in QUOTES:
            return self._string()
        if self.notation == "braces" and self.text.startswith(_DELIMITERS, self.at):
            return self._delimited()
        found = (_BRACE_KEY if self.notation == "braces" else _KEY).match(self.text, self.at)
        if found is None:
            return None
        self._note("json5")
        self.at = found.end()
        if "\\" not in (key := found[0]):
            return key
        return whole_characters(_KEY_ESCAPE.sub(lambda code: chr(int(code[1], 16)), key), self.at)

    def entries(self, closer: str, depth: int, members: JsonObject | None = None) -> Iterator[None]:
        """Yield before each comma-separated entry, for the caller to read it, and move past the closer."""
        is_closed = self.peek() == closer
        while not is_closed:
            yield
            if self.peek() == closer:
                break
            if self.ends_unclosed(depth, members):
                return
            if not self.take(","):
                raise self._after_value(closer)
            if is_closed := self.peek() == closer:
                self._note("json5")
        self.take(closer)

    def ends_unclosed(self, depth: int, members: JsonObject | None) -> bool:
        """Whether an object or array may end here without its bracket. A plain value never may."""
        return False

    def put(self, members: JsonObject, key: str, value: Json) -> None:
        if key in members:
            if canonical(members[key]) != canonical(value):
                both = f"{show(members[key])} and {show(value)}"
                message = f"{show(key)} is given twice, as {both}. Give it once."
                raise ParseFailure("duplicate_key", message, self.at)
            self.repairs.add("repeated_key")
        members[key] = value

    def fail(self, code: ProblemCode, expected: str) -> ParseFailure:
        """The error for what stands at the cursor, unless the text merely ends in the middle of it."""
        if _UNFINISHED_TOKEN.match(self.text, self.at):
            return self.source.cut_off("before the value was complete")
        before = excerpt(self.text[max(0, self.at - 30) : self.at].lstrip())
        found = excerpt(self.text[self.at : self.at + 30].partition("\n")[0])
        return ParseFailure(code, f"Found `{found}` after `{before}`, but expected {expected}.", self.at)

    def _note(self, repair: str) -> None:
        if self.notation == "json":
            self.repairs.add(repair)

    def _skip_comment(self) -> bool:
        """Move past the comment at the cursor. False if the `#` or `/` there starts none."""
        text, at = self.text, self.at
        if self.notation == "python":
            is_other = text[at] == "/" and text[max(0, at - 80) : at].rstrip()[-1:].isdigit()  # As in 7 // 2.
        else:
            is_other = text[at] == "#" and text[at + 1 : at + 2].strip()  # An unquoted colour or hashtag.
        if is_other or not (found := _COMMENT.match(text, at)):
            return False
        if text[at] == "#":
            self._note("python_literals")
        else:
            self.repairs.add("json5")
        self.at = found.end()
        return True

    def _object(self, depth: int) -> JsonObject:
        members: JsonObject = {}
        for _ in self.entries("}", depth, members):
            key = self.key()
            if key is None:
                raise self.fail("syntax", "a key in double quotes")
            if self.take("="):
                self._note("python_literals")
            elif not self.take(":"):
                expected = 'a colon. Write numbers without separators, and \\" for a quote in a string'
                raise self.fail("syntax", expected)
            self.put(members, key, self.value(depth + 1))
        return members

    def _tuple(self, depth: int) -> Json:
        self._note("python_literals")
        items: list[Json] = []
        for _ in self.entries(")", depth):
            items.append(self.value(depth + 1))
            if len(items) == 1 and self.take(")"):
                return items[0]  # Without a comma, parentheses only group.
        return items

    def _string(self, raw: bool = False) -> str:
        python = self.notation == "python"
        value, self.at = read_string(self.source, self.at, self.repairs, python=python, raw=raw)
        return value

    def _delimited(self) -> str:
        delimiter = self.text[self.at : self.text.index(">", self.at) + 1]
        start = self.at + len(delimiter)
        end = self.text.find(delimiter, start)
        if end < 0:
            raise self.source.cut_off("inside a string")
        self.at = end + len(delimiter)
        return whole_characters(self.text[start:end], start)

    def _scalar(self) -> Json:
        if number := _NUMBER.match(self.text, self.at):
            return self._number(number[0])
        if self.notation == "braces" and self.text.startswith(_DELIMITERS, self.at):
            return self._delimited()
        word = found[0] if (found := _WORD.match(self.text, self.at)) else ""
        if word in _WORDS:
            if word[0].isupper():
                self._note("python_literals")
            self.at += len(word)
            return _WORDS[word]
        if word in ("r", "R", "u") and self.text.startswith(("'", '"'), self.at + 1):
            self._note("python_literals")
            self.at += 1
            return self._string(raw=word != "u")
        if word.lstrip("+-").lower() in ("nan", "inf", "infinity"):
            raise self.fail("non_finite", "a finite number")
        if word or self.text.startswith(("...", "…"), self.at):
            expected = "the value itself, not a variable, call or placeholder. Quote any text"
            raise self.fail("not_literal", expected)
        raise self.fail("syntax", "a value")

    def _number(self, token: str) -> int | float:
        if len(token.lstrip("+-")) > MAX_DIGITS:
            raise ParseFailure("too_large", _TOO_MANY_DIGITS, self.at)
        if not JSON_NUMBER.fullmatch(token):
            self._note("json5")
        try:
            number = int(token, 0)
        except ValueError:
            number = float(token)
            if not math.isfinite(number):
                raise self.fail("non_finite", "a finite number") from None
        if isinstance(number, int) and is_too_long(number):
            raise ParseFailure("too_large", _TOO_MANY_DIGITS, self.at)
        self.at += len(token)
        return number

    def _after_value(self, closer: str) -> ParseFailure:
        if self.peek() in ("+", "-", "*", "/", "%", "^", "."):
            expected = "a single value, not an expression. Work it out and write the result"
            return self.fail("not_literal", expected)
        return self.fail("syntax", f"`,` or `{closer}`. A quote inside a string needs a backslash before it")


def read_whole(text: str, repairs: set[str], notation: Notation = "json") -> Json:
    """The value of a text that holds one value and nothing else."""
    if text in ("true", "false", "null"):
        return _WORDS[text]
    reader = LiteralReader(Source(text), 0, notation)
    value = reader.value()
    if reader.peek():
        rest = excerpt(text[reader.at : reader.at + 30])
        message = f"Found `{rest}` after the value. Write one value and nothing else."
        raise ParseFailure("syntax", message, reader.at)
    repairs |= reader.repairs
    return value


def _is_beyond_doubt(value: Json, text: str, depth: int) -> bool:
    """Whether `LiteralReader` would read the text just as the standard decoder has."""
    if has_surrogate(text) or ("\\" in text and _NEEDS_CARE.search(text)):
        return False
    return depth + text.count("{") + text.count("[") <= MAX_DEPTH or is_plain(value, depth)


def read_keywords(reader: LiteralReader, closer: str = ")") -> JsonObject:
    """The arguments from the cursor to `closer`: keywords, or one dict."""
    reader.take("(")
    arguments: JsonObject = {}
    for _ in reader.entries(closer, 1):
        if keyword := _USUAL_KEYWORD.match(reader.text, reader.at):
            reader.at = keyword.end()
            reader.put(arguments, keyword[1], reader.value(1))
        elif reader.text.startswith("**", reader.at):
            reader.at += 2
            _read_dict(reader, arguments)
        elif reader.peek() == "{" and not arguments:
            _read_dict(reader, arguments)
        else:
            _read_keyword(reader, arguments)
    return arguments


def _read_dict(reader: LiteralReader, arguments: JsonObject) -> None:
    members = reader.value(0)
    if not is_object(members):
        raise reader.fail("not_literal", "a dict")
    for key, value in members.items():
        reader.put(arguments, key, value)


def _read_keyword(reader: LiteralReader, arguments: JsonObject) -> None:
    start = reader.at
    key = reader.key()
    if key is None or not (reader.take("=") or reader.take(":")):
        if not reader.peek() or (key is None and reader.at + 1 == len(reader.text)):
            raise reader.source.cut_off("before the call was complete")
        reader.at = start
        raise reader.fail("positional_arguments", "name=value. Name every argument")
    reader.put(arguments, key, reader.value(1))


def end_of_broken(text: str, at: int, closer: re.Pattern[str] | None = None, stop: str = "") -> int | None:
    """The place after the first `closer` outside strings or, without one, after the brackets balance.

    If the tag `stop` comes first, even inside a string, it is the place before that.
    """
    depth = 0
    for token in _STRING_OR_MARK.finditer(text, at):
        if stop and (place := text.find(stop, token.start(), token.end() + len(stop) - 1)) >= 0:
            return place
        if closer is not None:
            if found := closer.match(text, token.start()):
                return found.end()
        elif token[0] in "{[(":
            depth += 1
        elif token[0] in "}])":
            depth -= 1
            if depth <= 0:
                return token.end()
    return None
