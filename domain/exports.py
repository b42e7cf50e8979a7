"""Public names that are imported when first used, so that a program pays only for what it takes."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec


def lazy_names(package: str, homes: Mapping[str, Sequence[str]]) -> Callable[[str], object]:
    """A `__getattr__` for a package. `homes` lists the names in each of its modules.

    Subpackages are found too, and `dir` lists the names, for completion in a notebook.
    """
    home_of = {name: home for home, names in homes.items() for name in names}
    namespace = vars(sys.modules[package])
    namespace["__dir__"] = lambda: sorted(home_of)

    def find(name: str) -> object:
        if name in home_of:
            namespace[name] = getattr(import_module(home_of[name], package), name)
            return namespace[name]
        if name.isalpha() and find_spec(f".{name}", package):
            return import_module(f".{name}", package)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
