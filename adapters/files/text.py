"""Text from bytes whose encoding nobody declared."""

import codecs
import re
from pathlib import Path

from .faults import file_error

MAX_BYTES = 8_000_000

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_GB_CHARACTER = re.compile(rb"[\x81-\xfe](?:[0-9]..|.)", re.DOTALL)
_EVERYDAY_GB_CHARACTER = re.compile(rb"[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]")


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The text of a file, as `decode_text` gives it. Any failure is a `FileError`."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise file_error(path, None, f"Cannot read the file: {error.strerror}. Check the path.") from error
    if len(data) > max_bytes:
        raise file_error(path, None, f"The file is larger than the limit of {max_bytes:,} bytes. Split it.")
    return decode_text(data, path)


def decode_text(data: bytes, path: Path) -> str:
    """Read UTF-8, UTF-16, UTF-32, GB18030 (so also GBK) or Windows-1252. Lines end in a bare newline."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding).count("\n") + 1
        remedy = "The file is damaged or in an encoding that cannot be told. Save it as UTF-8."
        raise file_error(path, line, f"This line is not valid {encoding.upper()}. {remedy}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise file_error(path, line, "This is not plain text: it holds a zero byte. Save it as UTF-8 text.")
    # Ctrl-Z is how DOS tools end a file.
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if abs(even - odd) > len(data) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    if _is_mostly_utf8(data):
        return "utf-8"
    if _is_chinese(data):
        return "gb18030"
    return "cp1252" if _is_western(data) else "utf-8"


def _is_mostly_utf8(data: bytes) -> bool:
    """True also for UTF-8 with a few stray bytes, which should be reported and not read as something else."""
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", errors="ignore")) - broken
    return sound >= 3 * broken or broken == data.count("\ufffd".encode())


def _is_chinese(data: bytes) -> bool:
    """Nearly any bytes decode as GB18030, but other encodings come out as rare characters."""
    characters = _GB_CHARACTER.findall(data)
    everyday = sum(1 for character in characters if _EVERYDAY_GB_CHARACTER.fullmatch(character))
    return everyday >= len(characters) / 2 > 0


def _is_western(data: bytes) -> bool:
    """Accents and curly quotes stand alone among ASCII letters; other scripts come in runs."""
    runs = _NOT_ASCII.findall(data)
    return sum(map(len, runs)) <= 1.5 * len(runs)
