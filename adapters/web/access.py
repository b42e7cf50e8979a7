"""Who is calling, and whether they may."""

import hmac
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, cast

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from ...domain.errors import Refused, SetupError

Audience: TypeAlias = Literal["anyone", "token holder", "customer", "operator"]
Authorize: TypeAlias = Callable[[Request], Any]


@dataclass(frozen=True, slots=True)
class Caller:
    """What `authorize` makes of a request. Only an `operator` may read and manage conversations."""

    user: str | None = None
    deps: Any = None
    operator: bool = False


@dataclass(frozen=True, slots=True)
class Access:
    authorize: Authorize | None
    token: str = field(repr=False)
    operator_token: str = field(repr=False)

    @property
    def has_tokens(self) -> bool:
        return bool(self.token or self.operator_token)

    @property
    def is_open(self) -> bool:
        return not self.has_tokens and self.authorize is None

    async def admit(self, request: Request, audience: Audience) -> Caller:
        if audience == "anyone" or self.is_open or (audience == "token holder" and not self.has_tokens):
            return Caller()
        return await (self._operator(request) if audience == "operator" else self._customer(request))

    async def _customer(self, request: Request) -> Caller:
        needs_token = self.token or self.authorize is None
        if needs_token and not _bears(request, self.token) and not _bears(request, self.operator_token):
            raise _unauthorized("This needs the customer token, as Authorization: Bearer TOKEN.")
        return await _ask(self.authorize, request) if self.authorize else Caller()

    async def _operator(self, request: Request) -> Caller:
        if _bears(request, self.operator_token):
            return Caller(operator=True)
        if self.authorize is None and not _bears(request, self.token):
            raise _unauthorized("This needs the operator token, as Authorization: Bearer TOKEN.")
        if self.authorize and (caller := await _ask(self.authorize, request)).operator:
            return caller
        raise HTTPException(403, "This is for operators, not customers.")


def _bears(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
    return bool(token) and scheme.lower() == "bearer" and matches


async def _ask(authorize: Authorize, request: Request) -> Caller:
    try:
        is_async = inspect.iscoroutinefunction(authorize)
        answer = authorize(request) if is_async else await run_in_threadpool(authorize, request)
        return _caller_of(await answer if inspect.isawaitable(answer) else answer)
    except (Refused, PermissionError) as refusal:
        raise HTTPException(403, str(refusal) or "This request is not allowed.") from refusal


def _caller_of(answer: Any) -> Caller:
    """A form that is not known is an error, so that a mistake in `authorize` never lets a request in."""
    if answer is None or answer is False or answer == "":
        raise _unauthorized("This request is not authorized.")
    if answer is True:
        return Caller()
    if isinstance(answer, str | int):
        return _caller(answer)
    if hasattr(answer, "user"):
        return _caller(answer.user, getattr(answer, "deps", None), getattr(answer, "operator", False))
    if isinstance(answer, Mapping) and answer:
        return _caller(**cast(Mapping[str, Any], answer))
    if isinstance(answer, tuple) and len(pair := cast(tuple[Any, ...], answer)) == 2:
        return _caller(*pair)
    raise SetupError("authorize must return a Caller, a user's id, a (user, deps) pair, or None to refuse.")


def _caller(user: object = None, deps: object = None, operator: object = False) -> Caller:
    return Caller(None if user is None else str(user), deps, operator is True)


def _unauthorized(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
