"""Asking for a single reply, through the same gate as a loop's."""

from collections.abc import Callable

from ..jsonvalue import Json, JsonObject
from ..machine.effects import Machine
from ..machine.node import Assignment
from ..tools import ToolSpec
from .asking import Asker
from .choose_style import style_for
from .judging import Expectations
from .ledger import Ledger
from .settings import Settings
from .styles import Offer
from .transcript import Transcript


def ask_for(
    settings: Settings,
    ledger: Ledger,
    task: Assignment,
    spec: ToolSpec,
    check: Callable[[Json], str | None] | None = None,
    *,
    accepts: JsonObject | None = None,
    force: bool = True,
    or_text: bool = False,
) -> Machine[JsonObject | str | None]:
    """The arguments of one call to `spec`, a plain reply if `or_text`, or None if the gate gave up.

    Unlike a loop's replies, it is no step.
    """
    expects = Expectations(spec.name, or_text, check=check)
    return _ask(settings, ledger, task, Offer((), spec, accepts), expects, spec.name if force else None)


def ask_for_several(
    settings: Settings,
    ledger: Ledger,
    task: Assignment,
    spec: ToolSpec,
    check: Callable[[Json], str | None],
    *,
    accepts: JsonObject | None = None,
) -> Machine[list[JsonObject]]:
    """The arguments of each call to `spec` in one reply, checked together; none if the gate gave up."""
    expects = Expectations(spec.name, check=check, several=True)
    return (yield from _ask(settings, ledger, task, Offer((), spec, accepts), expects, spec.name)) or []


def ask_text(settings: Settings, ledger: Ledger, task: Assignment) -> Machine[str]:
    """One plain reply; empty if the gate gave up. It is no step."""
    return (yield from _ask(settings, ledger, task, Offer(()), Expectations(may_be_empty=True), None)) or ""


def _ask(
    settings: Settings,
    ledger: Ledger,
    task: Assignment,
    offer: Offer,
    expects: Expectations,
    must_call: str | None,
) -> Machine[Json]:
    transcript = Transcript(style_for(settings, offer), task, None)
    proposal = yield from Asker(ledger, transcript, expects).propose(must_call, "")
    return proposal.answer
