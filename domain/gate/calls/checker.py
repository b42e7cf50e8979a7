"""From a call as the model wrote it to a call that is safe to run, or a refusal."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import blake2b
from string import ascii_letters, digits

from ...errors import SetupError
from ...jsonvalue import Json, JsonObject
from ...tools import ToolCall, ToolSpec
from ..schema.check import Schema
from ..schema.walk import types_of
from ..syntax.literals import LiteralReader, read_keywords, read_whole
from ..syntax.source import ParseFailure, Source
from ..values.json import RawText, excerpt, is_array, is_object, loose_spelling, nearest, show
from ..values.policy import RepairPolicy, in_order
from ..values.reading import Problem
from .arguments import ambiguous_as_text, as_declared, with_defaults
from .wrappers import require_clear_nesting, require_no_wrapper, unwrapped

# A namespace that the prompt format put before the name, and a method or header that stuck to its end.
_AROUND_NAME = re.compile(
    r"\A(?:(?:[\w.-]++:)++|(?:functions?|tools?|default_api)\.|([\w-]++)\.(?=\1\Z))|(?:\.call|<\|.*)\Z", re.S
)
_PIECE_OF_JSON = re.compile(r'\w"\s*:\s*["\[{\d]|"\s*\}\s*(?:```)?$')
"""What is left of an object whose start is lost or hidden, and so is no bare string."""
_FENCED = re.compile(r"```\w*+\s*+(\{.*)```", re.S)
_KEYWORD = re.compile(r"""(\w++) ?= ?["'\d]""")
_ESCAPED = re.compile(r"\\(?=[_*])")
_LONGEST_NAME = 512
_NAMES_SHOWN = 30
_ENCODINGS = 3
_ANYTHING = Schema({}, "an unknown tool")
_ALPHABET = digits + ascii_letters
_BYTE_TO_CHARACTER = bytes(ord(_ALPHABET[byte % len(_ALPHABET)]) for byte in range(256))


@dataclass(slots=True)
class WrittenCall:
    """A call that has been read but not checked. A string in `arguments` is text that is still to be read."""

    name: str
    arguments: Json
    repairs: set[str] = field(default_factory=set[str])
    raw: str = ""
    id: str | None = None
    provider_data: Json = None


class CallChecker:
    """The declared tools, each with its schema made ready once."""

    def __init__(self, specs: Iterable[ToolSpec], policy: RepairPolicy) -> None:
        self._policy = policy
        self._schemas: dict[str, Schema] = {}
        self._by_spelling: dict[str, list[str]] = {}
        for spec in specs:
            if spec.name in self._schemas:
                raise SetupError(f"Two tools are named {spec.name!r}. Rename one with tool(name=...).")
            self._schemas[spec.name] = Schema(spec.parameters, f"the tool {spec.name!r}")
            self._by_spelling.setdefault(loose_spelling(spec.name), []).append(spec.name)
        self.names = tuple(self._schemas)

    def find(self, written: str | None) -> str | None:
        """The one tool that a name, as the model wrote it, can mean."""
        if written is None or written in self._schemas:
            return written
        if len(written) > _LONGEST_NAME:
            return None
        written = written.strip().replace("\\_", "_")
        for name in (written, _AROUND_NAME.sub("", written)):
            matches = [name] if name in self._schemas else self._by_spelling.get(loose_spelling(name), ())
            if matches:
                return matches[0] if len(matches) == 1 else None
        return None

    def schema(self, written: str | None) -> Schema:
        """The schema of the tool that a name means. That of an unknown tool allows anything."""
        name = self.find(written)
        return _ANYTHING if name is None else self._schemas[name]

    def parameters(self, written: str | None) -> Collection[str]:
        return self.schema(written).properties.keys()

    def check(self, call: WrittenCall, call_id: str) -> ToolCall | Problem:
        """Repair and check a call. The repairs that this takes are added to those of `call`."""
        name = self.find(call.name)
        if name is None:
            return self._unknown(call.name, call.raw, call_id)
        schema, arguments, repairs = self._schemas[name], call.arguments, call.repairs
        has_declared_keys = is_object(arguments) and arguments.keys() <= schema.properties.keys()
        needs_reshaping = not has_declared_keys or name != call.name or "outer_brace" in repairs
        try:
            if needs_reshaping:
                arguments = _reshaped(call, name, schema)
            arguments = schema.conform(arguments, repairs, from_tags=RawText in map(type, arguments.values()))
            if needs_reshaping:
                require_no_wrapper(arguments, schema)
        except ParseFailure as error:
            return Problem(error.code, error.message, call.raw, name, call_id)
        if repairs and (objection := self._policy.objection(repairs)):
            return Problem("syntax", objection, call.raw, name, call_id)
        return ToolCall(call_id, name, arguments, in_order(repairs), call.provider_data)

    def build(self, name: str, values: JsonObject, call_id: str) -> ToolCall:
        """A call from a program's own values. Raises `ParseFailure` if they do not fit."""
        schema, repairs = self._schemas[name], set[str]()
        arguments = schema.conform(as_declared(schema.root, schema.root, values), repairs)
        return ToolCall(call_id, name, arguments | ambiguous_as_text(schema.root, values), in_order(repairs))

    def refuse(self, error: ParseFailure, raw: str, call_id: str | None) -> Problem:
        """The refusal of a call that could not be read. A wrong name matters more than its arguments."""
        name = self.find(error.name)
        if error.name is not None and name is None and error.code != "truncated":
            return self._unknown(error.name, raw, call_id)
        return Problem(error.code, error.message, raw, name, call_id)

    def _unknown(self, written: str, raw: str, call_id: str | None) -> Problem:
        message = f"There is no tool named {show(written)}."
        if closest := nearest(written, self.names, cutoff=0):
            others = ", ".join(self.names[:_NAMES_SHOWN]) + (", …" if len(self.names) > _NAMES_SHOWN else "")
            message += f' The nearest is "{closest}". The tools are: {others}.'
        return Problem("unknown_tool", message, raw, excerpt(written, _LONGEST_NAME), call_id)


def as_approved(spec: ToolSpec, call: ToolCall, approved: JsonObject) -> ToolCall | None:
    """The call that gives the tool just these arguments, whatever its defaults are by now, if one can."""
    now = with_defaults(spec, call.arguments)
    if now == approved:
        return call
    changed = {key: value for key, value in approved.items() if key not in now or now[key] != value}
    if not all(types_of(spec.parameters, spec.parameters.get("properties", {}).get(key)) for key in changed):
        return None  # With no type to read it as, a default may not survive its way through JSON.
    with suppress(ParseFailure):
        pinned = CallChecker([spec], RepairPolicy()).build(spec.name, call.arguments | changed, call.id)
        if with_defaults(spec, pinned.arguments) == approved:
            return pinned
    return None


def _reshaped(call: WrittenCall, name: str, schema: Schema) -> JsonObject:
    """The arguments of a call to the tool `name` as one object, without wrappers or Markdown's escapes."""
    repairs = call.repairs
    arguments = unwrapped(_as_object(call.arguments, schema, repairs), name, schema, repairs)
    _require_values(arguments, schema)
    if "outer_brace" in repairs:
        require_clear_nesting(arguments, schema)
    if name != call.name:
        repairs.add("tool_name")
    if any("\\_" in written for written in (call.name, *arguments.keys() - schema.properties.keys())):
        arguments = _without_markdown(arguments)
        repairs.add("markdown_escape")
    return arguments


def _as_object(arguments: Json, schema: Schema, repairs: set[str]) -> JsonObject:
    encodings = 0
    while isinstance(arguments, str) and encodings < _ENCODINGS:
        arguments, encodings = _read_text(arguments, schema, repairs), encodings + 1
    if is_object(arguments):
        return arguments
    if arguments is None or arguments == []:
        repairs.add("empty_arguments")
        return {}
    code = "positional_arguments" if is_array(arguments) else "invalid_argument"
    raise ParseFailure(code, _object_wanted(arguments, schema))


def _read_text(text: str, schema: Schema, repairs: set[str]) -> Json:
    """Read arguments that came as text: JSON, JSON in a string, keywords, nothing or a bare string."""
    body = text.strip()
    if body.startswith("```") and (fenced := _FENCED.fullmatch(body)):
        body = fenced[1]
    needs_none = not schema.properties and body.lower() in ("none", "n/a")
    if needs_none or body in ("", "null", "None", "[]", '""'):
        return None
    if body.startswith(("{", "｛", '"{', "'{", "/*", "//")):
        value = read_whole(body, repairs)
        if isinstance(value, str):
            repairs.add("double_encoded")
        return value
    if (keyword := _KEYWORD.match(body)) and keyword[1] in schema.properties:
        return _read_keywords(body, repairs)
    key = schema.only_string
    if (
        key is None
        or _PIECE_OF_JSON.search(body)
        or re.match(rf"""[("']?{re.escape(key)}["']?\s*[:=]|\[\s*["'{{]""", body)
    ):
        raise ParseFailure("invalid_argument", _object_wanted(text, schema))
    repairs.add("bare_string")
    return {key: text}


def _read_keywords(text: str, repairs: set[str]) -> JsonObject:
    reader = LiteralReader(Source(f"({text}\n)"), 0, "python")
    arguments = read_keywords(reader)
    if reader.peek():
        raise reader.fail("syntax", "nothing after the arguments")
    repairs.update(reader.repairs, ["python_literals"])
    return arguments


def _require_values(arguments: JsonObject, schema: Schema) -> None:
    if is_schema(arguments) and schema.properties and "properties" not in schema.properties:
        message = "The arguments repeat the tool's schema. Give a value for each one."
        raise ParseFailure("invalid_argument", message)


def is_schema(value: Json) -> bool:
    return is_object(value) and value.get("type") in ("object", "dict") and is_object(value.get("properties"))


def _object_wanted(given: Json, schema: Schema) -> str:
    keys = ", ".join(schema.properties) or "none"
    return f"The arguments must be a JSON object (its keys: {keys}), but are {show(given)}."


def _without_markdown(value: Json) -> Json:
    """The value without backslashes before `_` and `*`: a model that escapes names escapes values too."""
    if is_object(value):
        members = {_without_markdown(key): _without_markdown(item) for key, item in value.items()}
        if len(members) < len(value):
            message = "A key is given twice, with and without a backslash. Give it once."
            raise ParseFailure("duplicate_key", message)
        return members
    if is_array(value):
        return [_without_markdown(item) for item in value]
    return type(value)(_ESCAPED.sub("", value)) if isinstance(value, str) else value


def make_call_id(*parts: object) -> str:
    """An id of nine characters. The same parts give the same id, so a replay sees what the first run saw."""
    key = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return blake2b(key, digest_size=9).digest().translate(_BYTE_TO_CHARACTER).decode()
