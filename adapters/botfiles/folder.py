"""Put together everything in a bot's folder."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ...application.toolbox import Toolbox
from ...domain.dialogue.bot import Bot
from ...domain.dialogue.checks.references import actions_named, unknown_actions, unknown_slots_and_flows
from ..files.faults import FileError
from ..files.nodes import Node
from ..files.validation import validate
from .actions import Actions, ExtraActions, load_actions
from .documents import with_documents
from .parts import main_file, read_parts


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

    def runnable(self) -> "BotFiles":
        """Itself, unless it names a slot, a flow or an action that does not exist."""
        findings = [*unknown_slots_and_flows(self.bot)]
        if self.loaded.names is not None:
            findings += unknown_actions(self.bot, self.loaded.names)
        if findings:
            raise FileError(self.root.at(finding.keys).fault(finding.message) for finding in findings)
        return self


def read_bot(path: str | PathLike[str], actions: ExtraActions = None) -> BotFiles:
    """The bot in a folder, or in one YAML file. `actions` adds to those of actions.py, or replaces them.

    Raises `FileError` with the file, line and remedy of each fault.
    """
    return read_files(path, actions).runnable()


def read_files(path: str | PathLike[str], actions: ExtraActions = None) -> BotFiles:
    """Like `read_bot`, but names that lead nowhere are let through."""
    root = read_parts(main_file(Path(path)))
    return _with_actions(with_documents(validate(Bot, root), root), root, actions)


def _with_actions(bot: Bot, root: Node, extra: ExtraActions) -> BotFiles:
    wanted = {name for _, name in actions_named(bot)}
    return BotFiles(bot, root, load_actions(root.source.path.parent, wanted, extra))
