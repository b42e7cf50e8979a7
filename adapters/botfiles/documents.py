"""The Markdown that knowledge topics answer from."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from ...domain.dialogue.bot.definition import Bot, KnowledgeIntent
from ..files.faults import FileError
from ..files.nodes import Node
from ..files.text import read_text
from .parts import files_under

_SUFFIXES = (".md", ".markdown", ".txt")


def with_documents(bot: Bot, root: Node) -> Bot:
    """The bot with its documents read, and each topic's folders and patterns spelled out as files."""
    library = _Library(root.source.path.parent)
    knowledge = {
        name: library.spelled_out(intent, root.at(("knowledge", name, "documents")))
        for name, intent in bot.knowledge.items()
    }
    return bot.model_copy(update={"knowledge": knowledge, "documents": library.texts})


class _Library:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.texts: dict[str, str] = {}

    def spelled_out(self, intent: KnowledgeIntent, node: Node) -> KnowledgeIntent:
        if isinstance(intent.documents, dict):
            documents = {language: self._read(paths, node) for language, paths in intent.documents.items()}
        else:
            documents = self._read(intent.documents, node)
        return intent.model_copy(update={"documents": documents})

    def _read(self, patterns: Sequence[str], node: Node) -> tuple[str, ...]:
        paths = (path for pattern in patterns for path in self._find(pattern, node))
        names = {path.relative_to(self._folder).as_posix(): path for path in paths}
        for name, path in names.items():
            if name not in self.texts:
                self.texts[name] = read_text(path)
        return tuple(names)

    def _find(self, pattern: str, node: Node) -> list[Path]:
        line = next((each for _, each in node.scalars() if each.content == pattern), node)
        relative = PurePosixPath(pattern.replace("\\", "/"))
        if relative.is_absolute() or ".." in relative.parts or Path(relative).drive:
            raise FileError([line.fault(f"{pattern!r} is outside the bot's folder. Copy or link it there.")])
        try:
            found = self._matches(relative)
        except (OSError, ValueError):  # Too long a name, or a pattern that pathlib refuses.
            found = []
        if not found:
            remedy = "Give a Markdown file, a folder of them or a pattern, starting from the bot's folder."
            raise FileError([line.fault(f"No document matches {pattern!r}. {remedy}")])
        return found

    def _matches(self, relative: PurePosixPath) -> list[Path]:
        exact = self._folder / relative
        if exact.is_file():
            return [exact]
        found: list[Path] = []
        for path in [exact] if exact.is_dir() else sorted(self._folder.glob(str(relative))):
            if path.is_dir():
                found += files_under(path, _SUFFIXES, skip=())
            elif path.suffix.lower() in _SUFFIXES:
                found.append(path)
        return found
