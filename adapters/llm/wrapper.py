"""What the adapters that wrap another one share."""

from ...ports.closing import close
from ...ports.llm import LLM, capabilities_of, model_of, provider_of, timeout_of
from ..shared.closing import Closing


class Wrapper(Closing):
    """Has the names, capabilities and timeout of the model inside, and closes it."""

    def __init__(self, llm: LLM) -> None:
        self.llm = llm
        self.capabilities = capabilities_of(llm)
        self.model = model_of(llm) or type(llm).__name__
        self.provider = provider_of(llm) or "custom"
        self.timeout = timeout_of(llm)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.provider}:{self.model}>"

    async def aclose(self) -> None:
        await close(self.llm)
