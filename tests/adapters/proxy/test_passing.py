"""What passes through, and what is turned away."""

import asyncio
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest

from support.model_server import DONE, HANG_UP, Events, Whole, chunk, completion
from support.processes import free_port
from support.proxying import proxied
from turnplan.adapters.cli.main import main
from turnplan.ports import LLMReply

openai = pytest.importorskip("openai")


@pytest.fixture(scope="module")
def http():
    with httpx.Client(timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def post(proxy, http):
    def send(headers=None, **fields):
        return http.post(f"{proxy.url}/chat/completions", json=proxy.request | fields, headers=headers)

    return send


def events_of(response):
    *events, done = [line.removeprefix("data: ") for line in response.text.split("\n\n") if line]
    assert done == "[DONE]"
    return [json.loads(event) for event in events]


CALL = {
    "id": "c",
    "type": "function",
    "function": {"name": "weather", "arguments": '{ "city":"Oslo"}'},
    "sig": "s",
}


@pytest.mark.parametrize(
    "answer",
    [
        completion(content=" <think>Hm.</think>Fine.\n", odd=[1]),
        completion("tool_calls", content=None, reasoning="Hm.", tool_calls=[CALL]),
        completion(
            "tool_calls", tool_calls=[{"id": "c", "type": "custom", "custom": {"name": "x", "input": "y"}}]
        ),
        completion("length", content="<think>So"),
        {"choices": None},
    ],
)
def test_a_request_and_a_sound_answer_pass_unchanged(proxy, post, answer):
    answer = answer | {"usage": {"total_tokens": 3}, "timings": {"ms": 1.5}}
    proxy.script(Whole(answer, headers={"x-request-id": "r1", "set-cookie": "a=b"}))
    for _ in range(2):
        response = post({"api-key": "k", "cookie": ""}, top_k=4)
    assert (response.content, response.headers["x-request-id"]) == (json.dumps(answer).encode(), "r1")
    asked = proxy.server.requests[-1]
    assert (asked.path, asked.body) == ("/v1/chat/completions", proxy.request | {"top_k": 4})
    assert asked.headers["api-key"] == "k" and not asked.headers["cookie"]


def test_a_stream_keeps_its_fields_and_their_order(proxy, post):
    events = [
        {"choices": [], "filters": []},
        chunk(role="assistant", reasoning="Hm.") | {"id": "1", "odd": 1},
        chunk(content="Fine.") | {"id": "1"},
        chunk("stop") | {"id": "1", "timings": {"ms": 2}},
        {"choices": [], "usage": {"total_tokens": 3}},
    ]
    proxy.script(Events([b": hello\r\n\r\n", *events, DONE]))
    assert events_of(post(stream=True)) == events


def test_events_that_came_as_plain_text_go_on_as_events(proxy, post):
    proxy.script(Events([chunk("stop"), DONE], "text/plain"))
    assert post(stream=True).headers.get_list("content-type") == ["text/event-stream"]


def test_a_wrong_path_is_told_the_right_ones(proxy, http):
    response = http.post(proxy.url.replace("/v1", "/chat/completions"))
    assert response.status_code == 404 and "/v1/chat/completions" in response.json()["error"]["message"]


def test_events_are_read_however_they_are_cut(proxy):
    data = (
        'data:{"choices": [{"index": 0,\r\ndata: "delta": {"content": "é\u2028é"}, "finish_reason": "stop"}]}'
    )
    proxy.script(Events([bytes([byte]) for byte in data.encode()]))
    assert proxy.said(stream=True) == ("é\u2028é", [])


@pytest.mark.parametrize(
    "text", ["\n  Fine, a < b.\n\n", "It ends at <|im_end|>, you see.", " ", "Use `[x]`"]
)
def test_an_answer_keeps_every_character(proxy, stream, text):
    proxy.script(text)
    assert proxy.said(stream) == (text, [])


def test_without_tools_nothing_is_read(proxy, post):
    raw = b'data: {"choices": [{"delta": {"content": "<tool_call>"}}]}\n\n: odd\n\n'
    proxy.script(Events([raw]))
    assert post(tools=[], stream=True).content == raw
    proxy.script(Events([raw, 0.05, HANG_UP]))
    assert b'"upstream_error"' in post(tools=None, stream=True).content


@pytest.mark.parametrize("body", [{"error": {"message": "No.", "odd": 1}}, "<h1>Bad gateway</h1>"])
@pytest.mark.parametrize("status", [307, 401, 503])
def test_the_servers_error_passes_unchanged(proxy, post, stream, status, body):
    proxy.script(Whole(body, status, {"retry-after": "7", "location": "/elsewhere"}))
    response = post(stream=stream)
    assert (response.status_code, response.headers["retry-after"], len(proxy.server.requests)) == (
        status,
        "7",
        1,
    )
    assert (response.text if isinstance(body, str) else response.json()) == body


@pytest.mark.parametrize("answer", [HANG_UP, Whole("<h1>Welcome</h1>")])
def test_no_answer_is_a_bad_gateway(proxy, post, answer):
    proxy.script(answer)
    response = post()
    assert (response.status_code, response.json()["error"]["type"]) == (502, "upstream_error")


@pytest.mark.parametrize("tools", [{}, {"tools": []}], ids=["tools", "none"])
def test_text_arrives_before_the_reply_ends(proxy, tools):
    has_arrived = threading.Event()

    def events():
        yield chunk(content="Hello")
        yield from [chunk("stop"), DONE] if has_arrived.wait(20) else [HANG_UP]

    proxy.script(Events(events()))
    chunks = proxy.create(stream=True, **tools)
    assert next(chunks).choices[0].delta.content == "Hello"
    has_arrived.set()
    assert [each.choices[0].finish_reason for each in chunks] == ["stop"]


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"user": "x" * 100_000}, 413, "100000 bytes"),
        ({"messages": "Go."}, 400, "`messages`"),
        ({"tools": {"name": "a"}}, 400, "`tools`"),
        ({"tools": [{"type": "function"}]}, 400, "`tools`"),
        ({"tools": [{"function": {"name": "a", "parameters": {"type": "dict"}}}]}, 400, "'a'"),
        ({"tool_choice": {"type": "function", "function": {"name": "book"}}}, 400, '"book"'),
        ({"headers": {"host": "evil.test"}}, 403, "--allow-host"),
        ({"headers": {"origin": "https://evil.test"}}, 403, "--allow-origin"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(proxy, post, fields, status, cause):
    proxy.script("Fine.")
    response = post(**fields)
    assert (response.status_code, proxy.server.requests) == (status, [])
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 50_000])
def test_a_body_that_is_no_json_object_is_refused(proxy, http, body):
    response = http.post(f"{proxy.url}/chat/completions", content=body)
    assert (response.status_code, response.json()["error"]["type"]) == (400, "invalid_request_error")


def test_repairs_and_refusals_are_counted(proxy, post, http):
    def counts():
        lines = http.get(proxy.url.replace("/v1", "/metrics")).text.splitlines()
        pairs = (line.removeprefix("turnplan_proxy_").split() for line in lines if line[0] != "#")
        return {name: int(count) for name, count in pairs}

    before = counts()
    proxy.script("[weather()]", LLMReply('[weather(city="Rome", days="2")]'))
    post()
    assert {
        name: count - before.get(name, 0) for name, count in counts().items() if count != before.get(name)
    } == {
        "requests_total": 1,
        'calls_total{found_by="text"}': 1,
        'repairs_total{repair="coerce_types"}': 1,
        'refusals_total{code="missing_argument"}': 1,
        "retries_total": 1,
    }


class Watching(BaseHTTPRequestHandler):
    """Lists one model. A completion never ends, and the server notes when its connection is closed."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps({"id": self.path, "data": [{"id": self.headers["authorization"]}]}).encode()
        )

    def do_POST(self):
        if json.loads(self.rfile.read(int(self.headers["content-length"])))["stream"]:
            self.wfile.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n")
        self.server.was_asked.set()
        self.rfile.read(1)
        self.server.was_left.set()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def watching():
    with HTTPServer(("127.0.0.1", 0), Watching) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/api/?version=2"
        with proxied(url, "--allow-origin", "https://chat.test") as server.proxy:
            yield server
        server.shutdown()


def test_models_are_listed_with_the_clients_key(watching):
    with openai.OpenAI(base_url=watching.proxy.url, api_key="sk-test") as client:
        assert [model.id for model in client.models.list()] == ["Bearer sk-test"]
        assert client.models.retrieve("org/m", extra_query={"a": "b"}).id == "/api/models/org/m?version=2&a=b"
        with pytest.raises(openai.NotFoundError):
            client.models.retrieve("../admin")


def test_an_allowed_site_may_call_it(watching, http):
    response = http.get(f"{watching.proxy.url}/models", headers={"origin": "https://chat.test"})
    assert (response.status_code, response.headers["access-control-allow-origin"]) == (
        200,
        "https://chat.test",
    )


@pytest.mark.parametrize("tools", [[], [{"function": {"name": "a"}}]], ids=["none", "tools"])
def test_the_server_is_left_when_the_client_leaves(watching, stream, tools):
    watching.was_asked, watching.was_left = threading.Event(), threading.Event()
    body = json.dumps({"messages": [], "tools": tools, "stream": stream})
    with socket.create_connection(("127.0.0.1", watching.proxy.port)) as connection:
        head = f"POST /v1/chat/completions HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(body)}"
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        assert watching.was_asked.wait(20) and not watching.was_left.is_set()
    assert watching.was_left.wait(20)


async def test_a_silent_stream_is_kept_alive(monkeypatch):
    from turnplan.adapters.proxy import client

    monkeypatch.setattr(client, "HEARTBEAT_SECONDS", 0.01)
    sent = asyncio.Queue()

    async def work(to):
        to.takes_events = True
        assert (await sent.get())["body"].startswith(b":")

    await asyncio.wait_for(client.Watched(work)({}, asyncio.Queue().get, sent.put), 20)


async def test_a_server_that_is_down_is_named_without_its_secrets():
    from turnplan.adapters.proxy.upstream import Upstream
    from turnplan.ports import LLMError

    origin = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(LLMError, match=origin) as caught:
        async with Upstream(f"{origin}/v1?key=secret", 5) as upstream, upstream.ask("models", [], [], None):
            pass
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--base-url", "127.0.0.1:8080"], "must look like"),
        (["--base-url", "http://me:secret@127.0.0.1"], "no user or password"),
        (["--base-url", "http://127.0.0.1", "--dialect", "hermez"], "hermes"),
        (["--base-url", "http://127.0.0.1", "--max-retries", "-1"], "0 or more"),
    ],
)
def test_a_bad_option_is_explained(options, cause, capsys):
    assert main(["proxy", *options]) == 2
    assert cause in " ".join(capsys.readouterr().err.split())
