"""The ids that a host gives to conversations, runs, users and messages."""

from .errors import InputError

LONGEST_ID = 256


def checked_id(value: object, what: str = "conversation id") -> str:
    """Ids are text. A number or a UUID is taken as its text."""
    text = str(value) if isinstance(value, str | int) or hasattr(value, "urn") else ""
    if not 0 < len(text) <= LONGEST_ID or storable(text) != text:
        raise InputError(f"A {what} is a text of 1 to {LONGEST_ID} characters, not {value!r:.60}.")
    return text


def storable(text: str) -> str:
    """Without the halves of characters and the NULs that no store or model would take."""
    return text.encode(errors="ignore").decode().replace("\0", "")
