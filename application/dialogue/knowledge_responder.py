"""Answer questions and small talk."""

from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property

from ...domain.dialogue.bot.definition import Bot, KnowledgeIntent
from ...domain.dialogue.bot.templates import TemplateFault
from ...domain.dialogue.conversation.messages import transcript
from ...domain.dialogue.flows.effects import FlowFault, RunAction, arguments_for, find_action
from ...domain.dialogue.matching.passages import Passage, split_passages
from ...domain.dialogue.planning.rules.small_talk import kind_of
from ...domain.dialogue.replies.draft import Draft
from ...domain.dialogue.slots import in_language
from ...domain.dialogue.turn.knowledge import (
    say_answer,
    say_no_answer,
    say_small_talk,
    sources_of,
    variables_for,
)
from ...domain.dialogue.turn.query import Query
from ...domain.dialogue.validation.identifiers import note_identifiers
from ...domain.tools import ToolResult, ToolSpec
from ...ports.embedder import Embedder
from .indexes import KnowledgeSearch
from .wording import Wording

_NOT_COVERED = "NOT_COVERED"


class KnowledgeResponder:
    def __init__(self, bot: Bot, wording: Wording, embedder: Embedder | None) -> None:
        self._bot, self._wording, self._embedder = bot, wording, embedder

    async def answer(
        self,
        draft: Draft,
        intent: KnowledgeIntent,
        query: Query,
        actions: Mapping[str, ToolSpec],
        perform: Callable[[RunAction], Awaitable[ToolResult]],
    ) -> None:
        """Say a fixed answer, an action's result, or the best passage of the intent's documents."""
        if intent.documents:
            await self._from_documents(draft, intent, query)
            return
        variables = variables_for(draft, intent, query.text)
        try:
            result = ToolResult()
            if intent.action:
                spec = find_action(actions, intent.action)
                if spec.is_guarded:
                    raise FlowFault(f"{spec.name!r} writes, so it belongs in a flow, after a confirmation.")
                result = await perform(
                    RunAction(spec, arguments_for(spec, variables, {}), focus=variables["focus"])
                )
            if result.ok:
                note_identifiers(draft.state, str(result.output))
                say_answer(draft, intent, variables | {"result": result.output})
            elif result.status == "refused":
                draft.say(in_language(result.output, draft.language))
            else:
                draft.say(draft.text("answer_failed"))
        except (FlowFault, TemplateFault) as fault:
            draft.errors.append(str(fault))
            draft.say(draft.text("answer_failed"))

    async def chat(self, draft: Draft) -> None:
        """Greetings, thanks and the like have fixed replies. Other small talk goes to the model, if any."""
        kind, written = kind_of(draft.heard), None
        if kind == "other" and draft.heard:
            written = await self._wording.write(
                draft,
                "chitchat/reply",
                longest=400,
                history=transcript(draft.state.recent),
                user_message=draft.heard,
            )
        say_small_talk(draft, kind, written)

    @cached_property
    def _search(self) -> KnowledgeSearch:
        return KnowledgeSearch(self._bot.documents, self._embedder)

    async def _from_documents(self, draft: Draft, intent: KnowledgeIntent, query: Query) -> None:
        sources = sources_of(intent, draft.language)
        passage = text = None
        for question in query.questions(intent):
            if passage := await self._search.best(question, sources):
                text = await self._written_from(draft, passage, question)
                break
        if text is None and (query.picked or (passage is None and query.is_general(intent))):
            passage = passage or self._opening(sources)
            text = passage.text if passage else None
        if passage is None or text is None:
            say_no_answer(draft)
        else:
            draft.say(f"{text}\n{draft.text('source', source=passage.source, heading=passage.heading)}")

    async def _written_from(self, draft: Draft, passage: Passage, question: str) -> str | None:
        """The model's answer, else the passage itself. None if the model finds that it does not answer."""
        written = await self._wording.write(
            draft,
            "knowledge/answer",
            longest=2 * len(passage.text) + 400,
            passage=passage.text,
            heading=passage.heading,
            source=passage.source,
            history=transcript(draft.state.recent),
            user_message=question,
            not_covered=_NOT_COVERED,
        )
        return None if written and _NOT_COVERED in written else written or passage.text

    def _opening(self, sources: tuple[str, ...]) -> Passage | None:
        first = {source: self._bot.documents.get(source, "") for source in sources[:1]}
        return next(iter(split_passages(first)), None)
