"""A schema that is ready to repair and check values."""

from copy import deepcopy
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ...errors import SetupError
from ...jsonvalue import Json, JsonObject
from ..syntax.source import ParseFailure
from ..values.json import MAX_DEPTH, RawText, is_object
from .coerce import Coercion, plainly_typed
from .quick import quick_test
from .walk import inside, listed, properties_of, subschemas, types_of

if TYPE_CHECKING:
    from .validator import Validator, Verdicts

_ERRORS_SHOWN = 8


class Schema:
    """Raises `SetupError`, which names the schema's `owner`, if it is malformed."""

    def __init__(self, schema: JsonObject, owner: str) -> None:
        if not is_object(schema):
            kind = type(schema).__name__
            raise SetupError(f"The schema of {owner} must be a JSON Schema object, not {kind}.")
        try:
            self.root = _with_nullable_as_type(schema)
            self._surely_fits = quick_test(self.root)
            if self._surely_fits is None:
                self.root = self._validator.schema
        except ValueError as error:
            raise SetupError(f"The schema of {owner} is not valid: {error}.") from error
        except RecursionError:
            raise SetupError(f"The schema of {owner} nests too deeply. Move parts of it to $defs.") from None

    @cached_property
    def types(self) -> set[str]:
        return types_of(self.root, self.root)

    @cached_property
    def properties(self) -> JsonObject:
        return properties_of(self.root, self.root)

    @cached_property
    def only_string(self) -> str | None:
        """The name of the one property, if there is just one and it takes a string."""
        if len(self.properties) != 1:
            return None
        [(name, schema)] = self.properties.items()
        return name if "string" in types_of(self.root, schema) else None

    def types_of_member(self, key: str) -> set[str]:
        """Every type that the schema names for the value of this key."""
        return self._types_by_key.get(key) or types_of(self.root, inside(self.root, self.root, key))

    def conform(self, value: Json, repairs: set[str], *, from_tags: bool = False) -> Json:
        """The value, repaired so that it fits. Adds to `repairs`, or raises `ParseFailure`."""
        try:
            if fits := self._surely_fits:
                if not from_tags and fits(value):
                    return value
                if from_tags and (typed := plainly_typed(value, self._declared_types)) and fits(typed):
                    return typed
            value, made = Coercion(self.root, partial(self._fits, {})).repair(value, self.root)
            if from_tags and is_object(value):
                value = {key: str(item) if isinstance(item, RawText) else item for key, item in value.items()}
            if not (fits and fits(value)):
                self._validate(value)
        except RecursionError:
            message = f"The value or its schema nests too deeply to check. The limit is {MAX_DEPTH} levels."
            raise ParseFailure("too_large", message) from None
        except TimeoutError:
            message = "A string took too long to match against the pattern in its schema. Write it to fit."
            raise ParseFailure("invalid_argument", message) from None
        except (TypeError, AttributeError):
            self._validator.blame_any_unvetted_part()
            raise
        repairs |= made
        return value

    @cached_property
    def _declared_types(self) -> JsonObject:
        return {
            key: part.get("type") for key, part in self.root.get("properties", {}).items() if is_object(part)
        }

    @cached_property
    def _types_by_key(self) -> dict[str, set[str]]:
        return {key: types_of(self.root, inside(self.root, self.root, key)) for key in self.properties}

    @cached_property
    def _validator(self) -> "Validator":
        from .validator import Validator

        return Validator(self.root, is_plain=self._surely_fits is not None)

    def _fits(self, verdicts: "Verdicts", value: Json, part: Json) -> bool:
        return self._validator.fits(value, part, verdicts)

    def _validate(self, value: Json) -> None:
        from .explain import explain

        if errors := self._validator.errors(value, _ERRORS_SHOWN):
            is_missing = any(error.validator == "required" for error in errors)
            code = "missing_argument" if is_missing else "invalid_argument"
            failure = ParseFailure(code, explain(self.root, errors))
            paths = (error.absolute_path for error in errors)
            failure.argument = next((str(path[0]) for path in paths if path), None)
            raise failure


def _with_nullable_as_type(schema: JsonObject) -> JsonObject:
    """The schema with the type `null` in place of OpenAPI's `nullable: true`."""
    if not any(part.get("nullable") is True for part in subschemas(schema)):
        return schema
    schema = deepcopy(schema)
    for part in subschemas(schema):
        if part.pop("nullable", None) is True:
            if "type" in part and "null" not in listed(part["type"]):
                part["type"] = [*listed(part["type"]), "null"]
            if "enum" in part:
                part["enum"] = [*listed(part["enum"]), None]
    return schema
