"""Read nodes into a pydantic model, and turn its complaints into faults that an author can act on."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ...domain.dialogue.checks.findings import did_you_mean
from ...domain.jsonvalue import Json, JsonObject
from .faults import Fault, FileError
from .nodes import Keys, Node
from .typos import layout_typo

M = TypeVar("M", bound=BaseModel)

_COLLECTIONS = {
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "a map of `key: value` lines"),
    **dict.fromkeys(("list_type", "tuple_type"), "a list, with `- ` before each item"),
}
_SHAPES = {
    **_COLLECTIONS,
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    **dict.fromkeys(("float_type", "float_parsing", "decimal_type", "decimal_parsing"), "a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    "string_type": "a text",
}


def validate(model: type[M], root: Node, labels: str | None = None) -> M:
    """The model that a file describes, or a `FileError` with all that is wrong.

    Under a key named `labels` either a number or a text will do, and `1.10` must not become `1.1`.
    """
    value = root.value
    for keys, scalar in root.scalars() if labels else ():
        if labels in keys and isinstance(scalar.value, float):
            _put(value, keys, scalar.content)
    try:
        return model.model_validate(value)
    except ValidationError as error:
        _take_as_meant(value, root, _by_keys(error, root))
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise FileError(_faults(model, root, _by_keys(error, root))) from None


def check_format(root: Node, newest: int) -> None:
    """Refuse a file for a later release before its unknown keys are reported one by one."""
    written = root.child("format")
    if written and type(written.value) in (int, float) and written.value > newest:
        problem = f"This file has format {written.value}, and this release reads up to format {newest}."
        raise written.error(f"{problem} Upgrade turnplan.")


def _by_keys(error: ValidationError, root: Node) -> dict[Keys, list[ErrorDetails]]:
    found: dict[Keys, list[ErrorDetails]] = {}
    for details in error.errors(include_url=False):
        found.setdefault(_keys_in_file(details["loc"], root), []).append(details)
    return found


def _keys_in_file(location: Keys, root: Node) -> Keys:
    """pydantic's location without the names of union members, which are not keys of the file."""
    keys: Keys = ()
    for part in location:
        # A list item's tag is one of its own keys, as `say` is, so what follows may be beside it.
        after_tag = len(keys) > 1 and isinstance(keys[-2], int)
        if root.at(keys).child(part):
            keys = (*keys, part)
        elif after_tag and isinstance(part, str) and root.at(keys[:-1]).child(part):
            keys = (*keys[:-1], part)
    return keys


def _take_as_meant(value: Json, root: Node, errors: dict[Keys, list[ErrorDetails]]) -> None:
    """Where text is wanted, `1.10` and `true` are text. A heading with nothing under it is left out."""
    for keys, complaints in errors.items():
        node = root.at(keys)
        if node.content == "" and keys and all(each["type"] in _COLLECTIONS for each in complaints):
            _put(value, keys, [] if complaints[0]["type"] in ("list_type", "tuple_type") else {})
        refused = {repr(each["input"]) for each in complaints if each["type"] == "string_type"}
        for inner, scalar in node.scalars(keys) if refused else ():
            if inner and scalar.content and repr(scalar.value) in refused:
                _put(value, inner, scalar.content)


def _put(value: Json, keys: Keys, replacement: Json) -> None:
    for key in keys[:-1]:
        value = value[key]
    value[keys[-1]] = replacement


def _faults(model: type[BaseModel], root: Node, errors: dict[Keys, list[ErrorDetails]]) -> Iterator[Fault]:
    # A fault inside a value also fails whatever holds it. Only the innermost is worth telling.
    outer = {keys[:length] for keys in errors for length in range(len(keys))}
    for keys in (keys for keys in errors if keys not in outer):
        node = root.at(keys)
        message = _message(model, root, keys, errors[keys])
        typo = layout_typo(node.line_text) or _typo_below(node)
        yield node.fault(f"{message} {typo}" if typo else message)


def _typo_below(node: Node) -> str | None:
    """Lines that were meant as keys or items, and are not, are read as one text under the key above."""
    below = node.source.lines[node.line : node.line + 1]
    is_heading = node.line_text.partition(" #")[0].rstrip().endswith(":")
    return layout_typo(below[0]) if below and node.bare and is_heading else None


def _message(model: type[BaseModel], root: Node, keys: Keys, complaints: Sequence[ErrorDetails]) -> str:
    node = root.at(keys)
    name = next((f"`{key}`" for key in reversed(keys) if isinstance(key, str)), "The file")
    first = next((each for each in complaints if each["type"] not in _SHAPES), complaints[0])
    context = first.get("ctx", {})
    match first["type"]:
        case "extra_forbidden":
            known = _known_keys(model, root, keys[:-1])
            hint = _comma_hint(node) or did_you_mean(str(first["loc"][-1]), known)
            return f"Unknown key {first['loc'][-1]!r}. {hint}"
        case "missing":
            return f"The key `{first['loc'][-1]}` is missing here. Add it."
        case "too_short":
            return f"{name} is empty. Give it at least one entry."
        case "literal_error" | "union_tag_invalid":
            given = str(context.get("tag", first["input"]))
            allowed = re.findall(r"'([^']+)'", str(context.get("expected_tags") or context.get("expected")))
            hint = did_you_mean(given, allowed) if allowed else f"{first['msg']}."
            return f"{name} cannot be {given[:60]!r}. {hint}"
        case kind if kind in _SHAPES:
            return _wrong_shape(name, node, keys, complaints)
        case "value_error":
            return f"{name}: {str(context.get('error')).rstrip('.')}."
        case _:
            known = _known_keys(model, root, keys, of_any=True)
            strange = [key for key in node.entries if known and key not in known]
            hint = f" Unknown key {strange[0]!r}. {did_you_mean(strange[0], known)}" if strange else ""
            return f"{first['msg']}.{hint}" if first["type"] == "unknown_step" else f"{name}: {first['msg']}."


def _wrong_shape(name: str, node: Node, keys: Keys, complaints: Sequence[ErrorDetails]) -> str:
    wanted = " or ".join(dict.fromkeys(_SHAPES[each["type"]] for each in complaints))
    subject = f"An item of {name}" if keys and isinstance(keys[-1], int) else name
    if node.content == "":
        return f"{subject} is empty. {_comma_hint(node) or f'Give it {wanted}, or remove it.'}"
    if node.entries and "a text" in wanted:
        return f"{subject} must be {wanted}. A text that holds a colon needs quotes around all of it."
    return f"{subject} must be {wanted}, not {node.value!r:.60}."


def _comma_hint(node: Node) -> str | None:
    if node.content == "" and re.search(r"\{.*,", node.line_text[:500]):
        return "Inside { }, a comma ends a text. Put the whole text in quotes."
    return None


def _known_keys(model: type[BaseModel], root: Node, keys: Keys, *, of_any: bool = False) -> list[str]:
    """The keys that the map at this place may have, going by the kind that it most resembles."""
    schema = _schema(model)
    kinds = list(_alternatives(schema, schema))
    for key in keys:
        inner = (kind.get("items") if isinstance(key, int) else _schema_of(key, kind) for kind in kinds)
        found = (kind for each in inner for kind in _alternatives(each, schema))
        kinds = list({id(kind): kind for kind in found}.values())
    options: list[JsonObject] = [kind["properties"] for kind in kinds if "properties" in kind]
    if not of_any:
        given = root.at(keys).entries
        options = sorted(options, key=lambda option: -_resemblance(option, given))[:1]
    return list(dict.fromkeys(key for option in options for key in option))


def _schema_of(key: str, kind: JsonObject) -> Json:
    return kind.get("properties", {}).get(key, kind.get("additionalProperties"))


def _resemblance(properties: JsonObject, given: dict[str, Node]) -> int:
    shared = given.keys() & properties.keys()
    return len(shared) + sum(10 for key in shared if properties[key].get("const") == given[key].content)


def _alternatives(part: Json, schema: JsonObject) -> Iterator[JsonObject]:
    if not part or part is True:
        return
    if "$ref" in part:
        yield from _alternatives(schema["$defs"][part["$ref"].rpartition("/")[2]], schema)
    for member in (*part.get("anyOf", ()), *part.get("oneOf", ())):
        yield from _alternatives(member, schema)
    yield part


@cache
def _schema(model: type[BaseModel]) -> JsonObject:
    return model.model_json_schema()
