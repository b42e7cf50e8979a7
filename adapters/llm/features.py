"""The parts of a request that a server may refuse, and how to do without each."""

import re
from collections.abc import Sequence
from dataclasses import fields, replace

from ...domain.jsonvalue import JsonObject, dump_json
from ...domain.messages import LLMReply, LLMRequest, Message, Sampling
from .endpoint import Preset
from .failures import FAILED, NEEDS_RESPONSES, NO_ROUTE, REFUSED, Failure
from .history import own_data

_FORMATS = ("json_schema", "json_object")
_REFUSALS_TO_GIVE_UP = 3
_SCHEMAS_KEPT = 64
_FORMAT_WORDS = r"response.format|output.(config|format)|json.(schema|object|mode)|schema|grammar"
_SIGNATURE_WORDS = r"signature.{0,40}thinking|thinking.{0,60}(signature|cannot be modified)"
_OURS = "turnplan"
# For each feature, the words by which a refusal points to it. As in `failures`, every gap is bounded.
_WORDS = {
    "thinking_after_an_edit": _SIGNATURE_WORDS,
    "signed_reasoning": _SIGNATURE_WORDS + r"|encrypted.content|\brs_|'reasoning' item",
    "past_reasoning": r"messages?\b.{0,300}\breasoning(_content)?\b",
    "reasoning_with_tools": r"tools with reasoning.effort|reasoning.effort to .none",
    "include": r"encrypted.content|\binclude\b",
    "cache_control": r"cache.control",
    "json_schema": _FORMAT_WORDS,
    "json_object": _FORMAT_WORDS,
    "tool_choice": r"tool.choice",
    "stream_options": r"stream.options|include.usage",
    "whole_reply": r"non-streaming|only supports? stream",
    "max_tokens": r"max_completion_tokens",
    "temperature": r"temperature",
    "top_p": r"top.p",
    "seed": r"\bseed\b",
    "stop": r"\bstop(_sequences)?\b",
}


def suspects(failure: Failure) -> list[str]:
    """The features to try doing without, the likeliest first."""
    named = [feature for feature, words in _WORDS.items() if re.search(words, failure.said, re.IGNORECASE)]
    if failure.cause is REFUSED:
        return [*named, *_FORMATS]  # Many servers refuse a format without naming it.
    if failure.cause in (NEEDS_RESPONSES, NO_ROUTE):  # OpenRouter has no route for what no provider takes.
        return named
    if failure.cause is FAILED:
        return [feature for feature in named if feature in _FORMATS]  # Some crash on a schema.
    return []


class Lacks:
    """The features that one server is known to refuse.

    A refused format is noted for its schema alone, until several are refused and none has been taken.
    """

    def __init__(self, known: frozenset[str]) -> None:
        self._always = known
        self._by_schema: dict[str, frozenset[str]] = {}
        self._takes_some_schema = False

    def of(self, request: LLMRequest) -> frozenset[str]:
        if request.response_schema is None or not self._by_schema:
            return self._always
        return self._always.union(self._by_schema.get(dump_json(request.response_schema), ()))

    def learn(self, request: LLMRequest, lacks: frozenset[str]) -> frozenset[str]:
        """Note that the request succeeded without these, and give those that are news."""
        news, formats = lacks - self.of(request), lacks.intersection(_FORMATS)
        self._always |= news - formats - {"signed_reasoning"}  # Which is about one history, not the server.
        if request.response_schema is not None and not formats:
            self._takes_some_schema = True
        if news & formats:
            self._by_schema[dump_json(request.response_schema)] = formats
            if len(self._by_schema) >= _REFUSALS_TO_GIVE_UP and not self._takes_some_schema:
                self._always |= formats.intersection(*self._by_schema.values())
            if len(self._by_schema) > _SCHEMAS_KEPT:
                del self._by_schema[next(iter(self._by_schema))]
        return news


def without(lacks: frozenset[str], request: LLMRequest, preset: Preset) -> LLMRequest:
    """Take out of a request what any provider's format would leave out in the same way."""
    dropped = dict.fromkeys(lacks & {"temperature", "top_p", "seed"})
    request = replace(request, sampling=replace(request.sampling, **dropped))
    if "stop" in lacks:
        request = replace(request, stop=())
    if "tool_choice" not in lacks:
        return request
    choice, messages = request.tool_choice, _with_demands(request.messages, _demand(lacks, request))
    if preset.signs_tools:
        return replace(request, messages=messages, tool_choice=choice if choice == "none" else None)
    offered = [tool for tool in request.tools if tool.name == choice] or request.tools
    return replace(request, messages=messages, tool_choice=None, tools=() if choice == "none" else offered)


def with_demand_noted(lacks: frozenset[str], request: LLMRequest, reply: LLMReply) -> LLMReply:
    """The reply with its request's demand, if any. Later requests repeat it, so the history only grows."""
    if not (demand := _demand(lacks, request)):
        return reply
    return replace(reply, provider_data={**(reply.provider_data or {}), _OURS: {"demand": demand}})


def _demand(lacks: frozenset[str], request: LLMRequest) -> str:
    """The words that ask for a call which the server cannot force, or an empty text."""
    choice = request.tool_choice
    if "tool_choice" not in lacks or not request.tools or choice in (None, "auto", "none"):
        return ""
    return "Reply with a call to one of the tools." if choice == "required" else f"Call {choice} now."


def _with_demands(history: Sequence[Message], latest: str) -> list[Message]:
    """The history with each earlier demand in front of its reply, and the latest at the end."""
    messages: list[Message] = []

    def add(demand: str | None) -> None:
        if demand and messages and messages[-1].role == "user":  # Many templates refuse two in a row.
            messages[-1] = replace(messages[-1], content=f"{messages[-1].content}\n\n{demand}")
        elif demand:
            messages.append(Message("user", demand))

    for message in history:
        add(own_data(message.provider_data, _OURS).get("demand"))
        messages.append(message)
    add(latest)
    return messages


def with_schema_in_prompt(request: LLMRequest, schema: JsonObject) -> LLMRequest:
    """Ask in words for what the server cannot enforce."""
    asked = f"Reply with JSON only, following this JSON Schema: {dump_json(schema)}"
    first, *rest = request.messages or [Message("system")]
    if first.role != "system":
        return replace(request, messages=[Message("system", asked), *request.messages])
    # Many chat templates allow only one system message.
    return replace(request, messages=[replace(first, content=f"{first.content}\n\n{asked}".lstrip()), *rest])


def with_defaults(sampling: Sampling, defaults: Sampling) -> Sampling:
    """The sampling, with each setting that it leaves open taken from the defaults."""
    given = {field.name: getattr(sampling, field.name) for field in fields(Sampling)}
    return replace(defaults, **{name: value for name, value in given.items() if value is not None})
