"""JSON Schemas in the subsets that providers take."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count
from typing import cast
from urllib.parse import unquote

from ...domain.jsonvalue import Json, JsonObject

_MAPS = ("properties", "patternProperties", "$defs", "definitions")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLES = ("items", "additionalProperties", "not")

_MOST_INLINED = 2000  # References to references can double a schema at each level.

_OPENAI_KEYWORDS = {
    *("type", "enum", "const", "anyOf", "$ref", "$defs", "title", "description", "pattern"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}
_ANTHROPIC_UNIONS = 16
_ANTHROPIC_OPTIONALS = 24


def inlined(root: JsonObject) -> JsonObject:
    """The schema for a server that drops `$ref`, `allOf`, `oneOf` and `const`.

    References and the parts of `allOf` are written in place. A cycle ends with its bare type.
    """
    done = count()

    def inline(schema: JsonObject, inside: tuple[str, ...]) -> JsonObject:
        node = {name: value for name, value in schema.items() if name not in ("$defs", "definitions")}
        bases = [inline(part, inside) for part in _children(node, ("allOf",))]
        node.pop("allOf", None)
        if (target := _target(root, node.get("$ref"))) is not None:
            reference = node.pop("$ref")
            stops = reference in inside or next(done) > _MOST_INLINED
            bases.append(
                {"type": target.get("type", "object")} if stops else inline(target, (*inside, reference))
            )
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if "oneOf" in node and "anyOf" not in node:
            node["anyOf"] = node.pop("oneOf")
        return reduce(_extended, [*bases, _with_children(node, lambda child: inline(child, inside))])

    return inline(root, ("#",))


def strict_for_openai(schema: JsonObject) -> JsonObject | None:
    """The schema as `strict` wants it, or None if that would forbid a right answer.

    Making an optional property required and nullable will not do: a null may mean something, as it does
    in a plan, where it clears a slot.
    """
    is_object = schema.get("type") == "object" and "anyOf" not in schema
    return _closed(schema) if is_object and all(map(_is_strict, _nodes(schema))) else None


def fits_anthropic(schema: JsonObject) -> bool:
    """Whether it can be enforced there without forbidding a right answer, and is within the limits."""
    nodes = list(_nodes(schema))
    properties = [each for node in nodes for each in _children(node, ("properties",))]
    unions = sum(
        "anyOf" in each or "oneOf" in each or isinstance(each.get("type"), list) for each in properties
    )
    is_small = unions <= _ANTHROPIC_UNIONS and sum(map(_optionals, nodes)) <= _ANTHROPIC_OPTIONALS
    # The SDK knows only `$defs`, and would leave the references to these with no target.
    return is_small and not any(_has_free_keys(node) or "definitions" in node for node in nodes)


def _extended(base: Json, more: Json) -> Json:
    """One schema with the properties of both. For any other keyword that both have, `more` counts."""
    if not (isinstance(base, dict) and isinstance(more, dict)):
        return more
    old, new = cast(JsonObject, base), cast(JsonObject, more)
    merged = old | new
    if (inherited := old.get("properties")) and "properties" in new:
        added = {name: _extended(inherited.get(name), each) for name, each in new["properties"].items()}
        merged["properties"] = inherited | added
    if isinstance(old.get("required"), list) and isinstance(new.get("required"), list):
        merged["required"] = list(dict.fromkeys([*old["required"], *new["required"]]))
    return merged


def _is_strict(node: JsonObject) -> bool:
    if "$ref" in node:
        return len(node) == 1
    is_typed = "anyOf" in node or ("type" in node and ("array" not in node["type"] or "items" in node))
    has_any_value = True in (node.get("items"), *node.get("properties", {}).values())
    is_fixed = not (has_any_value or _optionals(node) or _has_free_keys(node))
    return is_typed and is_fixed and node.keys() <= _OPENAI_KEYWORDS


def _closed(node: JsonObject) -> JsonObject:
    """The schema with further properties forbidden in each of its objects."""
    if "object" in node.get("type", ()):
        node = {"properties": {}, "required": [], **node, "additionalProperties": False}
    return _with_children(node, _closed)


def _optionals(node: JsonObject) -> int:
    return len(set(node.get("properties", ())).difference(node.get("required", ())))


def _has_free_keys(node: JsonObject) -> bool:
    is_open = node.get("additionalProperties", "properties" not in node) is not False
    return ("object" in node.get("type", ()) and is_open) or "patternProperties" in node


def _target(root: JsonObject, reference: Json) -> JsonObject | None:
    """The schema that a reference such as `#/$defs/Order` points to, if it is inside `root`."""
    if not isinstance(reference, str) or reference.partition("/")[0] != "#":
        return None
    found: Json = root
    try:
        for step in unquote(reference).split("/")[1:]:
            key: Json = int(step) if isinstance(found, list) else step.replace("~1", "/").replace("~0", "~")
            found = cast(Json, found)[key]
    except (LookupError, TypeError, ValueError):
        return None
    return cast(JsonObject, found) if isinstance(found, dict) else None


def _nodes(schema: JsonObject) -> Iterator[JsonObject]:
    yield schema
    for child in _children(schema, (*_MAPS, *_LISTS, *_SINGLES)):
        yield from _nodes(child)


def _children(node: JsonObject, keywords: tuple[str, ...]) -> list[JsonObject]:
    children: list[JsonObject] = []
    _with_children({name: node[name] for name in keywords if name in node}, children.append)
    return children


def _with_children(node: JsonObject, change: Callable[[JsonObject], Json]) -> JsonObject:
    """A copy in which each schema directly inside is changed. Data, such as a default, is left alone."""

    def changed(child: Json) -> Json:
        if isinstance(child, list):
            return [changed(each) for each in cast(list[Json], child)]
        return change(cast(JsonObject, child)) if isinstance(child, dict) else child

    maps = {name: {key: changed(each) for key, each in node[name].items()} for name in _MAPS if name in node}
    return node | maps | {name: changed(node[name]) for name in (*_LISTS, *_SINGLES) if name in node}
