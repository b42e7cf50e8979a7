"""Whole calls from the pieces of a stream.

Servers leave out the index or the id, number every call 0, open with `{}`, give the name last, and send
a call again once it is complete. So a piece that may begin a call does, and at the end the parts that
turn out to be one call are joined.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import dropwhile

from ...domain.jsonvalue import Json, JsonObject

_DECODER = json.JSONDecoder(strict=False)
_STAND_INS = ("", "{}", "null")


@dataclass(slots=True)
class PartialCall:
    """One piece of a call, or several."""

    index: int | None = None
    id: str | None = None
    name: str = ""
    texts: list[str] = field(default_factory=list[str])
    """The pieces of the arguments, none of them empty."""
    opaque: JsonObject = field(default_factory=dict[str, Json])

    def add(self, other: "PartialCall") -> None:
        self.id = self.id or other.id
        if other.name != self.name:  # Some servers repeat it in every piece.
            self.name = other.name if other.name.startswith(self.name) else self.name + other.name
        self.texts += other.texts
        self.opaque |= other.opaque

    @property
    def is_midway(self) -> bool:
        if not self.texts or (len(self.texts) == 1 and self.is_blank):
            return False
        return not self.texts[-1].rstrip().endswith("}") or not _only_object(whole_arguments(self.texts))

    @property
    def is_blank(self) -> bool:
        return whole_arguments(self.texts).strip() in _STAND_INS


class StreamedCalls:
    def __init__(self) -> None:
        self._parts: list[PartialCall] = []

    def add(self, piece: PartialCall) -> None:
        at_index = [part for part in self._parts if not _differ(part.index, piece.index)]
        candidates = [part for part in at_index if piece.id and part.id == piece.id] or at_index
        if candidates and _continues(candidates[-1], piece):
            candidates[-1].add(piece)
        else:
            self._parts.append(piece)

    def calls(self) -> list[PartialCall]:
        calls: list[PartialCall] = []
        for part in self._parts:
            if same := next((call for call in _owners(calls, part) if _are_one(call, part)), None):
                same.add(part)
            else:
                calls.append(part)
        is_numbered = all(call.index is not None for call in calls)
        return sorted(calls, key=lambda call: call.index or 0) if is_numbered else calls


def whole_arguments(texts: Sequence[str]) -> str:
    """The pieces as one text, without repeats. If they make no single object, the gate gets all of them."""
    if len(texts) < 2:
        return "".join(texts)
    real = list(dropwhile(lambda text: text.strip() in _STAND_INS, texts)) or ["{}"]
    joined = "".join(real)
    return _only_object(joined) or _only_object(reduce(_extended, real)) or joined


def _extended(so_far: str, text: str) -> str:
    """A piece may hold all that came before it too."""
    restates = _opens(text) and "".join(text.split()).startswith("".join(so_far.split()))
    return text if restates else so_far + text


def _only_object(text: str) -> str | None:
    """The object that the text holds once or more, beside any empty ones."""
    found: list[tuple[Json, str]] = []
    while text := text.lstrip():
        try:
            value, end = _DECODER.raw_decode(text)
        except (ValueError, RecursionError):
            return None
        found.append((value, text[:end]))
        text = text[end:]
    filled = [each for each in found if each[0] not in ({}, None)] or found
    is_one = filled and all(isinstance(value, dict) and value == filled[0][0] for value, _ in filled)
    return filled[0][1] if is_one else None


def _continues(part: PartialCall, piece: PartialCall) -> bool:
    opens, is_renamed = _opens("".join(piece.texts)), _differ(part.name, piece.name)
    if piece.texts and not opens and (part.texts or not _differ(part.id, piece.id)):
        return not is_renamed or part.is_midway
    if part.is_midway:
        return not (is_renamed or (part.name and piece.name and _differ(part.id, piece.id)))
    if part.texts:
        return not (opens or _differ(part.id, piece.id) or (part.name and piece.name))
    return not _differ(part.id, piece.id) and not (is_renamed and opens)  # A name may come in pieces too.


def _owners(calls: Sequence[PartialCall], part: PartialCall) -> Sequence[PartialCall]:
    """The calls that a part may belong to, the likeliest first. Without a name it gets only one chance."""
    with_id = [call for call in calls if part.id and call.id == part.id]
    at_index = [call for call in with_id or calls if call.index == part.index]
    latest_first = list(reversed(at_index or with_id or calls))
    return latest_first if part.name else latest_first[:1]


def _are_one(call: PartialCall, later: PartialCall) -> bool:
    has_same_id = later.id is not None and later.id == call.id
    is_elsewhere = _differ(call.index, later.index)
    if not (call.name and later.name):
        if is_elsewhere and not has_same_id:  # Some servers give each piece a new index.
            return not later.name and later.id is None and (call.is_midway or not call.texts)
        return call.is_blank or _agree(call, later)
    if call.name != later.name:
        return False
    if has_same_id and not is_elsewhere:
        return True  # If their arguments disagree, the gate refuses the call.
    if is_elsewhere:
        is_new = later.id != call.id if later.id else call.id is None
        return not is_new and _is_repeat(call, later)
    if _differ(call.id, later.id):  # Two calls would have been cut alike.
        return len(call.texts) > len(later.texts) == 1 and _is_repeat(call, later)
    # With nothing else to go by, two calls that each came in one piece are two.
    came_whole = (call.id, call.index, len(call.texts)) == (None, None, 1) and call.texts == later.texts
    return not came_whole and (call.is_blank or _agree(call, later))


def _is_repeat(call: PartialCall, later: PartialCall) -> bool:
    return call.is_blank == later.is_blank and _agree(call, later)


def _agree(call: PartialCall, later: PartialCall) -> bool:
    texts = [*call.texts, *later.texts]
    return not texts or _only_object(whole_arguments(texts)) is not None


def _opens(text: str) -> bool:
    return text.lstrip().startswith("{")


def _differ(one: object, other: object) -> bool:
    return one not in (None, "") and other not in (None, "") and one != other
