"""The knowledge and chitchat tracks: answering questions and small talk."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from ...language.text import base_language
from ...machine.effects import Consult, Machine, ToolJob, ToolOutcome
from ..bot.definition import Bot, KnowledgeIntent
from ..bot.steps import Remember, walk
from ..bot.templates import TemplateFault, Variables, as_text, evaluate, fill, render
from ..flows.actions import Actions, arguments_for, perform
from ..flows.stops import FlowFault
from ..matching.passages import Passage
from ..replies.clarifying import say_abilities
from ..replies.context import TurnContext
from ..replies.writer import Writer
from ..slots import in_language
from .query import Query

_NOT_COVERED = "NOT_COVERED"


@dataclass(frozen=True, slots=True)
class FindPassage(Consult):
    """Answered by the `Passage` of these documents that answers the question, or None."""

    question: str | None
    """None asks for the first passage."""
    sources: tuple[str, ...]


def answer(
    turn: TurnContext, intent: KnowledgeIntent, query: Query, actions: Actions, writer: Writer
) -> Machine[None]:
    """Say a fixed answer, an action's result, or the best passage of the intent's documents."""
    if intent.documents:
        return (yield from _from_documents(turn, intent, query, writer))
    variables, outcome = _variables(turn, intent, query.text), ToolOutcome("ok")
    try:
        if intent.action:
            outcome = yield from _read(turn, actions, intent.action, variables)
        if outcome.status == "ok":
            _say_answer(turn, intent, variables | {"result": outcome.output})
        elif outcome.status == "refused" and not outcome.unfit:
            turn.say(in_language(outcome.output, turn.language))
        else:
            turn.say(turn.text("answer_failed"))
    except (FlowFault, TemplateFault) as fault:
        turn.trace.errors.append(str(fault))
        turn.say(turn.text("answer_failed"))


def chat(turn: TurnContext, writer: Writer) -> Machine[None]:
    """Greetings, thanks and the like have fixed replies. Other small talk goes to the model, if any."""
    kind, written = turn.said.kind_of_small_talk, None
    if kind == "other" and turn.heard:
        written = yield from writer.write("chitchat/reply", turn.heard, longest=400)
    name = in_language(turn.bot.name, turn.language) if turn.bot.name else ""
    text = written or turn.text("small_talk" if kind == "other" else kind, name=name)
    if kind in ("thanks", "goodbye") or written or turn.state.stack or turn.reply.messages:
        turn.say(text)
    else:
        say_abilities(turn, lead=text)


def _variables(turn: TurnContext, intent: KnowledgeIntent, question: str) -> dict[str, Any]:
    """What an intent's texts can read, and its action can take by name.

    A card comes from the customer, so its keys never replace, or stand in for, what a flow remembers.
    Only the id of the card that the intent asks for may, unless that name is final.
    """
    state = turn.state
    card = state.focused(intent.needs_focus) if intent.needs_focus else state.focus
    remembered = _remembered(turn.bot) if card else {}
    variables = {key: value for key, value in (card or {}).items() if key not in remembered} | state.memory
    if card:
        name = f"{card['type']}_id"
        if name not in remembered or (intent.needs_focus and not remembered[name]):
            variables[name] = card.get("id")
    return variables | {"focus": card, "question": question, "user": state.user}


def _remembered(bot: Bot) -> dict[str, bool]:
    """Each name that a `remember` step sets, and whether any such step is final."""
    steps = [
        step for flow in bot.flows.values() for _, step in walk(flow.steps) if isinstance(step, Remember)
    ]
    return {name: step.final for step in sorted(steps, key=lambda step: step.final) for name in step.remember}


def _read(turn: TurnContext, actions: Actions, name: str, variables: Variables) -> Machine[ToolOutcome]:
    spec = actions.find(name)
    if spec.is_guarded:
        raise FlowFault(f"{name!r} writes, so it belongs in a flow, after a confirmation.")
    arguments = arguments_for(spec, variables, {})
    call = actions.build(turn, spec, arguments)
    if isinstance(call, ToolOutcome):
        return call
    return (yield from perform(turn, spec, arguments, ToolJob(call, "", focus=variables["focus"])))


def _say_answer(turn: TurnContext, intent: KnowledgeIntent, variables: Variables) -> None:
    """Say the fixed answer, or else the `result` of the intent's action."""
    language, result = turn.language, variables.get("result")
    data = (
        evaluate(intent.data, variables)
        if isinstance(intent.data, str)
        else fill(intent.data, language, variables)
    )
    if intent.answer:
        text = render(intent.answer, language, variables)
    elif isinstance(result, dict):
        text = _read_out(cast(dict[str, Any], result), turn)
    else:
        text = as_text(result)
    turn.say(text or turn.text("no_answer"), data=data)


def _read_out(result: Mapping[str, Any], turn: TurnContext) -> str:
    languages = {base_language(code) for code in (*turn.bot.languages, "en", "zh")}
    if languages & {base_language(key) for key, value in result.items() if isinstance(value, str)} - {"id"}:
        return as_text(in_language(result, turn.language))
    return "\n".join(f"{key}: {as_text(value)}" for key, value in result.items())


def _from_documents(
    turn: TurnContext, intent: KnowledgeIntent, query: Query, writer: Writer
) -> Machine[None]:
    named = intent.documents
    sources = (
        named[in_language({code: code for code in named}, turn.language)]
        if isinstance(named, dict)
        else named
    )
    passage: Passage | None = None
    text = None
    for question in query.questions(intent):
        if passage := (yield FindPassage(question, sources)):
            text = yield from _written_from(passage, question, writer)
            break
    if text is None and (query.picked or (passage is None and query.is_general(intent))):
        passage = passage or (yield FindPassage(None, sources))
        text = passage.text if passage else None
    if passage and text is not None:
        turn.say(f"{text}\n{turn.text('source', source=passage.source, heading=passage.heading)}")
    elif all(each.text != turn.text("no_answer") for each in turn.reply.messages):  # Once in a reply.
        turn.say(turn.text("no_answer"), [turn.person_button()])


def _written_from(passage: Passage, question: str, writer: Writer) -> Machine[str | None]:
    """The model's answer, else the passage itself. None if the model finds that it does not answer."""
    written = yield from writer.write(
        "knowledge/answer",
        question,
        longest=2 * len(passage.text) + 400,
        passage=passage.text,
        heading=passage.heading,
        source=passage.source,
        not_covered=_NOT_COVERED,
    )
    return None if written and _NOT_COVERED in written else written or passage.text
