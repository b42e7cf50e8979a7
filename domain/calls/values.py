"""Small questions about JSON values."""

import json
import math
import re
from typing import TypeGuard

from ..jsonvalue import Json, JsonObject, dump_json
from .limits import MAX_DEPTH, MAX_DIGITS

_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_BITS = int(MAX_DIGITS * math.log2(10))

NOT_PLAIN = f"The value must be plain JSON: finite numbers, whole characters, and {MAX_DEPTH} levels at most."


class RawText(str):
    """Text that stood between tags. It has no type of its own, so the schema gives it one."""

    __slots__ = ()


def is_object(value: Json) -> TypeGuard[JsonObject]:
    return isinstance(value, dict)


def is_array(value: Json) -> TypeGuard[list[Json]]:
    return isinstance(value, list)


def canonical(value: Json) -> str:
    """Equal for equal values. Unlike `==`, it keeps `true` apart from `1`."""
    return json.dumps(value, sort_keys=True)


def has_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def is_too_long(number: int) -> bool:
    return number.bit_length() > _MAX_BITS


def is_plain(value: Json, depth: int = 0) -> bool:
    """Whether a value that someone else decoded is JSON, within the limits, and can be written as UTF-8."""
    if isinstance(value, str):
        return not has_surrogate(value)
    if is_object(value):
        keys: list[object] = list(value)
        return all(isinstance(key, str) for key in keys) and is_plain([*keys, *value.values()], depth)
    if is_array(value):
        return depth < MAX_DEPTH and all(is_plain(item, depth + 1) for item in value)
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or (isinstance(value, int) and not is_too_long(value))


def excerpt(text: str, limit: int = 80) -> str:
    """The start of a model's text, fit to put in a message."""
    short = text if len(text) <= limit else text[:limit] + "…"
    return short.encode("utf-8", "backslashreplace").decode()


def show(value: Json, limit: int = 80) -> str:
    return excerpt(dump_json(value), limit)
