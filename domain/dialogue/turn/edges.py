"""The beginning and the end of a turn."""

from datetime import timedelta

from ..conversation.messages import BotMessage, Line, UserMessage
from ..conversation.state import DialogueState
from ..flows.stack import expire_tasks, follow_edits
from ..planning.rules.language import detect_language
from ..planning.rules.sentences import without_numbers
from ..replies.draft import Draft
from ..validation.identifiers import note_identifiers

_RECENT_LINES = 12
_LONGEST_LINE = 400


def open_turn(draft: Draft, received: UserMessage) -> None:
    """Take in a message, after dropping whatever time or an edit of the bot has overtaken."""
    state, now = draft.state, draft.arrival.now
    draft.quiet = state.handoff is not None
    draft.redelivered = state.pending == received
    state.language = detect_language(received.text, _settled_language(state), draft.bot.languages)
    if state.updated_at and now - state.updated_at > timedelta(minutes=draft.bot.expire_after_minutes):
        _expire(draft)
    follow_edits(draft)
    state.pending, state.updated_at = received, now
    if received.focus is not None:
        state.focus, state.subject = received.focus, None
    note_identifiers(state, received.text)


def _settled_language(state: DialogueState) -> str | None:
    """A card or an id that opens a conversation shows no language, so the next message still chooses."""
    is_unshown = (
        state.turns == 1 and state.clarification is not None and not without_numbers(state.clarification.text)
    )
    return None if is_unshown else state.language


def _expire(draft: Draft) -> None:
    state = draft.state
    expire_tasks(draft)
    state.focus = state.subject = state.clarification = state.unanswered = None
    state.memory, state.persisted, state.topics, state.last_reply, state.misses = {}, {}, [], [], 0
    if state.finished and state.finished.write == "none":
        state.finished = None


def close_turn(draft: Draft, shown_at: float) -> list[BotMessage]:
    """Finish the reply and leave the state ready for the next message."""
    state = draft.state
    messages = [] if draft.quiet else _reply(draft)
    if state.question and state.question.turn == draft.turn_id:
        state.question.shown_at = shown_at
    _record(state, messages)
    return messages


def record_operator(state: DialogueState, messages: list[BotMessage]) -> None:
    """Close a turn in which only a person from the business acted."""
    interrupted, state.pending = state.pending, None
    _record(state, messages)
    state.pending = interrupted


def _reply(draft: Draft) -> list[BotMessage]:
    messages = [*draft.messages, draft.prompt] if draft.prompt else draft.messages
    if not messages:
        return [BotMessage(text=draft.text("anything_else"))]
    if draft.missed:
        draft.state.misses += 1
        if draft.state.misses >= draft.bot.max_attempts:
            last = messages[-1]
            offer = {
                "text": f"{last.text}\n{draft.text('offer_person')}",
                "buttons": (*last.buttons, draft.person_button()),
            }
            return [*messages[:-1], last.model_copy(update=offer)]
    return messages


def _record(state: DialogueState, messages: list[BotMessage]) -> None:
    lines = [Line(role="user", text=_as_said(state, state.pending)[:_LONGEST_LINE])] if state.pending else []
    if messages:
        lines.append(Line(role="bot", text="\n".join(each.text for each in messages)[:_LONGEST_LINE]))
        state.last_reply = messages
    state.recent = [*state.recent, *lines][-_RECENT_LINES:]
    if state.handoff:
        state.handoff.transcript = state.recent
    state.pending = None
    state.turns += 1


def _as_said(state: DialogueState, received: UserMessage) -> str:
    """A tap reads as the button's title, and a card as its type and id."""
    text = next((each.title for each in state.buttons if each.payload == received.text), received.text)
    card = received.focus
    return f"[{card['type']} {card.get('id', '')}] {text}".strip() if card else text
