"""What the rest of the library relies on in a tool registry."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from ...domain.errors import SetupError
from ...domain.functions import Function, tool
from ...domain.gate.parsers.tool_calls import ToolCallParser
from ...domain.jsonvalue import Json
from ...domain.tools import Context, ToolCall, ToolResult
from ...ports.tools import ToolRegistry
from .contract import Built, built, check_rules, expect

Factory: TypeAlias = Callable[[Sequence[Function]], Built[ToolRegistry]]
Carried: TypeAlias = Literal["descriptions", "marks", "context"]

_AWKWARD = ' 你好 🙂 "quoted" {{ 7*7 }}\nend\u2028'
_PATIENCE = 10


async def check_tool_registry(factory: Factory, *, carries: Collection[Carried] = ()) -> None:
    """Raise an `AssertionError` that lists every rule the registry breaks.

    `factory(functions)` builds the registry over a backend that serves these typed async functions under
    their own names. It may be async, or an async context manager. `carries` names what else passes
    between those functions and the registry: their descriptions, their marks from `tool`, or the `Context`.
    """
    if unknown := set(carries) - set(get_args(Carried)):
        raise SetupError(f"carries takes {', '.join(get_args(Carried))}, not {min(unknown)!r}.")
    await check_rules("ToolRegistry", _Rules(factory, carries))


async def echo(text: str) -> str:
    """Say it back."""
    return text


async def add(a: int, b: int = 0) -> int:
    """Add two numbers."""
    return a + b


async def fail() -> str:
    """Always go wrong."""
    raise RuntimeError("out of order")


async def _call(registry: ToolRegistry, name: str, **arguments: Json) -> ToolResult:
    call = ToolCall("a1b2c3d4e", name, dict(arguments))
    result = await registry.call(call, Context())
    expect(call.arguments == arguments, "The call's arguments were changed.")
    expect(type(result) is ToolResult, f"call gave a {type(result).__name__}, not a ToolResult.")
    return result


@dataclass(frozen=True)
class _Rules:
    factory: Factory
    carries: Collection[Carried]

    async def lists_its_tools(self) -> None:
        """Each tool is listed once, the same every time, with a schema that the gate can check calls by."""
        async with built(self.factory([echo, add])) as registry:
            specs = list(await registry.specs())
            expect(list(await registry.specs()) == specs, "A second listing differs from the first.")
        names = sorted(spec.name for spec in specs)
        expect(names == ["add", "echo"], f"The tools are {names}, not add and echo.")
        parser = ToolCallParser(specs)
        expect(isinstance(parser.check("add", '{"a": 1}'), ToolCall), "add's schema refuses a right call.")
        expect(not isinstance(parser.check("add", "{}"), ToolCall), "add's schema does not require `a`.")
        expect(
            not isinstance(parser.check("add", '{"a": "x"}'), ToolCall), "add's schema has lost its types."
        )
        if "descriptions" in self.carries:
            described = sorted(spec.description for spec in specs)
            expect(described == [add.__doc__, echo.__doc__], f"The descriptions are {described}.")

    async def keeps_marks(self) -> None:
        """A tool that writes, or needs approval, is listed so."""
        if "marks" in self.carries:
            async with built(
                self.factory([tool(add, writes=True), tool(echo, needs_approval=True)])
            ) as registry:
                specs = {spec.name: spec for spec in await registry.specs()}
            expect(specs["add"].writes and specs["echo"].needs_approval, "A mark was lost.")

    async def passes_the_context(self) -> None:
        """A tool is told the user and the idempotency key of its own call."""

        async def who(context: Context) -> str:
            """Say who asks."""
            return f"{context.user} {context.idempotency_key}"

        if "context" in self.carries:
            async with built(self.factory([who])) as registry:
                for name in "ab":
                    context = Context(user=name, idempotency_key=name * 2)
                    said = (await registry.call(ToolCall(name * 9, "who", {}), context)).text
                    expect(said == f"{name} {name * 2}", f"For {context}, the tool saw {said!r}.")

    async def runs_calls(self) -> None:
        """A call gives the tool's output, with text unchanged both ways."""
        async with built(self.factory([echo, add])) as registry:
            for name, arguments, text in [
                ("add", {"a": 2, "b": 3}, "5"),
                ("echo", {"text": _AWKWARD}, _AWKWARD),
                ("echo", {"text": "long " * 3000}, "long " * 3000),
            ]:
                result = await _call(registry, name, **arguments)
                expect(result.ok and result.text == text, f"{name} gave {result!r:.200}, not {text!r:.200}.")

    async def reports_failures(self) -> None:
        """A tool's exception and an unknown name are results that say so, and the next call still runs."""
        async with built(self.factory([add, fail])) as registry:
            failed = await _call(registry, "fail")
            # "refused" would claim that nothing was done.
            expect(failed.status == "error" and failed.output, f"A tool that raised gave {failed}.")
            unknown = await _call(registry, "no_such_tool")
            expect(not unknown.ok and unknown.output, f"An unknown tool gave {unknown}.")
            expect((await _call(registry, "add", a=1)).text == "1", "The call after a failure went wrong.")

    async def runs_once(self) -> None:
        """A call runs its tool once, even if it fails."""
        runs: list[None] = []

        async def pay() -> str:
            """Fail after doing something."""
            runs.append(None)
            raise ConnectionError("lost")

        async with built(self.factory([pay])) as registry:
            await _call(registry, "pay")
        expect(len(runs) == 1, f"The tool ran {len(runs)} times.")

    async def runs_every_time(self) -> None:
        """A tool runs for each call, even an equal one, and never for a listing."""
        runs: list[None] = []

        async def count() -> int:
            """Count the calls."""
            runs.append(None)
            return len(runs)

        async with built(self.factory([count])) as registry:
            await registry.specs()
            texts = [(await registry.call(ToolCall(name * 9, "count", {}), Context())).text for name in "ab"]
        expect(texts == ["1", "2"], f"Two calls counted {texts}.")

    async def runs_calls_together(self) -> None:
        """Calls run at the same time, and each gets its own result."""
        barrier = asyncio.Barrier(3)

        async def meet(name: str) -> str:
            """Wait for the others."""
            async with asyncio.timeout(_PATIENCE):
                await barrier.wait()
            return name

        async with built(self.factory([meet])) as registry:
            calls = [registry.call(ToolCall(name * 9, "meet", {"name": name}), Context()) for name in "abc"]
            results = await asyncio.gather(*calls)
        texts = [result.text for result in results]
        expect(texts == list("abc"), f"Three calls that wait for each other gave {results}.")

    async def can_be_cancelled(self) -> None:
        """Cancelling a call is not swallowed, and the next call still runs."""
        started, released = asyncio.Event(), asyncio.Event()

        async def linger() -> str:
            """Take a long time."""
            started.set()
            await released.wait()
            return "late"

        async with built(self.factory([linger, add])) as registry:
            call = asyncio.create_task(_call(registry, "linger"))
            try:
                await asyncio.wait_for(started.wait(), _PATIENCE)
            finally:
                call.cancel()
                await asyncio.wait([call], timeout=_PATIENCE)
                released.set()
            expect(call.cancelled(), "The call went on after it was cancelled.")
            expect((await _call(registry, "add", a=1)).text == "1", "The call after it went wrong.")
