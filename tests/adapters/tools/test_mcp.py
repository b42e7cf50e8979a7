import asyncio
import os
import shlex
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from support.processes import free_port, listens, running
from turnplan.adapters.testing.registry_contract import check_tool_registry
from turnplan.application.blocking import run_blocking
from turnplan.application.toolbox import Toolbox
from turnplan.domain.errors import SetupError
from turnplan.ports import Context, ToolCall

pytest.importorskip("mcp")

import uvicorn
from mcp.server.mcpserver import MCPServer

from turnplan.adapters.tools import MCPTools

SERVER = [sys.executable, Path(__file__).parents[2] / "support" / "mcp_server.py"]


def call(registry, name, **arguments):
    return registry.call(ToolCall("c1", name, arguments), Context())


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@asynccontextmanager
async def over_http(functions, needs_header=None, **options):
    server = MCPServer("test", log_level="CRITICAL")
    for function in functions:
        server.add_tool(function)
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        if scope["type"] == "http" and needs_header and needs_header not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    port = free_port()
    web = uvicorn.Server(uvicorn.Config(guarded, host="127.0.0.1", port=port, log_level="critical"))
    serving = asyncio.create_task(web.serve())
    while not web.started:
        await asyncio.sleep(0.01)
    try:
        async with MCPTools(f"http://127.0.0.1:{port}/mcp", **options) as registry:
            yield registry
    finally:
        web.should_exit = True
        await serving


async def test_it_keeps_the_contract():
    await check_tool_registry(over_http)


async def test_a_server_on_stdio_is_started_used_and_stopped():
    command = shlex.join(map(str, SERVER))
    async with MCPTools(command, prefix="x_", needs_approval=["x_crash"], env={"COLOUR": "red"}) as registry:
        specs = {spec.name: spec for spec in await registry.specs()}
        assert (specs["x_add"].description, specs["x_add"].writes) == ("Add two numbers.", False)
        assert [name for name, spec in specs.items() if spec.needs_approval] == ["x_crash"]
        assert specs["x_about"].writes
        assert (await call(registry, "x_add", a=2, b=3)).output == 5
        assert (await call(registry, "x_picture")).text.startswith("A dot.\n[image content")
        about = (await call(registry, "x_about")).output
    assert about["colour"] == "red"
    assert not is_alive(about["pid"])


async def test_a_server_that_dies_leaves_the_call_in_doubt_and_is_started_again():
    async with MCPTools(SERVER) as registry:
        first, second = await asyncio.gather(call(registry, "about"), call(registry, "about"))
        assert first == second
        assert (await call(registry, "crash")).status == "timeout"
        assert (await call(registry, "about")).output["pid"] != first.output["pid"]


def test_it_needs_no_opening_or_closing_from_async_or_blocking_code():
    registry = MCPTools(SERVER)
    assert not is_alive(asyncio.run(call(registry, "about")).output["pid"])
    first, second = (run_blocking(call(registry, "about")).output["pid"] for _ in range(2))
    assert first == second
    asyncio.run(registry.aclose())
    assert not is_alive(first)


async def test_an_http_server_that_goes_away_is_found_again():
    port = free_port()
    async with MCPTools(f"http://127.0.0.1:{port}/mcp") as registry:
        assert (await call(registry, "add", a=1, b=1)).status == "refused"
        for _ in range(2):
            with running([*SERVER, port], lambda: listens(port)):
                assert (await call(registry, "add", a=1, b=1)).output == 2
                assert (await call(registry, "crash")).status == "timeout"


async def hello() -> str:
    return "hello"


async def test_headers_are_sent():
    async with over_http([hello], (b"x-key", b"open"), headers={"X-Key": "open"}) as registry:
        assert (await call(registry, "hello")).output == "hello"
    async with over_http([hello], (b"x-key", b"open")) as registry:
        with pytest.raises(SetupError, match="its headers"):
            await registry.specs()


async def test_a_clash_and_a_misspelt_approval_are_reported():
    async with over_http([hello]) as registry:
        with pytest.raises(SetupError, match="Two tools are named 'hello'"):
            await Toolbox([hello, registry]).specs()
    async with over_http([hello], needs_approval=["helo"]) as registry:
        with pytest.raises(SetupError, match="needs_approval names 'helo'"):
            await registry.specs()


@pytest.mark.parametrize(
    "command",
    [
        ["no-such-program"],
        [sys.executable, "-c", "pass"],
        [sys.executable, "-c", "import sys; sys.stdin.read()"],
    ],
)
async def test_a_server_that_does_not_start_is_a_setup_error(command):
    with pytest.raises(SetupError, match="Check its command"):
        await MCPTools([*command, "--key=secret"], connect_timeout=1).specs()
