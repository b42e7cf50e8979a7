"""Gemma's brace notation: `{city:<escape>Kobe<escape>,days:2}`."""

from dataclasses import dataclass

from ...jsonvalue import Json, JsonObject, dump_json
from ..calls.checker import WrittenCall
from ..syntax.literals import LiteralReader, read_keywords
from ..values.json import is_array, is_object
from .site import CallSite


@dataclass(frozen=True, slots=True)
class BraceGrammar:
    def write(self, arguments: JsonObject) -> str:
        return _write(arguments)

    def read(self, site: CallSite) -> bool:
        reader = LiteralReader(site.source, site.at, "braces")
        first = reader.peek()
        site.at = reader.at
        arguments: Json = None
        if first == "{":
            arguments = reader.value(0)
        elif first == "(":
            arguments = read_keywords(reader)
        elif not first:
            site.require_end_of_call()
        elif not site.at_closer():
            return False
        site.calls.append(WrittenCall(site.name or "", arguments, reader.repairs))
        site.at = reader.at
        return True


BRACES = BraceGrammar()


def _write(value: Json) -> str:
    if is_object(value):
        members = (
            f"{key if key.isidentifier() else _write(key)}:{_write(item)}" for key, item in value.items()
        )
        return "{" + ",".join(members) + "}"
    if is_array(value):
        return "[" + ",".join(map(_write, value)) + "]"
    # Nothing is escaped between the delimiters, so a string that holds one is written as JSON.
    return f'<|"|>{value}<|"|>' if isinstance(value, str) and '<|"|' not in value else dump_json(value)
