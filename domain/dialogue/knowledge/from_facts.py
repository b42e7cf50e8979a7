"""Answers in a model's own words: from the facts, the policy or an action's data. Each is checked first."""

from collections.abc import Sequence

from ...jsonvalue import Json
from ...machine.effects import Machine
from ..bot.definition import KnowledgeIntent, has_source, policy_text
from ..conversation.briefing import Briefing
from ..conversation.turn_plan import TurnPlan
from ..flows.actions import Actions
from ..flows.facts import brief
from ..replies.answers import LONGEST_ANSWER, objection, rules_shown, without_last_questions
from ..replies.context import TurnContext
from ..replies.writer import Writer
from .documents import NOT_COVERED
from .query import Query

_ENOUGH = 200


def say_answer(
    turn: TurnContext, plan: TurnPlan, actions: Actions, writer: Writer, *, may_repair: bool
) -> Machine[list[str]]:
    """Say a plan's answer, or what takes its place. Gives the topics that are still to be answered."""
    text, topics = plan.answer or "", [turn.bot.knowledge[name] for name in dict.fromkeys(plan.intents)]
    briefing = (yield from brief(turn, actions)) or Briefing()
    why = _refusal(turn, text, plan, briefing)
    if why is None:
        _say(turn, text, plan)
        read = {turn.bot.facts[name].action for name in briefing.shown}
        # The planner has not seen what another source holds, so its words do not stand in for that.
        return [each.id for each in topics if has_source(each) and each.action not in read]
    with_sources, repaired = [each.id for each in topics if has_source(each)], None
    if may_repair and plan.commands and not topics and not _asks(turn):
        _note_withheld(turn, why)  # Nobody waits for an answer, so the task alone is the reply.
        return []
    if may_repair and not with_sources:
        repaired = yield from _written(turn, writer, briefing, turn.heard, plan, (text, why))
    if repaired:
        _say(turn, repaired, plan)
        return []
    _note_withheld(turn, why)
    if not with_sources:
        turn.say(turn.text("answer_withheld"), [] if plan.commands else [turn.person_button()])
    return with_sources


def answer_from_facts(
    turn: TurnContext, query: Query, topic: KnowledgeIntent, actions: Actions, writer: Writer
) -> Machine[None]:
    """Have a model answer from the facts and the policy, for a topic with no source of its own."""
    written = None
    if writer.has_model and (briefing := (yield from brief(turn, actions))):
        question = query.text or topic.title(turn.language)
        written = yield from _written(turn, writer, briefing, question, TurnPlan())
    if written:
        _say(turn, written, TurnPlan())
    else:
        turn.say(turn.text("no_answer"), [turn.person_button()])


def answer_follow_up(
    turn: TurnContext, topic: KnowledgeIntent, query: Query, usual: str, result: Json, writer: Writer
) -> Machine[bool]:
    """Answer a further question from the data of a topic's action. False: say its `usual` text."""
    if not _has_said(turn, usual):
        return False
    if turn.reply.has_answer:
        return True
    if not writer.has_model or query.picked or query.is_general(topic):
        return False
    briefing = Briefing.of(policy_text(turn.bot), {topic.id: result}, ())
    written = yield from _written(turn, writer, briefing, query.text, TurnPlan())
    if written:
        _say(turn, written, TurnPlan())
    return written is not None


def _asks(turn: TurnContext) -> bool:
    return any(each.is_question or each.says(each.words.for_a_figure) for each in turn.said.clauses)


def _has_said(turn: TurnContext, text: str) -> bool:
    """Whether the bot has said this lately. A transcript keeps only the beginning of a long reply."""
    return bool(text) and any(text[:_ENOUGH] in line.text for line in turn.state.recent if line.role == "bot")


def _written(
    turn: TurnContext,
    writer: Writer,
    briefing: Briefing,
    question: str,
    plan: TurnPlan,
    refused: Sequence[str] = (),
) -> Machine[str | None]:
    """A text that has passed the check. `refused` is an earlier one and its fault: there is one repair."""
    text = yield from writer.write(
        "answers/from_facts",
        question,
        longest=LONGEST_ANSWER,
        policy=briefing.policy,
        facts=briefing.facts,
        not_covered=NOT_COVERED,
        refused=refused and " ".join(refused[0].split())[:LONGEST_ANSWER],
        objection=refused and refused[1],
    )
    if text is None or NOT_COVERED in text:
        return None
    if (why := _refusal(turn, text, plan, briefing)) is None:
        return text
    if refused:
        return None
    if not (repaired := (yield from _written(turn, writer, briefing, question, plan, (text, why)))):
        _note_withheld(turn, why)
    return repaired


def _refusal(turn: TurnContext, text: str, plan: TurnPlan, briefing: Briefing) -> str | None:
    if len(text) > LONGEST_ANSWER:
        return f"It is longer than {LONGEST_ANSWER} characters."
    facts, rules = dict(briefing.shown), rules_shown(turn)
    return objection(turn, text, facts, policy=briefing.policy, rules=rules, commands=plan.commands)


def _note_withheld(turn: TurnContext, why: str) -> None:
    """Tell the operator why an answer was not sent. One that a repair has put right is not noted."""
    turn.trace.errors.append(f"An answer was not sent. {why}")


def _say(turn: TurnContext, text: str, plan: TurnPlan) -> None:
    """Say an answer. Beside a task it loses its last questions, so that a yes can only be for the flow."""
    turn.say(without_last_questions(text, turn.lexicon) if turn.state.stack or plan.commands else text)
    turn.reply.has_answer = True
