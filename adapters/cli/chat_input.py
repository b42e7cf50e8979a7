"""What a line typed in `turnplan chat` stands for."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.slots import ListSlot, SlotContext, TextSlot
from ...domain.ids import LONGEST_ID
from ...domain.jsonvalue import JsonObject
from ...domain.language.text import narrow, wordings

HELP = """\
2 or /2           tap the second button; where a number could be the answer, only /2 does
/order A1001      send a card; so does any other /TYPE ID, and a message may follow it
/explain          show or hide each plan and its verdict
/save [FILE]      save the chat as a test
/new              start another conversation
/release          give the conversation back to the bot after a handoff
/quit             leave; so does Ctrl-D"""

_COMMANDS = {name: name for name in ("help", "explain", "new", "release", "save", "quit")} | {"exit": "quit"}
_NUMBER = re.compile(r"(/?)([0-9]{1,3})")
_SLASHED = re.compile(r"[/／]([A-Za-z][\w-]*)(?:\s+(.*))?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    card: JsonObject | None = None


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    argument: str = ""


@dataclass(frozen=True, slots=True)
class Notice:
    """The line looks like a command, and is none."""

    text: str


def read_line(line: str, state: DialogueState | None, bot: Bot) -> Message | Command | Notice:
    line = line.strip()
    if number := _NUMBER.fullmatch(narrow(line)):
        buttons = [button for message in (state.last_reply if state else ()) for button in message.buttons]
        place = int(number[2])
        if state and 1 <= place <= len(buttons) and (number[1] or not could_be_answer(state, bot)):
            return Message(buttons[place - 1].payload)
        return Notice(f"There is no button {place}.") if number[1] else Message(line)
    slashed = _SLASHED.fullmatch(line)
    if slashed is None:
        return Message(line)
    word, rest = slashed[1], slashed[2] or ""
    if word.lower() in _COMMANDS:
        return Command(_COMMANDS[word.lower()], rest)
    card_id, *text = rest.split(maxsplit=1) or [""]
    if not 0 < len(card_id) <= LONGEST_ID:
        return Notice(f"To send a card, give its id: /{word} ID. /help lists the commands.")
    kind = word.lower() if word.istitle() or word.isupper() else word
    return Message("".join(text), {"type": kind, "id": narrow(card_id)})


def could_be_answer(state: DialogueState, bot: Bot) -> bool:
    """Whether a small number might answer the open question, so that it cannot stand for a button."""
    question = state.question
    flow = bot.flows.get(question.flow) if question else None
    slot = flow.slots.get(question.slot or "") if question and flow else None
    if question is None or slot is None:
        return False
    slot = slot.items if isinstance(slot, ListSlot) else slot
    context = SlotContext(state.updated_at or datetime.now(UTC))
    if options := question.options or slot.offered(context):
        words = (word for option in options for word in (str(option.value), *wordings(option.label)))
        return any(re.search(r"(?<![\w.])\d{1,2}(?![\d.])", word) for word in words)
    if isinstance(slot, TextSlot):
        return state.clarification is None if slot.is_free_text else bool(slot.find("1 12", context))
    return True
