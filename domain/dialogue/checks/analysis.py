"""Run every check."""

from collections.abc import Iterable

from ...tools import ToolSpec
from ..bot.definition import Bot
from .findings import Finding
from .paths import Paths
from .references import check_names, unknown_slots_and_flows
from .routes import check_loops, check_reach, check_writes
from .texts import check_examples, check_translations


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
