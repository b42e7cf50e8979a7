"""What has changed between two JSON values.

A patch of an object has an entry for each key that differs, and one of a list for each index:

    {"a": 1}          a is now 1, or any other scalar
    {"a": [[1, 2]]}   a is now this list or object
    {"a": []}         a is gone
    {"a": {"0": 3}}   a has this patch

The order of an object's keys is not kept, nor the sign of a zero.
"""

import marshal
from typing import cast

from ...jsonvalue import Json, JsonObject

_ABSENT = object()


def patch_between(old: JsonObject, new: JsonObject) -> JsonObject:
    patch: JsonObject = {key: [] for key in old if key not in new}
    for key, value in new.items():
        before, kind = old.get(key, _ABSENT), value.__class__
        if kind is not dict and kind is not list:
            if type(before) is not kind or before != value:
                patch[key] = value
        elif type(before) is not kind:
            patch[key] = [value]
        elif not _is_same(before, value) and (inner := patch_between(_by_key(before), _by_key(value))):
            patch[key] = inner
    return patch


def patched(old: Json, patch: JsonObject) -> Json:
    """A copy, which shares what has not changed."""
    new = dict(_by_key(old))
    for key, change in patch.items():
        if change == []:
            del new[key]
        elif isinstance(change, dict):
            new[key] = patched(new[key], cast(JsonObject, change))
        else:
            new[key] = change[0] if isinstance(change, list) else change
    return [new[str(index)] for index in range(len(new))] if isinstance(old, list) else new


def _by_key(value: Json) -> JsonObject:
    return {str(index): item for index, item in enumerate(value)} if value.__class__ is list else value


def _is_same(one: Json, other: Json) -> bool:
    """1, 1.0 and true are equal to Python, but not to marshal. After False, the parts are compared."""
    try:
        return one == other and marshal.dumps(one, 2) == marshal.dumps(other, 2)
    except ValueError:
        return False
