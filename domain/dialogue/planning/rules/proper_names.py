"""People and places inside a sentence, known by their capitals and the preposition before them."""

import re

from ....language.phrases import Phrases
from ....language.spans import MOST_MENTIONS, Mention
from ....language.text import narrow
from ....language.utterance import Utterance
from ...slots import TextSlot
from ...slots.defaults import defaults_for
from .situation import OpenSlots

_TOKEN = re.compile(r"(,?) +((?:[A-Z]\.){2,}|[^\W\d_][\w'’-]*(?![\w@])|&|\d+[A-Za-z]{0,2})(\.?)")
_LONGEST = 8  # Words.


def cues_for(name: str, form: OpenSlots) -> tuple[Phrases, ...]:
    """The prepositions that point to a slot: by its aliases, else by the table of defaults or its kind."""
    slot, words, usual = form.slots[name], form.contexts[name].lexicon.words, defaults_for(name)
    prepositions = {"from_": words.from_, "to": words.to, "in_": words.in_, "at": words.at}
    if own := tuple(each for each in prepositions.values() if any(map(each.has, slot.aliases))):
        return own
    declared = slot.kind if isinstance(slot, TextSlot) else None
    if declared in (None, usual.kind) and usual.cue:
        return (prepositions[usual.cue],) if usual.cue in prepositions else ()
    return (words.to,) if declared == "person" else (words.in_, words.at) if declared == "place" else ()


def find_proper_names(said: Utterance, name: str, form: OpenSlots) -> list[Mention]:
    """A name ends where a date begins. One that two slots could take is only for the one that was asked."""
    cues = cues_for(name, form) if form.kind(name) in ("person", "place") else ()
    rivals = [each for each in form.free_text if each != name and set(cues) & set(cues_for(each, form))]
    if not cues or said.text.isupper() or said.text.islower() or (rivals and name != form.asked):
        return []
    moments = said.lexicon.moments(said.folded, form.contexts[name].language)
    dates = [each.start for each in moments if each.value.day_at]
    ends = [end for cue in cues for _, end in cue.spans(said.folded)[:MOST_MENTIONS]]
    spans = (
        (end + 1, _end_of_name(said, end, min((at for at in dates if at >= end), default=None)))
        for end in ends
    )
    return [Mention(start, end, said.text[start:end]) for start, end in spans if end > start]


def _end_of_name(said: Utterance, start: int, limit: int | None) -> int:
    words, text = said.words, narrow(said.text)[:limit]
    is_an_address = words.address.opening(said.folded, start + 1) is not None
    at = end = start
    for count in range(_LONGEST):
        if not (token := _TOKEN.match(text, at)):
            break
        comma, word, stop = token.groups()
        folded = said.lexicon.fold(word)
        is_capital = word[0].isupper() and not (words.sentence.has(folded) or words.courtesy.has(folded))
        if comma and not (is_capital and count and not text[token.end() :].strip(" .!?")):
            break  # Only a region, at the end of the sentence, follows a comma.
        if is_capital or (is_an_address and word[0].isdigit()):
            end = token.end(2)
        elif not (count and (word == "&" or words.particle.has(folded))):
            break
        if stop and not words.title.has(folded):
            break
        at = token.end()
    return end
