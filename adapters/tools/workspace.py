"""File tools that are confined to one folder."""

import os
import secrets
import shutil
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from ...application.toolbox import Toolbox
from ...domain.errors import Refused, SetupError
from ...domain.functions import tool
from ..files.faults import FileError
from ..files.text import MAX_BYTES, decode_text

_LISTED = 100
_PAGE = 16_000


class Workspace(Toolbox):
    """Four tools: `list_workspace`, `read_file`, `write_file` and `edit_file`. The folder is made if missing.

    A path that leads out of the folder, by `..`, by being absolute or through a link, is refused.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().resolve()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"{folder} cannot be a workspace: {error.strerror}. Name a folder.") from error
        self._writing = threading.Lock()  # Calls of one batch run at once, and may edit the same file.
        super().__init__([self.list_workspace, self.read_file, self.write_file, self.edit_file])

    def list_workspace(self, path: str = ".") -> str:
        """List the files in the workspace, with their sizes.

        Args:
            path: A folder in the workspace.
        """
        with self._inside(path) as folder:
            lines = [self._line(entry) for entry in islice(_entries(folder), _LISTED + 1)]
        if len(lines) > _LISTED:
            lines[_LISTED] = "(There are more. List one folder at a time.)"
        return "\n".join(lines) or "(no files)"

    def read_file(self, path: str, offset: int = 0) -> str:
        """Read a text file in the workspace.

        Args:
            path: Relative to the workspace.
            offset: The character to start at, for a long file.
        """
        with self._inside(path) as file:
            text = decode_text(_contents(file, path), Path(path))
        if not 0 <= offset <= len(text):
            raise Refused(f"{path} has {len(text)} characters, so it has no offset {offset}.", "offset")
        end = offset + _PAGE
        more = f"\n({len(text) - end} more characters. Read on with offset={end}.)" if end < len(text) else ""
        return text[offset:end] + more

    @tool(writes=True, idempotent=True)
    def write_file(self, path: str, content: str) -> str:
        """Create or replace a text file in the workspace.

        Args:
            path: Relative to the workspace.
            content: The whole text of the file.
        """
        with self._inside(path) as file, self._writing:
            _save(file, content.encode(), path)
        return f"Wrote {len(content)} characters to {path}."

    @tool(writes=True)
    def edit_file(self, path: str, old: str, new: str) -> str:
        """Replace one passage of a text file in the workspace.

        Args:
            path: Relative to the workspace.
            old: The exact text to replace. It must occur once.
            new: The text to put in its place.
        """
        with self._inside(path) as file, self._writing:
            text = _contents(file, path).decode()
            if "\r\n" in text:  # read_file showed bare newlines.
                old, new = _with_crlf(old), _with_crlf(new)
            if not old or (count := text.count(old)) == 0:
                raise Refused(f"{path} does not hold that text. Read the file and copy it exactly.", "old")
            if count > 1:
                raise Refused(f"That text occurs {count} times in {path}. Give more of it.", "old")
            _save(file, text.replace(old, new).encode(), path)
        return f"Edited {path}."

    @contextmanager
    def _inside(self, path: str) -> Generator[Path]:
        """The real place of a path. Failures are told without the folder's place on this machine."""
        try:
            real = (self.folder / path).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise Refused(f"{path!r} is not a usable path.", "path") from error
        # On a loop of links `resolve` may give up part way, at a link or a path that leads elsewhere.
        unresolved = os.path.islink(real) or Path(os.path.realpath(real)) != real  # noqa: PTH114
        if unresolved or not real.is_relative_to(self.folder):
            raise Refused(f"{path} is outside the workspace. Use a relative path inside it.", "path")
        try:
            yield real
        except OSError as error:
            raise Refused(f"{path}: {error.strerror}.", "path") from error
        except UnicodeDecodeError as error:
            raise Refused(f"{path} is not UTF-8. Read it, and write it anew with write_file.") from error
        except FileError as error:
            raise Refused(str(error)) from error

    def _line(self, entry: Path) -> str:
        name = os.fsencode(entry.relative_to(self.folder).as_posix()).decode(errors="replace")
        if entry.is_symlink():
            return f"{name} (link)"
        return f"{name}/" if entry.is_dir() else f"{name} ({entry.stat().st_size} bytes)"


def _entries(top: Path) -> Iterator[Path]:
    """Level by level, so that one large folder cannot hide the others. Hidden folders are not entered."""
    folders = [top]
    for folder in folders:
        for entry in sorted(folder.iterdir()):
            yield entry
            hidden = entry.name.startswith(".")
            if not (hidden or entry.is_symlink()) and entry.is_dir() and os.access(entry, os.R_OK | os.X_OK):
                folders.append(entry)


def _contents(file: Path, path: str) -> bytes:
    if file.stat().st_size > MAX_BYTES:
        raise Refused(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.", "path")
    _require_plain(file, path)
    return file.read_bytes()


def _save(file: Path, data: bytes, path: str) -> None:
    """Put a new file in the old one's place: a kill leaves no half, and no hard link is written through."""
    if len(data) > MAX_BYTES:
        raise Refused(f"{path} would be larger than the limit of {MAX_BYTES:,} bytes.")
    _require_plain(file, path)
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        draft.write_bytes(data)
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _require_plain(file: Path, path: str) -> None:
    if file.exists() and not file.is_file():
        raise Refused(f"{path} is a folder or a device, not a file.", "path")


def _with_crlf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n")
