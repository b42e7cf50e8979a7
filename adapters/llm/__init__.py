"""Language models. `turnplan.connect` opens one; these wrap any of them."""

from .tape import Recording, Replay
from .wrappers import Fallback, Retrying

__all__ = ["Fallback", "Recording", "Replay", "Retrying"]
