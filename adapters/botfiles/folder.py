"""Put together everything in a bot's folder."""

import re
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass
from itertools import chain, filterfalse, islice
from os import PathLike
from pathlib import Path
from typing import Self

from ...application.toolbox import Toolbox
from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.checks.analysis import check_bot
from ...domain.dialogue.checks.findings import Finding
from ...domain.dialogue.checks.references import actions_named, unknown_actions, unknown_slots_and_flows
from ..files.faults import FileError
from ..files.nodes import Node
from ..files.validation import validate
from .actions import Actions, ExtraActions, load_actions
from .documents import with_documents
from .parts import main_file, read_parts

_MOST_REPORTED = 100  # Each looks through every known name for the closest.
_ALLOW = re.compile(r"#\s*allow:([\w ,]+)$")


@dataclass(frozen=True, slots=True)
class BotFiles:
    bot: Bot
    root: Node
    """The YAML files as one, to look up the file and line of any part of the bot."""
    loaded: Actions

    @property
    def actions(self) -> Toolbox:
        return self.loaded.toolbox

    @property
    def folder(self) -> Path:
        return self.root.source.path.parent

    def afresh(self, actions: ExtraActions = None) -> "BotFiles":
        """The same bot with actions.py run again, so that its data is as it was at the start."""
        return _with_actions(self.bot, self.root, actions)

    def findings(self, assumed: Collection[str] = ()) -> list[Finding]:
        """All that the checks find, in the order of the files. `assumed` actions will come from the host."""
        found = [*self._unknown_actions(assumed), *check_bot(self.bot, self.actions.known)]
        return sorted(filterfalse(self.allows, found), key=lambda each: astuple(self.node_of(each).place()))

    def allows(self, finding: Finding) -> bool:
        """Whether its line has a comment such as `# allow: unconfirmed_write`."""
        comment = _ALLOW.search(self.node_of(finding).line_text)
        return comment is not None and finding.code in comment[1]

    def node_of(self, finding: Finding) -> Node:
        node = self.root.at(finding.keys)
        return next((each for _, each in node.scalars() if each.content == finding.about), node)

    def runnable(self, assumed: Collection[str] = ()) -> Self:
        """Itself, unless it names a slot, a flow or an action that does not exist."""
        unknown = chain(unknown_slots_and_flows(self.bot), self._unknown_actions(assumed))
        if findings := list(islice(unknown, _MOST_REPORTED)):
            raise FileError(self.node_of(finding).fault(finding.message) for finding in findings)
        return self

    def _unknown_actions(self, assumed: Collection[str]) -> Iterable[Finding]:
        names = self.loaded.names
        return () if names is None else unknown_actions(self.bot, {*names, *assumed})


def read_bot(path: str | PathLike[str], actions: ExtraActions = None) -> BotFiles:
    """The bot in a folder, or in one YAML file. `actions` adds to those of actions.py, or replaces them.

    Raises `FileError` with the file, line and remedy of each fault.
    """
    return read_unchecked(path, actions).runnable()


def read_unchecked(path: str | PathLike[str], actions: ExtraActions = None) -> BotFiles:
    """Like `read_bot`, but names that lead nowhere are let through."""
    root = read_parts(main_file(Path(path)))
    return _with_actions(with_documents(validate(Bot, root, labels="choices"), root), root, actions)


def _with_actions(bot: Bot, root: Node, extra: ExtraActions) -> BotFiles:
    wanted = {name for _, name in actions_named(bot)}
    return BotFiles(bot, root, load_actions(root.source.path.parent, wanted, extra))
