"""Asking for a single reply, through the same gate as a loop's."""

from collections.abc import Callable

from ..jsonvalue import Json, JsonObject
from ..tools import ToolSpec
from .asking import Asker
from .choose_style import style_for
from .effects import Machine
from .judging import Expectations
from .ledger import Ledger
from .node import Task
from .settings import Settings
from .styles import Offer
from .transcript import Transcript


def ask_for(
    settings: Settings,
    ledger: Ledger,
    task: Task,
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
    transcript = Transcript(style_for(settings, Offer((), spec, accepts)), task, None)
    asker = Asker(ledger, transcript, Expectations(spec.name, or_text, check=check))
    proposal = yield from asker.propose(spec.name if force else None, "")
    return proposal.answer


def ask_text(settings: Settings, ledger: Ledger, task: Task) -> Machine[str]:
    """One plain reply; empty if the gate gave up. It is no step."""
    transcript = Transcript(style_for(settings, Offer(())), task, None)
    proposal = yield from Asker(ledger, transcript, Expectations()).propose(None, "")
    return proposal.answer or ""
