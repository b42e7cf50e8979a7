"""Drive a turn, with its masks between it and any model, and keep its details."""

from __future__ import annotations  # Or those of inner functions are worked out at each call.

from functools import cached_property
from typing import TypeVar

from ...domain.dialogue.bot.definition import Bot, masks_of
from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.privacy.veil import veiled
from ...domain.dialogue.turn.watching import Watcher
from ...domain.language.text import texts_in
from ...domain.machine.effects import Machine
from ..driver import WRAP_PARTS, Driver

T = TypeVar("T")


class Watch:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot

    async def finish(self, driver: Driver, machine: Machine[Turn], *, keeps_details: bool) -> Turn:
        """Drive the machine to its end. The planner drives one of its own, which is wrapped as well."""
        bot, watcher = self._bot, Watcher(self._bot) if keeps_details else None
        if not (watcher or bot.mask):
            return await driver.finish(machine)

        def wrap(part: Machine[T]) -> Machine[T]:
            part = veiled(masks_of(bot), self._own_words, part) if masks_of(bot) else part
            return watcher.watch(part) if watcher else part

        token = WRAP_PARTS.set(wrap)
        try:
            turn = await driver.finish(wrap(machine))
        finally:
            WRAP_PARTS.reset(token)
        return turn.model_copy(update={"details": watcher.details(turn)}) if watcher else turn

    @cached_property
    def _own_words(self) -> str:
        return "\n".join(texts_in(self._bot.model_dump(mode="json", warnings=False)))
