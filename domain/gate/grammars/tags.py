"""Raw text between tags: `<parameter=city>Oslo</parameter>`.

Nothing in a value is escaped, so it may hold any of the tags. A closing tag counts only where another
parameter or the end of the call follows it.
"""

import re
from dataclasses import dataclass
from string import Template

from ...jsonvalue import Json, JsonObject, dump_json
from ..calls.checker import WrittenCall
from ..syntax.literals import LiteralReader, read_whole, skip_space
from ..syntax.markers import marker, unnamed
from ..syntax.source import ParseFailure
from ..syntax.strings import whole_characters
from ..values.json import RawText, show
from .json import JSON
from .site import CallSite

_NEVER = r"(?!)"
_TURN_END = r"<\|\w{1,30}\|>|\[e~\[|<｜end"
_PADDING = re.compile(r"\A\r?\n|\n\Z")
_CRLF_PADDING = re.compile(r"\A\r\n|\r?\n\Z")


@dataclass(frozen=True, slots=True)
class Tags:
    """`key` and `value_end` are regular expressions; `template` writes `$key`, `$value` and `$is_string`.

    `key` has a group named `key`, and may have one named `is_string` that holds `true` or `false`.
    """

    key: str
    value_end: str
    template: str
    padded: bool = False
    """Each value has a line break before and after it."""
    outer: str = _NEVER
    """The tags of a block around the calls."""

    def write(self, arguments: JsonObject) -> str:
        return "".join(self._written(key, value) for key, value in arguments.items())

    def _written(self, key: str, value: Json) -> str:
        is_string = isinstance(value, str)
        text = value if is_string else dump_json(value)
        return Template(self.template).safe_substitute(key=key, value=text, is_string=dump_json(is_string))

    def read(self, site: CallSite) -> bool:
        source = site.source
        site.at = skip_space(source.text, site.at)
        if source.text.startswith("{", site.at):
            return JSON.read(site)
        call = WrittenCall(site.name or "", {})
        if site.at == len(source.text):
            site.require_end_of_call()
        elif marker(self.key).match(source, site.at):
            _Parameters(self, site, call).read()
        elif not site.at_closer():
            if any(tag and tag.runs_out(source.text, site.at) for tag in (marker(self.key), site.closes)):
                raise source.cut_off("inside a tag")
            return False
        site.calls.append(call)
        return True


class _Parameters:
    """Reads the parameters of one call, in one pass over its tags."""

    def __init__(self, tags: Tags, site: CallSite, call: WrittenCall) -> None:
        self._tags, self._site, self._call = tags, site, call
        self._text = site.source.text
        self._declared = site.tools.parameters(site.name)
        self._reader = LiteralReader(site.source)
        self._key = marker(tags.key).compiled
        key, opens = unnamed(tags.key), unnamed(site.opens.pattern)
        closes = unnamed(site.closes.pattern) if site.closes else _NEVER
        any_tag = f"(?P<key>{key})|(?P<end>{tags.value_end})|(?P<close>{closes})|(?P<open>{opens})"
        beyond_call = rf"{opens}|{_TURN_END}|(?P<last>\Z)"
        self._tag = marker(any_tag).compiled
        self._after_value = marker(rf"\s*+(?:{key}|{closes}|{tags.outer}|{beyond_call})").compiled
        self._after_call = marker(rf"(?:\s*+(?:{tags.outer})){{0,2}}\s*+(?:{beyond_call})").compiled

    def read(self) -> None:
        site, source = self._site, self._site.source
        while opened := self._key.match(self._text, site.at):
            self._read_value(opened)
            site.at = skip_space(self._text, site.at)
        if site.at == len(self._text) and source.ending != "stop":
            raise source.cut_off("after a parameter, where more could follow")
        self._call.repairs |= self._reader.repairs

    def _read_value(self, opened: re.Match[str]) -> None:
        """Read one value, and any that follow it without a closing tag in between."""
        keys = [opened]
        examples = 0  # Calls that the value quotes, and has not closed yet.
        for tag in self._tag.finditer(self._text, opened.end()):
            if tag.lastgroup == "open":
                examples += 1
            elif tag.lastgroup == "key":
                inner = self._key.match(self._text, tag.start())
                keys += [inner] if inner and self._may_be_parameter(inner, opened, examples) else []
            elif tag.lastgroup == "end":
                if not (examples and len(keys) > 1) and self._is_followed(tag, self._after_value):
                    return self._take(keys, tag.start(), tag.end())
                del keys[max(1, len(keys) - 1) :]
            elif examples:
                examples -= 1
            elif self._is_followed(tag, self._after_call):
                return self._take(keys, tag.start(), tag.start())
        raise self._site.source.cut_off(f"inside the value of {show(keys[-1]['key'])}")

    def _may_be_parameter(self, inner: re.Match[str], opened: re.Match[str], examples: int) -> bool:
        key = inner["key"].strip()
        is_awaited = key in self._declared and key not in self._call.arguments and key != opened["key"]
        before = self._text[inner.start() - 1]
        return before not in " `" if examples else is_awaited or before == "\n"

    def _is_followed(self, tag: re.Match[str], by: re.Pattern[str]) -> bool:
        """The end of the text counts only if no more was to come."""
        after, ending = by.match(self._text, tag.end()), self._site.source.ending
        return after is not None and (after["last"] is None or ending in ("stop", "unknown"))

    def _take(self, keys: list[re.Match[str]], end: int, resume_at: int) -> None:
        ends = [key.start() for key in keys[1:]] + [end]
        for opened, value_end in zip(keys, ends, strict=True):
            key, raw = opened["key"].strip(), self._text[opened.end() : value_end]
            if opened is not keys[0] and self._declared and key not in self._declared:
                raise _unclosed(keys[0], end)
            if opened is not keys[-1] or resume_at == end:
                raw = self._without_damaged_tag(raw, opened)
            self._reader.at = value_end
            self._reader.put(self._call.arguments, whole_characters(key, end), self._typed(raw, opened))
        self._site.at = resume_at

    def _without_damaged_tag(self, raw: str, opened: re.Match[str]) -> str:
        """A value whose closing tag is missing or misspelled. With other tags in it, its end is a guess."""
        self._call.repairs.add("missing_closer")
        name = re.escape(opened["key"].strip())
        damaged = rf"(?:<[/\\｜ ]{{0,3}}(?:DSML|par|arg|{name}\b)[^<\n]{{0,30}}|</?>?|/parameter>)\Z"
        trimmed = raw.rstrip()
        if found := re.compile(damaged, re.I).search(trimmed, max(0, len(trimmed) - 200)):
            raw = raw[: found.start()]
        elif not self._tags.padded:
            raw = raw.removesuffix("\n")
        if self._tag.search(raw) or re.search(r"</(?:par|arg_|｜)", raw):
            raise _unclosed(opened, opened.end())
        return raw

    def _typed(self, raw: str, opened: re.Match[str]) -> Json:
        if self._tags.padded:
            raw = (_CRLF_PADDING if raw.startswith("\r\n") else _PADDING).sub("", raw)
        raw = whole_characters(raw, opened.end())
        is_string = opened.groupdict().get("is_string")
        if is_string == "true":
            return raw
        if is_string == "false":
            try:
                return read_whole(raw, self._call.repairs)
            except ParseFailure:
                return raw
        return RawText(raw)


def _unclosed(opened: re.Match[str], at: int) -> ParseFailure:
    message = f"The value of {show(opened['key'])} has no closing tag, so where it ends is unclear. Close it."
    return ParseFailure("ambiguous", message, at)
