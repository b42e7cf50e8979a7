"""Find one's way around a schema."""

from collections.abc import Iterator
from copy import deepcopy

from ...jsonvalue import Json, JsonObject
from ..values.json import is_array, is_object

_HOLD_SCHEMAS = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
)
DEFINITIONS = frozenset({"$defs", "definitions"})
_NAME_SCHEMAS = ("properties", "patternProperties", "dependentSchemas", "dependencies", *DEFINITIONS)
JSON_TYPES: dict[type, str] = {
    str: "string",
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
}


def type_of(value: object) -> str:
    return JSON_TYPES.get(type(value), "string")


def listed(value: Json) -> list[Json]:
    return value if is_array(value) else [value]


def subschemas(schema: Json) -> Iterator[JsonObject]:
    """The schema and every schema inside it, but no data such as a `default`."""
    if not is_object(schema):
        return
    yield schema
    for keyword, value in list(schema.items()):
        if keyword in _HOLD_SCHEMAS or (keyword in _NAME_SCHEMAS and is_object(value)):
            for child in listed(value) if keyword in _HOLD_SCHEMAS else value.values():
                yield from subschemas(child)


def resolve(root: Json, reference: Json) -> Json:
    """What a `$ref` such as `#/$defs/Address` points to, or None for any other kind."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    target = root
    for step in reference.split("/")[1:]:
        if is_array(target):
            target = {str(index): item for index, item in enumerate(target)}
        target = target.get(step.replace("~1", "/").replace("~0", "~")) if is_object(target) else None
    return target


def parts(root: Json, schema: Json, through: tuple[str, ...] = ("allOf",)) -> list[JsonObject]:
    """The schema, and those that it brings in by `$ref` or by one of the keywords in `through`."""
    if is_object(schema) and "$ref" not in schema and schema.keys().isdisjoint(through):
        return [schema]
    found: dict[int, JsonObject] = {}
    waiting = [schema]
    while waiting:
        part = waiting.pop()
        if is_object(part) and id(part) not in found:
            found[id(part)] = part
            waiting.append(resolve(root, part.get("$ref")))
            waiting += [child for keyword in through for child in part.get(keyword, ())]
    return list(found.values())


def alternatives(root: Json, schema: Json) -> list[JsonObject]:
    """The schema, and every one that it refers to, combines or offers as a branch."""
    return parts(root, schema, through=("allOf", "anyOf", "oneOf"))


def types_of(root: Json, schema: Json) -> set[str]:
    """Every type that the schema names or lists a value of. Empty if it says nothing about types."""
    types: set[str] = set()
    for part in alternatives(root, schema):
        types.update(listed(part["type"]) if "type" in part else map(type_of, choices_of(part)))
    return types


def choices_of(schema: JsonObject) -> list[Json]:
    return [schema["const"]] if "const" in schema else schema.get("enum", [])


def properties_of(root: Json, schema: Json) -> JsonObject:
    declared = (part.get("properties", {}) for part in alternatives(root, schema))
    return {key: child for properties in declared for key, child in properties.items()}


def item_schemas(schema: JsonObject) -> tuple[list[Json], Json]:
    """The schemas of an array's first items, and the one of all the rest. Draft 7 names them otherwise."""
    if is_array(schema.get("items")):
        return schema["items"], schema.get("additionalItems", True)
    return schema.get("prefixItems", []), schema.get("items", True)


def inside(root: Json, schema: Json, place: str | int) -> JsonObject:
    """Every schema that a member or an item may have."""
    found: list[Json] = []
    for part in alternatives(root, schema):
        if isinstance(place, str):
            found.append(part.get("properties", {}).get(place, part.get("additionalProperties")))
        else:
            first, rest = item_schemas(part)
            found.append(first[place] if place < len(first) else rest)
    return found[0] if len(found) == 1 and is_object(found[0]) else {"anyOf": found}


def without_titles(schema: JsonObject) -> JsonObject:
    """A copy with no titles. They repeat the names, and small models copy them back as values."""
    schema = deepcopy(schema)
    for part in subschemas(schema):
        part.pop("title", None)
    return schema
