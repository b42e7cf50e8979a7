"""Arguments in JSON, either after the tool's name or inside a call object."""

import re
from dataclasses import dataclass

from ...jsonvalue import Json, JsonObject, dump_json
from ..calls.checker import WrittenCall
from ..schema.walk import listed
from ..syntax.literals import LiteralReader
from ..syntax.markers import marker
from ..syntax.source import ParseFailure, Source, skip_space
from ..syntax.strings import whole_characters
from ..values.json import is_object
from .call_objects import CallObjectReader, calls_by_name, calls_in, name_in
from .python import PYTHON
from .site import CallSite

_FENCE = marker(r"`(?:``(?:[\w-]{0,20}[ \t]*\r?\n|json)?\s*|(?=\{))")
_FENCE_END = marker(r"\s*`{1,3}")
_ANOTHER = marker(r"\s*+[;,]?\s*+(?=\{)")
_LINE_END = marker(r"[ \t]*(?:[\r\n<]|Observation|(?P<last>\Z))")
_NOTHING = marker(r"(?:null|None)\b")


@dataclass(frozen=True, slots=True)
class JsonGrammar:
    or_text: bool = False
    """Anything else, up to the closing marker or the end, is one bare string."""
    by_name: bool = False
    """A call object is `{"weather": {...}}`."""

    def write(self, arguments: JsonObject) -> str:
        return dump_json(arguments)

    def read(self, site: CallSite) -> bool:
        source, start = site.source, site.at
        site.at = skip_space(source.text, start)
        fence = _FENCE.match(source, site.at)
        site.at = fence.end() if fence else site.at
        if site.name is None:
            is_read = _read_call_objects(site, self.by_name)
        else:
            is_read = self._read_arguments(site, site.name, fenced=fence is not None)
        if not is_read and not site.calls and fence and site.at == fence.end():
            site.at = start  # The fence holds something else, and is still to be opened.
        if is_read and fence and (fence_end := _FENCE_END.match(source, site.at)):
            site.at = fence_end.end()
        return is_read

    def _read_arguments(self, site: CallSite, name: str, fenced: bool) -> bool:
        source, reader = site.source, LiteralReader(site.source, site.at)
        first = source.text[site.at : site.at + 1]
        arguments: Json = None
        if first in ("{", "｛", '"') or (first == "'" and not self.or_text):
            arguments = reader.value()
            if self.or_text and isinstance(arguments, str) and not _ends_line(source, reader.at):
                arguments, reader.at = _bare_text(site, fenced)  # A quotation that starts a longer text.
        elif not first:
            site.require_end_of_call()
        elif self.or_text:
            arguments, reader.at = _bare_text(site, fenced)
        elif nothing := _NOTHING.match(source, site.at):
            reader.at = nothing.end()
        elif not (site.at_closer() or (fenced and first == "`")):
            return False
        site.calls.append(WrittenCall(name, arguments, _repairs_of(arguments, reader.repairs)))
        site.at = reader.at
        return True


JSON = JsonGrammar()
JSON_OR_TEXT = JsonGrammar(or_text=True)
JSON_BY_NAME = JsonGrammar(by_name=True)


def _repairs_of(arguments: Json, repairs: set[str]) -> set[str]:
    is_encoded = isinstance(arguments, str) and arguments.lstrip().startswith("{")
    return repairs | {"double_encoded"} if is_encoded else repairs


def _ends_line(source: Source, at: int) -> bool:
    end = _LINE_END.match(source, at)
    return end is not None and (end["last"] is None or source.ending != "cut")


def _bare_text(site: CallSite, fenced: bool) -> tuple[str, int]:
    source = site.source
    closes = marker("```") if fenced else site.closes
    found = closes.compiled.search(source.text, site.at) if closes else None
    if found is None and (fenced or source.ending in ("open", "cut")):
        raise source.cut_off("inside the input")
    end = found.start() if found else len(source.text)
    return whole_characters(source.text[site.at : end].strip(), site.at), end


def _read_call_objects(site: CallSite, by_name: bool) -> bool:
    source = site.source
    if site.at == len(source.text):
        raise source.cut_off("before the call")
    if source.text[site.at] not in "{[｛":
        return False
    while (calls := _read_call_object(site, by_name)) is not None:
        site.calls += calls
        another = _ANOTHER.match(source, site.at)
        if another is None:
            return True
        site.at = another.end()
    if site.marked:
        raise ParseFailure("syntax", 'A call is an object with a "name" and "arguments".', site.at)
    return bool(site.calls)


def _read_call_object(site: CallSite, by_name: bool) -> list[WrittenCall] | None:
    start = site.at
    reader = CallObjectReader(site.source, start)
    try:
        value = reader.value()
        calls = _quoted_calls(value, site) if site.loose else None
        calls = calls or (calls_by_name if by_name else calls_in)(value, site)
    except ParseFailure as error:
        error.at = max(error.at, reader.at)
        error.name = error.name or name_in(site.source.text[start : error.at], site)
        raise
    if calls is None:
        site.at = start if site.calls else reader.at
        return None
    site.at = reader.at
    for call in calls:
        call.repairs |= _repairs_of(call.arguments, reader.repairs)
        if len(calls) == 1:
            call.raw = site.source.text[start : site.at]
        else:
            call.raw = dump_json({"name": call.name, "arguments": call.arguments})
    return calls


def _only_value(value: Json) -> Json:
    return next(iter(value.values())) if is_object(value) and len(value) == 1 else value


def _quoted_calls(value: Json, site: CallSite) -> list[WrittenCall] | None:
    """The Python calls that strings hold: in a list, or as the only value of an object."""
    items = [_only_value(item) for item in listed(_only_value(value))]
    if not all(isinstance(item, str) and re.match(r"\[?[\w.\\-]+\(", item) for item in items):
        return None
    calls: list[WrittenCall] = []
    for item in items:
        inner = CallSite(Source(item), 0, site.tools, site.opens, None, None, site.marked, site.loose, [])
        try:
            if not PYTHON.read(inner) or item[inner.at :].strip():
                return None
        except ParseFailure as error:
            error.at = 0
            raise
        calls += inner.calls
    return calls
