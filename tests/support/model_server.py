"""A model server on loopback that gives scripted answers, in OpenAI's or Anthropic's documented format."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from turnplan.ports import LLMError, LLMReply


@dataclass
class Whole:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Events:
    """Server-sent events. A number is a pause, bytes go out as they are, and HANG_UP drops the line."""

    events: list
    content_type: str = "text/event-stream"


@dataclass
class Received:
    path: str
    headers: object
    body: dict


_GROWN = ("content", "summary", "arguments", "encrypted_content")
HANG_UP = object()
DONE = b"data: [DONE]\n\n"


class ModelServer(ThreadingHTTPServer):
    """Each line of `script` answers one request: a text, an LLMReply, an LLMError, a Whole, an Events,
    HANG_UP, or a function of the request's body that gives one. The last line repeats."""

    request_queue_size = 1024
    block_on_close = False

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = deque(script)
        self.requests = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def sent(self):
        """The body of the last request."""
        return self.requests[-1].body

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        with self.server.lock:
            self.server.requests.append(Received(self.path, self.headers, body))
            script = self.server.script
            line = script.popleft() if len(script) > 1 else script[0]
        answer = _on_the_wire(line(body) if callable(line) else line, self.path, body.get("stream"))
        if answer is HANG_UP:
            self.close_connection = True
        elif isinstance(answer, Whole):
            self._send_whole(answer)
        else:
            self._send_events(answer)

    def handle(self):
        with suppress(ConnectionError):  # A client may leave at any time.
            super().handle()

    def log_message(self, *_):
        pass

    def _send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_whole(self, answer):
        is_text = isinstance(answer.body, str)
        data = (answer.body if is_text else json.dumps(answer.body)).encode()
        kind = "text/html" if is_text else "application/json"
        self._send_head(answer.status, {"content-type": kind, "content-length": len(data), **answer.headers})
        self.wfile.write(data)

    def _send_events(self, answer):
        self._send_head(200, {"content-type": answer.content_type, "transfer-encoding": "chunked"})
        for event in answer.events:
            if event is HANG_UP:
                self.close_connection = True
                return
            if isinstance(event, int | float):
                time.sleep(event)
                continue
            if isinstance(event, dict):
                name = f"event: {event['type']}\n" if "type" in event else ""
                event = f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")


_FAULTS = {
    "auth": (401, "authentication_error", "invalid x-api-key"),
    "context_overflow": (400, "invalid_request_error", "prompt is too long: 9000 tokens > 8000 maximum"),
    "rate_limit": (429, "rate_limit_error", "Slow down."),
    "server": (529, "overloaded_error", "Overloaded"),
}


def _on_the_wire(line, path, stream):
    if isinstance(line, str):
        line = LLMReply(line, finish_reason="stop")
    if isinstance(line, LLMReply):
        route = path.partition("?")[0].rpartition("/")[2]
        return {"messages": _anthropic, "responses": _responses}.get(route, _openai)(line, stream)
    if not isinstance(line, LLMError):
        return line
    if line.kind == "connection":
        return HANG_UP
    status, kind, message = _FAULTS[line.kind]
    headers = {} if line.retry_after is None else {"retry-after": line.retry_after}
    return Whole({"type": "error", "error": {"type": kind, "message": message}}, status, headers)


def refusal(message, status=400, headers=None, **fields):
    return Whole({"error": {"message": message, **fields}}, status, headers or {})


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def completion(finish_reason="stop", **message):
    return {
        "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}]
    }


def _pieces(text):
    return [text[start : start + 3] for start in range(0, len(text), 3)]


def _openai(reply, stream):
    usage = {"prompt_tokens": reply.usage.input_tokens, "completion_tokens": reply.usage.output_tokens}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in reply.tool_calls
    ]
    if not stream:
        body = completion(reply.finish_reason, content=reply.text or None, tool_calls=calls or None)
        return Whole({**body, "usage": usage})
    events = [chunk(role="assistant"), *(chunk(content=piece) for piece in _pieces(reply.text))]
    for index, call in enumerate(reply.tool_calls):
        first = {**calls[index], "function": {"name": call.name, "arguments": ""}}
        rest = [{"function": {"arguments": piece}} for piece in _pieces(call.arguments)]
        events += [chunk(tool_calls=[{"index": index, **piece}]) for piece in (first, *rest)]
    return Events([*events, chunk(reply.finish_reason), {"choices": [], "usage": usage}, DONE])


def output_message(text, **fields):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "role": "assistant", "status": "completed", "content": content, **fields}


def response(output, stream=False, status="completed", **fields):
    """An answer of the Responses API, whole or as its events."""
    body = {"object": "response", "status": status, "output": output, "error": None, **fields}
    if not stream:
        return Whole(body)
    events = [{"type": "response.created", "response": {**body, "status": "in_progress", "output": []}}]
    for index, item in enumerate(output):
        texts = [(part["type"], part.get("text", part.get("refusal"))) for part in item.get("content", ())]
        texts += [("reasoning_summary_text", part["text"]) for part in item.get("summary", ())]
        texts += [("function_call_arguments", item.get("arguments", ""))]
        begun = item | {name: type(item[name])() for name in _GROWN if name in item}
        deltas = [
            {"type": f"response.{kind}.delta", "delta": piece}
            for kind, text in texts
            for piece in _pieces(text)
        ]
        added = {"type": "response.output_item.added", "item": begun}
        done = {"type": "response.output_item.done", "item": item}
        events += [event | {"output_index": index} for event in (added, *deltas, done)]
    return Events([*events, {"type": f"response.{status}", "response": body}])


def _responses(reply, stream):
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in reply.tool_calls
    ]
    usage = {"input_tokens": reply.usage.input_tokens, "output_tokens": reply.usage.output_tokens}
    status = "incomplete" if reply.finish_reason == "length" else "completed"
    return response([output_message(reply.text), *calls], stream, status, usage=usage)


def block_events(index, block, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": block},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def message_events(*events, stop_reason="end_turn", input_tokens=0, output_tokens=0):
    message = {
        "role": "assistant",
        "content": [],
        "usage": {"input_tokens": input_tokens, "output_tokens": 1},
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "ping"},
        *events,
        {
            "type": "message_delta",
            "delta": {"stop_reason": stop_reason},
            "usage": {"output_tokens": output_tokens},
        },
        {"type": "message_stop"},
    ]


def _anthropic(reply, stream):
    stop_reason = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}[reply.finish_reason]
    usage = {"input_tokens": reply.usage.input_tokens, "output_tokens": reply.usage.output_tokens}
    uses = [{"type": "tool_use", "id": call.id, "name": call.name, "input": {}} for call in reply.tool_calls]
    if not stream:
        filled = [
            {**use, "input": json.loads(call.arguments)}
            for use, call in zip(uses, reply.tool_calls, strict=True)
        ]
        content = [{"type": "text", "text": reply.text}, *filled]
        return Whole({"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage})
    texts = [{"type": "text_delta", "text": piece} for piece in _pieces(reply.text)]
    events = block_events(0, {"type": "text", "text": ""}, *texts)
    for index, (use, call) in enumerate(zip(uses, reply.tool_calls, strict=True), 1):
        parts = [{"type": "input_json_delta", "partial_json": piece} for piece in _pieces(call.arguments)]
        events += block_events(index, use, *parts)
    return Events(message_events(*events, stop_reason=stop_reason, **usage))
