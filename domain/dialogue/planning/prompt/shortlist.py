"""With hundreds of flows, a model is shown only those that a message could be about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from ....language.search import SearchIndex
from ....language.text import wordings
from ...bot.definition import Flow, KnowledgeIntent
from ...conversation.state import DialogueState
from ..rules.catalog import examples_of
from ..rules.situation import Guess

ALL_UP_TO = 100
"""A list this long is shown whole. It is then the same on every turn, so providers can cache it."""
LIKELIEST = 20

_Key = TypeVar("_Key")
_Entry = TypeVar("_Entry", Flow, KnowledgeIntent)


@dataclass(frozen=True, slots=True)
class Shortlist:
    """The flows and knowledge intents that a model chooses among."""

    flows: Mapping[str, Flow]
    intents: Mapping[str, KnowledgeIntent]


def shortlist(state: DialogueState, whole: Shortlist, likely: Sequence[Guess] = ()) -> Shortlist:
    """Open tasks are always listed. `likely` is the matcher's ranking; without it, shared words decide."""
    text = state.heard
    in_play = [run.flow for run in state.stack] + ([state.finished.flow] if state.finished else [])
    flows = {name: flow for name, flow in whole.flows.items() if flow.startable}
    return Shortlist(
        _cut(flows, in_play, [each.name for each in likely if each.kind == "flow"], text),
        _cut(whole.intents, state.topics, [each.name for each in likely if each.kind == "knowledge"], text),
    )


def _cut(
    entries: Mapping[str, _Entry], first: list[str], likely: list[str], text: str
) -> Mapping[str, _Entry]:
    if len(entries) <= ALL_UP_TO:
        return entries
    ranked = likely if len(likely) >= LIKELIEST else [*likely, *ranked_by_words(entries, text)]
    kept = [name for name in dict.fromkeys([*first, *ranked]) if name in entries][:LIKELIEST]
    return {name: entries[name] for name in kept}


def ranked_by_words(entries: Mapping[_Key, Flow | KnowledgeIntent], text: str) -> list[_Key]:
    """Every name, those whose entry shares most with the text first."""
    names = list(entries)
    documents = (" ".join([*examples_of(each), *wordings(each.description)]) for each in entries.values())
    hits = _index(tuple(documents)).rank(text)
    return list(dict.fromkeys([*(names[hit.index] for hit in hits), *names]))


@lru_cache(maxsize=8)
def _index(documents: tuple[str, ...]) -> SearchIndex:
    return SearchIndex(documents)
