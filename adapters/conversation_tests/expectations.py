"""Compare a turn with what a test expects of it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import cast

from pydantic_core import to_jsonable_python

from ...domain.dialogue.conversation.messages import Button
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import ActionRun, Turn
from ...domain.jsonvalue import Json, JsonObject, dump_json
from ...domain.language.text import fold
from .script import Calls, Exchange


def mismatches(expected: Exchange, turn: Turn, stubbed: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each key of the exchange that does not hold, with what happened instead."""
    given, reply = expected.model_fields_set, "\n".join(message.text for message in turn.messages)
    unstubbed = [error for error in turn.errors if error.partition(":")[0] not in stubbed]
    if "error" not in given and unstubbed:
        yield "error", f"This failed: {unstubbed[0]}"
    for phrase in expected.bot:
        if _plain(phrase) not in _plain(reply):
            yield "bot", f"The reply does not contain {phrase!r}. It is: {reply!r}"
    for phrase in expected.not_bot:
        if _plain(phrase) in _plain(reply):
            yield "not_bot", f"The reply contains {phrase!r}. It is: {reply!r}"
    for key, actual in observed(turn).items():
        if key in given and not same(wanted := getattr(expected, key), actual):
            yield key, _instead(key, wanted, actual)
    for key, ran in (("actions", turn.actions), ("writes", [each for each in turn.actions if each.writes])):
        if key in given and not _same_calls(wanted := getattr(expected, key), ran):
            yield key, _instead(key, wanted, as_calls(ran))


def observed(turn: Turn) -> JsonObject:
    """A turn in the words of a test."""
    state, question = turn.state, turn.state.question
    return {
        "clarify": turn.clarify_reason,
        "flow": state.active and state.active.flow,
        "asks": question and (question.slot if question.kind == "slot" else question.kind),
        "slots": slots_of(state),
        "buttons": [button.title for button in buttons_of(turn)],
        "handoff": turn.handoff is not None,
        "error": bool(turn.errors),
    }


def buttons_of(turn: Turn) -> list[Button]:
    return [button for message in turn.messages for button in message.buttons]


def slots_of(state: DialogueState) -> JsonObject:
    if run := state.active:
        return run.slots | {name: run.slots.get(key) for name, key in run.nested.items()}
    return state.finished.slots if state.finished else {}


def as_calls(ran: Sequence[ActionRun]) -> list[Json]:
    return [{each.name: to_jsonable_python(each.arguments)} if each.arguments else each.name for each in ran]


def same(wanted: Json, actual: Json) -> bool:
    """YAML has no decimals or dates, so values are compared by what they mean. A map may have more keys."""
    if isinstance(wanted, Mapping) and isinstance(actual, Mapping):
        found = cast(JsonObject, actual)
        return all(same(value, found.get(key)) for key, value in cast(JsonObject, wanted).items())
    if isinstance(wanted, list) and isinstance(actual, list):
        left, right = cast(list[Json], wanted), cast(list[Json], actual)
        return len(left) == len(right) and all(map(same, left, right))
    return _same_scalar(cast(object, wanted), cast(object, actual))


def _same_scalar(wanted: object, actual: object) -> bool:
    if wanted is None or actual is None:
        return wanted is actual
    if isinstance(actual, bool):
        return str(wanted).lower() in (("true", "yes") if actual else ("false", "no"))
    if not (isinstance(wanted, str) and isinstance(actual, str)):  # As texts, 007 and 7 differ.
        with suppress(ArithmeticError):
            return Decimal(str(wanted)) == Decimal(str(actual))
    return str(wanted) == str(actual) or _same_time(str(wanted), str(actual))


def _same_time(wanted: str, actual: str) -> bool:
    day = "2000-01-01 " if wanted[2:3] == ":" else ""
    try:
        left, right = datetime.fromisoformat(day + wanted), datetime.fromisoformat(day + actual)
    except ValueError:
        return False
    return left == (right if left.tzinfo else right.replace(tzinfo=None))


def _same_calls(wanted: Calls, ran: Sequence[ActionRun]) -> bool:
    calls: list[JsonObject] = [{call: {}} if isinstance(call, str) else call for call in wanted]
    return same(calls, [{each.name: each.arguments} for each in ran])


def _instead(key: str, wanted: Json, actual: Json) -> str:
    return f"Expected {key}: {dump_json(wanted)}, but got {dump_json(actual)}."


def _plain(text: str) -> str:
    return " ".join(fold(text).split())
