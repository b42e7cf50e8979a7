"""Read one call from its opening marker to its closing one."""

import re
from dataclasses import dataclass

from ..calls.checker import WrittenCall
from ..dialects.dialect import Form
from ..grammars.site import CallSite
from ..grammars.tags import Tags
from ..syntax.literals import end_of_broken, skip_space
from ..syntax.markers import marker
from ..syntax.source import ParseFailure
from ..values.json import excerpt

# What is left over when a stray quote or brace has ended the arguments too early.
_DEBRIS = marker(
    r"""[ \t]*["'{]|[\s}\]]{0,40},?\s*["'][^"'\n]{1,100}["']\s*:|[^\n<\[`]{0,200}["']\s?\}"""
    r"| ?[*+] ?[\d\[]"  # Or when the calls are part of an expression, such as `[...] * 3`.
)
_SPARE_BRACKETS = marker(r"(?:\s*[}\]]){1,4}")


@dataclass(slots=True)
class Attempt:
    """What was read in a form: whole calls, damage, or both."""

    calls: list[WrittenCall]
    error: ParseFailure | None
    end: int

    @property
    def names(self) -> list[str | None]:
        return [*(call.name for call in self.calls), *([self.error.name] if self.error else [])]


@dataclass(frozen=True, slots=True)
class NotThisForm:
    """The text up to `end` holds no call in this form, though another form may fit it."""

    end: int


@dataclass(frozen=True, slots=True)
class OnlyShown:
    """A call that is shown and not made. No other form should take it."""

    end: int


def attempt(form: Form, opened: re.Match[str], site: CallSite) -> Attempt | NotThisForm:
    try:
        if not form.grammar.read(site):
            return NotThisForm(site.at)
        _close(form, site)
    except ParseFailure as error:
        error.name = site.name or error.name
        whole = site.calls if error.code == "truncated" else []
        return Attempt(whole, error, max(error.at, site.at))
    for call in site.calls:
        call.raw = call.raw or site.source.text[opened.start() : site.at]
        call.id = call.id or opened.groupdict().get("id")
    return Attempt(site.calls, None, site.at)


def end_of_damage(form: Form, opened: re.Match[str], site: CallSite, error: ParseFailure) -> int:
    """Where reading may go on after a damaged call. In doubt, nowhere: its strings may quote other calls."""
    text = site.source.text
    closer = site.closes.compiled if site.closes and site.marked else None
    if error.code == "truncated":
        return len(text)
    if isinstance(form.grammar, Tags):
        found = closer.search(text, max(error.at, opened.end())) if closer else None
        end = found.end() if found else None
    else:
        end = end_of_broken(text, opened.end(), closer)
    if end is None or end < error.at:
        site.source.wait()
        return len(text)
    return end


def _close(form: Form, site: CallSite) -> None:
    source = site.source
    if _take_closer(site):
        return
    if form.marked or form.place == "start":
        if _DEBRIS.match(source, site.at):
            debris = excerpt(source.text[site.at : site.at + 40].strip())
            message = f"Found `{debris}` after the end of the call. Check its brackets and its quotes."
            error = ParseFailure("syntax", message, site.at)
            error.name = site.calls[-1].name if site.calls else None
            raise error
        if spare := _SPARE_BRACKETS.match(source, site.at):
            site.at = spare.end()
            _note(site, "outer_brace")
            if _take_closer(site):
                return
    if site.closes and form.marked and not site.closes.pattern.startswith("(?="):
        _note(site, "missing_closer")
        if site.closes.runs_out(source.text, skip_space(source.text, site.at)):
            site.at = len(source.text)


def _take_closer(site: CallSite) -> bool:
    if site.closes is None:
        return False
    found = site.closes.match_whole(site.source, skip_space(site.source.text, site.at))
    site.at = found.end() if found else site.at
    return found is not None


def _note(site: CallSite, repair: str) -> None:
    for call in site.calls:
        call.repairs.add(repair)
