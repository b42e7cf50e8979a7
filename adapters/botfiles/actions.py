"""A bot's actions: the functions of its actions.py, and those that the host adds."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias, cast

from ...application.toolbox import Toolbox, Tools
from ...domain.functions import Function, tool
from ...domain.wrapping import declared_options
from ...ports import ToolRegistry
from ..files.importing import has_module
from ..files.python import load_functions, name_of, toolbox_of

ExtraActions: TypeAlias = Tools | None

_KEPT_BY_A_REPLACEMENT = ("writes", "idempotent", "needs_approval")


@dataclass(frozen=True, slots=True)
class Actions:
    toolbox: Toolbox
    names: Collection[str] | None
    """What a bot file may name. None if a registry was given, whose tools are not known until it is asked."""


def load_actions(folder: Path, wanted: Collection[str], extra: ExtraActions = None) -> Actions:
    """Run actions.py afresh. Of its functions, those that are `wanted` or marked with `tool` are actions."""
    own = load_functions(folder / "actions.py") if has_module(folder, "actions") else {}
    added, registries = _sorted_out(extra)
    chosen = {name: each for name, each in own.items() if name in wanted or declared_options(each)}
    boxes = [
        toolbox_of(function, folder / "actions.py") for name, function in chosen.items() if name not in added
    ]
    replacements = {name: _replacing(own.get(name), function) for name, function in added.items()}
    toolbox = Toolbox([*boxes, Toolbox(replacements), *registries])
    return Actions(toolbox, None if registries else [*(own | added)])


def _sorted_out(extra: ExtraActions) -> tuple[dict[str, Function], list[ToolRegistry]]:
    if extra is None or isinstance(extra, Mapping):
        return dict(cast(Mapping[str, Function], extra or {})), []
    several = isinstance(extra, Iterable) and not isinstance(extra, str)
    items: list[object] = list(cast(Iterable[object], extra)) if several else [extra]
    functions = {name_of(item): item for item in items if callable(item)}
    return functions, [cast(ToolRegistry, item) for item in items if not callable(item)]


def _replacing(original: Function | None, function: Function) -> Function:
    """A stand-in for a write is still a write, unless it says otherwise."""
    declared = declared_options(original) if original else {}
    kept = {option: declared[option] for option in _KEPT_BY_A_REPLACEMENT if option in declared}
    return tool(function, **kept | declared_options(function))
