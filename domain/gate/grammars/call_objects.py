"""Call objects: JSON such as `{"name": ..., "arguments": ...}` that names the tool it calls."""

import re

from ...jsonvalue import Json, JsonObject
from ..calls.checker import WrittenCall, is_schema
from ..calls.wrappers import ARGUMENT_KEYS
from ..schema.walk import listed
from ..syntax.literals import LiteralReader
from ..syntax.markers import marker
from ..syntax.source import ParseFailure, skip_space
from ..values.json import canonical, is_array, is_object, show
from .site import NAME, CallSite

_NAME_KEYS = (
    *("name", "action", "tool", "tool_name", "function", "function_name"),
    *("func", "func_name", "recipient_name", "api_name", "function_call", "method"),
)
_LIST_KEYS = ("tool_calls", "tool_uses", "function_calls", "calls")
_WRAPPER_KEYS = ("function", "function_call", "tool_call", *_LIST_KEYS)
_SCHEMA_WORDS = ("type", "description", "title", "enum", "anyOf", "oneOf", "allOf", "$ref")
_BOOKKEEPING = frozenset({"id", "type", "index", "tool_call_id"})
_NAMED = re.compile(rf"""\b(?:{"|".join(_NAME_KEYS)})["'”]?\s*+[:：]\s*+["'“]({NAME})""")
_FIRST_KEY = re.compile(rf"""[\[{{\s]++["']({NAME})["']""")
_NEXT_OBJECT = marker(r",\s*\{")
_CALL_ID = re.compile(r"[A-Za-z0-9]{9}")


class CallObjectReader(LiteralReader):
    """Lets a call object, or a list of them, go without its last bracket once the arguments are complete."""

    def ends_unclosed(self, depth: int, members: JsonObject | None) -> bool:
        following, ending = self.peek(), self.source.ending
        if members is None:
            may_end = depth == 0 and (following in ("<", "`") or (not following and ending == "stop"))
        elif depth > 1 or not _ends_with_arguments(members):
            return False
        elif following == ",":
            may_end = _NEXT_OBJECT.match(self.source, self.at) is not None
        else:
            may_end = following in ("<", "`", "]") or (not following and ending in ("stop", "unknown"))
        if may_end:
            self.repairs.add("outer_brace")
        return may_end


def _ends_with_arguments(members: JsonObject) -> bool:
    last = next(reversed(members))
    return last in ARGUMENT_KEYS and is_object(members[last]) and _name_key(members) is not None


def name_in(text: str, site: CallSite) -> str | None:
    """The tool that a damaged call object names, as far as can be seen."""
    if named := _NAMED.search(text):
        return named[1]
    first = _FIRST_KEY.match(text, skip_space(text, 0))
    return site.tools.find(first[1]) if first and site.loose else None


def calls_in(value: Json, site: CallSite) -> list[WrittenCall] | None:
    """The calls that a value spells, or None if it is other data."""
    if is_object(value):
        return _from_object(value, site)
    if not is_array(value):
        return None
    if site.loose and value and isinstance(value[0], str):
        return _from_pairs(value[::2], value[1::2], site)
    calls: list[WrittenCall] = []
    for item in value:
        found = calls_in(item, site)
        if found is None:
            if any(site.tools.find(call.name) for call in calls):
                raise _refusal(calls[0].name, f"The list holds {show(item)}, which is not a call.")
            return None
        calls += found
    return calls


def calls_by_name(value: Json, site: CallSite) -> list[WrittenCall] | None:
    """As `calls_in`, where a call is an object whose only key is the tool's name."""
    items = listed(value)
    if not all(is_object(item) and len(item) == 1 for item in items):
        return calls_in(value, site)
    return [WrittenCall(name, arguments) for item in items for name, arguments in item.items()]


def _from_pairs(names: list[Json], arguments: list[Json], site: CallSite) -> list[WrittenCall] | None:
    """The calls, if each name is a tool's and stands beside its arguments, or beside a list of such."""
    if len(names) != len(arguments):
        return None
    calls: list[WrittenCall] = []
    for name, given in zip(names, arguments, strict=True):
        each = listed(given)
        is_tool = isinstance(name, str) and site.tools.find(name)
        if not (is_tool and each and all(is_object(one) and not _is_definition(one) for one in each)):
            return None
        calls += [WrittenCall(name, one) for one in each]
    return calls


def _from_object(members: JsonObject, site: CallSite) -> list[WrittenCall] | None:
    key = _name_key(members)
    if key is not None:
        call = _named(members, key, site)
        return [call] if call else None
    for wrapper in _WRAPPER_KEYS if site.marked or site.loose else _WRAPPER_KEYS[:1]:
        if wrapper in members:
            inner = members[wrapper]
            beside = {key: members[key] for key in ARGUMENT_KEYS if key in members}
            return calls_in(beside | inner if is_object(inner) else inner, site)
    if not site.loose or not members:
        return None
    if calls := _from_pairs(list(members), list(members.values()), site):
        return calls
    return calls_in(next(iter(members.values())), site) if len(members) == 1 else None


def _name_key(members: JsonObject) -> str | None:
    for key in _NAME_KEYS:
        if isinstance(members.get(key), str):
            return key
    return None


def _is_definition(members: JsonObject) -> bool:
    return "description" in members and is_schema(members.get("parameters"))


def _named(members: JsonObject, name_key: str, site: CallSite) -> WrittenCall | None:
    """The call that an object spells, whose `name_key` holds a name. None if the object is other data."""
    values = _filled_in(members.get("parameters")) if site.loose else None
    if values and "properties" not in site.tools.parameters(members[name_key]):
        members = members | {"parameters": values}
    if _is_definition(members) and not site.marked:
        return None
    if site.loose:  # In {"function": "add_user", "name": "Ada"}, the name is an argument.
        names = (key for key in _NAME_KEYS if isinstance(members.get(key), str))
        name_key = next((key for key in names if site.tools.find(members[key])), name_key)
    others = dict(members)
    name = others.pop(name_key)
    given = [others.pop(key) for key in ARGUMENT_KEYS if key in others]
    if not given:
        return _without_arguments(name, others, site)
    if len(given) > 1 and len(set(map(canonical, given))) > 1:
        raise _refusal(name, "The arguments are given twice, with different values. Give them once.")
    for key in others:
        if key in site.tools.parameters(name) and key not in _BOOKKEEPING and key != "description":
            raise _refusal(name, f"{show(key)} stands outside the arguments. Move it inside them.")
    return WrittenCall(name, _joined(given[0]) if site.loose else given[0], set(), id=_call_id(members))


def _filled_in(schema: Json) -> JsonObject | None:
    """The arguments of a model that copied the tool's schema, and put a value in place of each property."""
    if not is_schema(schema):
        return None
    values: JsonObject = {}
    for key, given in schema["properties"].items():
        is_described = is_object(given) and not given.keys().isdisjoint(_SCHEMA_WORDS)
        if given == {} or (is_described and "value" not in given):
            return None
        values[key] = given["value"] if is_described else given
    return values


def _joined(arguments: Json) -> Json:
    """One object for arguments that are listed, as `{"name": ..., "value": ...}` or as an object each."""
    if not is_array(arguments) or not all(map(is_object, arguments)):
        return arguments
    if all(isinstance(item.get("name"), str) and "value" in item for item in arguments):
        pairs = [(item["name"], item["value"]) for item in arguments]
    else:
        pairs = [pair for item in arguments for pair in item.items()]
    return dict(pairs) if len(dict(pairs)) == len(pairs) else arguments


def _without_arguments(name: str, others: JsonObject, site: CallSite) -> WrittenCall | None:
    """The call of an object that has a name and these `others`, but no key for the arguments."""
    is_tool, parameters = site.tools.find(name) is not None, site.tools.parameters(name)
    if others.keys() <= _BOOKKEEPING and others.keys().isdisjoint(parameters):
        return WrittenCall(name, None, id=_call_id(others)) if is_tool or site.marked else None
    if site.loose and is_tool and all(key in parameters for key in others):
        return WrittenCall(name, others)
    if site.marked or (is_tool and not others.keys().isdisjoint(parameters)):
        raise _refusal(name, 'The call has no "arguments" object. Put the arguments inside one.')
    return None


def _call_id(members: JsonObject) -> str | None:
    found = members.get("id")
    return found if isinstance(found, str) and _CALL_ID.fullmatch(found) else None


def _refusal(name: str, message: str) -> ParseFailure:
    return ParseFailure("syntax", message, name=name)
