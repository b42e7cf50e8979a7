"""Tell a raw value that has swallowed a damaged tag from one that speaks of tags.

When the opening tag of a parameter is damaged, the value before it runs on to the next closing tag. What
gives that away is the tag of another argument, or one that pairs with none and does not stand in a sentence.
"""

import json
import re
from collections.abc import Collection
from contextlib import suppress

from ..syntax.markers import marker, unnamed

_TOKEN = re.compile(r"<[^<>]*>")
_SPACE = re.compile(r"\s*+")
_QUOTES = "`\"'“”"
_PROSE_FOLLOWS = re.compile(r"[.,;:)]{0,3}+ [^\s<]|[.,;:)]{1,3}+(?!\S)|[、。，：；）]")


def _is_quoted(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return bool(before and after) and before in _QUOTES and after in _QUOTES


def is_spoken_of(tag: re.Match[str]) -> bool:
    return _is_quoted(tag) or _PROSE_FOLLOWS.match(tag.string, tag.end()) is not None


def has_stray_tag(value: str, opened: re.Match[str], closed: re.Match[str], others: Collection[str]) -> bool:
    """`value` lies between the tags `opened` and `closed`. `others` are the tool's other parameters."""
    if "<" not in value:
        return False
    names_another = any(
        tag["key"].strip() in others and not _is_quoted(tag) for tag in opened.re.finditer(value)
    )
    return (names_another or _has_unpaired(value, opened, closed)) and not _is_json(value)


def _has_unpaired(value: str, opened: re.Match[str], closed: re.Match[str]) -> bool:
    gap = found[0] if (found := _SPACE.match(closed.string, closed.end())) else ""
    unclosed: list[re.Match[str]] = []
    for tag in _tags_like(opened, closed).finditer(value):
        if tag.lastgroup in ("key", "element"):
            unclosed.append(tag)
        elif tag.lastgroup == "part":
            if not is_spoken_of(tag):
                return True
        elif unclosed:
            unclosed.pop()
        elif _may_end_a_value(tag, gap):
            return True
    return any(tag.lastgroup == "key" and not is_spoken_of(tag) for tag in unclosed)


def _tags_like(opened: re.Match[str], closed: re.Match[str]) -> re.Pattern[str]:
    """Whole tags, and then the parts of one such as `<arg_key>k</arg_key><arg_value>`."""
    parts = _TOKEN.findall(opened[0])
    if len(parts) > 1:
        rest = f"(?P<part>{'|'.join(map(re.escape, sorted({*parts, *_TOKEN.findall(closed[0])})))})"
    else:  # An XML file has its own <parameter> for a </parameter> to close.
        rest = rf"(?P<element>{re.escape(closed[0].replace('/', '').rstrip('>'))}\b)"
    return marker(f"(?P<key>{unnamed(opened.re.pattern)})|(?P<end>{re.escape(closed[0])})|{rest}").compiled


def _may_end_a_value(tag: re.Match[str], gap: str) -> bool:
    """`gap` is the space that this model leaves after a closing tag."""
    following = tag.string[tag.end() : tag.end() + 1]
    if _is_quoted(tag) or ("\n" in gap and following.strip() not in ("", "<")):
        return False
    return gap == " " or not is_spoken_of(tag)


def _is_json(value: str) -> bool:
    """Then every tag in it is inside a quoted string."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) is not None
    return False
