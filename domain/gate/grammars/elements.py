"""Nested elements that bear the names of the arguments: `<when><hour>14</hour></when>`.

A token stands before every tag, so a value is whatever lies between two of them, and needs no escaping.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ...jsonvalue import Json, JsonObject, dump_json
from ..calls.checker import WrittenCall
from ..schema.walk import inside, types_of
from ..syntax.literals import LiteralReader
from ..syntax.markers import Marker, marker
from ..syntax.source import ParseFailure, skip_space
from ..syntax.strings import whole_characters
from ..values.json import MAX_DEPTH, TOO_DEEP, RawText, is_array, is_object, show
from .plain import PlainReader, plain_value
from .site import CallSite, ended_early

_ITEM = "item"


@dataclass(slots=True)
class _Element:
    name: str
    text: str = ""
    children: "list[_Element]" = field(default_factory=list["_Element"])


@dataclass(frozen=True)
class Elements:
    token: str
    outer: tuple[str, ...]
    """The elements around the arguments."""

    def write(self, arguments: JsonObject) -> str:
        return self._written(arguments)

    def _written(self, value: Json) -> str:
        if not is_object(value) and not is_array(value):
            return value if isinstance(value, str) else dump_json(value)
        members = value.items() if is_object(value) else ((_ITEM, item) for item in value)
        token = self.token
        return "".join(f"{token}<{name}>{self._written(item)}{token}</{name}>" for name, item in members)

    def read(self, site: CallSite) -> bool:
        call, schema = WrittenCall(site.name or "", {}, set()), site.tools.schema(site.name)
        plain = site.closes and _plain_reader(self.token, self.outer, site.opens, site.closes)
        if plain and (arguments := plain.read(site)):
            for key, found in arguments.items():
                call.arguments[key] = _text(found["plain_value"], schema.types_of_member(key))
        else:
            elements, reader = self._read_elements(site), LiteralReader(site.source)
            if not (plain and plain.close(site, site.at)):
                self._require_nothing_left(site, elements)
            call.arguments = _members(elements, schema.root, schema.root, reader)
            call.repairs = reader.repairs
        site.calls.append(call)
        return True

    @cached_property
    def _tag(self) -> Marker:
        return marker(re.escape(self.token) + r'<(?P<closes>/?)(?P<name>[^<>"\n/][^<>"\n]{0,200})>')

    def _read_elements(self, site: CallSite) -> list[_Element]:
        """Read an element for each argument, up to the end of the call."""
        source, elements = site.source, list[_Element]()
        site.at = skip_space(source.text, site.at)
        while not (is_closed := site.at_closer()) and site.at < len(source.text):
            elements.append(self._read_element(site))
            site.at = skip_space(source.text, site.at)
        if not is_closed and not elements:
            site.require_end_of_call()
        elif not is_closed and source.ending != "stop":
            raise source.cut_off("after a parameter, where more could follow")
        elif not is_closed and elements[-1].name in self.outer:
            raise _damaged(elements, site.at)
        return elements

    def _require_nothing_left(self, site: CallSite, elements: list[_Element]) -> None:
        """Refuse a call whose closing tag is followed by the element of another argument."""
        after = site.markup_after_end({element.name for element in elements}, in_block=True)
        tag = self._tag.match(site.source, after[1].start()) if after else None
        if tag and tag["name"].partition(" ")[0] not in self.outer:
            raise ended_early(tag.start())

    def _read_element(self, site: CallSite) -> _Element:
        source, text, tag = site.source, site.source.text, self._tag
        unclosed: list[_Element] = []
        while True:
            start = text.find(self.token, site.at) if unclosed else site.at
            found, between = tag.compiled.match(text, start), text[site.at : start]
            if start < 0 or (found is None and tag.runs_out(text, start)):
                raise source.cut_off("inside the arguments")
            if found is None or (found["closes"] and (not unclosed or found["name"] != unclosed[-1].name)):
                raise _damaged(unclosed, start)
            if between.strip() and (unclosed[-1].children or not found["closes"]):
                raise _damaged(unclosed, start)
            site.at = found.end()
            if not found["closes"]:
                unclosed.append(_Element(whole_characters(found["name"], start)))
                if len(unclosed) > MAX_DEPTH:
                    raise ParseFailure("too_large", TOO_DEEP, start)
                continue
            element = unclosed.pop()
            if _repeats_own_tag(between, element.name):
                raise _damaged([element], start)
            element.text = whole_characters(between, start)
            if not unclosed:
                return element
            unclosed[-1].children.append(element)


@lru_cache(maxsize=16)
def _plain_reader(token: str, outer: tuple[str, ...], opens: Marker, closes: Marker) -> PlainReader:
    """The shortcut for elements that hold text. A blank one may stand for a list or an object."""
    token, value = re.escape(token), plain_value(token[0])
    element = rf"{token}<(?P<key>\w{{1,200}})>(?!\s*+{token}){value}{token}</(?P=key)>"
    return PlainReader(element, f"{token}</(?:{'|'.join(outer)})>", opens, closes)


def _repeats_own_tag(text: str, name: str) -> bool:
    opens, closes = f"<{name}>", f"</{name}>"
    return (text.startswith(opens) and closes not in text) or (text.endswith(closes) and opens not in text)


def _damaged(unclosed: list[_Element], at: int) -> ParseFailure:
    place = f" in {show(unclosed[-1].name)}" if unclosed else ""
    return ParseFailure("syntax", f"The tags{place} do not pair up. Open and close each element once.", at)


def _members(elements: list[_Element], root: Json, schema: Json, reader: LiteralReader) -> JsonObject:
    members: JsonObject = {}
    for each in elements:
        reader.put(members, each.name, _value(each, root, inside(root, schema, each.name), reader))
    return members


def _value(element: _Element, root: Json, schema: Json, reader: LiteralReader) -> Json:
    """The element as JSON. Only the schema tells an empty list from a string, or a list from an object."""
    types, names = types_of(root, schema), {child.name for child in element.children}
    if not names and (element.text.strip() or "string" in types or types.isdisjoint(("array", "object"))):
        return _text(element.text, types)
    is_list = names <= {_ITEM} and ("array" in types or not types)
    if is_list or (len(names) == 1 and "array" in types and "object" not in types):
        items = enumerate(element.children)
        return [_value(item, root, inside(root, schema, place), reader) for place, item in items]
    return _members(element.children, root, schema, reader)


def _text(text: str, types: set[str]) -> str:
    """A string, unless the schema names another type that the text may spell."""
    return text if types <= {"string"} else RawText(text)
