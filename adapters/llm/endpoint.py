"""Where requests go: what is known of a service, and the secrets that it needs."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from ...domain.errors import SetupError
from ..shared.logs import guard_logs, without_keys

_SHORTEST_SECRET = 6  # Hiding a stand-in such as "none" would only mangle the words around it.
_ROUTE = "/(chat/completions|responses)$"  # Azure's portal shows an address with one of these.


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    base_url: str
    key_variables: tuple[str, ...]
    """The only environment variables that a key is taken from."""
    url_variable: str | None = None
    hosted: bool = True
    """Its own address needs a key."""
    lacks: frozenset[str] = frozenset()
    """Features that it is known to refuse or ignore; see `features.py`."""
    wants_reasoning: bool = False
    """It may refuse a past reply that has no `reasoning_content`, even one that another model made."""
    signs_tools: bool = False
    """Its reasoning is signed together with the tools on offer, so those are never narrowed."""
    most_stops: int = 4
    """Any other stop sequences are applied to the reply."""
    quota_is_rate: bool = False
    """It calls a limit for each minute a quota, which elsewhere means credit."""
    truncates: str | None = None
    """If it cuts a long prompt short without an error: how to give it more room."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    preset: Preset
    address: str
    """The URL without a password or a query."""
    is_for_responses: bool
    """It was given with that API's route."""
    query: Mapping[str, str] = field(repr=False)
    key: str | None = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    def without_secrets(self, text: str) -> str:
        """Some servers quote the key that they refuse."""
        for secret in self.secrets:
            text = text.replace(secret, "[hidden]")
        return without_keys(text)


def find_endpoint(
    preset: Preset, base_url: str | None, api_key: str | None, headers: Mapping[str, str] | None
) -> Endpoint:
    """Fill in what was not given from the preset's own variables, and check the result."""
    url = _split(str(base_url or os.environ.get(preset.url_variable or "") or preset.base_url).strip())
    path = re.sub(_ROUTE, "", url.path.rstrip("/")) or ("" if preset.hosted else "/v1")
    if api_key is None:
        api_key = next(filter(None, map(os.environ.get, preset.key_variables)), "")
    key, sent, query = api_key.strip(), dict(headers or {}), dict(parse_qsl(url.query))
    if not all(text.isascii() and text.isprintable() for text in (key, *sent.values())):
        raise SetupError("The API key or a header holds a character that HTTP cannot carry. Copy it again.")
    password = unquote(url.password or "")
    if url.username or password:  # In a header, since HTTP libraries log the URL.
        login = f"{unquote(url.username or '')}:{password}"
        sent["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    guard_logs(url.geturl())
    tokens = [value.rpartition(" ")[2] for value in sent.values()]
    secrets = [key, password, *tokens, *(value for name, value in query.items() if name != "api-version")]
    address = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{path}"
    is_for_responses = url.path.rstrip("/").endswith("/responses")
    hidden = tuple(secret for secret in secrets if len(secret) >= _SHORTEST_SECRET)
    return Endpoint(preset, address, is_for_responses, query, key or None, sent, hidden)


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts
    except ValueError:
        pass
    raise SetupError("base_url is not an HTTP address. Write it like http://127.0.0.1:8080/v1.")
