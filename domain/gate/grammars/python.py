"""Arguments as Python keywords: `get_weather(city="Oslo", days=2)`.

Python's own parser is not used. It rejects `from=` and `kb-find(...)`, and lets a repeated keyword through.
"""

import re
from dataclasses import dataclass

from ...jsonvalue import JsonObject
from ..calls.checker import WrittenCall
from ..syntax.literals import LiteralReader, read_keywords
from ..syntax.markers import marker
from ..syntax.source import ParseFailure
from .call_objects import calls_in
from .site import NAME, CallSite

_CALLEE = marker(
    rf"""(?P<print>print\(\s*(?={NAME}\())?(?P<quote>["'`]?)(?P<name>{NAME})(?P<unquote>["'`]?) ?(?=[(（])"""
)
_ANOTHER = marker(rf"[ \t]*[,;\r\n]\s*(?=(?P<name>{NAME})\()")
_GENERIC_CALLEE = re.compile(r"(?:(?:func(?:tion)?|tool|call|invoke|name)_?)++\d*")
_AFTER_LIST = marker(r"[ \t]*+(?:\r?\n[ \t]*\r?\n|\s*[<`])")
_ODD_LIST_END = marker(r"[\\)}]\]")
_STAND_IN = "tool_call"
"""ChatGLM3 calls every tool by this name, and gives the real one before the fence."""


@dataclass(frozen=True, slots=True)
class PythonGrammar:
    closer: str = ")"
    """With another bracket, the keywords follow the opening marker directly."""

    def write(self, arguments: JsonObject) -> str:
        pairs = ((key if key.isidentifier() else repr(key), value) for key, value in arguments.items())
        return ", ".join(f"{key}={value!r}" for key, value in pairs)

    def read(self, site: CallSite) -> bool:
        reader = LiteralReader(site.source, site.at, "python")
        if not (first := reader.peek()):
            raise site.source.cut_off("before the call")
        if site.name is not None and (first == "(" or self.closer != ")"):
            site.calls.append(WrittenCall(site.name, read_keywords(reader, self.closer), reader.repairs))
        elif reader.take("["):
            if reader.peek() != "]" and not _CALLEE.match(site.source, reader.at):
                return False
            site.calls += _read_list(reader, site)
        elif _CALLEE.match(site.source, reader.at):
            site.calls.append(_read_call(reader, site))
            while another := _ANOTHER.match(site.source, reader.at):
                if not site.marked and not site.tools.find(another["name"]):
                    break
                site.at = reader.at = another.end()
                site.calls.append(_read_call(reader, site))
        else:
            return False
        site.at = reader.at
        if site.marked and site.closes:
            _require_no_more_code(reader, site)
        return True


PYTHON = PythonGrammar()


def _read_call(reader: LiteralReader, site: CallSite) -> WrittenCall:
    start = reader.at
    callee = _CALLEE.match(site.source, start)
    if callee is None:
        raise reader.fail("not_literal", "a call, such as name(key=value)")
    name, reader.at, reader.repairs = callee["name"], callee.end(), set(reader.repairs)
    try:
        if site.name is not None:
            if name != _STAND_IN and name != site.name:
                raise reader.fail("not_literal", f"{_STAND_IN}(key=value) and no other code")
            name = site.name
        arguments = read_keywords(reader)
        if callee["quote"] and not callee["unquote"] and not reader.take(callee["quote"]):
            raise reader.fail("syntax", "the closing quote")
        if callee["print"] and not reader.take(")"):
            raise reader.fail("not_literal", "`)` and no other code")
    except ParseFailure as error:
        error.name = site.name or name
        raise
    call = WrittenCall(name, arguments, reader.repairs, reader.text[start : reader.at])
    is_wrapper = site.loose and _GENERIC_CALLEE.fullmatch(name) and not site.tools.find(name)
    return _unwrapped(call, site) if is_wrapper else call


def _unwrapped(call: WrittenCall, site: CallSite) -> WrittenCall:
    """The call inside `func(name="weather", parameters={...})`, whose callee is copied from a sample."""
    match calls_in(call.arguments, site):
        case [inner] if site.tools.find(inner.name):
            return WrittenCall(inner.name, inner.arguments, call.repairs | {"wrapped_arguments"}, call.raw)
        case _:
            return call


def _read_list(reader: LiteralReader, site: CallSite) -> list[WrittenCall]:
    """Read a list of calls, all or nothing: damage in one item puts the bounds of the others in doubt."""
    calls: list[WrittenCall] = []
    try:
        while not reader.take("]"):
            calls.append(_read_call(reader, site))
            end = reader.at
            if site.loose and _ODD_LIST_END.match(site.source, end):
                calls[-1].repairs.add("outer_brace")
                reader.at += 1
            if reader.peek() == "]" or reader.take(",") or reader.take(";"):
                continue
            if _AFTER_LIST.match(site.source, end) or (not reader.peek() and site.source.ending == "stop"):
                calls[-1].repairs.add("outer_brace")
                reader.at = end
                break
    except ParseFailure as error:
        if calls and not site.tools.find(error.name):
            error.name = calls[-1].name
        raise
    return calls


def _require_no_more_code(reader: LiteralReader, site: CallSite) -> None:
    """Refuse code after a call. It could make the call conditional, or be the real purpose of the block."""
    following = reader.peek()
    site.at = reader.at
    if site.at_closer() or following in ("<", "`") or (not following and site.source.ending != "cut"):
        return
    site.calls.clear()
    raise reader.fail("not_literal", "calls with literal arguments and no other code")
