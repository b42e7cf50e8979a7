"""Quoted strings: where one ends, and what its backslashes mean."""

import re
import unicodedata
from contextlib import suppress

from ..values.json import excerpt, has_surrogate
from .source import ParseFailure, Source

_BODIES = {
    '"': re.compile(r'(?:[^"\\]++|\\.)*+(?=")', re.S),
    "'": re.compile(r"(?:[^'\\]++|\\.)*+(?=')", re.S),
    '"""': re.compile(r'(?:[^"\\]++|\\.|"(?!""))*+(?=""")', re.S),
    "'''": re.compile(r"(?:[^'\\]++|\\.|'(?!''))*+(?=''')", re.S),
    # Curly quotes nest, so a quotation inside the string does not end it.
    "“": re.compile(r"(?:[^“”\\]++|\\.|“[^“”]*+”)*+(?=”)", re.S),
    "‘": re.compile(r"(?:[^‘’\\]++|\\.|‘[^‘’]*+’)*+(?=’)", re.S),
    "＂": re.compile(r"(?:[^＂\\]++|\\.)*+(?=＂)", re.S),
}
QUOTES = frozenset(quote for quote in _BODIES if len(quote) == 1)

_PLAIN = re.compile(r'"([^"\\\x00-\x1f\ud800-\udfff]++)"')
_PLAIN_IN_PYTHON = re.compile(_PLAIN.pattern.replace('"', "'"))
_CONTROL = re.compile(r"[\x00-\x1f]")
_ESCAPE = re.compile(
    r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|U000[0-9a-fA-F]{5}|U0010[0-9a-fA-F]{4}|[0-3][0-7]{2}"
    r"|N\{[A-Z0-9 -]{1,90}\}|\r\n|.)",
    re.S,
)
_QUOTING = {'"': '"', "'": "'"}
_COMMON = {"\\": "\\", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_JSON5 = {"v": "\v", "0": "\0", **dict.fromkeys(("\n", "\r", "\r\n", "\u2028", "\u2029"), "")}

_DRIVE = re.compile(r"(?<![\w\\])[A-Za-z]:\\")
_PATH = re.compile(r"[\w .~%$()-]*+(?:\\++[\w .~$()*-]++)++\\*+")
# Valid JSON, but nobody means a tab in "C:\temp". Line breaks alone count only before a file name.
_SWALLOWED_PATH = re.compile(r"[A-Za-z]:(?=.*(?:\\[abfrtv]|\.\w{1,4}\Z))(?:\\[abfnrtv][\w.-]++)++")


def read_string(source: Source, at: int, repairs: set[str], *, python: bool, raw: bool) -> tuple[str, int]:
    """The string whose opening quote is at `at`, and the place after its closing quote."""
    text = source.text
    if plain := (_PLAIN_IN_PYTHON if python and text[at] == "'" else _PLAIN).match(text, at):
        return plain[1], plain.end()
    quote = text[at] * 3 if text.startswith(('"""', "'''"), at) else text[at]
    found = _BODIES[quote].match(text, at + len(quote))
    if found is None:
        raise source.cut_off("inside a string")
    body = found[0]
    if not quote.isascii():
        repairs.add("fullwidth_punctuation")
    elif quote != '"' and not python:
        repairs.add("json5" if quote == "'" else "python_literals")
    if len(quote) == 1 and _CONTROL.search(body) and _CONTROL.search(_ESCAPE.sub("", body)):
        repairs.add("raw_newlines")
    if "\\" in body and not raw:
        body = _unescape(body, repairs, python, at)
    return whole_characters(body, at), found.end() + len(quote)


def whole_characters(text: str, at: int) -> str:
    """Join the halves of escaped emoji. Half of one cannot be stored or sent, so it is refused."""
    if text.isascii() or not has_surrogate(text):
        return text
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        message = "A string holds half of a surrogate pair. Write the whole character."
        raise ParseFailure("syntax", message, at) from None


def _unescape(body: str, repairs: set[str], python: bool, at: int) -> str:
    """Read the escapes and keep stray backslashes. Refuse a string in which they cannot be told apart."""
    escapes = set(_ESCAPE.findall(body))
    meanings = {escape: meaning for escape in escapes if (meaning := _meaning(escape, python)) is not None}
    beyond_json = {escape for escape in meanings if not python and not _is_json(escape)}
    if len(meanings) < len(escapes) or _DRIVE.match(body):
        # The writer was not escaping backslashes, so "\videos" does not start with JSON5's vertical tab.
        meanings = {key: meanings[key] for key in meanings if key not in beyond_json or key == "'"}
    elif beyond_json:
        repairs.add("json5")
    stray = escapes - meanings.keys()
    if _is_ambiguous(body, meanings.keys() - _QUOTING.keys(), stray, python):
        problem = f'In "{excerpt(body)}" it is unclear which backslashes start an escape such as \\n.'
        raise ParseFailure("ambiguous", f"{problem} Write every literal backslash as \\\\.", at)
    if stray:
        repairs.add("stray_backslash")
    return _ESCAPE.sub(lambda found: meanings.get(found[1], found[0]), body)


def _is_json(escape: str) -> bool:
    return escape in _COMMON or escape[0] in '"/u'


def _meaning(escape: str, python: bool) -> str | None:
    if len(escape) > 2 and escape[0] in "uxU":
        return chr(int(escape[1:], 16))
    for table in (_QUOTING, _COMMON, _JSON5):
        if escape in table:
            return table[escape]
    if not python:
        return "/" if escape == "/" else None
    if escape.startswith("N{"):
        with suppress(KeyError):
            return unicodedata.lookup(escape[2:-1])
        return None
    return chr(int(escape, 8)) if len(escape) == 3 else {"a": "\a"}.get(escape)


def _is_ambiguous(body: str, valid: set[str], stray: set[str], python: bool) -> bool:
    """Whether an escape that is valid may have been meant as a backslash and a letter."""
    if python and not stray.isdisjoint("1234567") and not _DRIVE.match(body):
        return True  # Python reads \1 as a control character; the model probably meant a group.
    if not valid:
        return False
    if not stray:
        return _SWALLOWED_PATH.fullmatch(body) is not None
    if _DRIVE.search(body) or _PATH.fullmatch(body) or not valid.isdisjoint("abfv0\\"):
        return True
    # A stray backslash before a whole word, as in "\pi \times r", is a path or TeX, not a regex class.
    return any(
        found[1] in stray and found[1].isalpha() and body[found.end() : found.end() + 1].isalpha()
        for found in _ESCAPE.finditer(body)
    )
