"""Where requests go: what is known of a service, and the secrets that it needs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from ...domain.errors import SetupError

_SHORTEST_SECRET = 6  # Hiding a stand-in such as "none" would only mangle the words around it.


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
    """It refuses a past call that has no `reasoning_content`, even one that another model made."""
    truncates: str | None = None
    """If it cuts a long prompt short without an error: how to give it more room."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    preset: Preset
    url: str = field(repr=False)
    key: str | None = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    @property
    def address(self) -> str:
        """The URL without a password or a query, for messages."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def without_secrets(self, text: str) -> str:
        """Some servers quote the key that they refuse."""
        tokens = [value.rpartition(" ")[2] for value in self.headers.values()]
        for secret in (self.key, urlsplit(self.url).password, *tokens):
            if secret and len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return text


def find_endpoint(
    preset: Preset, base_url: str | None, api_key: str | None, headers: Mapping[str, str] | None
) -> Endpoint:
    """Fill in what was not given from the preset's own variables, and check the result."""
    url = str(base_url or os.environ.get(preset.url_variable or "") or preset.base_url).strip().rstrip("/")
    if not _split(url).path and not preset.hosted:
        url += "/v1"
    if api_key is None:
        api_key = next(filter(None, map(os.environ.get, preset.key_variables)), "")
    key = api_key.strip()
    if not all(text.isascii() and text.isprintable() for text in (key, *(headers or {}).values())):
        raise SetupError("The API key or a header holds a character that HTTP cannot carry. Copy it again.")
    return Endpoint(preset, url, key or None, dict(headers or {}))


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts
    except ValueError:
        pass
    raise SetupError("base_url is not an HTTP address. Write it like http://127.0.0.1:8080/v1.")
