"""One request of a client: what the server is asked, and what becomes of each choice that it gives."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..errors import InputError, LLMError
from ..gate.calls.checker import make_call_id
from ..gate.syntax.source import ending_of
from ..gate.values.json import is_array, is_object
from ..gate.values.policy import AskAgain, FixArguments
from ..gate.values.reading import Reading, ReadingError
from ..jsonvalue import Json, JsonObject, dump_json
from ..machine.ask import repair_messages, until_accepted
from ..machine.effects import Consult, Machine
from ..tools import ToolCall
from .offer import Offer, offer_of
from .prompting import in_dialect
from .settings import ProxySettings
from .wire import add_usage, is_function, object_in, objects_in, reasoning_key, reply_of, text_in, without

Counted: TypeAlias = Literal["requests", "calls", "repairs", "refusals", "retries", "failures"]
Counts: TypeAlias = Counter[tuple[Counted, str]]
"""By what is counted, and its kind if it has any."""

_FIRST_ONLY = ("n", "continue_final_message", "add_generation_prompt")
"""Fields that do not hold for a repair request."""


@dataclass(frozen=True, slots=True)
class AskServer(Consult):
    """Answered by the completion, whole."""

    body: JsonObject


@dataclass(frozen=True, slots=True)
class Settled:
    """A choice that has passed the gate."""

    choice: JsonObject
    """As the client gets it."""
    reading: Reading
    was_retried: bool


def plan_request(request: JsonObject, settings: ProxySettings) -> tuple[JsonObject, Offer | None]:
    """What the server is sent, and the offer by which its answer is judged. Raises `InputError`."""
    messages = request.get("messages")
    if not is_array(messages) or not all(map(is_object, messages)):
        raise InputError("`messages` must be a list of objects.")
    offer = offer_of(request, settings)
    body = in_dialect(request, offer, settings.dialect, settings.render) if settings.dialect else request
    return body, offer


class Exchange:
    """`seed` must be new for each request: clients take two calls with one id for the same call."""

    def __init__(
        self, body: JsonObject, offer: Offer, settings: ProxySettings, seed: str, counts: Counts
    ) -> None:
        self.offer = offer
        self.retry_usage: Json = None
        self._body, self._settings, self._seed, self._counts = body, settings, seed, counts

    def settle(self, completion: JsonObject) -> Machine[list[Settled]]:
        """Each choice has its own retries. Raises `ReadingError` if the gate gives up on one."""
        settled: list[Settled] = []
        for choice in objects_in(completion, "choices"):
            settled.append((yield from self._settle(choice)))
        return settled

    def _settle(self, choice: JsonObject) -> Machine[Settled]:
        attempts = [choice]

        def read(refused: Reading | None = None) -> Machine[Reading]:
            reading = self.offer.read(reply_of(attempts[-1]), refused)
            self._counts.update(("refusals", problem.code) for problem in reading.problems)
            yield from ()
            return reading

        def repair(refused: Reading, decision: FixArguments | AskAgain) -> Machine[Reading]:
            attempts.append((yield from self._ask_again(refused, decision)))
            return (yield from read(refused))

        reading = yield from until_accepted(self._settings.policy, read(), repair)
        if not reading.ok:
            self._counts["failures", ""] += 1
            raise ReadingError(reading.problems, reading.raw)
        for call in reading.calls:
            self._counts["calls", "server" if call.provider_data else "text"] += 1
            self._counts.update(("repairs", name) for name in call.repairs)
        last = attempts[-1] | {"index": choice["index"]} if "index" in choice else attempts[-1]
        return Settled(self._rewritten(last, reading), reading, len(attempts) > 1)

    def _ask_again(self, refused: Reading, decision: FixArguments | AskAgain) -> Machine[JsonObject]:
        """The refused reply goes back as text, since servers reject a history whose calls do not parse."""
        schemas = {spec.name: spec.parameters for spec in self.offer.allowed}
        messages, raw = list(self._body["messages"]), refused.raw
        if messages and messages[-1].get("role") == "assistant" and not messages[-1].get("tool_calls"):
            prefill = text_in(messages.pop(), "content")  # The reply went on from it, so they are one turn.
            raw = prefill + raw.removeprefix(prefill)
        asking = repair_messages(raw, decision, schemas, self._settings.render)
        messages += [{"role": each.role, "content": each.content} for each in asking]
        self._counts["retries", ""] += 1
        completion: JsonObject = yield AskServer(without(self._body, *_FIRST_ONLY) | {"messages": messages})
        self.retry_usage = add_usage(self.retry_usage, completion.get("usage"))
        if choices := objects_in(completion, "choices"):
            return choices[0]
        raise LLMError("The server answered a repair request with no choices.", kind="server")

    def _rewritten(self, choice: JsonObject, reading: Reading) -> JsonObject:
        if not reading.calls and not self._settings.dialect:
            return choice
        message = dict(object_in(choice, "message"))
        if reading.text != text_in(message, "content").strip():
            message["content"] = reading.text or (None if reading.calls else "")
        if reading.reasoning:
            message[reasoning_key(message)] = reading.reasoning
        if not reading.calls:
            return choice | {"message": message}
        others = [entry for entry in objects_in(message, "tool_calls") if not is_function(entry)]
        message["tool_calls"] = [*self._entries(reading.calls, choice.get("index")), *others]
        reason = choice.get("finish_reason")
        return choice | {
            "message": message,
            "finish_reason": reason if ending_of(reason) == "cut" else "tool_calls",
        }

    def _entries(self, calls: tuple[ToolCall, ...], index: Json) -> list[JsonObject]:
        """A server's entry keeps its id and other fields, and its very text if that needed no repair."""
        entries: dict[str, JsonObject] = {}
        for place, call in enumerate(calls):
            entry: JsonObject = call.provider_data or {}
            function = object_in(entry, "function")
            if call.repairs or not text_in(function, "arguments"):
                function = function | {"name": call.name, "arguments": dump_json(call.arguments)}
            call_id = text_in(entry, "id")
            call_id = (
                call_id if call_id and call_id not in entries else make_call_id(self._seed, index, place)
            )
            entries[call_id] = entry | {"id": call_id, "type": "function", "function": function}
        return list(entries.values())
