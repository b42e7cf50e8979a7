"""What each route does, and the table from which the router and the OpenAPI document are both made."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import asdict, dataclass
from typing import Any, Literal

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ...application.dialogue.dialogue_engine import DialogueEngine
from ...application.driver import events_of
from ...domain.dialogue.checks.graph import flow_graph
from ...domain.dialogue.conversation.messages import BotMessage
from ...domain.dialogue.conversation.state import DialogueState
from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.slots import in_language
from ...domain.errors import NotFound
from ...domain.jsonvalue import Json, dump_json
from ...domain.machine.effects import RunEvent
from ..storage.database import ping
from . import bodies
from .access import Audience, Caller, Capacity, refusal_of, unavailable

_HEALTH_SECONDS = 2
_EVENT_STREAM = "text/event-stream"
_MOST_EXAMPLES = 10


@dataclass(frozen=True, slots=True)
class Admitted:
    """A request that has passed every check."""

    engine: DialogueEngine
    capacity: Capacity
    request: Request
    caller: Caller
    body: Any
    query: Any

    @property
    def id(self) -> str:
        return self.request.path_params["id"]

    async def state(self) -> DialogueState:
        if (state := await self.engine.state(self.id)) is None:
            raise NotFound(f"No conversation has the id {self.id!r}.")
        return state

    async def send(self, conversation_id: str, text: str, **details: Any) -> Turn:
        with self.capacity.for_a_turn(conversation_id):
            return await self.engine.send(
                conversation_id, text, user=self.caller.user, deps=self.caller.deps, **details
            )

    async def stream(
        self, write: Callable[[RunEvent | Exception], str], conversation_id: str, text: str, **details: Any
    ) -> Response:
        events = events_of(
            lambda show: self.send(conversation_id, text, on_event=show, **details), stoppable=False
        )
        return _EventStream(await anext(events), events, lambda each: _encode(write(each)))


class _EventStream(Response):
    """Unlike Starlette's own, it goes on when the client leaves, so that no write is cut short.

    `first` has been awaited already, so that a request which is refused gets its status.
    """

    media_type = _EVENT_STREAM

    def __init__(
        self, first: RunEvent, rest: AsyncGenerator[RunEvent], write: Callable[[RunEvent | Exception], bytes]
    ) -> None:
        self._first, self._rest, self._write = first, rest, write
        self.status_code, self.background = 200, None
        self.init_headers({"x-accel-buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def put(each: RunEvent | Exception) -> None:
            with suppress(OSError):
                await send({"type": "http.response.body", "body": self._write(each), "more_body": True})

        async with aclosing(self._rest) as events:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await put(self._first)
            try:
                async for event in events:
                    await put(event)
            except Exception as error:
                await put(error)
                raise
        with suppress(OSError):
            await send({"type": "http.response.body"})


def json_response(value: Json, status: int = 200) -> Response:
    return Response(_encode(dump_json(value)), status, media_type="application/json")


def _encode(text: str) -> bytes:
    """An action may return a lone surrogate, which UTF-8 cannot carry. In JSON its escape means the same."""
    return text.encode(errors="backslashreplace")


def _reply(turn: Turn) -> Response:
    return json_response(bodies.Reply.of(turn).model_dump(mode="json"))


async def send_message(call: Admitted) -> Response:
    body: bodies.CustomerMessage = call.body
    details = {name: getattr(body, name) for name in ("focus", "message_id", "reply_to", "language")}
    if call.request.headers.get("accept", "").startswith(_EVENT_STREAM) or _asks_to_stream(call):
        return await call.stream(_server_sent, call.id, body.text or "", **details)
    return _reply(await call.send(call.id, body.text or "", **details))


def _asks_to_stream(call: Admitted) -> bool:
    return call.request.query_params.get("stream", "").lower() == "true"


def _server_sent(event: RunEvent | Exception) -> str:
    if isinstance(event, Exception):
        return f"event: error\ndata: {dump_json({'error': refusal_of(event).detail})}\n\n"
    data = bodies.Reply.of(event.data) if event.kind == "end" else event.data
    return f"event: {event.kind}\ndata: {dump_json(data.model_dump(mode='json'))}\n\n"


async def send_rasa_message(call: Admitted) -> Response:
    body: bodies.RasaMessage = call.body
    details = dict(body.metadata or ())

    def replies(*messages: BotMessage) -> list[Json]:
        each = (reply for message in messages for reply in bodies.RasaReply.all_of(message, body.sender))
        return [reply.model_dump(mode="json", exclude_none=True) for reply in each]

    def lines(event: RunEvent | Exception) -> str:
        said = replies(event.data) if isinstance(event, RunEvent) and event.kind == "message" else []
        return "".join(f"{dump_json(reply)}\n" for reply in said)

    if _asks_to_stream(call):
        return await call.stream(lines, body.sender, body.text, **details)
    return json_response(replies(*(await call.send(body.sender, body.text, **details)).messages))


async def greet_rasa_widget(_: Admitted) -> Response:
    return json_response({"status": "ok"})


async def read_conversation(call: Admitted) -> Response:
    turns = await call.engine.history(call.id, after=call.query.after, limit=call.query.limit)
    state = await call.state()
    return json_response({"state": state.to_dict(), "turns": [turn.to_dict() for turn in turns]})


async def delete_conversation(call: Admitted) -> Response:
    await call.engine.delete(call.id)
    return Response(status_code=204)


async def take_over(call: Admitted) -> Response:
    return _reply(await call.engine.take_over(call.id))


async def say(call: Admitted) -> Response:
    return _reply(await call.engine.say(call.id, call.body.text))


async def release(call: Admitted) -> Response:
    return _reply(await call.engine.release(call.id))


async def download_test(call: Admitted) -> Response:
    from ..conversation_tests.recording import as_test  # Most servers are never asked for one.

    await call.state()
    turns = await call.engine.history(call.id)
    return Response(_encode(as_test(turns, call.id)), media_type="application/yaml")


async def describe_bot(call: Admitted) -> Response:
    bot, language = call.engine.bot, call.query.language
    flows, intents = bot.flows.values(), bot.knowledge.values()
    offered = [*(flow for flow in flows if flow.startable), *intents]
    examples = [each.examples for each in offered if each.examples]
    card_types = [slot.from_focus for flow in flows for slot in flow.slots.values()]
    card_types += [intent.needs_focus for intent in intents]
    outline = {
        "name": in_language(bot.name or "", language),
        "examples": [_example(choices, call.engine, language) for choices in examples[:_MOST_EXAMPLES]],
        "card_types": sorted({kind for kind in card_types if kind}),
        "flows": {flow.id: asdict(flow_graph(flow, language)) for flow in flows},
    }
    return json_response(outline)


def _example(choices: Sequence[str], engine: DialogueEngine, language: str) -> str:
    detect = engine.cascade.machine.detector.detect
    fitting = (text for text in choices if detect(text, None).startswith(language))
    return next(fitting, choices[0])


async def check_health(call: Admitted) -> Response:
    try:
        await asyncio.wait_for(ping(call.engine.store), _HEALTH_SECONDS)
    except TimeoutError:
        raise unavailable("The store is not answering.") from None
    return json_response({"status": "ok"})


@dataclass(frozen=True, slots=True)
class Operation:
    method: Literal["GET", "POST", "DELETE"]
    path: str
    audience: Audience
    handle: Callable[[Admitted], Awaitable[Response]]
    summary: str
    answer: Any = None
    """The type of the JSON it gives, `str` for YAML, or None for no content."""
    body: type[BaseModel] | None = None
    query: type[BaseModel] | None = None


_CONVERSATION = "/v1/conversations/{id}"

# fmt: off
OPERATIONS = (
    Operation("POST", f"{_CONVERSATION}/messages", "customer", send_message,
              "Send a customer's message. With Accept: text/event-stream, the reply comes as events",
              bodies.Reply, bodies.CustomerMessage),
    Operation("POST", "/webhooks/rest/webhook", "customer", send_rasa_message,
              "Send a message in Rasa's REST format", list[bodies.RasaReply], bodies.RasaMessage),
    Operation("GET", "/webhooks/rest/", "token holder", greet_rasa_widget,
              "Answer the probe that Rasa's widgets send", bodies.Health),
    Operation("POST", f"{_CONVERSATION}/take-over", "operator", take_over,
              "Take the conversation from the bot", bodies.Reply),
    Operation("POST", f"{_CONVERSATION}/say", "operator", say,
              "Record what the operator told the customer", bodies.Reply, bodies.OperatorMessage),
    Operation("POST", f"{_CONVERSATION}/release", "operator", release,
              "Give the conversation back to the bot", bodies.Reply),
    Operation("GET", _CONVERSATION, "operator", read_conversation,
              "Read the state and a page of turns", bodies.ConversationPage, query=bodies.Paging),
    Operation("DELETE", _CONVERSATION, "operator", delete_conversation,
              "Delete the state and all turns"),
    Operation("GET", "/v1/tests/{id}", "operator", download_test,
              "Write a conversation as a test", str),
    Operation("GET", "/v1/bot", "operator", describe_bot,
              "Outline the bot for the inspector", dict[str, Any], query=bodies.Language),
    Operation("GET", "/healthz", "anyone", check_health,
              "Check that the store answers", bodies.Health),
)
# fmt: on
