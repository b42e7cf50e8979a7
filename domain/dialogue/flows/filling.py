"""The `agent` step: a model works out slots, once for the same inputs, and the customer sees them."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn

from pydantic import BaseModel, ConfigDict

from ...ids import storable
from ...jsonvalue import Json, JsonObject, dump_json
from ...language.text import appears_in, in_language
from ...machine.effects import Machine
from ..bot.definition import filled_by_agents, steps_by_id
from ..bot.steps import Agent
from ..conversation.state import FlowRun, Question
from ..conversation.turn_plan import Confirm, ResumeFlow, SetSlots, TurnPlan, from_payload
from ..replies.consent import ask
from ..replies.context import TurnContext
from ..replies.reply import message
from ..slots import InvalidValue
from ..validation.identifiers import is_identifier, looks_like_identifier
from .actions import Actions
from .agents import Errand, ErrandResult, TurnAgent, agent_settings
from .frame import Frame
from .stops import QuestionAsked

_MOST_QUESTIONS = 3
_LONGEST_QUESTION = 500
_MOST_OPTIONS = 100


class _Work(BaseModel):
    """What the step's memo holds."""

    model_config = ConfigDict(defer_build=True)

    filled: JsonObject = {}
    question: str | None = None
    """What the agent has asked the customer, until there is an answer."""
    questions: int = 0
    is_due: bool = False
    """There is something new for the agent to go on."""

    def kept(self) -> JsonObject:
        return self.model_dump(exclude_defaults=True)


class Filling:
    """The agent steps of one run in one turn."""

    def __init__(self, turn: TurnContext, run: FlowRun, actions: Actions) -> None:
        self._turn, self._run, self._actions = turn, run, actions
        self._filled: JsonObject = {}
        """The values that agents gave the slots on the way here, by key."""

    def hold_back(self, frame: Frame) -> JsonObject:
        """Take the answers for an agent's slots out of the offer, since it may make sense of an unfit one."""
        offered = self._run.offered
        keys = {key for name in filled_by_agents(frame.flow) for key in (name, frame.prefix + name)}
        return {key: offered.pop(key) for key in sorted(keys & offered.keys())}

    def work(self, frame: Frame, at: str, step: Agent, reached: Collection[str]) -> Machine[None]:
        """Offer the agent's values as answers, or ask its question. It is run only if there is need."""
        run, known = self._run, _settled(frame, step, reached)
        inputs, locked = frame.inputs(frozenset(known)), run.locked
        work = self._recall(frame, at, inputs, locked)
        names = [
            name for name in step.fills if name not in frame.assigned and frame.prefix + name not in locked
        ]
        run.asked += [key for name in names if (key := frame.prefix + name) not in run.asked]
        unfit = [name for name in names if self._is_given_unfit(frame, name)]
        wanted = [name for name in names if name in unfit or self._is_open(frame, name)]
        if wanted and (work.is_due or unfit):
            result = yield from self._run_agent(frame, step, wanted, known, work.questions < _MOST_QUESTIONS)
            self._take(frame, result, wanted, work)
        work.is_due, work.question = False, work.question if wanted else None
        frame.note(at, inputs, work.kept())
        self._filled |= {frame.prefix + name: value for name, value in work.filled.items()}
        if work.question:
            self._ask(frame, at, wanted[0], work.question)

    def note(self, key: str) -> None:
        """Mark an answered slot that an agent filled as a pick, which no write takes unseen."""
        picks = self._run.picks
        if key in self._filled and self._run.slots.get(key) != self._filled[key]:
            picks[key] = "customer"
        elif key in self._filled and picks.get(key) != "agreed":
            picks[key] = "unseen"

    def _recall(self, frame: Frame, at: str, inputs: str, locked: Collection[str]) -> _Work:
        """The step's earlier work. With other inputs its values are taken back, unless a write used them."""
        run, memo = self._run, self._run.memos.get(frame.prefix + at)
        work = _Work(**memo.result) if memo else _Work()
        if memo and memo.inputs == inputs:
            return work
        for name, value in work.filled.items():
            if (key := frame.prefix + name) not in locked and run.slots.get(key) == value:
                del run.slots[key]
                run.picks.pop(key, None)
        return _Work(filled={n: v for n, v in work.filled.items() if frame.prefix + n in locked}, is_due=True)

    def _offer_key(self, frame: Frame, name: str) -> str:
        """A value for a slot of a loop or a called flow comes under its bare name, until that is reached."""
        key = frame.prefix + name
        return key if key in self._run.offered or key in self._run.slots else name

    def _is_open(self, frame: Frame, name: str) -> bool:
        run = self._run
        return frame.prefix + name not in run.slots and run.offered.get(self._offer_key(frame, name)) is None

    def _is_given_unfit(self, frame: Frame, name: str) -> bool:
        given = self._run.offered.get(self._offer_key(frame, name))
        return given is not None and self._complaint(frame, name, given) is not None

    def _complaint(self, frame: Frame, name: str, value: Json) -> str | None:
        try:
            self._checked(frame, name, value)
        except InvalidValue as invalid:
            return self._turn.text(invalid.text, **invalid.variables)
        return None

    def _checked(self, frame: Frame, name: str, value: Json) -> Json:
        return frame.slot(name).check(value, self._turn.slot_context(self._run, name))

    def _run_agent(
        self, frame: Frame, step: Agent, wanted: Sequence[str], known: Mapping[str, Any], may_ask: bool
    ) -> Machine[ErrandResult]:
        turn = self._turn
        if (settings := (yield from agent_settings(turn))) is None:
            return ErrandResult()
        agent = TurnAgent(turn, self._actions, settings)
        properties = {name: self._schema(frame, name) for name in wanted}
        choices = {f"choices for {name}": self._choices(frame, name) for name in wanted}
        result = yield from agent.run(
            Errand(
                "flow/agent",
                frame.text(step.agent),
                step.tools,
                {**known, "card": turn.state.focus, **choices},
                partial(self._objection, frame, agent.shown),
                {"type": "object", "properties": properties, "additionalProperties": False},
                may_ask,
            )
        )
        if result.question is not None and (fault := agent.objection(result.question, _LONGEST_QUESTION)):
            turn.trace.errors.append(f"flow/agent: Its question was not sent. {fault}")
            return ErrandResult()
        return result

    def _schema(self, frame: Frame, name: str) -> JsonObject:
        slot, language = frame.slot(name), self._turn.language
        meaning = in_language(slot.description, language) or slot.called(name, language)
        return {"description": meaning, "anyOf": [slot.json_schema(), {"type": "null"}]}

    def _choices(self, frame: Frame, name: str) -> JsonObject | None:
        options = frame.slot(name).offered(self._turn.slot_context(self._run, name))[:_MOST_OPTIONS]
        return {str(each.value): in_language(each.label, self._turn.language) for each in options} or None

    def _objection(self, frame: Frame, shown: Sequence[str], answer: JsonObject) -> str | None:
        """A value must fit its slot, and an id must come from a tool, the flow or the customer."""
        state = self._turn.state
        seen = " | ".join([*shown, state.heard, *(each.text for each in state.recent if each.role == "user")])
        for name, value in answer.items():
            if value is None:
                continue
            if complaint := self._complaint(frame, name, value):
                return f"{name} cannot be {dump_json(value)}: {complaint}"
            slot = frame.slot(name)
            is_id = slot.is_free_text and looks_like_identifier(str(value))
            is_id = isinstance(value, str) and (is_id or is_identifier(name, slot))
            for each in slot.identifiers(value) or ([value] if is_id else []):
                if not appears_in(each, seen):
                    return f"{each} is in no tool's result, and the customer did not give it."
        return None

    def _take(self, frame: Frame, result: ErrandResult, wanted: Sequence[str], work: _Work) -> None:
        """Offer the agent's values, or keep its question. An unfit answer left over is refused later."""
        offered = self._run.offered
        found: JsonObject = result.answer or {}
        work.question = result.question and storable(result.question)
        work.questions += result.question is not None
        for name in wanted:
            if result.question or found.get(name) is not None:
                offered.pop(self._offer_key(frame, name), None)
            if result.question:
                self._run.slots.pop(frame.prefix + name, None)
            elif found.get(name) is not None:
                self._run.picks.pop(frame.prefix + name, None)
                offered[frame.prefix + name] = work.filled[name] = self._checked(frame, name, found[name])

    def _ask(self, frame: Frame, at: str, slot: str, text: str) -> NoReturn:
        run = self._run
        if frame.prefix:
            run.nested[slot] = frame.prefix + slot
        question = Question(kind="slot", slot=slot, run=run.id, flow=frame.flow.id, step=at)
        ask(self._turn, question, message(text))
        raise QuestionAsked


def as_answer_to_agent(turn: TurnContext, plan: TurnPlan) -> TurnPlan | None:
    """If an agent has asked, and the message is no request or question, the plan that lets it go on.

    The words are for the agent, and no value for its slots: "blue" is not the id of the blue one.
    """
    run, question = turn.state.active, turn.state.question
    if not (run and question and question.slot and question.run == run.id):
        return None
    step = steps_by_id(turn.bot.flows[question.flow]).get(question.step)
    if not isinstance(step, Agent) or from_payload(turn.heard):
        return None
    memo = run.memos.get(run.key_of(question.slot).removesuffix(question.slot) + question.step)
    if not (memo and (work := _Work(**memo.result)).question):
        return None
    if plan.knowledge or not all(isinstance(each, SetSlots | Confirm) for each in plan.commands):
        return None
    work.question, work.is_due = None, True
    memo.result = work.kept()
    given = (each.slots for each in plan.commands if isinstance(each, SetSlots))
    own = turn.bot.flows[question.flow].slots.keys() - set(step.fills)
    others = {name: value for slots in given for name, value in slots.items() if name in own}
    return TurnPlan.of(SetSlots(slots=others) if others else ResumeFlow(flow=run.flow))


def _settled(frame: Frame, step: Agent, reached: Collection[str]) -> dict[str, Any]:
    """The values that the steps before have settled. A slot that is asked for later is no input."""
    flow = frame.flow

    def is_settled(name: str) -> bool:
        was_asked = any(each.prefix + name in reached for each in frame.outwards() if each.flow is flow)
        return name not in flow.collects or name in frame.assigned or was_asked

    return {name: value for name, value in frame.known.items() if name not in step.fills and is_settled(name)}
