import asyncio
import json

import jsonschema
import pytest

from support.serving import REFUND_BOT
from turnplan.adapters.storage.memory import MemoryStore
from turnplan.adapters.wiring import load_bot
from turnplan.ports import StoreError

create_app = pytest.importorskip("turnplan.adapters.web", exc_type=ImportError).create_app

CONVERSATION = "/v1/conversations/c1"
MESSAGES = f"{CONVERSATION}/messages"
WEBHOOK = "/webhooks/rest/webhook"


async def say(client, text, **fields):
    response = await client.post(MESSAGES, json={"text": text, **fields})
    assert response.status_code == 200, response.text
    return response.json()


async def test_a_customer_gets_the_messages_and_never_the_state(client):
    assert await say(client, "I want a refund") == {
        "id": 1,
        "messages": [{"text": "Which order?", "buttons": [], "data": None}],
        "handoff": None,
    }


async def test_a_card_answers_a_question_and_a_button_confirms(client):
    await say(client, "I want a refund")
    summary = await say(client, None, focus={"type": "order", "id": "A1001"})
    done = await say(client, summary["messages"][-1]["buttons"][0]["payload"], reply_to=summary["id"])
    assert done["messages"][0]["text"] == "Refunded A1001."


async def test_a_repeated_message_id_gets_the_saved_reply(client):
    replies = await asyncio.gather(*(say(client, "I want a refund", message_id=id) for id in (7, "7", 7)))
    assert [reply["id"] for reply in replies] == [1, 1, 1]


async def test_an_operator_reads_pages_of_turns_as_the_chat_prints_them(client, engine):
    turns = [await engine.send("c1", "When are you open") for _ in range(4)]
    page = (await client.get(CONVERSATION, params={"after": 1, "limit": 2})).json()
    assert page == {"state": turns[3].state.to_dict(), "turns": [turn.to_dict() for turn in turns[1:3]]}
    refused = await client.get(CONVERSATION, params={"limit": "many"})
    assert (refused.status_code, refused.json()["error"][:6]) == (422, "limit:")


async def test_a_deleted_conversation_is_not_found(client):
    await say(client, "hello")
    assert (await client.delete(CONVERSATION)).status_code == 204
    assert (await client.get(CONVERSATION)).status_code == 404
    assert (await client.get("/v1/tests/c1")).status_code == 404
    assert (await client.post(f"{CONVERSATION}/take-over")).status_code == 404


async def test_the_bot_is_silent_between_take_over_and_release(client):
    await say(client, "I want a refund")
    await client.post(f"{CONVERSATION}/take-over")
    assert await say(client, "When are you open") == {
        "id": 3,
        "messages": [],
        "handoff": {"reason": "operator"},
    }
    said = await client.post(f"{CONVERSATION}/say", json={"text": "Until five."})
    assert said.json()["messages"][0]["text"] == "Until five."
    assert (await client.post(f"{CONVERSATION}/release")).json()["handoff"] is None
    assert (await say(client, "When are you open"))["messages"][0]["text"] == "From nine to five."


async def test_an_id_may_hold_any_escaped_character(client, engine):
    await client.post("/v1/conversations/客户%2F1%3F/messages", json={"text": "hello"})
    assert (await engine.state("客户/1?")).turns == 1
    assert (await client.get("/v1/conversations/客户%2F1%3F")).json()["state"]["turns"] == 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"text": "hi"', 400, "line 1 column"),
        ('{"text": "退款"}'.encode("gbk"), 400, "UTF-8"),
        (b'{"focus": {"id": NaN}}', 400, "not JSON"),
        (b"[" * 5000, 400, "recursion"),
        (b'["hi"]', 422, "object"),
        (b"{}", 422, "text, focus or both"),
        (b'{"text": 5}', 422, "text:"),
        (b'{"text": "hi", "reply_to": "last"}', 422, "reply_to:"),
        (b'{"text": "hi", "user": "admin"}', 422, "user:"),
        (b'{"text": "hi", "plan": {}}', 422, "plan:"),
        (b'{"focus": {"id": "A1001"}}', 422, "type"),
        pytest.param(b" " * 70_000, 413, "65536 bytes", id="large"),
    ],
)
async def test_a_bad_body_is_refused_with_its_cause(client, engine, body, status, cause):
    response = await client.post(MESSAGES, content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]
    assert await engine.state("c1") is None


async def test_a_body_of_unstated_length_is_cut_off_at_the_limit(client):
    chunks = iter([b" " * 10_000] * 100)

    async def stream():
        for chunk in chunks:
            yield chunk

    assert (await client.post(MESSAGES, content=stream())).status_code == 413
    assert len(list(chunks)) > 90


async def test_rasa_widgets_get_the_format_they_expect(client):
    async def post(message, **params):
        body = {"sender": "c1", "message": message, "metadata": {"page": "/"}, "input_channel": "rest"}
        return await client.post(WEBHOOK, json=body, params=params)

    assert (await client.get("/webhooks/rest/")).json() == {"status": "ok"}
    assert (await post("I want a refund")).json() == [{"recipient_id": "c1", "text": "Which order?"}]
    [summary] = (await post("A1001")).json()
    assert summary["custom"] == {"type": "order", "id": "A1001", "status": "delivered"}
    streamed = await post(summary["buttons"][0]["payload"], stream="true")
    assert json.loads(streamed.text.splitlines()[0]) == {"recipient_id": "c1", "text": "Refunded A1001."}


async def test_rasa_widgets_get_each_paragraph_by_itself(client):
    for message in ("Take a note", "Ring twice.\n\nThen wait."):
        response = await client.post(WEBHOOK, json={"sender": "c1", "message": message})
    assert [reply["text"] for reply in response.json()] == ["Noted: Ring twice.", "Then wait."]


@pytest.mark.parametrize("command", ["/greet", '/session_start{"page": "/"}'])
async def test_a_widgets_opening_command_is_answered_and_fills_no_slot(client, command):
    async def said(message):
        response = await client.post(WEBHOOK, json={"sender": "c1", "message": message})
        return [reply["text"] for reply in response.json()]

    assert "I can help" in (await said(command))[0]
    [question] = await said("Take a note")
    assert (await said(command))[-1] == question


@pytest.mark.parametrize("sender", [{}, {"sender": ""}, {"sender": None}])
async def test_a_missing_sender_is_an_error(client, sender):
    response = await client.post(WEBHOOK, json={"message": "hello", **sender})
    assert (response.status_code, response.json()["error"][:7]) == (422, "sender:")


async def test_overload_is_refused_at_once_and_one_conversation_cannot_cause_it(client_of):
    class Slow(MemoryStore):
        arrived, go = asyncio.Semaphore(0), asyncio.Event()

        async def commit(self, *change):
            self.arrived.release()
            await self.go.wait()
            return await super().commit(*change)

    client = client_of(create_app(load_bot(REFUND_BOT, store=Slow()), max_in_flight=4))

    def post(id):
        return asyncio.create_task(client.post(f"/v1/conversations/{id}/messages", json={"text": "hello"}))

    waiting = []
    for id in "abcd":
        waiting.append(post(id))
        await Slow.arrived.acquire()
        assert (await post(id)).status_code == 503
    refused = await post("e")
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert (await client.get("/healthz")).status_code == 200
    Slow.go.set()
    assert [(await task).status_code for task in waiting] == [200] * 4
    assert (await post("a")).status_code == 200


@pytest.mark.parametrize(("error", "status"), [(StoreError, 503), (KeyError, 500)])
async def test_a_failure_inside_tells_the_caller_nothing_about_it(client_of, error, status):
    class Broken(MemoryStore):
        async def load(self, key):
            raise error("db7.internal")

    client = client_of(create_app(load_bot(REFUND_BOT, store=Broken())))
    for response in (await client.post(MESSAGES, json={"text": "hello"}), await client.get("/healthz")):
        assert response.status_code == status
        assert "db7" not in response.json()["error"]


async def test_a_conversation_from_a_newer_release_is_a_conflict_and_not_an_outage(client, engine):
    await engine.store.commit("conversation:c1", 0, {"format": 99}, [])
    response = await client.post(MESSAGES, json={"text": "hello"})
    assert response.status_code == 409
    assert "format 99" in response.json()["error"]


async def test_answers_match_the_openapi_document(client):
    document = (await client.get("/openapi.json")).json()
    calls = [
        ("post", "/v1/conversations/{id}/messages", {"text": "I want a refund"}),
        ("post", WEBHOOK, {"sender": "c1", "message": "A1001"}),
        ("post", "/v1/conversations/{id}/take-over", None),
        ("get", "/v1/conversations/{id}", None),
        ("get", "/healthz", None),
    ]
    for method, path, body in calls:
        answer = await client.request(method, path.format(id="c1"), json=body)
        schema = document["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(answer.json(), {**schema, "components": document["components"]})
