"""Values and decisions. Nothing here does I/O or reads a clock.

The names in `__init__.pyi` are public; the modules that hold them are not.
"""

from lazy_loader import attach_stub  # pyright: ignore[reportMissingTypeStubs]

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)  # pyright: ignore[reportUnknownVariableType]
