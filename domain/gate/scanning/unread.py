"""Find a call that no rule could read, in what would otherwise pass as an answer."""

import re
from collections.abc import Iterator

from ..calls.checker import CallChecker
from ..syntax.markup import CANDIDATE, is_markup, may_have_markup
from ..syntax.source import ParseFailure, Source
from ..values.json import excerpt
from .broken import name_of_broken_call
from .prose import introduces_example, is_mention

_CODE = re.compile(r"(?<![`~])(`{3,}+|~{3,}+).*?\1|``[^\n]{1,500}?``|`[^`\n]{1,500}`", re.S)
_NAME = re.compile(r"[A-Za-z][\w.-]*+", re.A)
_LONGEST_TOKEN = 300
_CLOSER = re.compile(r"(?i)/|end|\A<\w+\|>")
_END_OF_CALL = re.compile(r"</(?P<name>(?:\w{1,20}:|｜\w{1,20}｜ ?)?(?:invoke|function))>|<\|close\|>call\b")
_BODY_FOLLOWS = re.compile(r"\s*+[{\[<]")
_CALL_FOLLOWS = re.compile(r">?\s*+(?P<name>[\w.-]{1,128}+)(?:\(| ?\{)")
_NAMED = re.compile(r"""\b(?:name|tool|function)=["']?(?P<name>[\w.-]++)""")
_HTML = re.compile(
    r"(?i)[abipqsu]|h\d|t[dht]|d[dt]|br|em|li|div|kbd|pre|var|code|form|meta|samp|span"
    r"|input|button|iframe|select|strong|textarea"
)


def unread_call(text: str, tools: CallChecker, *, after_call: bool, before_call: bool) -> ParseFailure | None:
    """The refusal of the text between two calls, or of a whole answer, if it is what is left of a call."""
    is_bare_name = after_call and before_call and text in tools.names
    if name := text if is_bare_name else name_of_broken_call(text, tools):
        message = "The call is damaged. Check its brackets and its quotes, and write it as you were shown."
        return ParseFailure("syntax", message, name=name)
    if not tools.names or not may_have_markup(text):
        return None
    text = _CODE.sub(" code ", text)
    unopened = _unopened_end(text)
    text = _without_wrapper(text, after_call, before_call)
    markup = unopened or next(_markup_in(text, tools), None)
    name = tool_named_in(text, tools) if markup else None
    if not markup or not (name or unopened) or introduces_example(markup.string[: markup.start()]):
        return None
    message = (
        f"The reply holds `{excerpt(markup[0])}`, which is markup that could not be read as a call. "
        "Write the call in the format that you were shown, or answer without markup."
    )
    return ParseFailure("unknown_markup", message, name=name)


def tool_named_in(text: str, tools: CallChecker) -> str | None:
    """The name may be spelled loosely, or be stuck to a tag that lacks its bracket."""
    for name in sorted((name for name in tools.names if name in text), key=len, reverse=True):
        if re.search(rf"(?:(?<![A-Za-z0-9])|(?<=_call)|(?<=_calls)){re.escape(name)}(?![A-Za-z0-9])", text):
            return name
    return next(filter(None, map(tools.find, _NAME.findall(text))), None)


def _unopened_end(text: str) -> re.Match[str] | None:
    """The tool's name was in the opening tag, and is lost with it."""
    end = _END_OF_CALL.search(text)
    if end is None or is_mention(Source(text), end, surely=False):
        return None
    return None if end["name"] and f"<{end['name']}" in text[: end.start()] else end


def _without_wrapper(text: str, after_call: bool, before_call: bool) -> str:
    """A tag that we do not know does no harm around a call that we do."""
    if after_call and (first := CANDIDATE.match(text)) and _CLOSER.search(first[0]):
        text = text[first.end() :]
    tags = [*CANDIDATE.finditer(text, max(0, len(text) - _LONGEST_TOKEN))] if before_call else []
    if tags and tags[-1].end() == len(text) and not _CLOSER.search(tags[-1][0]):
        text = text[: tags[-1].start()]
    return text


def _markup_in(text: str, tools: CallChecker) -> Iterator[re.Match[str]]:
    source = Source(text)
    for found in CANDIDATE.finditer(text):
        if found["tag"] and _HTML.fullmatch(found["tag"]):
            continue
        called = _CALL_FOLLOWS.match(text, found.end())
        is_before_call = called and tools.find(called["name"]) and not (found["closes"] or found["capitals"])
        if is_before_call or (_is_of_call(found, tools) and not is_mention(source, found, surely=False)):
            yield found


def _is_of_call(found: re.Match[str], tools: CallChecker) -> bool:
    if found["tag"] in tools.names:  # <weather city="Oslo"/>, or the end of <weather>...</weather>
        return bool(found["closes"]) or found[0].endswith("/>")
    if (named := _NAMED.search(found[0])) and named["name"] in tools.names:
        return True
    if not is_markup(found):
        return False
    # An opening tag by itself is as likely a placeholder or a type: `search <args>`, `List<Tool>`.
    text, end, is_opening = found.string, found.end(), found["tag"] and not found["closes"]
    return not is_opening or _BODY_FOLLOWS.match(text, end) is not None or text.startswith(tools.names, end)
