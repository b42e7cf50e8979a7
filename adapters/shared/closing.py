"""`async with` for adapters that hold connections."""

from typing import Self


class Closing:
    async def aclose(self) -> None:
        """Let go of whatever is open. The default has nothing to let go of."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
