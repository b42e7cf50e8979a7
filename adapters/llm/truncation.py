"""Notice that a server has cut a prompt without saying so."""

from collections import deque
from typing import NamedTuple

from ...domain.jsonvalue import dump_json
from ...domain.messages import LLMRequest

_MOST_CHARACTERS_IN_A_TOKEN = 8  # Prose has about four, and JSON and Chinese have fewer.
_SMALLEST_CONTEXT = 1024
_LEAST_GROWTH = 64
_PROMPTS_KEPT = 32


class _Read(NamedTuple):
    length: int
    digest: int
    tokens: int


class PromptSizes:
    """The latest prompts, with the tokens that the server counted in each."""

    def __init__(self) -> None:
        self._earlier = deque[_Read](maxlen=_PROMPTS_KEPT)

    def was_cut(self, request: LLMRequest, tokens: int) -> bool:
        """Far too few tokens were read, or the prompt goes on from an earlier one and the count does not."""
        tools = "".join(tool.name for tool in request.tools)
        said = (
            each.content + "".join(dump_json(c.arguments) for c in each.tool_calls)
            for each in request.messages
        )
        text = tools + "".join(said)
        before = next((each for each in self._earlier if hash(text[: each.length]) == each.digest), None)
        self._earlier.appendleft(_Read(len(text), hash(text), tokens))
        if tokens >= _SMALLEST_CONTEXT and len(text) > tokens * _MOST_CHARACTERS_IN_A_TOKEN:
            return True
        if not tokens or before is None or (growth := len(text) - before.length) < _LEAST_GROWTH:
            return False
        # At a new question, chat templates leave out the reasoning before it.
        is_question = request.messages[-1].role == "user"
        left_out = sum(len(each.reasoning) for each in request.messages) if is_question else 0
        return growth > (tokens + left_out - before.tokens) * _MOST_CHARACTERS_IN_A_TOKEN
