"""Operators, visitors and customers who listen."""

import asyncio
import json
from contextlib import asynccontextmanager

import jsonschema
import pytest

from support.serving import REFUND_BOT, served
from support.telco import Telco

httpx = pytest.importorskip("httpx")
pytest.importorskip("starlette")
web = pytest.importorskip("turnplan.adapters.web")
listening = pytest.importorskip("turnplan.adapters.web.listening")

C1 = "/v1/conversations/c1"
OPERATOR = {"authorization": "Bearer staff"}
EVENTS = {"accept": "text/event-stream"}
SITE = "https://shop.example"


@pytest.fixture
def chat():
    return Telco(handoff_timeout_minutes=5)


@pytest.fixture
def engine(chat):
    return chat.engine


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(listening, "_LONGEST_PAUSE", 0.005)


def by_header(request):
    return request.headers.get("x-user")


class Stream:
    """Calls the app itself, since a client in this process would wait for the end."""

    def __init__(self):
        self.sent, self.left = asyncio.Queue(), asyncio.Event()

    async def receive(self):
        await self.left.wait()
        return {"type": "http.disconnect"}

    async def chunk(self):
        return (await asyncio.wait_for(self.sent.get(), 20)).get("body", b"").decode()

    async def event(self):
        """Its kind and data, or None at the end."""
        while (chunk := await self.chunk()).startswith(":"):
            pass
        fields = dict(line.split(": ", 1) for line in chunk.splitlines() if line)
        return (fields["event"], json.loads(fields["data"])) if fields else None


@asynccontextmanager
async def listen(app, path=f"{C1}/messages", **headers):
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in (EVENTS | headers).items()]
    scope = {"type": "http", "method": "GET", "path": path, "query_string": b"", "headers": pairs}
    stream = Stream()
    task = asyncio.create_task(app(scope, stream.receive, stream.sent.put))
    stream.status = (await asyncio.wait_for(stream.sent.get(), 20))["status"]
    yield stream
    stream.left.set()
    await asyncio.wait_for(task, 20)


async def test_a_customer_reads_a_persons_reply_and_nothing_internal(client, chat):
    await chat.to_summary()
    await chat.say("talk to a person", message_id="m3")
    await client.post(f"{C1}/notify", json={"flow": "offer", "slots": {"price": 77}, "message_id": "hush"})
    await client.post(f"{C1}/say", json={"text": "<b>Hi</b>", "operator": "ann@hq", "message_id": "hush"})
    page = (await client.get(f"{C1}/messages?after=2")).json()
    assert [(turn["id"], turn["status"], turn["message_id"]) for turn in page["turns"]] == [
        (3, "waiting", "m3"),
        (5, "taken", None),
    ]
    assert page["turns"][1]["messages"] == [
        {"text": "<b>Hi</b>", "buttons": [], "data": None, "by": "person"}
    ]
    assert not any(word in json.dumps(page) for word in ("hush", "ann@hq", "77", "amount", "state", "plan"))
    assert (await client.get(f"{C1}/messages?after=3&limit=1")).json() == {"turns": [], "after": 4, "last": 5}


async def test_a_customer_is_shown_no_blank_reply(client, chat):
    await chat.say("talk to a person")
    await client.post(f"{C1}/say", json={"text": " "})
    [turn] = (await client.get(f"{C1}/messages?after=1")).json()["turns"]
    assert (turn["messages"], turn["status"]) == ([], "taken")


async def test_an_id_may_end_like_the_customers_route(client, engine):
    await engine.send("c1/messages", "hello")
    path = f"{C1}%2Fmessages"
    assert (await client.get(f"{path}?limit=1")).json()["state"]["conversation_id"] == "c1/messages"
    assert (await client.get(f"{path}/messages")).json()["last"] == 1
    assert (await client.get(f"{C1}/messages")).json()["last"] == 0
    assert (await client.delete(path)).status_code == 204
    assert await engine.state("c1/messages") is None


async def test_no_line_break_in_a_text_splits_an_event(engine):
    text = "a\n\ndata: b\u2028c\u2029d\x85e"
    await engine.notify("c1", text)
    async with listen(web.create_app(engine)) as stream:
        assert (await stream.event())[1]["messages"][0]["text"] == text


async def test_waiting_customers_are_listed_in_pages(client, chat):
    for name in "abc":
        await chat.engine.send(name, "talk to a person")
        chat.clock.advance(seconds=1)
    first = (await client.get("/v1/conversations?status=waiting&limit=2")).json()
    second = (await client.get(f"/v1/conversations?status=waiting&after={first['next']}")).json()
    assert [each["id"] for each in first["conversations"] + second["conversations"]] == ["a", "b", "c"]
    assert second["next"] is None
    for query in ("status=lost", "limit=0", "after=%25"):
        assert (await client.get(f"/v1/conversations?{query}")).status_code == 422


async def test_a_second_operator_is_refused_unless_forcing(client, chat):
    await chat.say("talk to a person")

    async def status(route, body=None):
        return (await client.post(f"{C1}/{route}", json=body)).status_code

    assert await status("take-over", {"operator": "ann"}) == 200
    assert (
        await status("take-over", {"operator": "bob"}) == await status("release", {"operator": "bob"}) == 409
    )
    assert await status("say", {"operator": "bob", "text": "Hi"}) == 409
    assert await status("say", {"operator": "ann", "text": ""}) == await status("say") == 422
    assert await status("say", {"operator": "bob", "text": "Hi", "force": True}) == 200
    assert await status("release") == 200


async def test_the_host_notifies_a_users_conversation_once(client_of, engine):
    client = client_of(authorize=by_header, operator_token="staff")
    await client.post(f"{C1}/messages", json={"text": "hello"}, headers={"x-user": "ann"})
    for _ in range(2):
        sent = await client.post(f"{C1}/notify", json={"text": "Left.", "message_id": 1}, headers=OPERATOR)
        assert (sent.json()["id"], sent.json()["handoff"]) == (2, None)
    refused = await client.post(f"{C1}/notify", json={"flow": "ofer"}, headers=OPERATOR)
    assert (refused.status_code, len(await engine.history("c1"))) == (422, 2)


@pytest.mark.parametrize(
    "headers",
    [
        {"x-user": "ann"},
        {"x-user": "bob"},
        {},
        {"x-user": "ann", "authorization": "Bearer wrong"},
        {"x-user": "ann", "host": "elsewhere.example"},
        {"x-user": "ann", "origin": "https://elsewhere.example"},
    ],
)
async def test_reading_is_guarded_as_sending_is(client_of, engine, headers):
    client = client_of(authorize=by_header, token="site", hosts=[])
    await engine.send("c1", "hello", user="ann")
    is_ann, headers = headers == {"x-user": "ann"}, {"authorization": "Bearer site"} | headers
    sent = await client.post(f"{C1}/messages", json={"text": "hello"}, headers=headers)
    assert (await client.get(f"{C1}/messages", headers=headers)).status_code == sent.status_code
    assert (sent.status_code == 200) is is_ann
    if not is_ann:
        assert (await client.get(f"{C1}/messages", headers=headers | EVENTS)).status_code == sent.status_code


async def test_a_stream_resumes_hears_another_worker_and_ends_on_deletion(chat):
    other = Telco(chat.engine.store, handoff_timeout_minutes=5)
    await other.say("hello")
    await other.say("talk to a person")
    async with listen(web.create_app(chat.engine), last_event_id="1") as stream:
        assert (await stream.event())[1]["id"] == 2
        await other.notify("Left.")
        assert (await stream.event())[1]["messages"][0]["text"] == "Left."
        chat.clock.advance(minutes=5)
        _, turn = await stream.event()
        assert (turn["status"], turn["messages"][0]["text"]) == ("bot", chat.default("nobody_came"))
        await other.engine.delete("c1")
        assert [await stream.event(), await stream.event()] == [("gone", {}), None]


async def test_a_stream_opened_early_hears_nothing_of_another_users_conversation(engine):
    app = web.create_app(engine, by_header)
    async with listen(app, x_user="bob") as bob, listen(app, x_user="ann") as ann:
        await engine.send("c1", "hello", user="ann")
        assert (await ann.event())[0] == "turn"
        assert [(await bob.event())[0], await bob.event()] == ["error", None]


async def test_a_stream_ends_when_its_user_has_signed_out(engine):
    sessions = ["ann"]
    async with listen(web.create_app(engine, lambda _: next(iter(sessions), None))) as stream:
        sessions.clear()
        await engine.notify("c1", "Private.", user="ann")
        assert await stream.event() == ("error", {"error": "This request is not authorized."})


async def test_a_stream_ends_once_its_session_is_another_users(engine):
    session = {"user": "ann"}
    async with listen(web.create_app(engine, lambda _: session["user"])) as stream:
        session["user"] = "bob"
        await engine.notify("c1", "Private.", user="ann")
        assert (await stream.event())[0] == "error"
        assert await stream.event() is None


async def test_streams_have_heartbeats_and_a_bound(engine, monkeypatch):
    monkeypatch.setattr(listening, "_HEARTBEAT_SECONDS", 0)
    app = web.create_app(engine, max_streams=1)
    async with listen(app) as first, listen(app, "/v1/conversations/c2/messages") as second:
        assert (first.status, second.status) == (200, 503)
        assert [await first.chunk(), await first.chunk()] == [": open\n\n", ": heartbeat\n\n"]
    async with listen(app) as third:
        assert third.status == 200


async def test_an_open_stream_does_not_hold_up_a_shutdown():
    pytest.importorskip("uvicorn")
    with served(REFUND_BOT) as server:
        async with (
            httpx.AsyncClient(
                base_url=f"http://127.0.0.1:{server.port}", trust_env=False, timeout=60
            ) as client,
            client.stream("GET", f"{C1}/messages", headers=EVENTS) as response,
        ):
            server.terminate()
            assert await asyncio.wait_for(response.aread(), 10) == b": open\n\n"
        assert server.wait(30) == 0


async def test_a_visitor_reaches_their_own_conversation_only(client_of, engine):
    client, restarted = (client_of(visitors=True, operator_token="staff") for _ in range(2))
    asking = {"accept-language": "fr, zh-CN;q=0.9, en;q=0.8"}
    mine, theirs = [(await client.post("/v1/visitors", headers=asking)).json() for _ in range(2)]
    path, token = f"/v1/conversations/{mine['id']}", {"x-visitor-token": mine["token"]}
    opening = {"text": "", "language": mine["language"]}
    assert "您好" in (await restarted.post(f"{path}/messages", json=opening, headers=token)).text
    assert (await client.get(f"{path}/messages", headers=token)).json()["last"] == 1
    assert mine["token"] not in json.dumps(await engine.export(mine["id"]))
    refused = [
        client.get(f"{path}/messages"),
        client.get(f"{path}/messages", headers={"x-visitor-token": theirs["token"]}),
        client.get(f"{path}/messages", headers={"x-visitor-token": mine["id"]}),
        client.get("/v1/conversations/é/messages", headers=token),
        client.post(f"{C1}/messages", json={"text": "hello"}, headers=token),
        client.post("/webhooks/rest/webhook", json={"sender": "c1", "message": "hello"}, headers=token),
        client.get(path, headers=token),
        client.post(f"{path}/say", json={"text": "Hi"}, headers=token),
        client.get("/v1/conversations", headers=token),
        client_of(operator_token="staff").get(f"{path}/messages", headers=token),
    ]
    assert {(await each).status_code for each in refused} == {401, 403}
    assert (await client_of(operator_token="staff").post("/v1/visitors")).status_code == 404


async def test_a_signed_in_visitor_passes_authorize_too(client_of, engine):
    client = client_of(visitors=True, authorize=lambda request: by_header(request) or True, origins=[SITE])
    visitor = (await client.post("/v1/visitors")).json()
    path, token = f"/v1/conversations/{visitor['id']}/messages", {"x-visitor-token": visitor["token"]}
    await client.post(path, json={"text": "hello"}, headers=token | {"x-user": "ann"})
    assert (await engine.state(visitor["id"])).user == "ann"
    assert (await client.get(path, headers=token)).status_code == 403
    assert (await client.get(f"{C1}/messages")).status_code == 401
    asking = {
        "access-control-request-method": "GET",
        "access-control-request-headers": "x-visitor-token,x-user",
    }
    allowed = await client.options(path, headers=asking | {"origin": SITE})
    assert (allowed.status_code, allowed.headers["access-control-allow-credentials"]) == (200, "true")
    assert (
        await client.options(path, headers=asking | {"origin": "https://other.example"})
    ).status_code == 400


async def test_these_answers_match_the_openapi_document(client):
    document = (await client.get("/openapi.json")).json()
    for method, path, body in [
        ("post", "/v1/visitors", None),
        ("post", "/v1/conversations/{id}/notify", {"flow": "offer", "slots": {"price": 9}}),
        ("post", "/v1/conversations/{id}/say", {"text": "Hi", "operator": "ann"}),
        ("get", "/v1/conversations/{id}/messages", None),
        ("get", "/v1/conversations", None),
    ]:
        answer = await client.request(method, path.format(id="c1"), json=body)
        schema = document["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(answer.json(), {**schema, "components": document["components"]})
    reading = document["paths"]["/v1/conversations/{id}/messages"]["get"]
    assert "text/event-stream" in reading["responses"]["200"]["content"]
    assert {"visitorToken": []} in reading["security"]
