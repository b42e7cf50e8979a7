from .tape import Recording as Recording, Replay as Replay
from .wrappers import Fallback as Fallback, Retrying as Retrying
