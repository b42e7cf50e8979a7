"""Keep the keys in an address out of the logs of the libraries that are given it."""

import logging
import re
import traceback
from urllib.parse import urlsplit

_LOGGERS = ("httpx2", "openai._base_client", "anthropic._base_client", "mcp.client.streamable_http")
_PASSWORD = re.compile(r"(://[^/:\s]*:)[^/\s]*(?=@)")
_PARAMETER = re.compile(r"([?&]([^=&?\s]+)=)[^&\s\"']*")
_guarded: set[str] = set()
"""The names of the parameters that may hold a key."""


def guard_logs(url: str) -> None:
    """From now on, the address's password and the values in its query are hidden there."""
    parts = urlsplit(url)
    names = {found[2] for found in _PARAMETER.finditer(f"?{parts.query}")} - {"api-version"}
    if names or parts.password:
        _guarded.update(names)
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(_hide_keys)


def without_keys(text: str) -> str:
    text = _PASSWORD.sub(r"\1[hidden]", text)
    return _PARAMETER.sub(lambda found: f"{found[1]}[hidden]" if found[2] in _guarded else found[0], text)


def _hide_keys(record: logging.LogRecord) -> bool:
    error = record.exc_info and record.exc_info[1]
    said = "\n".join([record.getMessage(), *(traceback.format_exception(error) if error else ())])
    if (safe := without_keys(said)) != said:
        record.msg, record.args, record.exc_info = safe, (), None
    return True
