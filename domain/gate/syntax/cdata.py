"""XML's CDATA sections, in which a tag is only text."""

import re

START, END = "<![CDATA[", "]]>"
_NEEDS_SECTION = re.compile(r"[<&\n]|\]\]>")
_SECTION = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.S)


def protected(text: str) -> str:
    """The text, in a section if it needs one. The end of a section is split over two."""
    return START + text.replace(END, f"]]{END}{START}>") + END if _NEEDS_SECTION.search(text) else text


def read_sections(text: str, at: int) -> tuple[str, int]:
    """What the whole sections in a row at `at` hold, and the place after them."""
    held: list[str] = []
    while section := _SECTION.match(text, at):
        held.append(section[1])
        at = section.end()
    return "".join(held), at
