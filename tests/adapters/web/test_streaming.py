"""A reply over HTTP, as it comes. The server is real, since a client in this process would buffer it."""

import asyncio
import json

import pytest

from support.bot_folders import write_bot
from support.serving import served

httpx = pytest.importorskip("httpx")
pytest.importorskip("uvicorn")

BOT = """
    flows:
      look:
        examples: [look it up]
        steps: [{say: One moment.}, {action: look}, {say: Found.}]
"""
ACTIONS = """
    import asyncio
    from pathlib import Path

    async def look():
        while not Path(__file__).with_name("finish").exists():
            await asyncio.sleep(0.01)
"""
EVENTS = {"accept": "text/event-stream"}
MESSAGES = "/v1/conversations/c1/messages"


@pytest.fixture
async def client(tmp_path):
    write_bot(tmp_path, BOT, ACTIONS)
    with served(tmp_path) as server:
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as client:
            yield client
            (tmp_path / "finish").touch()


async def test_a_message_arrives_while_the_action_is_still_at_work(client, tmp_path):
    async with client.stream("POST", MESSAGES, json={"text": "look it up"}, headers=EVENTS) as response:
        lines = (line async for line in response.aiter_lines() if line)
        assert await anext(lines) == "event: message"
        assert json.loads((await anext(lines)).removeprefix("data:"))["text"] == "One moment."
        (tmp_path / "finish").touch()
        *_, kind, data = [line async for line in lines]
    assert kind == "event: end"
    end = json.loads(data.removeprefix("data:"))
    assert end.keys() == {"id", "messages", "handoff"}
    assert [message["text"] for message in end["messages"]] == ["One moment.", "Found."]


async def test_rasas_stream_does_not_wait_either(client, tmp_path):
    body = {"sender": "c1", "message": "look it up"}
    async with client.stream("POST", "/webhooks/rest/webhook?stream=true", json=body) as response:
        texts = (json.loads(line)["text"] async for line in response.aiter_lines())
        assert await anext(texts) == "One moment."
        (tmp_path / "finish").touch()
        assert [text async for text in texts] == ["Found."]


async def test_a_client_that_leaves_does_not_cut_the_turn_short(client, tmp_path):
    body = {"text": "look it up", "message_id": "m1"}
    async with client.stream("POST", MESSAGES, json=body, headers=EVENTS) as response:
        await anext(response.aiter_lines())
    await asyncio.sleep(0.1)
    (tmp_path / "finish").touch()
    assert (await client.post(MESSAGES, json={"text": "hello"})).json()["id"] == 2


async def test_a_refused_stream_has_the_status_of_its_cause(client_of):
    response = await client_of().post(MESSAGES, json={"focus": {"id": 1}}, headers=EVENTS)
    assert response.status_code == 422
