"""Tell a raw value that has swallowed a damaged tag from one that speaks of tags.

When the opening tag of a parameter is damaged, the value before it runs on to the next closing tag. What
gives that away is the tag of another argument, or one that pairs with none and does not stand in a sentence.
"""

import re
from collections.abc import Collection

from ..syntax.markers import any_of, unnamed

_TOKEN = re.compile(r"<[^<>]*>")
_SPACE = re.compile(r"\s*+")
_AFTER_WORD = re.compile(r"(?<=[\w.!?])", re.A)
_PROSE_FOLLOWS = re.compile(r"[.,;:)]{0,3}+ [^\s<]|[.,;:)]{1,3}+(?!\S)|[、。，：；）]")
# A block of code, or a string on one line. The quote that opens an attribute does not close a string.
_QUOTED = re.compile(
    r"^```.*?^```|(?<![\w\\])(?P<quote>[\"'`])(?:(?!(?P=quote))[^\\\n]|\\.)*+(?<!=)(?P=quote)(?!\w)|“[^“”\n]*+”",
    re.S | re.M,
)


def has_stray_tag(value: str, opened: re.Match[str], closed: re.Match[str], others: Collection[str]) -> bool:
    """Whether the value between the tags `opened` and `closed` has swallowed another tag.

    `others` are the tool's other parameters.
    """
    tags = _tags_like(opened, closed)
    if not _TOKEN.search(closed[0]) or not tags.search(value):
        return False
    if value.lstrip().startswith(tuple(_TOKEN.findall(opened[0]))):
        return True

    def hidden(quoted: re.Match[str]) -> str:
        """Blank out a quotation, unless it is a lone quote from each of two values and the tags between."""
        text = quoted[0]
        is_seam = closed[0] in text and len(tags.findall(text)) > 1 and _has_unpaired(text, opened, closed)
        return text if is_seam or "<" not in text else "quoted"

    value = _QUOTED.sub(hidden, value)
    names_another = any(tag["key"].strip() in others for tag in opened.re.finditer(value))
    return names_another or _has_unpaired(value, opened, closed)


def _has_unpaired(value: str, opened: re.Match[str], closed: re.Match[str]) -> bool:
    gap = found[0] if (found := _SPACE.match(closed.string, closed.end())) else ""
    unclosed: list[re.Match[str]] = []
    for tag in _tags_like(opened, closed).finditer(value):
        if tag.lastgroup in ("key", "element"):
            unclosed.append(tag)
        elif tag.lastgroup == "part":
            if not _is_spoken_of(tag):
                return True
        elif unclosed:
            unclosed.pop()
        elif _may_end_a_value(tag, gap):
            return True
    return any(tag.lastgroup == "key" and not _is_spoken_of(tag) for tag in unclosed)


def _tags_like(opened: re.Match[str], closed: re.Match[str]) -> re.Pattern[str]:
    """A pattern for whole tags, and then for the parts of one such as `<arg_key>k</arg_key><arg_value>`."""
    parts = _TOKEN.findall(opened[0])
    kinds = {"key": unnamed(opened.re.pattern), "end": unnamed(closed.re.pattern)}
    if len(parts) > 1:
        kinds["part"] = "|".join(map(re.escape, sorted({*parts, *_TOKEN.findall(closed[0])})))
    else:  # An XML file has its own <parameter> for a </parameter> to close.
        kinds["element"] = re.escape(closed[0].replace("/", "").rstrip(">")) + r"\b"
    return any_of(kinds)


def _may_end_a_value(tag: re.Match[str], gap: str) -> bool:
    """Whether a closing tag is spaced like a real one. `gap` is the space that this model leaves after it."""
    following = tag.string[tag.end() : tag.end() + 1]
    if "\n" in gap and following.strip() not in ("", "<"):
        return False
    if not gap and following != " " and _AFTER_WORD.match(tag.string, tag.start()):
        return True  # A sentence leaves a space before a tag.
    return gap == " " or not _is_spoken_of(tag)


def _is_spoken_of(tag: re.Match[str]) -> bool:
    return _PROSE_FOLLOWS.match(tag.string, tag.end()) is not None
