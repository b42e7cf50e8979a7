"""Whether a message says nothing but its values. No rule acts on a message with a word left over."""

import re
from collections.abc import Sequence
from itertools import pairwise

from .phrases import Phrases, made_of, plain_words
from .spans import Mention, Span, between, blanked
from .utterance import Utterance, read

_NEAR = 40  # Characters on each side of a value that can take it back.
_STOP = re.compile(r"[,;.。!\n]")
_SURPRISE = re.compile(r"\?\s*[?!]|!\s*\?")


def sort_out(
    said: Utterance, mentions: Sequence[Mention], known: Sequence[Phrases]
) -> tuple[list[Mention], list[Span]]:
    """The mentions that stand, and the parts of the text in which the others are taken back.

    A denial reaches over an "and", and an exception reaches to the end.
    """
    kept: list[Mention] = []
    denied: list[Span] = []
    floor, is_excepting = 0, False
    for mention, following in pairwise([*mentions, Mention(len(said.text), 0, None)]):
        denial = _denial_of(said, mention.span, (floor, following.start), known)
        if denial and kept and _only_retracts(said, kept[-1].end, mention.start):
            denial = None
        goes_on = (
            denied and denied[-1][1] == floor and (is_excepting or _is_listed(said, floor, mention.start))
        )
        if denial and denial[0] == mention.start:
            while kept and _is_listed(said, kept[-1].end, denial[0]):
                denial = kept.pop().start, denial[1]
        if denial or goes_on:
            denied.append(denial or mention.span)
            is_excepting |= said.words.excepting.found_in(said.folded[denied[-1][0] : mention.start])
        else:
            kept.append(mention)
        floor = (denial or mention.span)[1]
    return kept, denied


def _only_retracts(said: Utterance, start: int, end: int) -> bool:
    """Whether the words between two values may take back the first, as in "3, no 4"."""
    return said.words.retracting.has(plain_words(said.folded[start:end]))


def _is_listed(said: Utterance, start: int, end: int) -> bool:
    gap, words = said.folded[start:end], said.words
    is_joined = words.listing.consists_of(plain_words(gap), words.lead) or gap.strip() in ("、", "&")
    return is_joined and "," not in gap


def _denial_of(said: Utterance, value: Span, room: Span, known: Sequence[Phrases]) -> Span | None:
    """A value together with the words that take it back, if any do. `room` reaches to its neighbours."""
    (start, end), words = value, said.words
    first = max(room[0], start - _NEAR)
    before, after = said.folded[first:start], said.folded[end : min(room[1], end + _NEAR)]
    for text in dict.fromkeys((before, _without_known(before, known))):
        if (at := words.not_before.start_of_ending(text)) is not None:
            return first + at, end
    for text in dict.fromkeys((after, _without_known(after, known))):
        if match := words.not_after.opening(text, len(text) - len(text.lstrip())):
            return start, end + match.end()
    return None


def _without_known(text: str, known: Sequence[Phrases]) -> str:
    return blanked(text, [span for each in known for span in each.spans(text)]) if text.strip() else text


def is_accounted_for(
    said: Utterance,
    values: Sequence[Span],
    denied: Sequence[Span] = (),
    known: Sequence[Phrases] = (),
    *,
    may_ask: bool = False,
) -> bool:
    """Whether all beside these spans is fillers, or `known` words such as units and the slots' names.

    What leads up to a value may not follow the last, and a "no" may only come before the first.
    """
    words, spans = said.words, sorted([*values, *denied])
    gaps = between(said.folded, spans)
    if is_in_doubt(" ".join(gaps), said, may_ask=may_ask) or any(map(said.has_in_a_formula, values)):
        return False
    anywhere = (*known, words.courtesy, words.polite, *offers_in(said))
    leading = (words.lead, words.changing, words.listing)
    opening = (words.objecting, words.mistake, words.own_mistake)
    first_value = spans.index(min(values)) if values else len(spans)
    for at, gap in enumerate(gaps):
        fillers = [
            *anywhere,
            *((words.tail,) if at else ()),
            *(leading if at < len(spans) or not values else ()),
        ]
        if at == first_value < len(spans) and words.mistake.ends(gap):
            return False  # "Another Friday" is not Friday.
        if at <= first_value:
            gap, fillers = _without_noes(gap, said), [*fillers, *opening]
        if not made_of(plain_words(gap), *fillers):
            return False
    return True


def _without_noes(gap: str, said: Utterance) -> str:
    """The gap without each "no" before a stop, which answers the bot. Any other may deny what follows."""
    *stopped, last = _STOP.split(gap)
    return " ".join([*(each for each in stopped if read(each, said.lexicon).answer is not False), last])


def offers_in(said: Utterance) -> tuple[Phrases, ...]:
    """The fillers of a message that puts its value as a question."""
    words = said.words
    return (words.offering, words.question_mark) if said.says(words.offering) else ()


def is_in_doubt(folded: str, said: Utterance, *, may_ask: bool = False) -> bool:
    """Whether a question mark casts doubt on a value. It does not in an offer: "how about the blue one?"."""
    if "?" not in folded:
        return False
    return _SURPRISE.search(folded) is not None or not (may_ask or said.says(said.words.offering))
