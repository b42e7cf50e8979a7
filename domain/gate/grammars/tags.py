"""Raw text between tags: `<parameter=city>Oslo</parameter>`.

Nothing in a value is escaped, so it may hold any of the tags. A closing tag counts only where another
parameter or the end of the call follows it.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from string import Template
from typing import NamedTuple

from ...jsonvalue import Json, JsonObject, dump_json
from ..calls.checker import WrittenCall
from ..schema.walk import type_of
from ..syntax import cdata
from ..syntax.literals import LiteralReader, read_whole
from ..syntax.markers import Marker, any_of, marker, unnamed
from ..syntax.markup import has_markup
from ..syntax.source import ParseFailure, skip_space
from ..syntax.strings import whole_characters
from ..values.json import RawText, show
from .json import JSON
from .plain import PlainReader, plain_value
from .site import CallSite, ended_early
from .stray_tags import has_stray_tag

_NEVER = r"(?!)"
_TURN_END = r"<\|(?!open|close|sep)\w{1,30}\|>|\[e~\[|<｜end"
_PART_OF_CLOSER = re.compile(
    r"</(?:\w{1,20}[:|])?(?:par|arg_|｜)|(?:param(?:eter)?|_value)(?::\w{1,40})?>\s*+\Z"
)
_REST_OF_TAG = r"[^<>\n]{0,30}(?:>[^\w<\n]{0,2})?"
_KEY_END = re.compile(r"</[\w|]{1,30}_key\b")
_LONGEST_TAG = 100
_LINE_BREAKS = ("\n", "\r\n")


@dataclass(frozen=True, slots=True)
class Tags:
    """`key` and `value_end` are regular expressions; `template` writes one parameter.

    The template may use `$key`, `$value`, `$type` and `$is_string`.
    `key` has a group named `key`, and may have one named `is_string`. If that matches, the value is a
    string, or with `false` it is JSON.
    """

    key: str
    value_end: str
    template: str
    padded: bool | None = False
    """Each value has a line break before and after it. With None, only one that starts with a break."""
    outer: str = _NEVER
    """The tags of a block around the calls."""
    cdata: bool = False
    """A value may stand in `<![CDATA[...]]>`."""

    def write(self, arguments: JsonObject) -> str:
        return "".join(self._written(key, value) for key, value in arguments.items())

    def _written(self, key: str, value: Json) -> str:
        is_string = isinstance(value, str)
        text = value if is_string else dump_json(value)
        if self.cdata:
            text = cdata.protected(text)
        elif self.padded is None and text.startswith(_LINE_BREAKS):
            text = f"\n{text}\n"
        kind = type_of(value).replace("integer", "number")
        return Template(self.template).safe_substitute(
            key=key, value=text, type=kind, is_string=dump_json(is_string)
        )

    def read(self, site: CallSite) -> bool:
        call = WrittenCall(site.name or "", {}, set())
        plain = _plain_reader(self.key, self.value_end, self.outer, site.opens, site.closes)
        if plain is None or not (arguments := plain.read(site)):
            return self._read_in_full(site, call, plain)
        has_types = "is_string" in plain.groups
        for key, found in arguments.items():
            raw = (
                found["plain_value"] if self.padded is False else _unpadded(found["plain_value"], self.padded)
            )
            call.arguments[key] = _typed(raw, found["is_string"], call.repairs) if has_types else RawText(raw)
        site.calls.append(call)
        return True

    def _read_in_full(self, site: CallSite, call: WrittenCall, plain: PlainReader | None) -> bool:
        source, key = site.source, marker(self.key)
        site.at = skip_space(source.text, site.at)
        if source.text.startswith("{", site.at):
            return JSON.read(site)
        if site.at == len(source.text):
            site.require_end_of_call()
        elif key.match(source, site.at):
            _FullReader(self, site, call).read()
        elif not site.at_closer():
            if any(tag and tag.runs_out(source.text, site.at) for tag in (key, site.closes)):
                raise source.cut_off("inside a tag")
            return False
        if not (plain and plain.close(site, site.at)):
            self._require_nothing_left(site, call)
        site.calls.append(call)
        return True

    def _require_nothing_left(self, site: CallSite, call: WrittenCall) -> None:
        """Refuse a call whose closing marker is followed by an argument, or by the rest of one."""
        if after := site.markup_after_end(call.arguments, in_block=self.outer != _NEVER):
            between, tag = after
            if between.strip():
                left = marker(rf"(?:{self.value_end})\s*+(?:<|\Z)")
            else:
                left = marker(self.key if site.at_closer() else _NEVER)
            is_left = left.match(site.source, tag.start()) or _KEY_END.match(tag[0])
            if is_left and not site.opens.match(site.source, tag.start()):
                raise ended_early(tag.start())


@lru_cache(maxsize=128)
def _plain_reader(key: str, end: str, outer: str, opens: Marker, closes: Marker | None) -> PlainReader | None:
    """The shortcut for these tags. None if one can start without an angle bracket, and so hide in a value."""
    if not closes or not all(tag.prefix.startswith("<") for tag in (marker(key), marker(end), opens, closes)):
        return None
    return PlainReader(f"(?>{key}){plain_value('<')}(?>{unnamed(end)})", outer, opens, closes)


class _Patterns(NamedTuple):
    key: re.Pattern[str]
    value_end: re.Pattern[str]
    any_tag: re.Pattern[str]
    after_value: re.Pattern[str]
    after_call: re.Pattern[str]


@lru_cache(maxsize=128)
def _patterns(tags: Tags, opens: str, closes: str) -> _Patterns:
    key, opens, closes = unnamed(tags.key), unnamed(opens), unnamed(closes)
    beyond_call = rf"{opens}|{_TURN_END}|(?P<last>\Z)"
    return _Patterns(
        key=re.compile(tags.key),
        value_end=re.compile(tags.value_end),
        any_tag=any_of({"key": key, "end": tags.value_end, "close": closes, "open": opens}),
        after_value=re.compile(rf"\s*+(?:{key}|{closes}|{tags.outer}|{beyond_call})"),
        after_call=re.compile(rf"(?:\s*+(?:{tags.outer})){{0,2}}\s*+(?:{beyond_call})"),
    )


class _FullReader:
    """Reads the arguments of one call, whatever their values hold, in one pass over its tags."""

    def __init__(self, tags: Tags, site: CallSite, call: WrittenCall) -> None:
        self._tags, self._site, self._call = tags, site, call
        self._text, self._is_whole = site.source.text, site.source.ending in ("stop", "unknown")
        self._declared = site.tools.parameters(site.name)
        self._reader = LiteralReader(site.source)
        patterns = _patterns(tags, site.opens.pattern, site.closes.pattern if site.closes else _NEVER)
        self._key, self._end, self._tag, self._after_value, self._after_call = patterns

    def read(self) -> None:
        site, source = self._site, self._site.source
        while opened := self._key.match(self._text, site.at):
            if self._tags.cdata and self._text.startswith(cdata.START, skip_space(self._text, opened.end())):
                self._read_cdata(opened)
            else:
                self._read_value(opened)
            site.at = skip_space(self._text, site.at)
        if site.at == len(self._text) and source.ending != "stop":
            raise source.cut_off("after a parameter, where more could follow")
        self._call.repairs |= self._reader.repairs

    def _read_cdata(self, opened: re.Match[str]) -> None:
        raw, at = cdata.read_sections(self._text, skip_space(self._text, opened.end()))
        closed = self._end.match(self._text, skip_space(self._text, at))
        is_whole = closed is not None and self._is_followed(closed, self._after_value)
        is_open = self._text.startswith(cdata.START, at)
        if is_open or not (is_whole or self._tag.search(self._text, closed.end() if closed else at)):
            raise self._site.source.cut_off(f"in or after the value of {show(opened['key'])}")
        # A section that lacks its end runs on to the end of the next.
        if not closed or not is_whole or raw.count(cdata.START) > raw.count(cdata.END):
            raise _stray_tag(opened, at)
        self._put(opened, raw, at)
        self._site.at = closed.end()

    def _read_value(self, opened: re.Match[str]) -> None:
        """Read one value, and any that follow it without a closing tag in between."""
        keys = [opened]
        examples = 0  # Calls that the value quotes, and has not closed yet.
        for tag in self._tag.finditer(self._text, opened.end()):
            if tag.lastgroup == "end":
                if not (examples and len(keys) > 1) and self._is_followed(tag, self._after_value):
                    return self._take(keys, tag.start(), tag)
                del keys[max(1, len(keys) - 1) :]
            elif tag.lastgroup == "open":
                examples += 1
            elif tag.lastgroup == "key":
                inner = self._key.match(self._text, tag.start())
                keys += [inner] if inner and self._may_start_argument(inner, opened, examples) else []
            elif examples:
                examples -= 1
            elif self._is_followed(tag, self._after_call):
                return self._take(keys, tag.start(), None)
        raise self._site.source.cut_off(f"inside the value of {show(keys[-1]['key'])}")

    def _may_start_argument(self, inner: re.Match[str], opened: re.Match[str], examples: int) -> bool:
        """Whether a key's tag inside an open value stands where a real one would, and is not just quoted."""
        key = inner["key"].strip()
        is_awaited = key in self._declared and key not in self._call.arguments and key != opened["key"]
        before = self._text[inner.start() - 1]
        if examples:
            return before not in " `"
        return before == "\n" or (is_awaited and before not in " `\"'")

    def _is_followed(self, tag: re.Match[str], by: re.Pattern[str]) -> bool:
        """Whether `by` matches after the tag. The end of the text counts only if no more was to come."""
        after = by.match(self._text, tag.end())
        return after is not None and (self._is_whole or after["last"] is None)

    def _take(self, keys: list[re.Match[str]], end: int, closed: re.Match[str] | None) -> None:
        """Put in the value after each of the keys. The last ends at `end`, where it may be `closed`."""
        opened = keys[0]
        for following in keys[1:]:
            raw = self._without_damaged_tag(self._text[opened.end() : following.start()], opened)
            self._put(opened, _unpadded(raw, self._tags.padded), following.start())
            if self._declared and self._key_of(following) not in self._declared:
                raise _unclosed(keys[0], end)
            opened = following
        raw = self._text[opened.end() : end]
        if closed is None:
            raw = self._without_damaged_tag(raw, opened)
        elif self._has_stray_tag(raw, opened):
            raise _stray_tag(opened, end)
        self._put(opened, _unpadded(raw, self._tags.padded), end)
        self._site.at = closed.end() if closed else end

    def _has_stray_tag(self, raw: str, opened: re.Match[str]) -> bool:
        if self._tags.cdata and (cdata.START in raw or raw.rstrip().endswith(cdata.END)):
            return True
        if self._tags.padded and raw.startswith(">\n"):
            return True
        if "<" not in raw or not (closed := self._end.match(self._text, opened.end() + len(raw))):
            return False
        others = set(self._declared) - {self._key_of(opened)}
        return self._has_closed_early(raw, closed) or has_stray_tag(raw, opened, closed, others)

    def _has_closed_early(self, raw: str, closed: re.Match[str]) -> bool:
        """Whether the closing tags of the value and of the call have changed places."""
        last, at = raw.rstrip()[-_LONGEST_TAG:], skip_space(self._text, closed.end())
        tags = [
            tag[0] for tag in self._tag.finditer(last) if tag.lastgroup == "close" and tag.end() == len(last)
        ]
        return bool(tags) and not self._text.startswith(tags[0], at) and not self._key.match(self._text, at)

    def _key_of(self, opened: re.Match[str]) -> str:
        """The key in a tag, unescaped if that declares it: some families escape `&` and quotes."""
        key = opened["key"].strip()
        return unescape(key) if "&" in key and unescape(key) in self._declared else key

    def _put(self, opened: re.Match[str], raw: str, end: int) -> None:
        self._reader.at = end
        key, raw = whole_characters(self._key_of(opened), end), whole_characters(raw, end)
        value = _typed(raw, opened.groupdict().get("is_string"), self._call.repairs)
        self._reader.put(self._call.arguments, key, value)

    def _without_damaged_tag(self, raw: str, opened: re.Match[str]) -> str:
        """Trim a value whose closing tag is lost or misspelled. Refuse it if its end is then a guess."""
        self._call.repairs.add("missing_closer")
        name = re.escape(opened["key"].strip())
        damaged = rf"(?:<[/\\｜ ]{{0,3}}(?:DSML|par|arg|{name}\b){_REST_OF_TAG}|</?>?|/parameter>)\Z"
        trimmed = raw.rstrip()
        if not trimmed:  # The opening tag may itself be the damage.
            raise _unclosed(opened, opened.end())
        if found := re.compile(damaged, re.I).search(trimmed, max(0, len(trimmed) - 200)):
            raw = raw[: found.start()]
        elif not _is_padded(raw, self._tags.padded) and "\n" in self._text[opened.start() - 1 : opened.end()]:
            raw = raw.removesuffix("\n")
        elif _unpadded(raw, self._tags.padded).endswith("\n"):  # The break may be the value's, or the tag's.
            raise _unclosed(opened, opened.end())
        if self._tag.search(raw) or _PART_OF_CLOSER.search(raw) or has_markup(raw) or cdata.START in raw:
            raise _unclosed(opened, opened.end())
        return raw


def _is_padded(raw: str, padded: bool | None) -> bool:
    return raw.startswith(_LINE_BREAKS) if padded is None else padded


def _unpadded(raw: str, padded: bool | None) -> str:
    if not (padded or _is_padded(raw, padded)):
        return raw
    if raw.startswith("\r\n"):
        return raw[2:].removesuffix("\r\n" if raw.endswith("\r\n") else "\n")
    return raw.removeprefix("\n").removesuffix("\n")


def _typed(raw: str, is_string: str | None, repairs: set[str]) -> Json:
    """A string or JSON, as the key's tag says. If it says neither, the schema decides later."""
    if is_string == "false":
        try:
            return read_whole(raw, repairs)
        except ParseFailure:
            return raw
    return raw if is_string else RawText(raw)


def _unclosed(opened: re.Match[str], at: int) -> ParseFailure:
    message = f"The value of {show(opened['key'])} has no closing tag, so where it ends is unclear. Close it."
    return ParseFailure("ambiguous", message, at)


def _stray_tag(opened: re.Match[str], at: int) -> ParseFailure:
    message = (
        f"A tag in or after the value of {show(opened['key'])} is damaged or out of place. "
        "Give each argument its own opening and closing tags."
    )
    return ParseFailure("ambiguous", message, at)
