"""What a model's own words must pass before a customer reads them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile

from ...jsonvalue import Json, dump_json
from ...language.lexicon import Lexicon
from ...language.text import is_unspaced, wordings
from ...language.utterance import read
from ..bot.definition import slots_of
from ..conversation.turn_plan import Command, SetSlots, from_payload
from ..slots import ChoiceSlot
from ..validation.entries import Entry
from ..validation.grounds import Grounds
from ..validation.write_claims import Evidence
from .context import TurnContext

LONGEST_ANSWER = 1500
_MOST_NAMED = 5
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？\n])")
_FIGURE = re.compile(r"\d")
_CLAUSE_END = re.compile(r"(?<=[,;])(?=\s)|(?<=[，；—])")


def objection(
    turn: TurnContext,
    text: str,
    *shown: Json,
    policy: str = "",
    rules: Iterable[Json] = (),
    commands: Sequence[Command] = (),
) -> str | None:
    """Why the text may not be sent, or None.

    `shown` is the data that the model saw besides the conversation. `policy` and `rules` ground a figure too,
    but never show that something has been done. `rules` grow with the bot, so they are read last, if at all.
    `commands` are to run once the text has been said.
    """
    grounds = Grounds([*shown, policy, *_conversation(turn)], turn.lexicon, turn.language, turn.now, rules)
    if unfounded := list(dict.fromkeys(grounds.unfounded(text)))[:_MOST_NAMED]:
        return f"These are not in what was shown, or do not add up: {', '.join(map(repr, unfounded))}."
    if claim := _evidence(turn, shown, commands).false_claim(text):
        return f"Nothing shown bears out {claim!r}. Tell only what the data shows as done, and name its id."
    return None


def without_last_questions(text: str, lexicon: Lexicon) -> str:
    """Of "It is 20, shall I go ahead?" there remains "It is 20.", and of "If so, shall I?" nothing."""
    sentences = _SENTENCE_END.split(text)
    while sentences and (not sentences[-1].strip() or sentences[-1].rstrip().endswith(("?", "？"))):
        clauses = _CLAUSE_END.split(sentences.pop())
        told = "".join(takewhile(lambda each: not read(each, lexicon).is_question, clauses))
        told, said = told.rstrip(" \n,，;；—"), read(told, lexicon)
        only_leads_in = said.words.condition.opening(said.plain) or (sentences and not _FIGURE.search(told))
        if told and not only_leads_in:
            return "".join([*sentences, told, "。" if is_unspaced(told) else "."])
    return "".join(sentences).rstrip()


def rules_shown(turn: TurnContext) -> Iterator[Json]:
    """What a planner is shown besides its briefing. The bot's examples, and its prompt's, are no ground."""
    bot, state = turn.bot, turn.state
    for each in (*bot.flows.values(), *bot.knowledge.values()):
        yield from (*wordings(each.name), *wordings(each.description))
    for slot in (slot for flow in bot.flows.values() for slot in flow.slots.values()):
        if isinstance(slot, ChoiceSlot) and not isinstance(slot.choices, str):
            yield [option.value for option in slot.choices]
    for run in state.stack:
        slots = slots_of(bot.flows[run.flow], bot.flows)
        closed = {run.key_of(name) for name, slot in slots.items() if slot.closed}
        yield from (value for key, value in run.slots.items() if key not in closed)
    for options in state.active.options.values() if state.active else ():
        yield [{"value": each.value, "label": each.label} for each in options]


def _evidence(turn: TurnContext, shown: Sequence[Json], commands: Sequence[Command]) -> Evidence:
    state, finished = turn.state, turn.state.finished
    is_pending = bool(state.stack or commands)
    written: list[str] = []
    if finished and finished.write == "done":
        written = [finished.flow, turn.title(finished.flow), dump_json(finished.slots), finished.outcome]
    given = [each.slots for each in commands if isinstance(each, SetSlots)]
    subjects = (
        given,
        turn.heard,
        state.slots,
        state.subject and state.subject.id,
        (state.focus or {}).get("id"),
    )
    said = [line.text for line in state.recent if line.role == "bot"]

    @cache
    def grounds_of(entry: Entry) -> Grounds:
        return Grounds([entry.value], turn.lexicon, turn.language, turn.now)

    return Evidence([*shown, *said], written, [dump_json(each) for each in subjects], is_pending, grounds_of)


def _conversation(turn: TurnContext) -> Iterator[Json]:
    state = turn.state
    yield from (line.text for line in state.recent)
    yield from (each.text for each in (*state.last_reply, *turn.reply.messages))
    yield from (each.title for each in state.buttons)
    yield from (state.focus, state.subject and state.subject.id)
    if from_payload(turn.heard) is None:
        yield turn.heard
