"""Which style a `dialect` stands for."""

from ..errors import SetupError
from ..gate.dialects import find_dialect
from ..gate.dialects.dialect import Dialect
from .envelope import EnvelopeStyle, TextEnvelopeStyle
from .settings import Settings
from .styles import Offer, ScratchpadStyle, Style, TextStyle

ENVELOPES = ("subtask", "subtask_text")
SCRATCHPADS = ("chatglm3", "structured_chat", "react")
_STYLES_KEPT = 64


def dialect_id(dialect: str | Dialect) -> str:
    """Raises `SetupError` for an unknown one."""
    if isinstance(dialect, str) and dialect in ("native", *ENVELOPES):
        return dialect
    try:
        return find_dialect(dialect).id
    except SetupError as error:
        raise SetupError(f"{error} An agent also takes native, {', '.join(ENVELOPES)}.") from None


def style_for(settings: Settings, offer: Offer) -> Style:
    key = (id(offer.finish), id(offer.accepts), *map(id, offer.tools))
    kept = settings.styles.get(key)
    if kept is None:
        if len(settings.styles) >= _STYLES_KEPT:
            settings.styles.clear()
        # The offer is kept too, so that these identities cannot pass to other objects.
        kept = settings.styles[key] = offer, _build(settings, offer)
    return kept[1]


def _build(settings: Settings, offer: Offer) -> Style:
    name = dialect_id(settings.dialect)
    if name in ENVELOPES and offer.finish:
        in_text = name == "subtask_text" or not settings.takes_tools
        return (TextEnvelopeStyle if in_text else EnvelopeStyle)(settings, offer, offer.finish)
    if name in ("native", *ENVELOPES):
        return (Style if settings.takes_tools else TextStyle)(settings, offer)
    return (ScratchpadStyle if name in SCRATCHPADS else TextStyle)(settings, offer, settings.dialect)
