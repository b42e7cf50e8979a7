"""What the adapters that wrap another one share."""

from ...application.model import close
from ...ports.llm import LLM, capabilities_of
from ..shared.closing import Closing


class Wrapper(Closing):
    """Has the names, capabilities and timeout of the model inside, and closes it."""

    def __init__(self, llm: LLM) -> None:
        self.llm = llm
        self.capabilities = capabilities_of(llm)
        self.model: str = getattr(llm, "model", type(llm).__name__)
        self.provider: str = getattr(llm, "provider", "custom")
        self.timeout: float | None = getattr(llm, "timeout", None)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.provider}:{self.model}>"

    async def aclose(self) -> None:
        await close(self.llm)
