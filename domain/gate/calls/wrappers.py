"""Arguments that a model has put inside another object, where an open schema would let them by."""

import re

from ...jsonvalue import Json, JsonObject
from ..schema.check import Schema
from ..schema.walk import alternatives, inside, properties_of
from ..syntax.literals import read_whole
from ..syntax.source import ParseFailure
from ..values.json import is_array, is_object, show

ARGUMENT_KEYS = ("arguments", "parameters", "action_input", "params", "args", "input", "tool_input", "kwargs")
"""What models call the arguments of a call."""
_KEY = re.compile(r"""[{,]\s*+["']?([^\s"':,{]++)["']?\s*+:""")


def unwrapped(arguments: JsonObject, name: str, schema: Schema, repairs: set[str]) -> JsonObject:
    """The arguments from inside any wrappers, of which one may be a whole call object to the tool `name`."""
    if len(arguments) == 2 and arguments.get("name") == name and "name" not in schema.properties:
        [(key, inner)] = (pair for pair in arguments.items() if pair[0] != "name")
        if key in ARGUMENT_KEYS and key not in schema.properties and is_object(inner):
            repairs.add("wrapped_arguments")
            arguments = inner
    while len(arguments) == 1 and schema.properties:
        [(key, inner)] = arguments.items()
        if key not in ARGUMENT_KEYS or key in schema.properties:
            break
        if _is_object_as_text(inner):
            inner = read_whole(inner, repairs)
        if not is_object(inner):
            break
        repairs.add("wrapped_arguments")
        arguments = inner
    return arguments


def require_no_wrapper(arguments: JsonObject, schema: Schema) -> None:
    """Refuse a key that the schema merely fails to forbid, if it looks like the holder of the arguments."""
    declared = schema.properties.keys()
    if not declared or arguments.keys() <= declared or _invites_other_keys(schema):
        return
    left_out = declared - arguments.keys()
    for key, value in arguments.items():
        is_alone = key.lower() in ARGUMENT_KEYS and len(arguments) == 1
        if key not in declared and (is_alone or not left_out.isdisjoint(_keys_in(value))):
            message = f"{show(key)} is no argument. Give the arguments directly: {', '.join(declared)}."
            raise ParseFailure("invalid_argument", message)


def require_clear_nesting(arguments: JsonObject, schema: Schema) -> None:
    """Refuse a call that lacks a brace if that may be an inner one, whose value took in what followed."""
    left_out: set[str] = set()
    value, part = arguments, schema.root
    while is_object(value) and value:
        if stray := next((key for key in list(value)[1:] if key in left_out), None):
            message = f"A brace is missing, so it is unclear where {show(stray)} belongs. Balance the braces."
            raise ParseFailure("ambiguous", message)
        left_out |= properties_of(schema.root, part).keys() - value.keys()
        last = next(reversed(value))
        value, part = value[last], inside(schema.root, part, last)
    if isinstance(value, str) and value.endswith("}") and value.count("}") > value.count("{"):
        message = "A brace is missing, and the last string ends with one. Balance the braces."
        raise ParseFailure("ambiguous", message)


def _invites_other_keys(schema: Schema) -> bool:
    parts = alternatives(schema.root, schema.root)
    return any("patternProperties" in part or is_object(part.get("additionalProperties")) for part in parts)


def _is_object_as_text(value: Json) -> bool:
    return isinstance(value, str) and value.lstrip().startswith("{")


def _keys_in(value: Json) -> list[str]:
    """The keys in a value, also under further wrappers and in JSON text that may be damaged."""
    if _is_object_as_text(value):
        return _KEY.findall(value)
    if is_object(value) and len(value) == 1 and is_object(inner := next(iter(value.values()))):
        return [*value, *_keys_in(inner)]
    return [key for item in (value if is_array(value) else [value]) if is_object(item) for key in item]
