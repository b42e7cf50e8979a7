"""Read a form from its opening marker to its closing one, and decide: a call, a refusal, or only text."""

import re
from dataclasses import dataclass, replace

from ...jsonvalue import dump_json
from ...tools import ToolCall
from ..calls.checker import WrittenCall
from ..dialects.dialect import Form
from ..grammars.elements import Elements
from ..grammars.site import CallSite, ended_early
from ..grammars.tags import Tags
from ..syntax.literals import end_of_broken
from ..syntax.markers import marker
from ..syntax.source import ParseFailure, Source, skip_space
from ..values.json import canonical, excerpt, is_object, show
from ..values.reading import FINAL_ANSWER
from .lexicon import Entry
from .output import Output
from .prose import introduces_example, is_in_sentence, is_led_up_to, is_taken_back, placeholder_in

_LONGEST_STRAY = 60
_NO_ARGUMENTS = "The call stops after the tool's name. Write it in full."
_NOTHING_MORE = marker(r"\s*\Z")
_FINAL_ANSWER = re.compile(FINAL_ANSWER.replace(" ", "[ _]?"), re.I)

_MEMBER = r"""[\w$.-]{1,100}+(?:["'] ?:|:(?:<\|"|<escape>|[\d\[{-]|true|false))"""
"""A key, with the start of its value, that has lost the quote or bracket before it."""
# What is left over when a stray quote or brace has ended the arguments too early.
_DEBRIS = marker(
    r"""[ \t]*["'{]|[\s}\]]{0,40},?\s*+["'][^"'\n]{1,100}["']\s*:|[^\n<\[`]{0,200}["']\s?\}"""
    r"|[}\]]{0,4},[\w$.-]{1,100}[:=]"
    f"|{_MEMBER}"
    r"| ?[*+] ?[\d\[]"  # Or when the calls are part of an expression, such as `[...] * 3`.
)
_ARGUMENTS = marker(
    r"\s*(?:(?:\d{0,9}<\|\w{1,30}\|>|(?:```)?json)\s*)?"
    r"(?:\{|(?:<(?!/)|[\w-]{1,100}</)[^<>]{0,20}(?:\|>)?(?:param|arg)"
    f'|"?{_MEMBER})'
)
_SPARE_BRACKETS = marker(r"(?:\s*[}\]]){1,4}")

FALSE_START = marker(
    r"""\s*+(?P<opening><[^<>\n]{1,200}+>?|\[?\{\s*+(?:"name"\s*+:?\s*+(?:"[\w.-]*+"?,?)?)?)?"""
    r"""(?:[^<>{}()\[\]"“`='/#]|(?<=\w)'|/(?![/*])|(?:/(?=/)|#)(?=[^<\[\]\n]{0,200}+\n)){0,200}+(?=[<\[\]])"""
)
"""An opening that the model gave up before any argument, and its words until the next marker.

No comment may be open there: the marker would be part of it, and each of many would be read to the end.
"""


@dataclass(slots=True)
class FormRead:
    """What was read in a form: whole calls, damage, or both."""

    calls: list[WrittenCall]
    error: ParseFailure | None
    end: int

    @property
    def names(self) -> list[str | None]:
        return [each.name for each in ([*self.calls, self.error] if self.error else self.calls)]


@dataclass(slots=True)
class NotThisForm:
    """The text up to `end` holds no call in this form, though another form may fit it."""

    end: int


@dataclass(slots=True)
class OnlyShown:
    """A call that is shown and not made. No other form should take it."""

    end: int


class CallFinder:
    """Reads forms into the output. It writes nothing until it needs no more of the stream."""

    def __init__(self, output: Output, loose: bool) -> None:
        self._out, self._tools, self._loose = output, output.tools, loose
        self._made: dict[str, Form | None] = {}
        """The form in which each call was first made, by the call's meaning."""
        self._latest: list[WrittenCall] = []
        """Calls in `_latest_form` that are not yet in `_made`, as most answers never need it."""
        self._latest_form: Form | None = None
        self._has_block = False
        self._was_closed = True

    def read(
        self, source: Source, entry: Entry, form: Form, opened: re.Match[str], at_start: bool
    ) -> FormRead | NotThisForm | OnlyShown:
        """Read the form that has `opened`. Only a `FormRead` is written to the output."""
        closes = marker(form.closes) if form.closes else None
        groups, at = opened.groupdict(), opened.end()
        name = groups.get("name")
        site = CallSite(source, at, self._tools, entry.marker, closes, name, form.marked, self._loose, [])
        result = _read_form(form, site, opened.start(), groups.get("id"))
        if isinstance(result, NotThisForm):
            return result
        if not result.error and self._out.outcomes and self._is_stray_opener(site, at):
            result = FormRead([], ParseFailure("syntax", _NO_ARGUMENTS, result.end, name), result.end)
        is_call = form.marked or self._is_call(result, source, entry, opened, at_start)
        if result.error and (is_call or self._tools.find(result.error.name)):
            result.end = _end_of_damage(form, opened, site, result.error)
        elif result.error and self._loose and result.end - opened.start() < _LONGEST_STRAY:
            result.end = opened.start()  # A stray bracket may stand before a real call.
        if not is_call:
            return NotThisForm(result.end)
        if not self._is_meant(form, result, source):
            return OnlyShown(result.end)
        self._was_closed = closes is None or site.closed_at is not None or result.error is not None
        self._record(result, entry, form, source.text[opened.start() : result.end])
        return result

    def _is_stray_opener(self, site: CallSite, body: int) -> bool:
        """Whether an empty call may be only an opening marker that stands in place of a closing one."""
        if not (site.name and site.closes) or (self._was_closed and site.closed_at):
            return False
        return skip_space(site.source.text, body) >= (site.closed_at or site.at)

    def _stands_alone(self, opened: re.Match[str], at_start: bool) -> bool:
        """Whether a list or object opens the reply or, for a chat model, a line of it."""
        is_placed = at_start or (self._loose and not is_in_sentence(self._out.prose))
        return is_placed and opened.string.startswith(("[", "{", "`"), opened.end())

    def _is_whole_reply(self, result: FormRead, source: Source) -> bool:
        """Whether, for a chat model, calls with arguments are followed by nothing else."""
        has_arguments = any(call.arguments for call in result.calls)
        return self._loose and has_arguments and _NOTHING_MORE.match(source, result.end) is not None

    def _is_call(
        self, result: FormRead, source: Source, entry: Entry, opened: re.Match[str], at_start: bool
    ) -> bool:
        """Whether a form that ordinary text can take too holds a call, if only to an unknown tool."""
        names = result.names
        if any(map(self._tools.find, names)) or any(map(self._is_final_answer, names)):
            return True
        if entry.is_foreign or opened.groupdict().get("name") is not None:
            return False
        if not (self._stands_alone(opened, at_start) or (at_start and self._is_whole_reply(result, source))):
            return False
        if error := result.error:
            return error.code == "truncated" and (source.ending == "cut" or any(names))
        return any(is_object(call.arguments) for call in result.calls)

    def _is_meant(self, form: Form, result: FormRead, source: Source) -> bool:
        """Whether the words around a call let it stand, and do not make it an example or take it back."""
        prose = self._out.prose
        if not self._loose or (form.marked and "`" not in prose[-40:]):
            return not prose or not introduces_example(prose)
        is_damaged = result.error is not None and result.error.code != "truncated"
        in_sentence = is_in_sentence(prose)
        if in_sentence and (self._has_block or is_damaged):
            return False
        if is_damaged and prose.endswith("`"):  # A signature, in a list that explains the tools.
            return False
        unused = set(self._tools.names) - {self._tools.find(name) for name in result.names}
        if not is_led_up_to(prose, unused, follows_call=self._follows_call(unused)):
            return False
        return not is_taken_back(source, result.end, unused, in_sentence=in_sentence)

    def _follows_call(self, unused: set[str]) -> bool:
        """Whether a call came before. A refused one to the same tool does not count: this may correct it."""
        last = self._out.outcomes[-1] if self._out.outcomes else None
        return last is not None and (isinstance(last, ToolCall) or last.name in unused)

    def _is_final_answer(self, name: str | None) -> bool:
        return name is not None and not self._tools.find(name) and _FINAL_ANSWER.fullmatch(name) is not None

    def _record(self, result: FormRead, entry: Entry, form: Form, raw: str) -> None:
        """Write the calls, the answer or the refusal to the output."""
        calls = self._without_echoes(result.calls, form)
        if self._loose:
            self._has_block = self._has_block or (not result.error and not is_in_sentence(self._out.prose))
            self._out.prose = ""  # The words so far were about this call, even if it is a repetition.
        answers: list[WrittenCall] = []
        for call in calls:
            if self._loose and not form.marked and (key := placeholder_in(call.arguments)):
                message = f"{show(key)} holds a placeholder. Give its real value."
                self._out.refuse(ParseFailure("not_literal", message, name=call.name), call.raw or raw)
            elif self._is_final_answer(call.name):
                answers.append(call)
            else:
                if entry.is_foreign:
                    call.repairs.add("dialect_drift")
                call.raw = call.raw or raw
                self._out.call(call)
        if answers and all(self._is_final_answer(call.name) for call in calls):
            for answer in answers:
                self._answer(answer)
        if result.error:
            result.error.name = None if self._is_final_answer(result.error.name) else result.error.name
            self._out.refuse(result.error, raw)

    def _without_echoes(self, calls: list[WrittenCall], form: Form) -> list[WrittenCall]:
        """Drop calls that echo earlier ones. Only a list, or the same marker again, asks for one twice."""
        if self._made or (self._latest and (self._latest_form is not form or not form.marked)):
            while self._latest:
                self._made.setdefault(self._meaning(self._latest.pop()), self._latest_form)
            may_repeat = (None, form) if form.marked else (None,)
            calls = [call for call in calls if self._made.get(self._meaning(call)) in may_repeat]
        self._latest += calls
        self._latest_form = form
        return calls

    def _meaning(self, call: WrittenCall) -> str:
        """Equal for calls that are equal once repaired, as one form writes `3` where another writes `"3"`."""
        checked = self._tools.check(replace(call, repairs=set()), "")
        arguments = checked.arguments if isinstance(checked, ToolCall) else call.arguments
        return canonical([self._tools.find(call.name) or call.name, arguments or {}])

    def _answer(self, call: WrittenCall) -> None:
        self._out.was_reasoning()
        given = call.arguments
        text = given if isinstance(given, str) else "" if given is None else dump_json(given)
        self._out.say(text, is_shown=True)


def _read_form(form: Form, site: CallSite, start: int, call_id: str | None) -> FormRead | NotThisForm:
    try:
        if not form.grammar.read(site):
            return NotThisForm(site.at)
        if site.closed_at is None:
            _close(form, site)
        _require_no_late_arguments(site)
    except ParseFailure as error:
        error.name = site.name or error.name
        whole = site.calls if error.code == "truncated" else []
        return FormRead(whole, error, max(error.at, site.at))
    for call in site.calls:
        call.raw = call.raw or site.source.text[start : site.at]
        call.id = call.id or call_id
    return FormRead(site.calls, None, site.at)


def _end_of_damage(form: Form, opened: re.Match[str], site: CallSite, error: ParseFailure) -> int:
    """Where reading may go on after a damaged call. In doubt, nowhere: its strings may quote other calls."""
    text = site.source.text
    closer = site.closes.compiled if site.closes and site.marked else None
    given_up = FALSE_START.match(site.source, opened.end()) if site.marked and site.opens.prefix else None
    opening = given_up and given_up["opening"]
    in_value = opening and isinstance(form.grammar, Tags) and re.match(form.grammar.key, opening)
    if given_up and opening and not in_value and site.opens.match(site.source, given_up.end()):
        return given_up.end()
    if error.code == "truncated":
        return len(text)
    if isinstance(form.grammar, Tags | Elements):
        found = closer.search(text, max(error.at, opened.end())) if closer else None
        end = found.end() if found else None
    else:
        end = end_of_broken(text, opened.end(), closer)
    if end is None or end < error.at:
        site.source.wait()
        return len(text)
    return end


def _close(form: Form, site: CallSite) -> None:
    """Move past the closing marker, or note the repair of doing without. Refuse debris in its place."""
    source = site.source
    if _take_closer(site):
        return
    if form.marked or form.place == "start":
        if _DEBRIS.match(source, site.at):
            debris = excerpt(source.text[site.at : site.at + 40].strip())
            message = f"Found `{debris}` after the end of the call. Check its brackets and its quotes."
            raise ParseFailure("syntax", message, site.at, site.calls[-1].name if site.calls else None)
        if spare := _SPARE_BRACKETS.match(source, site.at):
            site.at = spare.end()
            _note_repair(site, "outer_brace")
            if _take_closer(site):
                return
    if site.closes and form.marked and not site.closes.pattern.startswith("(?="):
        _note_repair(site, "missing_closer")
        if site.closes.runs_out(source.text, skip_space(source.text, site.at)):
            site.at = len(source.text)


def _require_no_late_arguments(site: CallSite) -> None:
    """Refuse a call that only looks empty, because a marker is doubled or comes before its arguments."""
    given = site.calls[-1].arguments if site.name and site.calls else True
    if given:
        return
    takes_any = bool(site.tools.parameters(site.name))
    follows = (given is None or (given == {} and takes_any)) and _ARGUMENTS.match(site.source, site.at)
    if follows and not _is_before_another(site):
        raise ended_early(site.at)
    opens_again = site.closes is None and site.opens.prefix and marker(re.escape(site.opens.prefix))
    if given is None and takes_any and opens_again and opens_again.match_whole(site.source, site.at):
        raise ParseFailure("syntax", _NO_ARGUMENTS, site.at)


def _is_before_another(site: CallSite) -> bool:
    """Whether a closed call is followed by the opening of the next, whose name and id can look like a key."""
    return bool(
        site.closed_at
        and site.opens.prefix
        and site.opens.match(site.source, skip_space(site.source.text, site.at))
    )


def _take_closer(site: CallSite) -> bool:
    if site.closes is None:
        return False
    found = site.closes.match_whole(site.source, skip_space(site.source.text, site.at))
    if found:
        site.closed_at, site.at = found.span()
    return found is not None


def _note_repair(site: CallSite, repair: str) -> None:
    for call in site.calls:
        call.repairs.add(repair)
