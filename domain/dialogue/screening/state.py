"""Keeping the state and the vault in step: no value in the one, and none in the other that is not needed."""

from ...jsonvalue import JsonObject
from ..bot.definition import Bot, has_secrets, with_called
from ..conversation.details import TurnDetails
from ..conversation.messages import BotMessage, UserMessage
from ..conversation.state import DialogueState, FlowRun, Question
from ..conversation.turn import Turn
from ..privacy.vault import Vault, is_reference, names_in
from ..replies.context import TurnContext
from ..slots import SecretSlot

_MAY_USE_A_STAND_IN = {"stack", "queued", "memory", "persisted", "subject", "clarification"}


def asked_secret(bot: Bot, question: Question | None) -> SecretSlot | None:
    flow = bot.flows.get(question.flow) if question else None
    slot = flow.slots.get(question.slot or "") if question and flow else None
    return slot if isinstance(slot, SecretSlot) else None


def follow_secrecy_edits(turn: TurnContext) -> None:
    """Seal the filled slots that an edit of the bot has made secret, and empty those that no longer are."""
    state, vault = turn.state, turn.vault
    if not (has_secrets(turn.bot) or vault):
        return
    filled = [(run.flow, values) for run in _runs(state) for values in (run.slots, run.offered) if values]
    filled += [(state.finished.flow, state.finished.slots)] if state.finished else []
    has_found = False
    for flow, values in filled:
        secrets = _secrets_of(turn.bot, flow)
        for key, value in list(values.items()):
            name = key.rpartition("/")[2]
            if name in secrets and value is not None and not is_reference(value):
                values[key], has_found = vault.keep(vault.reveal(value) if value in vault else value), True
            elif is_reference(value) and name not in secrets:
                del values[key]
    for name in list(state.persisted):
        slots = [flow.slots[name] for flow in turn.bot.flows.values() if name in flow.slots]
        if any(slot.secret for slot in slots) and not any(slot.persist for slot in slots):
            del state.persisted[name]
    if has_found:
        hide_in_state(turn)


def _runs(state: DialogueState) -> list[FlowRun]:
    return [*state.stack, *state.queued]


def _secrets_of(bot: Bot, flow: str) -> set[str]:
    task = with_called(bot.flows[flow], bot.flows) if flow in bot.flows else []
    return {name for each in task for name, slot in each.slots.items() if slot.secret}


def hide_in_state(turn: TurnContext) -> None:
    """Take what has only now turned out to be private out of all that was said."""
    state, hide = turn.state, turn.vault.hide

    def hidden(message: BotMessage) -> BotMessage:
        return message.model_copy(update={"text": hide(message.text), "data": hide(message.data)})

    state.recent = [line.model_copy(update={"text": hide(line.text)}) for line in state.recent]
    state.last_reply, state.untold = list(map(hidden, state.last_reply)), list(map(hidden, state.untold))
    state.identifiers = [each for each in state.identifiers if each in turn.vault or hide(each) == each]
    state.memory, state.wishes = hide(state.memory, exactly=True), hide(state.wishes)
    for run in state.stack:
        run.restriction = hide(run.restriction)
    if state.pending:
        state.pending = UserMessage(text=hide(state.pending.text), focus=state.pending.focus)
    if state.question and state.question.message:
        state.question.message = hidden(state.question.message)
    if state.clarification:
        state.clarification.text = hide(state.clarification.text)
    if state.finished:
        state.finished.outcome = hide(state.finished.outcome)
    if state.handoff:
        state.handoff.slots = hide(state.handoff.slots)


def ask_again_for_lost(turn: TurnContext) -> None:
    """What cannot be opened is asked for again, unless a write stands on it."""
    state, vault = turn.state, turn.vault
    if not (lost := vault.lost and vault.lost & still_needed(state, vault)):
        return
    state.memory, state.persisted = _without(state.memory, lost), _without(state.persisted, lost)
    emptied = [run for run in _runs(state) if _forget(run, lost)]
    if state.question and state.question.run in [run.id for run in emptied]:
        state.question.message = None
        state.question.count_as_unseen()
        turn.say(turn.text("secret_lost"))
    turn.trace.errors.append(
        "A private value was scrubbed, or sealed with a key that is not in `secret_key`."
    )


def _forget(run: FlowRun, lost: set[str]) -> bool:
    locked, before = run.locked, len(run.slots)
    run.offered = _without(run.offered, lost)
    run.memos = {
        at: memo for at, memo in run.memos.items() if at in locked or not names_in(memo.result, lost)
    }
    run.slots = {key: value for key, value in run.slots.items() if key in locked or not names_in(value, lost)}
    if len(run.slots) < before:
        run.withdraw_consent()
        run.disputed = run.disputed if run.disputed in run.slots else None
    return len(run.slots) < before


def _without(values: JsonObject, names: set[str]) -> JsonObject:
    return {key: value for key, value in values.items() if not names_in(value, names)}


def screen_ending(turn: TurnContext) -> None:
    """End a turn: mark a question that is for a secret, and clear the errors and the finished task.

    So a task that is done over after its end asks for its private values afresh.
    """
    state, vault = turn.state, turn.vault
    if question := state.question:
        is_kept = question.is_secret and state.handoff is not None
        question.is_secret = is_kept or (
            has_secrets(turn.bot) and asked_secret(turn.bot, question) is not None
        )
    if vault:
        turn.trace.errors[:] = vault.hide(turn.trace.errors)
        if state.finished:
            state.finished.slots = _without(state.finished.slots, {*vault.values, *vault.lost})


def without_private_details(turn: Turn, vault: Vault) -> Turn:
    """The turn with its prompts and replies screened, for a value that only the planner recognised."""
    if turn.details is None or not vault:
        return turn
    texts = vault.hide(turn.details.model_dump(include={"matches", "requests"}), exactly=True)
    hidden = TurnDetails.model_validate(texts)
    details = turn.details.model_copy(update={"matches": hidden.matches, "requests": hidden.requests})
    return turn.model_copy(update={"details": details})


def still_needed(state: DialogueState, vault: Vault) -> set[str]:
    """A secret lasts as long as a task's slot holds it, and a masked value as long as anything names it.

    While any task is open no stand-in is given up, or another value might take its name in a memo.
    """
    if not vault:
        return set()
    slots = [[run.slots, run.offered] for run in _runs(state)]
    stand_ins = vault.stand_ins
    named = set(stand_ins) - vault.lost if slots else set[str]()
    if unnamed := set(stand_ins) - named:
        named |= names_in(state.model_dump(mode="json", include=_MAY_USE_A_STAND_IN), unnamed)
    return named | names_in(slots, [*vault.values, *vault.lost])
