"""Language models. `turnplan.connect` opens one; these wrap any of them."""

from .fallback import Fallback
from .retry import Retrying
from .tape import Recording, Replay

__all__ = ["Fallback", "Recording", "Replay", "Retrying"]
