"""`jsonschema`, set up for schemas and values that nobody has vetted.

It never fetches a `$ref`, and the keywords that it can spend quadratic or exponential time on are replaced.
"""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any, TypeAlias

from jsonschema import Draft7Validator, Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import UnknownType
from referencing import Registry
from referencing.exceptions import Unresolvable

from ...jsonvalue import Json, JsonObject
from ..syntax.source import ParseFailure
from ..values.json import canonical, is_array, is_object, show
from .formats import FORMATS
from .patterns import compiled, matches
from .walk import choices_of, parts, properties_of, resolve, subschemas, type_of, types_of

Verdicts: TypeAlias = dict[tuple[int, int], tuple[bool, Json]]
_Errors: TypeAlias = Iterator[ValidationError]
_library: Any = validators  # Its stubs leave the calls below untyped.

# Without this record, a recursive union is checked again for each branch at each level.
_verdicts: ContextVar[Verdicts] = ContextVar("verdicts")
_explaining: ContextVar[bool] = ContextVar("explaining", default=True)
_root: ContextVar[Json] = ContextVar("root")


class Validator:
    """Raises `ValueError` for a malformed schema, unless it `is_plain`.

    The quick test has vetted every keyword of a plain schema that bears on a value. A fault elsewhere, such
    as `"description": null`, does no harm, and must not surface on the first value that fails.
    """

    def __init__(self, schema: Json, *, is_plain: bool) -> None:
        draft: Any = Draft202012Validator
        if is_plain:
            with suppress(ValueError):
                draft = _draft_of(schema)
        else:
            draft = _draft_of(schema)
            _check_patterns_and_references(schema)
        self.schema = deepcopy(schema)
        for part in subschemas(self.schema):
            part.pop("$schema", None)  # It would switch back to the library's own keywords.
        self._validator = _hardened(draft)(self.schema, registry=Registry[Any]())

    def errors(self, value: Json, limit: int) -> list[ValidationError]:
        with self._checking({}):
            return list(islice(self._validator.iter_errors(value), limit))

    def fits(self, value: Json, part: Json, verdicts: Verdicts) -> bool:
        """Whether a value fits one part of the schema. The questions about one value share `verdicts`."""
        with self._checking(verdicts):
            return _fits(self._validator, value, part)

    def blame_any_unvetted_part(self) -> None:
        """Refuse a value whose check has crashed, if a part that older meta-schemas skip is malformed."""
        for part in subschemas(self.schema):
            try:
                _draft_of(part)
            except ValueError as error:
                raise _uncheckable(f"has the malformed part {show(part)}: {error}") from None

    @contextmanager
    def _checking(self, known: Verdicts) -> Generator[None]:
        verdicts, root = _verdicts.set(known), _root.set(self.schema)
        try:
            yield
        except Unresolvable as error:
            raise _uncheckable(f"refers to {error.ref}, which is never fetched") from error
        except UnknownType as error:  # In `$defs`, where the meta-schemas of older drafts do not look.
            raise _uncheckable(f"names the type {show(error.type)}, which does not exist") from error
        finally:
            _verdicts.reset(verdicts)
            _root.reset(root)


def _uncheckable(reason: str) -> ParseFailure:
    return ParseFailure("invalid_argument", f"The value cannot be checked: its schema {reason}.")


def _draft_of(schema: Json) -> Any:
    """The draft that the schema names. Many that name none still use draft 7's list of `items`."""
    named = _library.validator_for(schema, default=None) if isinstance(schema.get("$schema"), str) else None
    errors: list[ValidationError] = []
    drafts: list[Any] = [named] if named else [Draft202012Validator, Draft7Validator]
    for draft in drafts:
        error = next(draft(draft.META_SCHEMA).iter_errors(schema), None)
        if error is None:
            return draft
        errors.append(error)
    raise ValueError(f"at {errors[0].json_path}, {errors[0].message}")


def _check_patterns_and_references(schema: Json) -> None:
    """Raise `ValueError` for the mistakes that a meta-schema does not catch."""
    for part in subschemas(schema):
        for pattern in filter(None, (*part.get("patternProperties", ()), part.get("pattern"))):
            compiled(pattern)
        if not isinstance(resolve(schema, part.get("$ref")), dict | bool | None):
            raise ValueError(f"the $ref {part['$ref']!r} does not point to a schema")


@cache
def _hardened(draft: Any) -> Any:
    keywords = {
        "additionalProperties": _additional_properties,
        "anyOf": _any_of,
        # Later drafts renamed it, and would take it for a note.
        "dependencies": draft.VALIDATORS.get("dependencies", Draft7Validator.VALIDATORS["dependencies"]),
        "format": _format,
        "multipleOf": _multiple_of,
        "oneOf": _one_of,
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "uniqueItems": _unique_items,
    }
    return _library.extend(draft, keywords)


def _fits(validator: Any, value: Json, schema: Json) -> bool:
    verdicts, key = _verdicts.get(), (id(value), id(schema))
    if key not in verdicts:
        explaining = _explaining.set(False)
        try:
            # The value is kept so that its id cannot be used again.
            verdicts[key] = (next(validator.descend(value, schema), None) is None, value)
        finally:
            _explaining.reset(explaining)
    return verdicts[key][0]


def _any_of(validator: Any, branches: list[Json], value: Json, _: JsonObject) -> _Errors:
    if any(_fits(validator, value, branch) for branch in branches):
        return
    meant = [each for each in branches if _explaining.get() and _could_be_meant(_root.get(), each, value)]
    if len(meant) == 1:
        yield from validator.descend(value, meant[0])
    else:
        yield ValidationError("fits none of the allowed forms")


def _one_of(validator: Any, branches: list[Json], value: Json, schema: JsonObject) -> _Errors:
    if sum(_fits(validator, value, branch) for branch in branches) > 1:
        yield ValidationError("fits more than one of the allowed forms")
    else:
        yield from _any_of(validator, branches, value, schema)


def _could_be_meant(root: Json, branch: Json, value: Json) -> bool:
    """Whether a branch of a union has the value's type and tag, so that its errors are the ones to report."""
    types, found = types_of(root, branch), type_of(value)
    if types and found not in types and not (found == "integer" and "number" in types):
        return False
    if not is_object(value):
        return True
    tags = {
        key: choices
        for key, child in properties_of(root, branch).items()
        for part in parts(root, child)
        if key in value and len(choices := choices_of(part)) == 1
    }
    return all(value[key] in choices for key, choices in tags.items())


def _pattern(_: Any, pattern: str, value: Json, __: JsonObject) -> _Errors:
    if isinstance(value, str) and not matches(pattern, value):
        yield ValidationError("does not match")


def _pattern_properties(validator: Any, patterns: JsonObject, value: Json, _: JsonObject) -> _Errors:
    for key, item in value.items() if is_object(value) else ():
        for pattern, child in patterns.items():
            if matches(pattern, key):
                yield from validator.descend(item, child, path=key)


def _additional_properties(validator: Any, allowed: Json, value: Json, schema: JsonObject) -> _Errors:
    declared, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
    for key, item in value.items() if is_object(value) else ():
        if key in declared or any(matches(pattern, key) for pattern in patterns):
            continue
        if allowed is False:
            yield ValidationError("is not allowed", path=[key])
        else:
            yield from validator.descend(item, allowed, path=key)


def _format(_: Any, name: str, value: Json, __: JsonObject) -> _Errors:
    if isinstance(value, str) and name in FORMATS and not FORMATS[name][0](value):
        yield ValidationError("has the wrong format")


def _multiple_of(_: Any, step: float, value: Json, __: JsonObject) -> _Errors:
    # By the decimal digits: in binary, 19.99 is no multiple of 0.01.
    if type_of(value) in ("integer", "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("is no multiple")


def _unique_items(_: Any, unique: bool, value: Json, __: JsonObject) -> _Errors:
    if unique and is_array(value) and len({canonical(_by_amount(item)) for item in value}) < len(value):
        yield ValidationError("repeats an item")


def _by_amount(value: Json) -> Json:
    """The value with whole floats as integers, since JSON Schema takes 1.0 and 1 for the same number."""
    if is_object(value):
        return {key: _by_amount(item) for key, item in value.items()}
    if is_array(value):
        return [_by_amount(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
