"""Any LangChain chat model as an `LLM`."""

from collections.abc import AsyncIterator, Generator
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
from ..llm.failures import reported
from ..llm.names import ToolNames
from .messages import delta_of, outward, reply_of

_OTHER_NAMES = {"max_tokens": ("max_output_tokens", "num_predict", "max_new_tokens")}
_LONGEST_QUOTE = 400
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

    async def complete(self, request: LLMRequest) -> LLMReply:
        names = ToolNames(request)
        with self._explained():
            model, messages, options = self._prepared(names.outward(request))
            message = await model.ainvoke(messages, **options)
        return names.inward(reply_of(_checked(message), self.provider))

    async def stream(self, request: LLMRequest) -> AsyncIterator[Delta | LLMReply]:
        names, pieces = ToolNames(request), list[Any]()
        with self._explained():
            model, messages, options = self._prepared(names.outward(request))
            async for piece in model.astream(messages, **options):
                pieces.append(piece)
                yield delta_of(_checked(piece))
        whole = pieces[0] + pieces[1:] if len(pieces) > 1 else next(iter(pieces), AIMessageChunk(content=""))
        yield names.inward(reply_of(whole, self.provider))

    def _prepared(self, request: LLMRequest) -> tuple[Any, list[Any], JsonObject]:
        model = _sampling_with(self._model, request.sampling)
        if request.tools and self.capabilities.tools:
            choice = "any" if request.tool_choice == "required" else request.tool_choice
            forcing = {"tool_choice": choice} if choice else {}
            model = model.bind_tools([_definition(tool) for tool in request.tools], **forcing)
        messages = [outward(message, self.provider) for message in request.messages]
        return model, messages, {"stop": list(request.stop)} if request.stop else {}

    @contextmanager
    def _explained(self) -> Generator[None]:
        try:
            yield
        except SetupError:
            raise
        except Exception as error:
            said = " ".join(str(error).split())
            for value in vars(self._chat).values():
                if isinstance(value, SecretStr) and (key := value.get_secret_value()):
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
    """The chat model inside `bind`, `with_retry` or `with_fallbacks`."""
    inner = vars(model).get("bound") or vars(model).get("runnable")
    return model if inner is None else _unwrapped(inner)


def _binds_tools(model: Any) -> bool:
    try:
        model.bind_tools([_definition(ToolSpec("probe"))])
    except (AttributeError, NotImplementedError):
        return False
    return True


def _sampling_with(model: Any, sampling: Sampling) -> Any:
    """Set as fields, since models differ in the options that a call may have."""
    given = {name: value for name, value in asdict(sampling).items() if value is not None}
    if given and (bound := getattr(model, "bound", None)):
        return model.model_copy(update={"bound": _sampling_with(bound, sampling)})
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
