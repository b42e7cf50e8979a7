"""Find a call that no rule could read, in what would otherwise pass as an answer."""

import re
from collections.abc import Collection, Iterator

from ..calls.checker import CallChecker
from ..calls.wrappers import ARGUMENT_KEYS
from ..syntax.markup import CANDIDATE, is_markup, may_have_markup
from ..syntax.source import ParseFailure, Source, skip_space
from ..values.json import excerpt
from .broken import name_of_broken_call
from .prose import introduces_example, is_mention

_CODE = re.compile(
    r"(?<![`~])(`{3,}+|~{3,}+).*?\1|``[^\n]{1,500}?``|`[^`\n]{1,500}`"
    r"|:\n(?:\n++ {4}[^\n]*+)++|/// [^\n]*+"  # An indented block, and a comment that documents code.
    r"|<html\b.*?(?:</html>|\Z)|<\?xml .*",
    re.S,
)
_NAME = re.compile(r"[A-Za-z][\w.-]*+", re.A)
_LONGEST_TOKEN = 300
_CLOSER = re.compile(r"(?i)/|end|\A<\w+\|>")
_END_OF_CALL = re.compile(r"</(?P<name>(?:\w{1,20}:|｜\w{1,20}｜ ?)?(?:invoke|function))>|<\|close\|>call\b")
_BODY_FOLLOWS = re.compile(r"\s*+(?:[{<`]|\[(?![A-Z]++\]))")
_CALL_FOLLOWS = re.compile(
    r""">?\s*+(?P<object>\[?\s*+\{\s*+"name": ?")?(?P<name>[\w.-]{1,128}+)"""
    r"""(?(object)",\s*+"(?:arg|param)|(?:\(| ?\{))"""
)
_ATTRIBUTE = re.compile(r" ([\w-]++)=")
_CONTENT = re.compile(r"\s*+(?:<(?P<child>[\w-]++)|(?P<object>\{)|(?P<text>[^<]))?")
_NAMED = re.compile(r"""\b(?:name|tool|function)=["']?(?P<name>[\w.-]++)""")
_HTML = re.compile(
    r"(?i)[abipqsu]|h\d|t[dht]|d[dt]|br|em|li|div|kbd|pre|var|code|form|meta|samp|span"
    r"|input|label|title|button|iframe|option|script|select|strong|summary|textarea"
)


def unread_call(text: str, tools: CallChecker, *, after_call: bool, before_call: bool) -> ParseFailure | None:
    """The refusal of the text between two calls, or of a whole answer, if it is what is left of a call."""
    is_bare_name = after_call and before_call and text in tools.names
    if name := text if is_bare_name else name_of_broken_call(text, tools):
        message = "The call is damaged. Check its brackets and its quotes, and write it as you were shown."
        return ParseFailure("syntax", message, name=name)
    if not tools.names or not may_have_markup(text):
        return None
    prose = _CODE.sub(" code ", text)
    unopened = _unopened_end(prose)
    markup = unopened or next(_markup_in(_without_wrapper(prose, after_call, before_call), tools), None)
    name = tool_named_in(text, tools) if markup else None
    if not markup or not (name or unopened) or introduces_example(markup.string[: markup.start()]):
        return None
    message = (
        f"The reply holds `{excerpt(markup[0])}`, which is markup that could not be read as a call. "
        "Write the call in the format that you were shown, or answer without markup."
    )
    return ParseFailure("unknown_markup", message, name=name)


def tool_named_in(text: str, tools: CallChecker) -> str | None:
    """A tool that the text names, even in a loose spelling or stuck to a tag that lacks its bracket."""
    for name in sorted((name for name in tools.names if name in text), key=len, reverse=True):
        if re.search(rf"(?:(?<![A-Za-z0-9])|(?<=_call)|(?<=_calls)){re.escape(name)}(?![A-Za-z0-9])", text):
            return name
    return next(filter(None, map(tools.find, _NAME.findall(text))), None)


def _unopened_end(text: str) -> re.Match[str] | None:
    """A call's closing tag that has lost its opening one, and the tool's name with it."""
    end = _END_OF_CALL.search(text)
    if end is None or is_mention(Source(text), end, surely=False):
        return None
    return None if end["name"] and f"<{end['name']}" in text[: end.start()] else end


def _without_wrapper(text: str, after_call: bool, before_call: bool) -> str:
    """The text without a tag that only wraps the call next to it. That does no harm, even if unknown."""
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
    """Whether a tag or token looks like a part of a call."""
    if (name := re.sub(r"\A\w+:", "", found["tag"] or "")) in tools.names:
        return _holds_arguments(found, tools.parameters(name))
    if (named := _NAMED.search(found[0])) and named["name"] in tools.names:
        return True
    if not is_markup(found):
        return False
    # An opening tag by itself is as likely a placeholder or a type: `search <args>`, `List<Tool>`.
    text, start, end = found.string, found.start(), found.end()
    if found["closes"] or not (found["tag"] or found["capitals"]) or found[0].startswith(("[/", "[END")):
        return True
    is_named = text.startswith(tools.names, skip_space(text, end))
    is_whole_line = text[start - 1 : start] in "\n" and text.startswith(f"<{found['tag']}>\n", start)
    return bool(is_named or is_whole_line or _BODY_FOLLOWS.match(text, end))


def _holds_arguments(found: re.Match[str], parameters: Collection[str]) -> bool:
    """Whether an element that is named like a tool is a call, and not a field such as `<uptime>4 days`."""
    if found["closes"]:
        return False
    if found[0].endswith("/>") or any(key in parameters for key in _ATTRIBUTE.findall(found[0])):
        return True
    content = _CONTENT.match(found.string, found.end())
    if content is None or content["object"] or content["child"] in (*parameters, *ARGUMENT_KEYS):
        return content is not None
    is_closed = found.string.startswith(f"</{found['tag']}>", found.string.find("<", found.end()))
    return is_closed and (bool(parameters) or not content["text"])
