"""The functions in a user's Python file, with the file and line of whatever goes wrong."""

import inspect
import re
import sys
import traceback
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ...application.toolbox import Toolbox
from ...domain.errors import SetupError
from ...domain.functions import Function, tool
from ...domain.wrapping import declared_options, layers_of, marks_on
from .faults import FileError, file_error
from .importing import FreshPackage, has_module


def load_functions(path: Path, *, imported: bool = True) -> dict[str, Function]:
    """Run a file afresh, and give its public functions by the name that each has as a tool.

    Without `imported`, a function from another file counts only if it is marked with `tool`.
    """
    exists = has_module(path.parent, path.stem) if path.suffix == ".py" else path.is_file()
    if path.suffix.lower() != ".py" or "." in path.stem or not exists:
        raise file_error(path, None, "This is not a Python file that can be imported. Check the path.")
    package = FreshPackage(path.parent)
    try:
        module = package.load(path)
    except (Exception, SystemExit) as error:
        raise _failure(error, path) from error
    functions: dict[str, Function] = {}
    for name, value in vars(module).items():
        if name.startswith("_") or not _could_be_a_tool(value):
            continue
        homes = [getattr(layer, "__module__", None) for layer in layers_of(value)]
        if imported or declared_options(value) or module.__name__ in homes:
            # Two partials of one named tool are told apart by what the file calls them.
            borrows_name = "name" in declared_options(value) and "name" not in marks_on(value)
            function = tool(value, name=name if borrows_name else None)  # A copy, which the module lacks.
            function.__name__ = name
            vars(function)["package"] = package  # Its imports must work for as long as it can be called.
            functions[name_of(function)] = function
    return functions


def name_of(function: Function) -> str:
    return declared_options(function).get("name") or tool(function).__name__


def toolbox_of(function: Function, path: Path) -> Toolbox:
    """One function of the file as a tool. A signature that no tool can have is reported at its line."""
    try:
        return Toolbox([function])
    except SetupError as error:
        code = getattr(inspect.unwrap(function), "__code__", None)
        places = [(code.co_filename, code.co_firstlineno)] if code else []
        raise _blame(places, path, str(error)) from error


def _could_be_a_tool(value: object) -> bool:
    """A file also holds what it imports for its own use, such as `Optional` and `dataclass`."""
    if not callable(value) or inspect.isclass(value) or value is tool:
        return False
    origin = value.__module__ if inspect.isroutine(value) else type(value).__module__
    return (
        isinstance(value, partial)
        or hasattr(value, "__wrapped__")
        or str(origin).partition(".")[0] not in sys.stdlib_module_names
    )


def _failure(error: BaseException, path: Path) -> FileError:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    cause = error.msg if isinstance(error, SyntaxError) else str(error)
    remedy = "Install it, or correct the import." if isinstance(error, ImportError) else "Correct this line."
    if isinstance(error, SyntaxError) and re.search("can't decode|null bytes", cause):
        remedy = "Save it as UTF-8."
    return _blame(places, path, f"{type(error).__name__}: {cause.rstrip('.')}. {remedy}")


def _blame(places: Sequence[tuple[str, int | None]], path: Path, message: str) -> FileError:
    """Name the last place that is in the user's own code. A virtual environment may lie beside it."""
    folder = path.parent.resolve()
    for name, line in reversed(places):
        if Path(name).is_relative_to(folder):
            inside = Path(name).relative_to(folder)
            if "site-packages" not in inside.parts:
                return file_error(path.parent / inside, line, message)
    return file_error(path, None, message)
