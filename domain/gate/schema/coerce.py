"""Repairs that the schema dictates. Each is made only where it loses nothing and has no rival."""

import re
from collections.abc import Callable
from itertools import chain, repeat
from typing import NamedTuple

from ...jsonvalue import Json, JsonObject
from ..syntax.literals import JSON_NUMBER, read_whole
from ..syntax.source import ParseFailure
from ..values.json import MAX_DEPTH, RawText, canonical, is_array, is_object, only_match
from .walk import alternatives, choices_of, item_schemas, listed, parts, type_of, types_of

_EXACT_FLOATS = 2**53
_SCALAR = re.compile(f"{JSON_NUMBER.pattern}|true|false|True|False|null|None")
_SHORT_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
_NONE: frozenset[str] = frozenset()


class Repaired(NamedTuple):
    value: Json
    repairs: frozenset[str] = _NONE


class Coercion:
    """One pass over one value. What cannot be repaired is left as it is, for the validator to refuse."""

    def __init__(self, root: Json, fits: Callable[[Json, Json], bool]) -> None:
        self._root = root
        self._fits = fits
        # Branches of a recursive union meet the same values again. They are kept so their ids stay theirs.
        self._done: dict[tuple[int, int], tuple[Repaired, Json]] = {}

    def repair(self, value: Json, schema: Json, depth: int = 0) -> Repaired:
        if depth > MAX_DEPTH:
            raise RecursionError
        key = (id(value), id(schema))
        if key not in self._done:
            result = self._typed(value, schema, depth) if isinstance(value, RawText) else Repaired(value)
            for part in parts(self._root, schema):
                result = _then(result, self._by_part(result.value, part, depth))
            self._done[key] = (result, value)
        return self._done[key][0]

    def _typed(self, raw: RawText, schema: Json, depth: int) -> Repaired:
        """Text from between tags as a string, unless it spells another value that the schema allows."""
        text, types = str(raw), types_of(self._root, schema)
        listed_as_text = any(text in choices_of(part) for part in alternatives(self._root, schema))
        decoded = None if types == {"string"} or listed_as_text else _decode(text)
        if decoded is None:
            return Repaired(text)
        typed = _then(decoded, self.repair(decoded.value, schema, depth))
        if types and "string" not in types:
            return typed
        is_exact = text == text.strip() and not typed.repairs - {"python_literals"}
        return typed if is_exact and self._fits(typed.value, schema) else Repaired(text)

    def _by_part(self, value: Json, part: JsonObject, depth: int) -> Repaired:
        result = _converted(value, part)
        if is_object(result.value):
            result = _then(result, self._members(result.value, part, depth))
        elif is_array(result.value):
            result = _then(result, self._items(result.value, part, depth))
        for keyword in ("anyOf", "oneOf"):
            if keyword in part:
                result = _then(result, self._by_union(result.value, part[keyword], depth))
        return result

    def _by_union(self, value: Json, branches: list[Json], depth: int) -> Repaired:
        """The value as a branch takes it unchanged, or as all branches that can repair it agree."""
        tried = [(self.repair(value, branch, depth), branch) for branch in branches]
        fitting = [result for result, branch in tried if self._fits(result.value, branch)]
        if untouched := [result for result in fitting if not result.repairs]:
            return untouched[0]
        if fitting and all(canonical(other.value) == canonical(fitting[0].value) for other in fitting[1:]):
            return fitting[0]
        return Repaired(value)

    def _members(self, value: JsonObject, part: JsonObject, depth: int) -> Repaired:
        declared, required = part.get("properties", {}), listed(part.get("required", []))
        members: JsonObject = {}
        repairs: set[str] = set()
        for key, item in value.items():
            child = declared[key] if key in declared else _schema_of_undeclared(key, part)
            if child is None:
                members[key] = item
                continue
            result = self.repair(item, child, depth + 1)
            is_optional = key in declared and key not in required
            if result.value is None and is_optional and not self._fits(None, child):
                repairs.add("drop_null")
            else:
                members[key] = result.value
                repairs |= result.repairs
        return Repaired(members, frozenset(repairs))

    def _items(self, value: list[Json], part: JsonObject, depth: int) -> Repaired:
        first, rest = item_schemas(part)
        schemas = chain(first, repeat(rest))
        results = [self.repair(item, schema, depth + 1) for item, schema in zip(value, schemas, strict=False)]
        return Repaired([each.value for each in results], _NONE.union(*(each.repairs for each in results)))


def plainly_typed(members: Json, declared: JsonObject) -> JsonObject | None:
    """What `Coercion` makes of text from tags, if each plainly spells the type `declared` for it."""
    if not is_object(members):
        return None
    typed = dict(members)
    for key, raw in members.items():
        if type(raw) is not RawText:
            continue
        wanted = declared.get(key)
        if wanted == "string":
            typed[key] = str(raw)
        elif wanted == "boolean" and raw in ("true", "false"):
            typed[key] = raw == "true"
        elif wanted in ("integer", "number") and _SHORT_INTEGER.fullmatch(raw):
            typed[key] = int(raw)
        elif wanted in ("array", "object") and (decoded := _decode(raw)) and not decoded.repairs:
            typed[key] = decoded.value
        else:
            return None
    return typed


def _schema_of_undeclared(key: str, part: JsonObject) -> Json:
    """The schema of a key that `properties` does not list. None if it has none, or several."""
    if "patternProperties" not in part:
        return part.get("additionalProperties")
    from .patterns import matches  # It imports `regex`, which a plain schema never needs.

    found = [child for pattern, child in part["patternProperties"].items() if matches(pattern, key)]
    if len(found) > 1:
        return None
    return found[0] if found else part.get("additionalProperties")


def _then(first: Repaired, second: Repaired) -> Repaired:
    return Repaired(second.value, first.repairs | second.repairs)


def _converted(value: Json, part: JsonObject) -> Repaired:
    """The value as the type, or in the spelling, that this part of the schema asks for."""
    choices = choices_of(part)
    types = set(listed(part["type"]) if "type" in part else map(type_of, choices))
    result = Repaired(value)
    if isinstance(value, str) and types and "string" not in types and (decoded := _decode(value)):
        repair = "double_encoded" if type_of(decoded.value) in ("array", "object") else "coerce_types"
        result = Repaired(decoded.value, decoded.repairs | {repair})
    elif type_of(value) == "integer" and "string" in types and types.isdisjoint(("integer", "number")):
        result = Repaired(str(value), frozenset({"coerce_types"}))
    value = result.value
    if isinstance(value, float) and value.is_integer() and "integer" in types and "number" not in types:
        if abs(value) >= _EXACT_FLOATS:
            message = f"{value} has lost digits. Write the whole integer, digit by digit."
            raise ParseFailure("invalid_argument", message)
        return _then(result, Repaired(int(value), frozenset({"coerce_types"})))
    if isinstance(value, str) and choices and value not in choices:
        match = only_match(value, (choice for choice in choices if isinstance(choice, str)))
        if match is not None:
            return _then(result, Repaired(match, frozenset({"enum_spelling"})))
    return result


def _decode(text: str) -> Repaired | None:
    """The value that a string spells: a container, or a scalar as JSON or Python prints it."""
    text = text.strip()
    is_scalar = _SCALAR.fullmatch(text)
    if not is_scalar and not text.startswith(("{", "[", "(")):
        return None
    repairs: set[str] = set()
    try:
        value = read_whole(text, repairs, "python" if is_scalar else "json")
    except ParseFailure:
        return None
    if text.startswith("(") and not is_array(value):
        return None  # "(5)" is how accountants write -5.
    return Repaired(value, frozenset(repairs))
