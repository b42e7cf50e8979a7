"""A bot with a clock that stands still and actions that can be stubbed."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack

from ...application.dialogue.dialogue_engine import DialogueEngine
from ...application.toolbox import Tools
from ...domain.dialogue.conversation.messages import Button
from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.planning.cascade import PlannerMode
from ...domain.errors import InputError
from ...domain.jsonvalue import JsonObject
from ...domain.language.text import fold
from ...ports import LLM, Context, Embedder, ToolCall, ToolResult, ToolSpec
from ..botfiles.folder import BotFiles
from ..storage.memory import MemoryStore
from .expectations import buttons_of
from .script import DEFAULT_NOW, Exchange, Setting, Stub

_CONVERSATION = "test"
_ANY_ARGUMENTS: JsonObject = {"type": "object", "properties": {}, "additionalProperties": True}


class Options(TypedDict, total=False):
    """As for `load_bot`, and `deps` as for `send`."""

    llm: LLM | None
    embedder: Embedder | None
    planner: PlannerMode
    actions: Tools | None
    deps: Any


class Stage:
    """Holds one conversation at a time. The engine is built once; the bot's data is fresh for each."""

    def __init__(self, files: BotFiles, stubbed: Mapping[str, Stub], **options: Unpack[Options]) -> None:
        """`stubbed` has every stub that will be used, since the engine lists its actions only once."""
        self.files = files.runnable(assumed=stubbed)
        self.turns: list[Turn] = []
        self.stubs: dict[str, Stub] = {}
        self._stubbed, self._options = stubbed, options
        self._now: datetime = DEFAULT_NOW
        self._setting = Setting()
        self._engine = DialogueEngine(
            files.bot,
            actions=self,
            store=MemoryStore(),
            clock=lambda: self._now,
            llm=options.get("llm"),
            embedder=options.get("embedder"),
            planner=options.get("planner", "cascade"),
        )

    @property
    def buttons(self) -> list[Button]:
        return buttons_of(self.turns[-1]) if self.turns else []

    async def begin(self, setting: Setting) -> None:
        if self.turns:
            self.files = self.files.afresh(self._options.get("actions"))
        await self._engine.delete(_CONVERSATION)
        self.turns, self.stubs = [], dict(setting.stubs)
        self._now, self._setting = setting.now, setting.model_copy(deep=True)  # Actions may change `deps`.

    async def send(self, exchange: Exchange) -> Turn:
        self._now += exchange.after
        self.stubs |= exchange.stubs
        turn = await self._engine.send(
            _CONVERSATION,
            exchange.user if exchange.tap is None else self._payload(exchange.tap),
            user=self._setting.customer,
            deps=self._options.get("deps", self._setting.deps),
            focus=exchange.card,
            reply_to=len(self.turns),
            plan=exchange.plan,
        )
        self.turns.append(turn)
        return turn

    # The engine's tool registry

    async def specs(self) -> Sequence[ToolSpec]:
        real = {spec.name: spec for spec in await self.files.actions.specs()}
        missing = ((name, stub) for name, stub in self._stubbed.items() if name not in real)
        return [*real.values(), *(ToolSpec(name, "", _ANY_ARGUMENTS, stub.writes) for name, stub in missing)]

    async def call(self, call: ToolCall, context: Context) -> ToolResult:
        known = self.files.action_names
        match self.stubs.get(call.name):
            case None if call.name in self._stubbed and known and call.name not in known:
                return ToolResult("This test has no stub for it, and actions.py does not have it.", "error")
            case None:
                return await self.files.actions.call(call, context)
            case Stub(raises=str(message)):
                return ToolResult(message, "error")
            case stub if stub.refuses is not None:
                return ToolResult(stub.refuses, "refused", stub.slot)
            case stub:
                return ToolResult(stub.returns)

    def _payload(self, title: str) -> str:
        for button in self.buttons:
            if fold(button.title) == fold(title):
                return button.payload
        titles = [button.title for button in self.buttons]
        raise InputError(f"There is no button {title!r}. The last reply has {titles or 'none'}.")
