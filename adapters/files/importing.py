"""Import a folder's Python files afresh, as a package that no other load shares.

`import backend` and `from . import backend` both reach the backend.py beside actions.py, so two bots can each
have one, and two loads of one bot share no data. Neither `sys.path` nor the host's own modules are touched.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from importlib import import_module, invalidate_caches
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from weakref import WeakValueDictionary

_PREFIX = "_turnplan_files_"
_numbers = count(1)
_in_use: "WeakValueDictionary[str, FreshPackage]" = WeakValueDictionary()


class FreshPackage:
    """One load of a folder. Its modules are forgotten some time after this object is."""

    def __init__(self, folder: Path) -> None:
        self.name = f"{_PREFIX}{next(_numbers)}"
        _in_use[self.name] = self
        _forget_unused()
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = [str(folder.resolve())]
        sys.modules[self.name] = module_from_spec(spec)
        invalidate_caches()

    def load(self, path: Path) -> ModuleType:
        name = f"{self.name}.{path.stem}"
        if path.suffix == ".py":
            return import_module(name)
        loader = _Loader(name, str(path.parent.resolve() / path.name))  # No finder knows `.PY`.
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.has_location = True
        loader.exec_module(sys.modules.setdefault(name, module_from_spec(spec)))
        return sys.modules[name]


def has_module(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").is_file() or any((folder / name).glob("*.py"))


def _forget_unused() -> None:
    for name in list(sys.modules):
        if name.startswith(_PREFIX) and name.partition(".")[0] not in _in_use:
            sys.modules.pop(name, None)


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(fullname, path) if fullname.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(fullname, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str | None) -> CodeType:
        """Cached bytecode would miss an edit made within the same second."""
        return _compiled(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._import}
        super().exec_module(module)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        package = self.name.partition(".")[0]
        if level == 0 and _is_sibling(name.partition(".")[0], package):
            return __import__(name, {"__package__": package}, None, fromlist, 1)
        return __import__(name, globals, locals, fromlist, level)


def _is_sibling(name: str, package: str) -> bool:
    """A file that the host has itself imported, such as its own app.py, stays the host's."""
    if f"{package}.{name}" in sys.modules:
        return True
    folder = Path(sys.modules[package].__path__[0])
    imported = getattr(sys.modules.get(name), "__file__", None)
    return has_module(folder, name) and not (imported and Path(imported).resolve().is_relative_to(folder))


@lru_cache(maxsize=64)
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


_FINDER = _Finder()
