"""The string formats that are checked. Any other `format` is only a note."""

import re
from collections.abc import Callable
from datetime import date
from ipaddress import IPv4Address, IPv6Address

_CLOCK = r"([01]\d|2[0-3]):([0-5]\d)"
# The offset is optional, because pydantic declares this format for local times too.
_TIME = rf"{_CLOCK}:([0-5]\d|60)(?:\.\d++)?(?:[Zz]|([+-]){_CLOCK})?"
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_HOST = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_MAILBOX = rf'{_ATOM}(?:\.{_ATOM})*+|"(?:[ !#-\[\]-~]|\\[ -~])*+"'
# A sign and a fraction in the last part go beyond RFC 3339, and pydantic writes both.
_AMOUNT = r"\d++(?:\.\d++(?=.\Z))?"
_DURATION = r"-?P(?=.)(?:nW|(?:nY)?(?:nM)?(?:nD)?(?:T(?=.)(?:nH)?(?:nM)?(?:nS)?)?)".replace("n", _AMOUNT)
_URI_PART = r"[\w.~!$&'()*+,;=-]|%[0-9A-Fa-f]{2}"
_AUTHORITY = rf"(?:(?:{_URI_PART}|:)*+@)?(?:\[[0-9A-Fa-f:.]++\]|(?:{_URI_PART})*+)(?::\d*+)?(?![^/?#])"
_URI_REST = rf"(?:{_URI_PART}|[:@/?])*+"
_URI = rf"[A-Za-z][A-Za-z0-9+.-]*+:(?://{_AUTHORITY}|(?!//)){_URI_REST}(?:#{_URI_REST})?"


def _matches(pattern: str) -> Callable[[str], bool]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII) is not None


def _parses(parse: Callable[[str], object]) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        try:
            parse(text)
        except ValueError:
            return False
        return True

    return test


def _is_date(text: str) -> bool:
    return _matches(r"\d{4}-\d\d-\d\d")(text) and _parses(date.fromisoformat)(text)


def _is_time(text: str) -> bool:
    found = re.fullmatch(_TIME, text, re.ASCII)
    if found is None or found[3] != "60":
        return found is not None
    hour, minute, _, sign, hours, minutes = found.groups("0")
    offset = (int(hours) * 60 + int(minutes)) * (-1 if sign == "-" else 1)
    return (int(hour) * 60 + int(minute) - offset + 1) % (24 * 60) == 0  # A leap second ends a day in UTC.


def _is_date_time(text: str) -> bool:
    return _is_date(text[:10]) and text[10:11] in ("T", "t", " ") and _is_time(text[11:])


def _is_ipv6(text: str) -> bool:
    return "%" not in text and _parses(IPv6Address)(text)


def _is_email(text: str) -> bool:
    mailbox, _, host = text.rpartition("@")
    if address := re.fullmatch(r"\[(IPv6:)?(.*)\]", host):
        is_host = (_is_ipv6 if address[1] else _parses(IPv4Address))(address[2])
    else:
        is_host = _matches(_HOST)(host)
    return is_host and _matches(_MAILBOX)(mailbox)


FORMATS: dict[str, tuple[Callable[[str], bool], str]] = {
    "date": (_is_date, "2030-01-31"),
    "time": (_is_time, "14:30:00"),
    "date-time": (_is_date_time, "2030-01-31T14:30:00Z"),
    "duration": (_matches(_DURATION), "P1DT2H"),
    "email": (_is_email, "name@example.com"),
    "hostname": (_matches(rf"{_HOST}\.?"), "example.com"),
    "ipv4": (_parses(IPv4Address), "192.0.2.1"),
    "ipv6": (_is_ipv6, "2001:db8::1"),
    "uri": (_matches(_URI), "https://example.com/caf%C3%A9"),
    "uuid": (
        _matches(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        "123e4567-e89b-42d3-a456-426614174000",
    ),
}
"""For each format, its test and an example to show the model."""
