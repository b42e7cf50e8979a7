"""Messages that ask for nothing."""

from typing import Literal, TypeAlias

from ....language.phrases import Phrases, plain_words
from ....language.words import social

Kind: TypeAlias = Literal["greeting", "thanks", "identity", "goodbye", "other"]

# In "thanks, bye" and "hi, who are you?", the kind that is listed first decides.
_KINDS: dict[Kind, Phrases] = {
    "identity": social.IDENTITY,
    "goodbye": social.GOODBYE,
    "thanks": social.THANKS,
    "greeting": social.GREETING,
    "other": social.BANTER,
}
_ANY = social.IDENTITY | social.GOODBYE | social.THANKS | social.GREETING | social.BANTER


def is_small_talk(text: str) -> bool:
    plain = plain_words(text)
    return _ANY.consists_of(plain, also=social.PLEASANTRY) or social.JOKE.found_in(plain)


def kind_of(text: str) -> Kind:
    plain = plain_words(text)
    for kind, phrases in _KINDS.items():
        if phrases.found_in(plain):
            return kind
    return "other"
