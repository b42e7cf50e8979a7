"""From whatever a server says to an `LLMError` that says what to do.

The words of an error count before its status: one inside a stream or a proxy's reply comes with 200,
and several servers give 500 or 429 for what no retry will cure.
"""

import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from email.utils import mktime_tz, parsedate_tz
from typing import cast

from ...domain.errors import LLMError, LLMErrorKind
from ...domain.jsonvalue import Json, JsonObject, dump_json
from .endpoint import Endpoint

_LONGEST_QUOTE = 400


@dataclass(frozen=True, slots=True)
class Cause:
    kind: LLMErrorKind
    advice: str
    """Follows the server's address. It may use {model}, {key} and {more_room}."""
    retryable: bool | None = None


UNREACHABLE = Cause("connection", "could not be reached. Check that it is running, and base_url.")
TOO_SLOW = Cause("timeout", "did not answer in time. Try again, or raise timeout.")
BROKEN_STREAM = Cause("broken_stream", "broke off before the reply was complete. Try again.")
NOT_A_REPLY = Cause("server", "sent something that is not a model's reply. Check base_url.")
_WRONG_KEY = Cause("auth", "refused the API key. Pass api_key or set {key}, with access to {model!r}.")
_NO_CREDIT = Cause("rate_limit", "says that the account has no credit. Check its billing.", retryable=False)
_QUOTA = replace(_NO_CREDIT)
"""A quota that is used up. A copy, so that `explained` can tell it: some providers mean a rate limit."""
_DAY_USED_UP = Cause("rate_limit", "says that today's quota is used up. Wait, or raise it.", retryable=False)
_FILTERED = Cause("bad_request", "has a content filter that refused the prompt. Change the text.")
NEEDS_RESPONSES = Cause("bad_request", "takes this request only on its Responses API. Pass mode='responses'.")
_NO_MODEL = Cause("unknown_model", "has no model {model!r}. Check the name, or load the model there.")
NO_ROUTE = Cause("bad_request", "has no such path. Check base_url, which for most servers ends in /v1.")
_NO_TOOLS = Cause("bad_request", "takes no tools for {model!r}. Use a text dialect, such as 'hermes'.")
_TOO_LONG = Cause(
    "context_overflow",
    "says that the request does not fit the context window of {model!r}. Send less history, "
    "fewer tools or a lower max_tokens, or use a larger context. {more_room}",
)
_RATE_LIMITED = Cause("rate_limit", "is limiting the rate of requests. Wait and try again, or send fewer.")
_OVER_THE_RATE = Cause(
    "context_overflow",
    "allows fewer tokens in a minute than this request has. Send less, or raise the limit.",
)
FAILED = Cause("server", "failed or is overloaded. Try again later.")
REFUSED = Cause("bad_request", "refused the request. Change what it names, in the options or extra_body.")

# Every gap is bounded, since an error may quote the whole prompt.
_BY_WORDS = [
    (re.compile(words, re.IGNORECASE), cause)
    for words, cause in [
        (r"insufficient[ _]balance|arrear|billing_(error|hard|not)|credit[ _]balance|\[1113\]", _NO_CREDIT),
        (r"(spend|usage)_limit_|credits are depleted|free allocated quota|freetieronly", _NO_CREDIT),
        (r"reached your specified (workspace )?api usage limit", _NO_CREDIT),
        (r"request too large for .{0,300} per min", _OVER_THE_RATE),
        (r"\[\w+PerDay[\w-]*\]", _DAY_USED_UP),
        (r"resource_exhausted|gemini-api/docs/rate-limits|error-code#token-limit", _RATE_LIMITED),
        (r"current quota|insufficient_quota", _QUOTA),
        (r"(?<![a-z]_)rate[ _]?limit|too many requests", _RATE_LIMITED),
        (r"\[(content_filter|content_policy_violation|data_inspection_failed|1301)\]", _FILTERED),
        (r"requires moderation", _FILTERED),
        (
            r"(use|only supported in) /?v1/responses|reasoning_effort\W+does not support .none",
            NEEDS_RESPONSES,
        ),
        (r"(invalid|incorrect)[ _](x-)?api[ _-]?key|api key not valid|authentication_error", _WRONG_KEY),
        (r"api key expired|pass a valid api key", _WRONG_KEY),
        (r"context[ _](length|size|window)|(prompt|input) is too long|range of input length", _TOO_LONG),
        (r"maximum model length|exceed context limit|no user query found|\[1261\]", _TOO_LONG),
        (r"exceeds the maximum (number of tokens allowed|allowed length \(\d+ tokens)", _TOO_LONG),
        (r"deploymentnotfound|not a valid model id|no endpoints found for", _NO_MODEL),
        (r"model_not_found|(unknown|invalid|no such) model|supported api model|\[1211\]", _NO_MODEL),
        (r"\bmodel(s/\S{1,300}| \S+)? (does |is |was )?not (found|exist)", _NO_MODEL),
        (r"model\b.{0,300}\[not_found_error\]", _NO_MODEL),
        (r"not support tools|enable-auto-tool-choice|requires --jinja|that support tool use", _NO_TOOLS),
    ]
]
_BY_STATUS = {
    401: _WRONG_KEY,
    402: _NO_CREDIT,
    403: _WRONG_KEY,
    404: NO_ROUTE,
    405: NO_ROUTE,
    408: TOO_SLOW,
    409: FAILED,
    413: _TOO_LONG,
    429: _RATE_LIMITED,
}
_STATUS_OF_LABEL = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "permission_error": 403,
    "request_too_large": 413,
}
_QUOTA_IS_RATE_AT = (".aliyuncs.com", ".googleapis.com")


class Failure(Exception):
    """A failed exchange, before it is put into words. It never leaves the adapter."""

    def __init__(self, cause: Cause, said: str = "", retry_after: float | None = None) -> None:
        self.cause = cause
        self.said = said
        self.retry_after = retry_after

    def explained(self, endpoint: Endpoint, model: str) -> LLMError:
        """The error for the caller: the address, the advice, and the server's words without any secret."""
        key, more_room = endpoint.preset.key_variables[0], endpoint.preset.truncates or ""
        is_rate = endpoint.preset.quota_is_rate or endpoint.host.endswith(_QUOTA_IS_RATE_AT)
        cause = _RATE_LIMITED if self.cause is _QUOTA and is_rate else self.cause
        advice = cause.advice.format(model=model, key=key, more_room=more_room)
        said = "".join(filter(str.isprintable, " ".join(endpoint.without_secrets(self.said).split())))
        quote = f" ({said[:_LONGEST_QUOTE]})" if said else ""
        message = f"The server at {endpoint.address} {advice.strip()}{quote}"
        error = LLMError(message, kind=cause.kind, retryable=cause.retryable)
        error.retry_after = self.retry_after if error.retryable else None
        return error


def reported(body: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Failure:
    """The failure that a server reported, with an error status or in the body of a success."""
    error = _fields(body)
    said, whole = _said(error, body), dump_json(body)
    said += "".join(f" [{quota}]" for quota in re.findall(r'"quotaId": "([\w-]+)"', whole))  # Gemini's.
    if status < 300:
        code = str(error.get("code"))
        by_label = _STATUS_OF_LABEL.get(str(error.get("type"))) or _STATUS_OF_LABEL.get(code, 500)
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else by_label
    else:
        said = f"HTTP {status}: {said}"
    by_status = _BY_STATUS.get(status, FAILED if status >= 500 else REFUSED)
    cause = next((cause for words, cause in _BY_WORDS if words.search(said)), by_status)
    wait = _retry_after(headers or {})
    if wait is None and (in_body := re.search(r"(?:retryDelay\W+|retry in )(\d{1,9}(?:\.\d+)?)s", whole)):
        wait = float(in_body[1])
    return Failure(cause, said, wait)


def _said(error: JsonObject, body: Json) -> str:
    """An error's message, followed by its labels in brackets."""
    message = error.get("message") or error.get("detail") or body or ""
    upstream = _fields(error.get("metadata")).get("raw") or ""  # OpenRouter's own message is generic.
    labels = [f"[{error[name]}]" for name in ("type", "code", "param", "status") if error.get(name)]
    return " ".join(
        part if isinstance(part, str) else dump_json(part) for part in (message, upstream, *labels)
    )


def _fields(body: Json) -> JsonObject:
    """The innermost error object of a body."""
    if isinstance(body, list):  # Gemini wraps an error in one.
        return _fields(next(iter(cast(list[Json], body)), None))
    if not isinstance(body, dict):
        return {}
    fields = cast(JsonObject, body)
    if isinstance(fields.get("error"), str):
        return {"message": fields["error"], **fields}
    return _fields(fields.get("error")) or fields


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds to wait, if a header gives them as a number or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    try:
        date = parsedate_tz(headers.get("retry-after", ""))
        return max(mktime_tz(date) - time.time(), 0) if date else None
    except (ValueError, OverflowError):
        return None
