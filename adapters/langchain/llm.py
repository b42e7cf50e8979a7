"""Any LangChain chat model as an `LLM`."""

import re
from collections.abc import AsyncIterator, Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.runnables import Runnable
from pydantic import SecretStr

from ...domain.errors import LLMError, LLMErrorKind, SetupError
from ...domain.gate.values.json import is_object
from ...domain.jsonvalue import Json, JsonObject
from ...domain.messages import Delta, LLMReply, LLMRequest, Sampling
from ...domain.tools import ToolSpec
from ...ports.llm import Capabilities
from ..llm.endpoint import Preset
from ..llm.failures import reported
from ..llm.features import with_demand_noted, without
from ..llm.names import ToolNames
from .messages import delta_of, outward, reply_of

_OTHER_NAMES = {"max_tokens": ("max_output_tokens", "num_predict", "max_new_tokens")}
_WRAPPED = ("bound", "runnable", "default")
"""Where LangChain's wrappers keep their model."""
_ANY_PROVIDER = Preset("langchain", "", (), signs_tools=True)
_LONGEST_QUOTE = 400
_SHORTEST_KEY = 8
"""A shorter one is a placeholder, and hiding it would garble the message."""
# By name, since each provider's SDK has classes of its own.
_KINDS: dict[str, LLMErrorKind] = {
    "ContextOverflow": "context_overflow",
    "Authentication": "auth",
    "PermissionDenied": "auth",
    "Credentials": "auth",
    "ModelNotFound": "unknown_model",
    "RateLimit": "rate_limit",
    "Throttling": "rate_limit",
    "IncompleteStream": "broken_stream",
    "Timeout": "timeout",
    "Connect": "connection",
    "ModelAPIError": "server",
}


class LangChainLLM:
    """Function calling is used if the model can bind tools. With `tools=False`, they go in the prompt.

    Retries, timeouts and keys are the model's own settings.
    """

    def __init__(self, model: Runnable[Any, Any], *, tools: bool | None = None) -> None:
        if not isinstance(cast(object, model), Runnable):
            raise SetupError(f"LangChainLLM takes a chat model, not a {type(model).__name__}.")
        self._model: Any = model
        self._chat = _unwrapped(model)
        self.provider = f"langchain:{type(self._chat).__name__}"
        names = (getattr(self._chat, field, None) for field in ("model_name", "model_id", "model"))
        self.model = next((name for name in names if isinstance(name, str)), None)
        # Not every model honours the stop sequences that it is sent, so its reply is cut at them as well.
        self.capabilities = Capabilities(tools=_binds_tools(model) if tools is None else tools)
        self._lacks = frozenset[str]()

    async def complete(self, request: LLMRequest) -> LLMReply:
        names, lacks = ToolNames(request), self._lacks
        try:
            with self._explained():
                model, messages, options = self._prepared(names.outward(request), lacks)
                message = await model.ainvoke(messages, **options)
        except LLMError as error:
            self._give_up_forcing(error, request, lacks)
            return await self.complete(request)
        return self._reply(message, request, names, lacks)

    async def stream(self, request: LLMRequest) -> AsyncIterator[Delta | LLMReply]:
        names, lacks, pieces = ToolNames(request), self._lacks, list[Any]()
        try:
            with self._explained():
                model, messages, options = self._prepared(names.outward(request), lacks)
                async for piece in model.astream(messages, **options):
                    pieces.append(piece)
                    yield delta_of(_checked(piece))
        except LLMError as error:
            if pieces:
                raise
            self._give_up_forcing(error, request, lacks)
            async for piece in self.stream(request):
                yield piece
            return
        whole = pieces[0] + pieces[1:] if len(pieces) > 1 else next(iter(pieces), AIMessageChunk(content=""))
        yield self._reply(whole, request, names, lacks)

    def _give_up_forcing(self, error: LLMError, request: LLMRequest, lacks: frozenset[str]) -> None:
        """Where a call cannot be forced, it is asked for in words from then on. Any other error is raised."""
        is_about_choice = error.kind == "bad_request" and re.search(r"(?i)tool.?choice", str(error))
        if lacks or not (request.tool_choice and is_about_choice):
            raise error
        self._lacks = frozenset({"tool_choice"})

    def _prepared(self, request: LLMRequest, lacks: frozenset[str]) -> tuple[Any, list[Any], JsonObject]:
        request = without(lacks, request, _ANY_PROVIDER)
        model = _within(self._model, lambda chat: _sampling_with(chat, request.sampling))
        if request.tools and self.capabilities.tools:
            model = _with_tools(model, request.tools, request.tool_choice)
        messages = [outward(message, self.provider) for message in request.messages]
        return model, messages, {"stop": list(request.stop)} if request.stop else {}

    def _reply(self, message: Any, request: LLMRequest, names: ToolNames, lacks: frozenset[str]) -> LLMReply:
        reply = names.inward(reply_of(_checked(message), self.provider))
        return with_demand_noted(lacks, names.outward(request), reply) if lacks else reply

    @contextmanager
    def _explained(self) -> Generator[None]:
        try:
            yield
        except SetupError:
            raise
        except Exception as error:
            said = " ".join(str(error).split())
            for value in vars(self._chat).values():
                if isinstance(value, SecretStr) and len(key := value.get_secret_value()) >= _SHORTEST_KEY:
                    said = said.replace(key, "[key]")
            said = "".join(filter(str.isprintable, said[:_LONGEST_QUOTE]))
            message = f"{type(self._chat).__name__} failed with {type(error).__name__}: {said}"
            raise _error_for(error, message) from None  # The cause may quote the key.


def _error_for(error: Exception, message: str) -> LLMError:
    """Its words and status are judged as any server's are. Where those say little, its class tells."""
    response = getattr(error, "response", None)
    status = _status_of(error, response)
    failure = reported(str(error), status or 400, getattr(response, "headers", None))
    cause, classes = failure.cause, " ".join(kind.__name__ for kind in type(error).__mro__)
    for word, kind in _KINDS.items() if status is None or cause.kind == "bad_request" else ():
        if word in classes:
            return LLMError(message, kind=kind, retryable=cause.retryable)
    result = LLMError(message, kind=cause.kind, retryable=cause.retryable)
    result.retry_after = failure.retry_after if result.retryable else None
    return result


def _status_of(error: Exception, response: Json) -> int | None:
    """Where the SDKs of OpenAI and Anthropic, httpx, Google and botocore keep it."""
    found = [getattr(holder, "status_code", None) for holder in (error, response)]
    found.append(getattr(error, "code", None))
    if is_object(response):
        found.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    return next((status for status in found if isinstance(status, int) and 400 <= status < 600), None)


def _unwrapped(model: object) -> object:
    """The chat model inside `bind`, `with_retry`, `with_fallbacks` or `configurable_fields`."""
    inner = next(filter(None, map(vars(model).get, _WRAPPED)), None)
    return model if inner is None else _unwrapped(inner)


def _within(model: Any, change: Callable[[Any], Any], fields: Sequence[str] = _WRAPPED) -> Any:
    """Change each chat model inside its wrappers, which would otherwise be lost or stand in the way."""
    inner: JsonObject = {
        name: _within(vars(model)[name], change, fields) for name in fields if name in vars(model)
    }
    if "runnable" in inner:
        inner["fallbacks"] = [_within(each, change, fields) for each in model.fallbacks]
    return model.model_copy(update=inner) if inner else change(model)


def _with_tools(model: Any, tools: Sequence[ToolSpec], choice: str | None = None) -> Any:
    forcing = {"tool_choice": "any" if choice == "required" else choice} if choice else {}
    definitions = [_definition(tool) for tool in tools]
    # A configurable model must keep a plain one as its default, and binds tools itself.
    return _within(model, lambda chat: chat.bind_tools(definitions, **forcing), ("bound", "runnable"))


def _binds_tools(model: Any) -> bool:
    try:
        _with_tools(model, [ToolSpec("probe")])
    except (AttributeError, NotImplementedError):
        return False
    return True


def _sampling_with(model: Any, sampling: Sampling) -> Any:
    """Set as fields, since models differ in the options that a call may have."""
    given = {name: value for name, value in asdict(sampling).items() if value is not None}
    if not given or not isinstance(model, BaseChatModel):
        return model
    wanted = {field: value for name, value in given.items() for field in (name, *_OTHER_NAMES.get(name, ()))}
    return model.model_copy(
        update={field: wanted[field] for field in wanted if field in type(model).model_fields}
    )


def _definition(tool: ToolSpec) -> JsonObject:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _checked(message: object) -> AIMessage:
    if not isinstance(message, AIMessage):
        raise SetupError(f"The model gave a {type(message).__name__}. LangChainLLM takes a chat model.")
    return message
