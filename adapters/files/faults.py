"""What is wrong with a file, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...domain.errors import SetupError

_MOST_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Place:
    file: Path
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else str(self.file)

    def to_dict(self) -> dict[str, object]:
        return {"file": str(self.file), "line": self.line}


@dataclass(frozen=True, slots=True)
class Fault:
    place: Place
    message: str
    """The cause, then the remedy."""

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class FileError(SetupError):
    """A file cannot be used as it is. The message has one line for each of `faults`."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        distinct = dict.fromkeys(faults)
        self.faults = tuple(sorted(distinct, key=lambda each: (each.place.file, each.place.line or 0)))
        super().__init__(self.faults)

    def __str__(self) -> str:
        lines = [str(fault) for fault in self.faults[:_MOST_SHOWN]]
        if len(self.faults) > _MOST_SHOWN:
            lines.append(f"... and {len(self.faults) - _MOST_SHOWN} more.")
        return "\n".join(lines)


def file_error(file: Path, line: int | None, message: str) -> FileError:
    return FileError([Fault(Place(file, line), message)])
