"""Turn work away at once, rather than let it queue without end."""

from collections import Counter
from collections.abc import Generator
from contextlib import contextmanager

from starlette.exceptions import HTTPException


def unavailable(message: str) -> HTTPException:
    return HTTPException(503, message, {"Retry-After": "1"})


class Capacity:
    """One conversation gets at most a quarter of it, so that it cannot crowd out the rest."""

    def __init__(self, turns: int) -> None:
        self._free = turns
        self._share = max(turns // 4, 1)
        self._in_flight = Counter[str]()

    @contextmanager
    def for_a_turn(self, conversation_id: str) -> Generator[None]:
        if not self._free:
            raise unavailable("The server is overloaded. Send the message again shortly.")
        if self._in_flight[conversation_id] >= self._share:
            raise unavailable("This conversation has too many messages waiting. Send it again shortly.")
        self._free -= 1
        self._in_flight[conversation_id] += 1
        try:
            yield
        finally:
            self._free += 1
            self._in_flight[conversation_id] -= 1
            if not self._in_flight[conversation_id]:
                del self._in_flight[conversation_id]
