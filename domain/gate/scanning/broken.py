"""Recognise a call whose only marker was its own punctuation, and that has lost some of it.

No marker promises a call here, so the text must be nothing but one: no word of prose may lead up to it.
"""

import re

from ..calls.checker import CallChecker
from ..calls.wrappers import ARGUMENT_KEYS
from ..syntax.literals import read_whole
from ..syntax.source import ParseFailure

_LAST_MARKS = tuple("{}[]()`\"'")
_CODE_BLOCK = re.compile(r"```\w*+\n(?!\s*+(?:tool_call|Action:|<\|assistant))")
# What may stand before and after the name: {"name": "weather", "parameters"
_SYNTAX = r"(?:[<|][a-z]{1,20}+_[a-z_]{1,40}+|\W|json|python|assistant|[a-z]{1,20}+_call)"
_BEFORE_NAME = re.compile(rf"(?:{_SYNTAX}|[Aa]ction|Input|name|functools|call(?=:)){{0,60}}+")
_AFTER_NAME = re.compile(rf"{_SYNTAX}{{0,60}}+(?P<word>\w*+)")
_WORDS_OF_CALLS = (*ARGUMENT_KEYS, "name", "Action", "")
_ONLY_IN_CALLS = re.compile(
    r"""_call|\|assistant|Action Input|(?:name|action)["']|["'](?:name|action)|\A\[[\w.-]++="""
)
_BRACKET = re.compile(r""""(?:[^"\\]++|\\.)*+"?|(?<!\w)'(?:[^'\\]++|\\.)*+'?|[][(){}]""", re.S)
_OPENERS = {")": "(", "]": "[", "}": "{"}


def name_of_broken_call(text: str, tools: CallChecker) -> str | None:
    """The tool that the text names, if the text is nothing but a damaged call to it."""
    if not text.endswith(_LAST_MARKS) or _CODE_BLOCK.match(text) or not (before := _BEFORE_NAME.match(text)):
        return None
    for name in tools.names:
        start = text.find(name, 0, before.end() + len(name))
        after = _AFTER_NAME.match(text, start + len(name)) if start >= 0 else None
        if after and after["word"] in (*_WORDS_OF_CALLS, *tools.parameters(name), *tools.names):
            is_call = _ONLY_IN_CALLS.search(text, 0, after.end() + len(" Input")) and not _is_value(text)
            return name if is_call or not _is_balanced(text) else None
    return None


def _is_value(text: str) -> bool:
    """Whether the text is one whole value, and so an answer in JSON that the rules passed over on purpose."""
    try:
        read_whole(text.strip("`"), set())
    except ParseFailure:
        return False
    return True


def _is_balanced(text: str) -> bool:
    unclosed: list[str] = []
    for token in _BRACKET.findall(text):
        if token in _OPENERS.values():
            unclosed.append(token)
        elif token in _OPENERS:
            if not unclosed or unclosed.pop() != _OPENERS[token]:
                return False
        elif token.endswith("}"):  # A string that never ends.
            return False
    return not unclosed
