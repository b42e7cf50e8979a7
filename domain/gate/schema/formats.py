"""The string formats that are checked. Any other `format` is only a note."""

import re
from collections.abc import Callable
from datetime import date
from ipaddress import IPv4Address, IPv6Address

_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d:(?:[0-5]\d|60)(?:\.\d++)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)?"
_LABEL = r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"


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


def _is_date_time(text: str) -> bool:
    # The offset is optional, because pydantic declares this format for local times too.
    return _is_date(text[:10]) and _matches(f"[Tt ]{_TIME}")(text[10:])


FORMATS: dict[str, tuple[Callable[[str], bool], str]] = {
    "date": (_is_date, "2030-01-31"),
    "time": (_matches(_TIME), "14:30:00"),
    "date-time": (_is_date_time, "2030-01-31T14:30:00Z"),
    "duration": (_matches(r"-?P(?=.)(?:[\d.]++[YMWD])*+(?:T(?:[\d.]++[HMS])++)?"), "P1DT2H"),
    "email": (_matches(r"[^@\s]++@[^@\s.]++(?:\.[^@\s.]++)*+"), "name@example.com"),
    "hostname": (_matches(rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*\.?"), "example.com"),
    "ipv4": (_parses(IPv4Address), "192.0.2.1"),
    "ipv6": (_parses(IPv6Address), "2001:db8::1"),
    "uri": (_matches(r"[A-Za-z][A-Za-z0-9+.-]*+:\S*+"), "https://example.com/page"),
    "uuid": (
        _matches(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        "123e4567-e89b-42d3-a456-426614174000",
    ),
}
"""For each format, its test and an example to show the model."""
