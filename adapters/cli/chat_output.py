"""How `turnplan chat` shows a turn."""

from collections.abc import Sequence
from itertools import count

from rich.text import Text

from ...application.dialogue.dialogue_engine import DialogueEngine
from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.conversation.messages import BotMessage
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.jsonvalue import dump_json
from .chat_input import could_be_answer
from .terminal import console, notes, safe

_MARGIN = " " * len("bot> ")


def show_banner(engine: DialogueEngine, model: str | None, *, as_note: bool) -> None:
    if engine.llm is None:
        planner = "rules, then the bot's examples; no model (--model adds one)"
    else:
        planner = {
            "cascade": f"cascade: rules, then the bot's examples, then the model {model}",
            "llm": f"llm: every typed message goes to the model {model}",
            "examples": f"rules, then the bot's examples; the model {model} only words replies",
        }[engine.planner]
    if as_note:
        notes.print(safe(f"Planner: {planner}."), style="dim")
        return
    offerings = [*(flow for flow in engine.flows.values() if flow.startable), *engine.bot.knowledge.values()]
    examples = [each.examples for each in offerings if each.examples][:2]
    tries = " or ".join(f'"{each[place]}"' for each, place in zip(examples, (0, -1), strict=False))
    console.print(safe(f"Planner: {planner}."), style="dim")
    console.print(safe(f"{f'Try {tries}. ' if tries else ''}/help lists the commands."), style="dim")


def show_turn(turn: Turn, bot: Bot, shown: int) -> None:
    """All of it but the first messages, which have been `shown`."""
    show_messages(turn.messages[shown:], turn.state, bot)
    for error in turn.errors:
        notes.print(safe(f"{_MARGIN}error: {error}"), style="red")
    if turn.handoff:
        console.print(f"{_MARGIN}(A person has the conversation. /release gives it back.)", style="dim")


def show_messages(messages: Sequence[BotMessage], state: DialogueState, bot: Bot) -> None:
    numbers, slash = count(1), "/" if could_be_answer(state, bot) else ""
    for message in messages:
        show_message(message)
        for button in message.buttons:
            console.print(Text.assemble(_MARGIN, (f"[{slash}{next(numbers)}] ", "cyan"), safe(button.title)))


def show_message(message: BotMessage) -> None:
    console.print(Text.assemble(("bot> ", "bold cyan"), safe(message.text).replace("\n", f"\n{_MARGIN}")))
    if message.data is not None:
        console.print(safe(f"{_MARGIN}card: {dump_json(message.data)}"), style="dim")


def show_explanation(turn: Turn) -> None:
    reason = turn.clarify_reason
    lines = [
        f"plan ({turn.planned_by}): {dump_json(turn.plan.to_dict())}",
        *([f"repairs: {', '.join(turn.repairs)}"] if turn.repairs else []),
        f"verdict: {f'not valid, {reason.name}' if reason else 'valid'}",
        *(f"action: {each.name} {dump_json(each.arguments)} -> {each.status}" for each in turn.actions),
    ]
    for line in lines:
        console.print(safe(f"{_MARGIN}{line}"), style="dim")
