"""The filters that prompt templates may use, beside Jinja's own."""

from functools import lru_cache
from json import loads

from ..domain.jsonvalue import Json, JsonObject


@lru_cache(maxsize=16)
def as_menu(entries_json: str) -> str:
    """A line for each flow or knowledge intent. They are the same on every turn, so they are written once."""
    return "\n".join(map(_entry, loads(entries_json)))


def _entry(entry: JsonObject) -> str:
    name = entry.get("name", "")
    title = name if isinstance(name, str) else next(iter(name.values()))
    line = f'- "{entry["id"]}": {entry.get("description") or title}'
    if examples := entry.get("examples"):
        line += f" Like: {' / '.join(examples)}."
    if slots := entry.get("slots"):
        line += f" Slots: {', '.join(_slot(key, slot) for key, slot in slots.items())}"
    return line


def _slot(key: str, slot: JsonObject) -> str:
    traits = "; ".join(_trait(field, value) for field, value in slot.items())
    return f"{key} ({traits})" if traits else key


def _trait(field: str, value: Json) -> str:
    if value is True:
        return field
    return value if isinstance(value, str) else " | ".join(map(str, value))


FILTERS = {"as_menu": as_menu, "from_json": loads}
