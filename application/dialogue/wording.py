"""Let a model put something into words. There is always a text to fall back on, so it may fail freely."""

import asyncio
import logging

from ...domain.dialogue.replies.draft import Draft
from ...domain.errors import SetupError
from ...domain.gate.parsers.tool_calls import ToolCallParser
from ...domain.ids import storable
from ...domain.messages import LLMRequest, Message, Sampling
from ...ports.llm import LLM
from ...prompts import Prompts
from ..model import call_model

_log = logging.getLogger(__name__)
_SECONDS = 20
_SAMPLING = Sampling(max_tokens=1024)
_NOT_PROSE = ("{", "[", "<", "```")


class Wording:
    def __init__(self, llm: LLM | None, prompts: Prompts | None) -> None:
        self._llm, self._prompts = llm, prompts or Prompts()

    async def write(self, draft: Draft, prompt: str, longest: int, **variables: object) -> str | None:
        """The model's text; None if there is no model, it failed, or what it wrote is not fit to send."""
        if self._llm is None or draft.model_failed:
            return None
        text = self._prompts.render(prompt, language=draft.language, **variables)
        request = LLMRequest([Message("user", text)], sampling=_SAMPLING)
        try:
            async with asyncio.timeout(_SECONDS):
                reply = await call_model(self._llm, request, purpose=prompt)
        except SetupError:
            raise
        except Exception as error:
            _log.warning("The model failed at %s with %s.", prompt, type(error).__name__)
            draft.errors.append(f"{prompt}: {type(error).__name__}: {error}")
            draft.model_failed = True
            return None
        draft.usage += reply.usage
        written = storable(ToolCallParser([]).parse(reply.text).text).strip()  # Without its reasoning.
        is_whole = reply.finish_reason in (None, "stop")
        return (
            written
            if is_whole and 0 < len(written) <= longest and not written.startswith(_NOT_PROSE)
            else None
        )
