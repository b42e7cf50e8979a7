"""The one pass over a reply.

Reasoning and calls are found together, from left to right: taking out the reasoning first would damage
arguments that mention its tags, and finding the calls first would run drafts. A step that needs more of a
stream raises `NeedMore` before it changes anything, so a stream and a whole text take the same steps.
"""

import re
from typing import assert_never

from ..calls.checker import CallChecker, WrittenCall
from ..dialects.dialect import Answer, End, Form, Reasoning, Section, Skip
from ..syntax.literals import LiteralReader
from ..syntax.markers import marker
from ..syntax.source import NeedMore, ParseFailure, Source, skip_space
from ..values.json import is_object
from .calls import FALSE_START, CallFinder, FormRead, OnlyShown
from .lexicon import Entry, Lexicon
from .output import Output
from .prose import is_mention
from .unread import tool_named_in

_FENCE = marker(r"`{3,}|~{3,}")
_CODE_SPAN = marker(r"``(?:[^`\n]|`[^`\n]){1,500}``|`[^`\n]{1,500}`")
_AFTER_SPARE_FENCE = marker(r"<[|｜]|\s|(?P<word>[\w.-]{1,128})")
_LINE_START = re.compile(r"\n[ \t*]{0,8}\Z")
_CLEAN_HEAD = re.compile(r'\s*+<tool_call>\s*+(\{"name": ?"([\w.-]++)", ?"arguments": ?)(?=\{)')
_CLEAN_TAIL = re.compile(r"(\})\s*+</tool_call>\s*+")
_SHORTEST_CUT_MARKER, _LONGEST_CUT_MARKER = 4, 200
IN_REASONING = (
    "The call is inside your reasoning, where it never runs. End the reasoning, then write the call."
)
_NO_CALL = "A call's opening marker is not followed by a call. Write the call as shown, with literal values."


class Scanner:
    """Applies a lexicon's rules to one reply, and writes what it finds to `out`."""

    def __init__(self, lexicon: Lexicon, tools: CallChecker, in_reasoning: bool = False) -> None:
        self.out = Output(tools)
        self.at: int = 0
        self.is_done = False
        self._lexicon = lexicon
        self._calls = CallFinder(self.out, lexicon.loose)
        self._source: Source
        self._block = lexicon.prefilled if in_reasoning else None
        self._reasoned_until = 0 if in_reasoning else None
        self._section: tuple[Section, str] | None = None
        """A section that has opened and still awaits its first call, with its marker."""
        self._inside: Section | None = None
        self._fence = ""
        self._at_start = True
        self._in_answer = False

    def scan(self, source: Source) -> None:
        """Read the rest of a text that has ended."""
        self.advance(source)
        self._finish()

    def advance(self, source: Source) -> None:
        """Go on from `at`, as far as the text decides."""
        self._source, text, end = source, source.text, len(source.text)
        try:
            while (at := self.at) < end and not self.is_done:
                if self._block:
                    self._reason(self._block)
                    continue
                self.at = cue = skip_space(text, at) if self._at_start else self._lexicon.cue.find(source, at)
                if cue > at:
                    self.out.say(text[at:cue])
                if cue < end:
                    self._read_cue(source, cue)
        except NeedMore:
            return

    def _read_cue(self, source: Source, at: int) -> None:
        """Apply the first rule that fits here. With none, what was looked at is text."""
        text, text_until, is_shown = source.text, at + 1, False
        declined: tuple[Form, re.Match[str]] | None = None
        is_open = source.ending == "open"
        for entry in self._lexicon.entries_at(text, at, self._at_start):
            if is_open and self._is_in_force(entry) and entry.marker.runs_out(text, at):
                raise NeedMore
            found = entry.marker.compiled.match(text, at)
            if found is None or not self._is_in_force(entry):
                continue
            if not isinstance(entry.rule, Form):
                if self._apply(entry, found):
                    return
                text_until, declined = max(text_until, found.end()), None
                break
            result = self._calls.read(source, entry, entry.rule, found, self._at_start)
            if isinstance(result, FormRead):
                self._after_call(entry.rule, result.end, result.error, found.start())
                return
            text_until = max(text_until, result.end)
            if isinstance(result, OnlyShown):
                is_shown = True
                break
            if entry.rule.marked and not self._lexicon.loose:
                declined = declined or (entry.rule, found)
        if not self._refuse_opening(declined):
            self._say_text(text_until, is_shown)

    def _is_in_force(self, entry: Entry) -> bool:
        """Whether the rule counts here, given any open fence, answer or section and the text before it."""
        rule = entry.rule
        if isinstance(rule, Section):
            return not self._fence and not self._in_answer
        if isinstance(rule, Form):
            if rule.within and rule.within != self._inside:
                return False
        elif isinstance(rule, End):
            return bool(self.out.outcomes) or not rule.after_call
        elif isinstance(rule, Skip):
            return not self._fence
        elif entry.is_closer:
            # A stray fence in reasoning must not hide its end. In an example, the opener is there too.
            return not self._fence or not marker(rule.opens).compiled.search(self.out.prose)
        if self._fence or self._in_answer:
            return False
        if self._at_start or rule.place == "anywhere":
            return True
        return rule.place == "line" and _LINE_START.search(self.out.prose[-9:]) is not None

    def _apply(self, entry: Entry, found: re.Match[str]) -> bool:
        """Act on any marker but a call's. False if it is only mentioned."""
        match rule := entry.rule:
            case Section():
                if is_mention(self._source, found, surely=False):
                    return False
                self._pass_section(rule, found[0], is_closer=entry.is_closer)
            case End():
                if not rule.after_call and is_mention(self._source, found, surely=True):
                    return False
                self._drop_the_rest(may_be_draft=rule.after_call)
                return True
            case Skip():
                self.out.start_part()
                self._in_answer = False
            case Answer():
                if rule.after_reasoning:
                    self.out.was_reasoning()
                self.out.start_part()
                self._in_answer = True
            case Reasoning():
                if is_mention(self._source, found, surely=True):
                    return False
                if entry.is_closer:
                    self._close_unopened(found)
                else:
                    self._block = rule
            case Form():
                return False
            case _:
                assert_never(rule)
        self.at += len(found[0]) or 1  # Even an empty match must move on.
        self._at_start = True
        return True

    def _pass_section(self, section: Section, written: str, *, is_closer: bool) -> None:
        if not is_closer:
            self._inside, self._section = section, (section, written)
            return
        if self._section:
            self.out.refuse(ParseFailure("syntax", _NO_CALL), self._section[1] + written)
        else:
            self.out.drop(written)
        self._inside = self._section = None

    def _reason(self, block: Reasoning) -> None:
        """Take the text as reasoning, up to and including the next marker that may end the block."""
        source, closes = self._source, marker(block.closes)
        start = closes.find(source, self.at)
        self.out.think(source.text[self.at : start])
        self.at = start
        found = closes.match(source, start) if start < len(source.text) else None
        if found and (block.is_label or not is_mention(source, found, surely=True)):
            self.at, self._block = found.end(), None
            self._reasoned_until = self._reasoned_until if block.is_label else self.at
            self.out.start_part()
        elif start < len(source.text):
            self.out.think(source.text[start])
            self.at += 1

    def _close_unopened(self, found: re.Match[str]) -> None:
        """Make reasoning of all before this closer. The prompt opened it, or a draft quoted its end."""
        if self._reasoned_until is None or self.out.outcomes:
            self.out.was_reasoning(self._source.text[self._reasoned_until : found.start()])
            self._calls = CallFinder(self.out, self._lexicon.loose)
            self._reasoned_until, self._fence, self._section, self._in_answer = found.end(), "", None, False

    def _after_call(self, form: Form, end: int, error: ParseFailure | None, start: int) -> None:
        if error and error.code != "truncated":
            end = self._or_end_of_reasoning(start, end)
        self.at, self._at_start, self._section = max(end, start + 1), True, None
        self.out.start_part()
        if form.last:
            self._drop_the_rest(may_be_draft=True)

    def _drop_the_rest(self, *, may_be_draft: bool) -> None:
        """Skip to the end of the text or, if that may be a draft, to the end of the reasoning."""
        end = len(self._source.text)
        self.at = self._or_end_of_reasoning(self.at, end, before="") if may_be_draft else end
        self.is_done = self.at == end

    def _or_end_of_reasoning(self, start: int, end: int, before: str = "\n") -> int:
        """`end`, or an earlier end of reasoning: the prompt may have opened a block, and this be a draft."""
        closer = marker(f"{before}(?:{self._lexicon.reasoning_end})").compiled
        found = closer.search(self._source.text, start, end) if self._reasoned_until is None else None
        return found.start() if found else end

    def _refuse_opening(self, declined: tuple[Form, re.Match[str]] | None) -> bool:
        """Report a marker that promised a call where there is none, or that was cut off itself."""
        source, text = self._source, self._source.text
        if self._is_cut_marker():
            error, closes = source.cut_off("inside the call's opening marker"), None
        elif self._section:
            error, closes = ParseFailure("syntax", _NO_CALL), self._section[0].closes
        elif declined and not is_mention(source, declined[1], surely=False):
            form, opened = declined
            error, closes = ParseFailure("syntax", _NO_CALL, name=opened.groupdict().get("name")), form.closes
        else:
            return False
        start = declined[1].end() if declined else self.at
        if again := self._false_start(start):
            end = again.end()
            if not declined and self._is_stray_word(again):
                self._say_until(end)
                self._at_start = True
                return True
        else:
            closer = marker(closes).compiled.search(text, start) if closes else None
            if closer is None:
                source.wait()
            end = self._or_end_of_reasoning(start, closer.end() if closer else len(text))
        self.out.refuse(error, (self._section[1] if self._section else "") + text[self.at : end])
        self.at, self._at_start, self._section = max(end, self.at + 1), True, None
        return True

    def _false_start(self, start: int) -> re.Match[str] | None:
        """What lies before a fresh opening marker, if that cannot be inside the value of an argument."""
        source = self._source
        found = FALSE_START.match(source, start)
        if found is None or found.end() == self.at:
            return None
        entries = self._lexicon.entries_at(source.text, found.end())
        is_fresh = any(entry.opens_call and entry.marker.match(source, found.end()) for entry in entries)
        return found if is_fresh else None

    def _is_stray_word(self, found: re.Match[str]) -> bool:
        """Whether words between a section's marker and its first call are no attempt at a call themselves."""
        opens_again = self._section is None or found.string.startswith(self._section[1], found.end())
        return not (opens_again or found["opening"] or tool_named_in(found[0], self.out.tools))

    def _is_cut_marker(self) -> bool:
        """Whether the text ends in the middle of a marker that opens a call."""
        source = self._source
        left = len(source.text) - self.at
        if source.ending in ("open", "stop") or left > _LONGEST_CUT_MARKER:
            return False
        rest = source.text[self.at :]
        if source.ending == "unknown" and rest[0] not in "<[]" and "<|" not in rest:
            return False  # An answer may well end in a word such as "Action".
        entries = self._lexicon.entries_at(source.text, self.at, self._at_start)
        return (left >= _SHORTEST_CUT_MARKER or self._section is not None) and any(
            entry.opens_call and entry.marker.prefix and entry.marker.runs_out(source.text, self.at)
            for entry in filter(self._is_in_force, entries)
        )

    def _say_text(self, end: int, is_shown: bool) -> None:
        """Release what no rule took. Markers inside code are examples, so code is passed over."""
        source = self._source
        if source.text[self.at] in "`~" and not self._lexicon.loose:
            if (fence := _FENCE.match(source, self.at)) and self._is_spare_fence(fence):
                end = fence.end()
            elif fence:
                if fence[0].startswith(self._fence):  # A shorter fence inside a longer one is content.
                    self._fence = "" if self._fence else fence[0]
                end = fence.end()
            elif not self._fence and (span := _CODE_SPAN.match(source, self.at)):
                end = span.end()
        self._at_start = False
        self._say_until(end, is_shown)

    def _is_spare_fence(self, fence: re.Match[str]) -> bool:
        """Whether the fence is left over from a call. As the start of code, it would hide the next call."""
        if not self._at_start or not self.out.outcomes:
            return False
        follows = _AFTER_SPARE_FENCE.match(self._source, fence.end())
        if follows is None or (follows["word"] and follows["word"] not in self.out.tools.names):
            return False
        return fence.string[fence.start() - 1] == ">" or not follows[0].isspace()

    def _say_until(self, end: int, is_shown: bool = False) -> None:
        if end > self.at:
            self.out.say(self._source.text[self.at : end], is_shown=is_shown)
            self.at = end

    def _finish(self) -> None:
        """Refuse what the end of the text leaves open: a section, or reasoning with no answer after it."""
        source = self._source
        self.out.end_passage()
        if self._section:
            error = ParseFailure("syntax", _NO_CALL) if self.is_done else source.cut_off("before the call")
            self.out.refuse(error, self._section[1])
        elif self._block and self.out.is_empty:
            if self._block.is_label and source.ending != "cut" and not self._has_draft():
                self.out.was_answer()
            elif source.ending == "cut" or (source.ending == "unknown" and not self._has_draft()):
                self.out.refuse(source.cut_off("inside the reasoning"), "")
        if self.out.is_empty and self._has_draft():
            self.out.refuse(ParseFailure("call_in_reasoning", IN_REASONING), self.out.reasoning)
        self._section, self._block, self.is_done = None, None, True

    def _has_draft(self) -> bool:
        return holds_call(self.out.reasoning, self._lexicon, self.out.tools)


def holds_call(reasoning: str, lexicon: Lexicon, tools: CallChecker) -> bool:
    """Whether the reasoning would give a call or a refusal if it were the answer."""
    if not reasoning:
        return False
    scanner = Scanner(lexicon, tools)
    scanner.advance(Source(reasoning))
    return bool(scanner.out.outcomes)


def clean_call(text: str) -> WrittenCall | None:
    """The commonest reply by far, one clean Hermes call, as a scan would find it; None for any other text."""
    head = _CLEAN_HEAD.match(text)
    if head is None:
        return None
    reader = LiteralReader(Source(text), head.end())
    arguments = reader.strict(depth=1)
    tail = _CLEAN_TAIL.fullmatch(text, reader.at)
    if tail is None or not is_object(arguments):
        return None
    return WrittenCall(head[2], arguments, set(), text[head.start(1) : tail.end(1)])
