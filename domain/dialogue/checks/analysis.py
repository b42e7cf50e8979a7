"""Run every check."""

from collections.abc import Iterable

from ...tools import ToolSpec
from ..bot.definition import Bot
from .examples import check_examples
from .findings import Finding
from .names import check_names
from .paths import Paths
from .references import unknown_slots_and_flows
from .routes import check_loops, check_reach
from .translations import check_translations
from .writes import check_writes


def check_bot(bot: Bot, actions: Iterable[ToolSpec]) -> list[Finding]:
    """What is wrong with a bot, given the actions that it has. `unknown_actions` tells which it lacks."""
    specs, paths = {spec.name: spec for spec in actions}, Paths(bot)
    findings = [
        *unknown_slots_and_flows(bot),
        *check_names(paths, specs),
        *check_reach(paths),
        *check_loops(paths),
        *check_writes(paths, specs),
        *check_translations(bot),
        *check_examples(bot),
    ]
    return list(dict.fromkeys(findings))
