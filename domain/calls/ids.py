"""Call ids: nine letters or digits, which is what the strictest chat template accepts."""

from hashlib import blake2b
from string import ascii_letters, digits

_ALPHABET = digits + ascii_letters
_BYTE_TO_CHARACTER = bytes(ord(_ALPHABET[byte % len(_ALPHABET)]) for byte in range(256))


def make_call_id(*parts: object) -> str:
    """The same parts always give the same id, so a replay sees what the first run saw."""
    key = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return blake2b(key, digest_size=9).digest().translate(_BYTE_TO_CHARACTER).decode()
