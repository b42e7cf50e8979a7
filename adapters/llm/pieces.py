"""Whole calls from the pieces of a stream, in any provider's format.

Servers leave out the index or the id, number every call 0, open with `{}`, give the name last, and send
a call again once it is complete. So a piece that may begin a call begins a part. Then the parts of one
call are joined, and last the calls that only repeat another.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import dropwhile

from ...domain.jsonvalue import Json, JsonObject, dump_json

_DECODER = json.JSONDecoder(strict=False)
_STAND_INS = ("", "{}", "null")
_OF_STAND_INS = set("{}null \t\r\n")


@dataclass(slots=True)
class PartialCall:
    """One piece of a call, or several."""

    index: int | None
    id: str | None
    name: str
    texts: list[str]
    """The pieces of the arguments, none of them empty."""
    own: JsonObject = field(default_factory=dict[str, Json])
    """The provider's own fields, which it wants back with the call."""

    @classmethod
    def of(cls, index: int | None, call_id: str | None, name: str | None, arguments: Json) -> "PartialCall":
        text = arguments if arguments is None or isinstance(arguments, str) else dump_json(arguments)
        return cls(index, call_id or None, name or "", [text] if text else [])

    def add(self, other: "PartialCall") -> None:
        self.id = self.id or other.id
        if other.name != self.name:  # Some servers repeat it in every piece.
            self.name = other.name if other.name.startswith(self.name) else self.name + other.name
        self.texts += other.texts
        self.own = self.own | other.own

    @property
    def is_blank(self) -> bool:
        """Whether it has no arguments, or only what may stand in for them."""
        return all(set(text) <= _OF_STAND_INS for text in self.texts) and (
            "".join(whole_arguments(self.texts).split()) in _STAND_INS
        )

    @property
    def is_midway(self) -> bool:
        """Whether its arguments have begun, and are not yet one whole object."""
        return not (self.is_blank or (self.texts[-1].rstrip().endswith("}") and _is_one_object(self.texts)))

    def arguments(self, finish_reason: str | None) -> str:
        """The text for the gate. A blank one in a cut reply is empty, not `{}`, since more may have come."""
        if finish_reason == "length" and self.is_blank:
            return ""
        return text if (text := whole_arguments(self.texts)).strip() else "{}"


def whole_calls(pieces: Sequence[PartialCall]) -> list[PartialCall]:
    """The calls that the pieces make up: by their index if each has one, or else as they came."""
    calls = reduce(_joined, (_completes, _repeats, _repeats_under_a_new_id), _parts(pieces))
    is_numbered = all(call.index is not None for call in calls)
    return sorted(calls, key=lambda call: call.index or 0) if is_numbered else calls


def _parts(pieces: Sequence[PartialCall]) -> list[PartialCall]:
    """Each piece joined to the part that it continues, if any."""
    # Some servers give every piece a new id, so only one that comes again surely marks a call.
    lasting = {each for each, count in Counter(piece.id for piece in pieces).items() if count > 1}
    firsts: dict[int | None, PartialCall] = {}
    parts: list[PartialCall] = []
    for piece in pieces:
        first = firsts.setdefault(piece.index, piece)
        at_index = [part for part in parts if not _differ(part.index, piece.index)]
        with_id = [part for part in at_index if piece.id and part.id == piece.id]
        last = next(reversed(with_id or at_index), None)
        is_other = last and _differ(last.id, piece.id) and not lasting.isdisjoint((last.id, piece.id))
        if last and not is_other and _continues(last, piece, first):
            last.add(piece)
        else:
            parts.append(replace(piece, texts=list(piece.texts)))
    return parts


def _continues(part: PartialCall, piece: PartialCall, first: PartialCall) -> bool:
    """Whether the piece is more of the part.

    The `first` piece at its index shows whether this server begins a call with its id, and with its name.
    """
    opens, is_renamed = _opens("".join(piece.texts)), _differ(part.name, piece.name)
    has_new_id = _differ(part.id, piece.id)
    if piece.texts and not opens and (part.texts or not has_new_id):
        return not is_renamed or part.is_midway
    if part.is_midway:
        return not (is_renamed or (part.name and piece.name and has_new_id))
    if has_new_id or (first.id and piece.id and not part.id):
        return False
    if not part.texts:
        return not (is_renamed and opens)  # A name may come in pieces too.
    if not (part.name or first.name):
        return part.is_blank or _agree(part, piece)
    is_named_alike = piece.name == part.name or bool(first.name and not piece.name)
    return (is_named_alike and part.is_blank and not piece.is_blank) or not (opens or piece.name)


def _joined(
    parts: Iterable[PartialCall], are_one: Callable[[PartialCall, PartialCall], bool]
) -> list[PartialCall]:
    """Each part joined to the earlier one with which it makes one call, if any."""
    calls: list[PartialCall] = []
    for part in parts:
        if same := next((call for call in _owners(calls, part) if are_one(call, part)), None):
            same.add(part)
        else:
            calls.append(part)
    return calls


def _owners(calls: Sequence[PartialCall], part: PartialCall) -> Sequence[PartialCall]:
    """The calls that a part may belong to, the likeliest first. Without a name it gets only one chance."""
    with_id = [call for call in calls if part.id and call.id == part.id]
    at_index = [call for call in with_id or calls if call.index == part.index]
    latest_first = list(reversed(at_index or with_id or calls))
    return latest_first if part.name else latest_first[:1]


def _completes(call: PartialCall, later: PartialCall) -> bool:
    """Whether the later part brings what the call still lacks: its name, its id or its arguments."""
    is_elsewhere = _differ(call.index, later.index)
    if _differ(call.name, later.name):
        return False
    if later.id and later.id == call.id:  # If their arguments then disagree, the gate refuses the call.
        return not (is_elsewhere and call.name and later.name) or _agree(call, later)
    if call.name and later.name:
        return False
    if is_elsewhere:  # Some servers give each piece a new index.
        return not later.name and not later.id and (call.is_midway or call.is_blank)
    return call.is_blank or _agree(call, later)


def _repeats(call: PartialCall, later: PartialCall) -> bool:
    """Whether the later part is the call again, with the same id or with none."""
    if _differ(call.index, later.index):
        return bool(call.id) and not later.id and _are_alike(call, later)
    if call.name != later.name or _differ(call.id, later.id):
        return False
    # With nothing else to go by, two calls that each came in one piece are two.
    came_whole = (call.id, later.id, call.index, len(call.texts)) == (None, None, None, 1)
    return not (came_whole and call.texts == later.texts) and (call.is_blank or _agree(call, later))


def _repeats_under_a_new_id(call: PartialCall, later: PartialCall) -> bool:
    """Whether a call that came in pieces has come again whole. A second call would be in pieces too."""
    is_summary = len(call.texts) > len(later.texts) == 1
    return is_summary and not _differ(call.index, later.index) and _are_alike(call, later)


def _are_alike(call: PartialCall, later: PartialCall) -> bool:
    return (call.name, call.is_blank) == (later.name, later.is_blank) and _agree(call, later)


def _agree(call: PartialCall, later: PartialCall) -> bool:
    """Whether their arguments together are at most one object."""
    texts = [*call.texts, *later.texts]
    return not texts or _is_one_object(texts)


def _differ(one: object, other: object) -> bool:
    """Whether both are given, and are not the same."""
    return one not in (None, "") and other not in (None, "") and one != other


def whole_arguments(texts: Sequence[str]) -> str:
    """The pieces as one text, without repeats. If they make no single object, the gate gets all of them."""
    if len(texts) < 2:
        return "".join(texts)
    real = list(dropwhile(lambda text: text.strip() in _STAND_INS, texts)) or ["{}"]
    joined = "".join(real)
    return _only_object(joined) or _only_object(_from_last_restart(real)) or joined


def _is_one_object(texts: Sequence[str]) -> bool:
    return _only_object(whole_arguments(texts)) is not None


def _from_last_restart(texts: Sequence[str]) -> str:
    """The text from the last piece that repeats all that came before it."""
    start, so_far = 0, ""
    for at, text in enumerate(texts):
        packed = "".join(text.split())
        if _opens(packed) and packed.startswith(so_far):
            start, so_far = at, ""
        so_far += packed
    return "".join(texts[start:])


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


def _opens(text: str) -> bool:
    return text.lstrip().startswith("{")
