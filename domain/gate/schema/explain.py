"""Say what is wrong with a value, exactly enough for a model to fix it in one try."""

from collections.abc import Iterable

from jsonschema import ValidationError

from ...jsonvalue import Json
from ..values.json import excerpt, nearest, show
from .formats import FORMATS
from .walk import alternatives, choices_of, listed, properties_of, types_of

_DEMANDS = {
    "const": "must be {}",
    "enum": "must be one of {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be above {}",
    "exclusiveMaximum": "must be below {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have at least {} characters",
    "maxLength": "must have at most {} characters",
    "minItems": "must have at least {} items",
    "maxItems": "must have at most {} items",
    "pattern": "must match the pattern {}",
    "uniqueItems": "must not repeat an item",
}
_LONG = 600


def explain(root: Json, errors: Iterable[ValidationError]) -> str:
    sentences = (sentence for error in errors for sentence in _sentences(root, error))
    return " ".join(dict.fromkeys(sentences))


def _sentences(root: Json, error: ValidationError) -> list[str]:
    path, keyword = list(error.absolute_path), str(error.validator)
    setting: Json = error.validator_value
    value: Json = error.instance
    schema: Json = error.schema
    if keyword == "required":
        declared = properties_of(root, schema)
        return [_missing(root, [*path, key], declared, value) for key in listed(setting) if key not in value]
    if keyword == "additionalProperties":
        allowed = excerpt(", ".join(properties_of(root, schema)), _LONG) or "none"
        return [f"{_place(path)} is not allowed; the allowed keys are: {allowed}."]
    if keyword in _DEMANDS:
        demand = _DEMANDS[keyword].format(show(setting, _LONG))
    elif keyword == "type":
        demand = f"must be of type {' or '.join(listed(setting))}"
    elif keyword == "format":
        demand = f"must have the format {setting}, like {FORMATS[setting][1]}"
    elif keyword in ("anyOf", "oneOf"):
        demand = f"must be exactly one of: {_forms(root, setting)}"
    else:
        return [f"{_place(path)}: {excerpt(error.message, _LONG)}."]
    return [f"{_place(path)} {demand}, but is {show(value)}."]


def _missing(root: Json, path: list[Json], declared: Json, given: Json) -> str:
    key = str(path[-1])
    types = " or ".join(sorted(types_of(root, declared.get(key))))
    misnamed = nearest(key, [name for name in list(given)[:50] if name not in declared])
    hint = f" Did you mean it by `{excerpt(misnamed)}`?" if misnamed else ""
    return f"{_place(path)}{f' ({types})' if types else ''} is required but missing.{hint}"


def _forms(root: Json, branches: list[Json]) -> str:
    return excerpt("; ".join(_form(root, branch) for branch in branches), 2 * _LONG)


def _form(root: Json, branch: Json) -> str:
    if properties := properties_of(root, branch):
        return "{" + ", ".join(f'"{key}": {_kind(root, child)}' for key, child in properties.items()) + "}"
    return _kind(root, branch)


def _kind(root: Json, schema: Json) -> str:
    choices = [show(choice) for part in alternatives(root, schema) for choice in choices_of(part)]
    return " or ".join(choices or sorted(types_of(root, schema))) or show(schema)


def _place(path: list[Json]) -> str:
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return f"`{excerpt(steps.removeprefix('.'), 200)}`" if path else "The value"
