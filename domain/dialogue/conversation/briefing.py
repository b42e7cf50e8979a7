"""What a model is shown besides the conversation: the bot's policy, and the facts about this customer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, cast

from ...jsonvalue import Json, JsonObject, dump_json

MOST_CHARACTERS = 12_000
"""Of all the facts together."""

_SMALLEST_SHARE = 80
_LEFT_OUT = "[more left out]"
_NOTE = " (too long to show whole: do not count or add up from it)"
_UNAVAILABLE = "(not available just now)"


@dataclass(frozen=True, slots=True)
class Briefing:
    policy: str = ""
    facts: str = ""
    """A line for each fact. No value can end its line or make a tag."""
    shown: Mapping[str, Json] = field(default_factory=JsonObject)
    """The values in those lines, by fact."""
    stamp: str = ""
    """Tells whether the facts still hold."""

    @classmethod
    def of(cls, policy: str, results: Mapping[str, Json], failed: Sequence[str], stamp: str = "") -> Self:
        room = MOST_CHARACTERS - sum(len(name + _NOTE) + 3 for name in (*results, *failed))
        shown = dict(zip(results, _sharing(list(results.values()), room), strict=True))
        lines = [
            f"{name}{'' if value is results[name] else _NOTE}: {as_data(value)}"
            for name, value in shown.items()
        ]
        return cls(policy, "\n".join([*lines, *(f"{name}: {_UNAVAILABLE}" for name in failed)]), shown, stamp)


def as_data(value: Json) -> str:
    """One line of JSON, with angle brackets and all that is invisible written as escapes."""
    line = dump_json(value).replace("<", r"\u003c").replace(">", r"\u003e")
    if line.isprintable():
        return line
    return "".join(each if each.isprintable() else _escaped(each) for each in line)


def is_cut(value: Json) -> bool:
    """Whether entries have been left out of this list or mapping."""
    return _LEFT_OUT in value


def _escaped(character: str) -> str:
    units = character.encode("utf-16-be", "surrogatepass")
    return "".join(rf"\u{units[at : at + 2].hex()}" for at in range(0, len(units), 2))


def _sharing(values: Sequence[Json], room: int) -> list[Json]:
    """Small values stay whole, and the others share equally what those leave."""
    sizes, fitted = [len(as_data(value)) for value in values], list(values)
    for place, at in enumerate(sorted(range(len(values)), key=sizes.__getitem__)):
        share = room // (len(values) - place)
        if sizes[at] > share:
            fitted[at] = _cut(values[at], share)
            sizes[at] = len(as_data(fitted[at]))
        room -= sizes[at]
    return fitted


def _cut(value: Json, room: int) -> Json:
    """The beginning of a value that is too long. A figure is never cut in two."""
    room -= len(_LEFT_OUT) + 12
    if room <= 0:
        return _LEFT_OUT
    if isinstance(value, list):
        items = cast(list[Json], value)
        return [*(items[: _fitting(items, room)] or [_cut(items[0], room)]), _LEFT_OUT]
    if isinstance(value, dict):
        return _cut_mapping(cast(JsonObject, value), room)
    return f"{_first_words(value, room)} {_LEFT_OUT}" if isinstance(value, str) else _LEFT_OUT


def _cut_mapping(entries: JsonObject, room: int) -> JsonObject:
    """A record keeps all its keys. A table by id keeps its first entries."""
    for_values = room - len(as_data(dict.fromkeys(entries, 0)))
    if for_values >= _SMALLEST_SHARE * len(entries):
        return dict(zip(entries, _sharing(list(entries.values()), for_values), strict=True))
    pairs: list[Any] = list(entries.items())
    return dict(pairs[: _fitting(pairs, room)]) | {_LEFT_OUT: True}


def _fitting(items: Sequence[Json], room: int) -> int:
    """How many of the first items there is room for."""
    for count, item in enumerate(items):
        room -= len(as_data(item)) + 2
        if room < 0:
            return count
    return len(items)


def _first_words(text: str, room: int) -> str:
    text = text[:room]
    while (excess := len(as_data(text)) - room) > 0 and text:
        text = text[: -max(1, excess // 12)]  # A character is written as at most 12.
    ends = (at for at in reversed(range(len(text))) if text[at].isspace() or text[at] in "。，；、")
    return text[: next(ends, 0)]
