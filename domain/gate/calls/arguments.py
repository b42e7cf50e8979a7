"""A call's arguments in the light of its schema: their defaults, their meaning, and their form as JSON."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from math import isfinite
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from ...jsonvalue import Json, JsonObject
from ...tools import ToolSpec
from ..schema.walk import alternatives, inside, type_of, types_of
from ..values.json import MAX_DIGITS, canonical, is_array, is_object

_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)")
_KINDS = {
    "date-time": datetime,
    "date": date,
    "time": time,
    "duration": timedelta,
    "integer": int,
    "number": float,
    "boolean": bool,
}
_ONLY_A_TYPE = {"type", "title", "description"}
_reader = cache(TypeAdapter[Any])


def with_defaults(spec: ToolSpec, arguments: JsonObject) -> JsonObject:
    """All that the tool will be given: these arguments, and at any depth the defaults of those left out."""
    return _filled(spec.parameters, spec.parameters, arguments)


def meaning_of(spec: ToolSpec, arguments: JsonObject, *, loosely: bool = False) -> str:
    """Equal for calls that mean the same: `10` and `10.0`, or a default left out and spelled out.

    `loosely`, also for those that may: only the tool knows whether a null or empty member is as good as none.
    """
    whole = with_defaults(spec, arguments)
    return canonical([spec.name, _normal(spec.parameters, spec.parameters, whole, loosely)])


def as_declared(root: Json, schema: Json, value: Any) -> Any:
    """A program's value as the JSON that its schema asks for. Where that names no type, it stays as it is."""
    if (
        type(value) is str
        and is_object(schema)
        and schema.keys() <= _ONLY_A_TYPE
        and schema.get("type") == "string"
    ):
        return value
    if is_object(value):
        return {key: as_declared(root, inside(root, schema, key), item) for key, item in value.items()}
    if is_array(value):
        items = [as_declared(root, inside(root, schema, place), item) for place, item in enumerate(value)]
        is_set = any(part.get("uniqueItems") for part in alternatives(root, schema))
        return list({canonical(item): item for item in items}.values()) if is_set else items
    if not (kinds := types_of(root, schema)):
        return value
    if isinstance(value, Decimal) and {"number", "string"} <= kinds:
        return value  # That is a decimal's own schema, and only the tool can tell whether it means one.
    formats = {part.get("format") for part in alternatives(root, schema) if "string" in types_of(root, part)}
    written = f"{value:f}" if isinstance(value, Decimal) else to_jsonable_python(value)
    is_read = isinstance(value, Decimal) or (isinstance(written, str) and formats & _KINDS.keys())
    if is_read or type_of(written) not in kinds:
        kinds |= {"integer"} if "number" in kinds else set()
        for kind in (python for name, python in _KINDS.items() if name in kinds | formats):
            with suppress(ValueError):
                return to_jsonable_python(_reader(kind).validate_python(value))
    return written


def ambiguous_as_text(root: Json, values: JsonObject) -> JsonObject:
    """The dates and times given for a type such as `date | str`, where text would not say which is meant."""
    moments = {key: value for key, value in values.items() if isinstance(value, date | time)}
    parts = {key: alternatives(root, inside(root, root, key)) for key in moments}
    return {key: moments[key] for key in moments if sum(p.get("type") == "string" for p in parts[key]) > 1}


def _filled(root: Json, schema: Json, value: Json) -> Json:
    if is_array(value):
        return [_filled(root, inside(root, schema, place), item) for place, item in enumerate(value)]
    if not is_object(value):
        return value
    members = {key: _filled(root, inside(root, schema, key), item) for key, item in value.items()}
    for part in alternatives(root, schema):
        if _may_describe(part, value):
            for key, child in part.get("properties", {}).items():
                for default in (each["default"] for each in alternatives(root, child) if "default" in each):
                    members.setdefault(key, default)
    return members


def _may_describe(part: JsonObject, value: JsonObject) -> bool:
    """False for a branch of a union that the value has not taken."""
    properties = part.get("properties", {}).items()
    tags = {key: child["const"] for key, child in properties if is_object(child) and "const" in child}
    has_required = all(key in value for key in part.get("required", ()))
    return has_required and all(value.get(key, tag) == tag for key, tag in tags.items())


def _normal(root: Json, schema: Json, value: Json, loosely: bool) -> Json:
    """The value in one spelling for all that mean the same to its schema."""
    parts = alternatives(root, schema)
    if is_object(value):
        members = {key: _normal(root, inside(root, schema, key), value[key], loosely) for key in value}
        return {key: item for key, item in members.items() if not (loosely and item in (None, [], {}))}
    if is_array(value):
        items = [_normal(root, inside(root, schema, n), item, loosely) for n, item in enumerate(value)]
        return sorted(items, key=canonical) if any(part.get("uniqueItems") for part in parts) else items
    spells_number = isinstance(value, str) and len(value) < MAX_DIGITS and _NUMBER.fullmatch(value)
    is_decimal = spells_number and "number" in types_of(root, schema)
    if is_decimal or type(value) is int or (type(value) is float and isfinite(value)):
        return Decimal(str(value)).as_integer_ratio()
    if isinstance(value, str) and any(part.get("format") == "uuid" for part in parts):
        return value.lower().replace("-", "")
    for kind in (_KINDS[part["format"]] for part in parts if part.get("format") in _KINDS):
        with suppress(ValueError, OverflowError):
            typed = _reader(kind).validate_python(value)
            return str(typed.astimezone(UTC) if isinstance(typed, datetime) and typed.tzinfo else typed)
    return value
