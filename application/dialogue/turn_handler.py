"""One turn: plan, validate, hand each track to its handler, and perform the effects that flows yield."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace

from ...domain.dialogue.bot.values import plain
from ...domain.dialogue.conversation.state import ClarifyReason
from ...domain.dialogue.conversation.turn import ActionRun
from ...domain.dialogue.conversation.turn_plan import Explain, Repeat, TurnPlan, Wait
from ...domain.dialogue.flows.effects import Effects, RunAction
from ...domain.dialogue.flows.tasks import ask_again, carry_out
from ...domain.dialogue.replies.clarifying import request_card
from ...domain.dialogue.replies.draft import Draft
from ...domain.dialogue.turn.agenda import (
    Agenda,
    Item,
    draw_up,
    plan_for_card,
    take_named_cards,
    take_typed_id,
)
from ...domain.tools import Context, ToolCall, ToolResult, ToolSpec
from ..toolbox import Toolbox
from .cascade import Cascade, Planned
from .clarify_responder import ask_to_clarify
from .knowledge_responder import KnowledgeResponder
from .wording import Wording


@dataclass(frozen=True, slots=True)
class Services:
    """What all turns of an engine share."""

    cascade: Cascade
    wording: Wording
    knowledge: KnowledgeResponder
    toolbox: Toolbox


@dataclass(frozen=True, slots=True)
class TurnHandler:
    services: Services
    actions: Mapping[str, ToolSpec]
    draft: Draft
    deps: object
    checkpoint: Callable[[], Awaitable[None]]
    """Commits the state as it is."""

    async def handle(self, given: TurnPlan | None, *, too_long: bool) -> tuple[Planned, ClarifyReason | None]:
        """Write the reply into the draft. Returns the plan, and the reason for any clarification."""
        draft, state = self.draft, self.draft.state
        is_empty = state.pending is not None and state.pending.is_empty
        if draft.quiet:
            return Planned(TurnPlan(), "rules"), None
        if too_long or (is_empty and given is None):
            draft.say(
                draft.text("too_long" if too_long else "empty_message", limit=draft.bot.max_message_length)
            )
            await self._drive(ask_again(draft, self.actions))
            return Planned(TurnPlan(), "rules"), None
        planned = await self._plan(given)
        before = state.clarification
        await self._follow(planned)
        await self._drive(ask_again(draft, self.actions))
        asked = state.clarification
        return planned, asked.reason if asked and asked is not before else None

    async def _plan(self, given: TurnPlan | None) -> Planned:
        draft = self.draft
        if given is not None:
            return Planned(given, "caller")
        take_typed_id(draft)
        if (plan := plan_for_card(draft)) is not None:
            return Planned(plan, "rules")
        planned = await self.services.cascade.plan(draft.state, draft.arrival.now)
        take_named_cards(draft, planned.plan)
        draft.usage += planned.usage
        if planned.failure:
            draft.errors.append(planned.failure)
            draft.model_failed = True
        return planned

    async def _follow(self, planned: Planned) -> None:
        draft, state = self.draft, self.draft.state
        agenda = draw_up(draft, planned.plan)
        if agenda.refused:
            refused, guesses = agenda.refused, [guess.plan for guess in planned.options]
            await ask_to_clarify(self.services.wording, draft, refused.plan, refused.verdict, guesses)
            return
        if not all(_is_aside(item.plan) for item in agenda.items):
            state.clarification, state.topics = None, []
        for item in agenda.items:
            await self._take(item, agenda)
        if not draft.missed and state.clarification is None:
            state.misses = 0

    async def _take(self, item: Item, agenda: Agenda) -> None:
        draft, plan = self.draft, item.plan
        if not item.verdict.valid:
            draft.say(request_card(draft, plan, item.verdict.name or "", agenda.query.text))
        elif plan.task:
            await self._drive(carry_out(draft, plan.commands, self.actions))
        elif plan.knowledge:
            draft.state.topics, draft.state.unanswered = list(dict.fromkeys(plan.intents)), None
            for name in draft.state.topics:
                intent = draft.bot.knowledge[name]
                await self.services.knowledge.answer(draft, intent, agenda.query, self.actions, self._perform)
        else:
            await self.services.knowledge.chat(draft)

    async def _drive(self, effects: Effects) -> None:
        effect = next(effects, None)
        while effect is not None:
            result = await self._perform(effect)
            try:
                effect = effects.send(result)
            except StopIteration:
                return

    async def _perform(self, effect: RunAction) -> ToolResult:
        draft, state, spec = self.draft, self.draft.state, effect.spec
        if spec.is_guarded:
            await self.checkpoint()
        call = ToolCall(f"{draft.turn_id}.{len(draft.actions) + 1}", spec.name, plain(effect.arguments))
        context = Context(
            state.user, self.deps, state.conversation_id, effect.focus or state.focus, effect.idempotency_key
        )
        result = _storable(await self.services.toolbox.call(call, context, draft.bot.action_timeout))
        draft.actions.append(
            ActionRun(
                name=spec.name, arguments=effect.arguments, status=result.status, writes=spec.is_guarded
            )
        )
        if result.in_doubt:
            draft.errors.append(f"{spec.name}: {result.text}")
        return result


def _is_aside(plan: TurnPlan) -> bool:
    """Small talk, "one moment" and "say that again" leave a clarification open."""
    return not plan.intents and all(isinstance(each, Wait | Repeat | Explain) for each in plan.commands)


def _storable(result: ToolResult) -> ToolResult:
    try:
        return replace(result, output=plain(result.output))
    except Exception as error:
        return ToolResult(
            f"Its result cannot be stored ({type(error).__name__}). Return plain data.", "error"
        )
