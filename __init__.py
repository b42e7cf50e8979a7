"""Turn what a language model says into actions that are safe to run.

The model proposes; pure code decides.
"""

from lazy_loader import attach_stub  # pyright: ignore[reportMissingTypeStubs]

__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)  # pyright: ignore[reportUnknownVariableType]
