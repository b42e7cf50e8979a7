"""Answer a plan that cannot be carried out with a question."""

from collections.abc import Sequence
from datetime import datetime

from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.conversation.messages import BotMessage, transcript
from ...domain.dialogue.conversation.state import ClarifyReason, DialogueState
from ...domain.dialogue.conversation.turn_plan import TurnPlan
from ...domain.dialogue.replies.clarifying import clarify
from ...domain.dialogue.replies.draft import Arrival, Draft
from ...domain.dialogue.validation.validator import TurnPlanValidationResult
from ...domain.jsonvalue import dump_json
from ...ports.llm import LLM
from ...prompts import Prompts
from .wording import Wording


class ClarifyResponder:
    """Builds the base message and its buttons. A model, if there is one, only rewords the text."""

    def __init__(self, bot: Bot, llm: LLM | None = None, prompts: Prompts | None = None) -> None:
        self._bot, self._wording = bot, Wording(llm, prompts)

    async def respond(
        self,
        state: DialogueState,
        reason: ClarifyReason | TurnPlanValidationResult,
        plan: TurnPlan | None = None,
    ) -> BotMessage:
        """The question for a verdict on a plan. The state is left as it is."""
        verdict = TurnPlanValidationResult(False, reason) if isinstance(reason, ClarifyReason) else reason
        draft = Draft(self._bot, state.model_copy(deep=True), Arrival(datetime.now(self._bot.zone)))
        return await ask_to_clarify(self._wording, draft, plan or TurnPlan(), verdict)


async def ask_to_clarify(
    wording: Wording,
    draft: Draft,
    plan: TurnPlan,
    verdict: TurnPlanValidationResult,
    guesses: Sequence[TurnPlan] = (),
) -> BotMessage:
    """Put the question into a turn."""
    base = clarify(draft, plan, verdict, guesses)
    if base is not draft.prompt:
        return base  # Only an apology: the flow's own question follows, in the flow's own words.
    written = await wording.write(
        draft,
        "clarify/rewrite",
        longest=2 * len(base.text) + 200,
        reason=verdict.reason.name if verdict.reason else "",
        clarify_message=base.text,
        focused_object=dump_json(draft.state.focus),
        history=transcript(draft.state.recent),
        user_message=draft.heard,
    )
    draft.prompt = base.model_copy(update={"text": written}) if written else base
    return draft.prompt
