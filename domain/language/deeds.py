"""How a language tells that something has been done, and finding where a text does."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias, get_args

from .phrases import Phrases
from .spans import between

ANY = "any"
"""The deed of words such as "processed", which do not say what was done."""
VAGUE = frozenset({ANY, "complete", "confirm", "send"})
Voice: TypeAlias = Literal["own", "lately", "past", "present"]
_VOICES: tuple[Voice, ...] = get_args(Voice)

_SENTENCE = re.compile(r"(?:[^.!?。\n]|[.](?=\S))+[.!?。]*")
_CLAUSE = re.compile(r"(?:(?! - )[^,;:—]|(?<=\d)[,:](?=\d))+")
_DECORATION = re.compile(r"[*_`\"“”¡\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]")
_MOST_IN_A_CLAUSE = 10
_MOST_WORDS_OF_A_NOTICE = 5


@dataclass(frozen=True, slots=True)
class Telling:
    """A sentence that says that something has been done."""

    deed: str
    voice: Voice
    """The field of `Deeds` whose words tell it."""
    word: str
    before: str
    """The clause up to that word."""
    clause: str
    sentence: str


@dataclass(frozen=True)
class Deeds:
    """Regular expressions over lower-case text that keeps its accents."""

    done: Mapping[str, str] = field(default_factory=dict[str, str])
    """The past forms of each deed. Packs share the deeds' names, so English data bears out any language."""
    things: Mapping[str, str] = field(default_factory=dict[str, str])
    """The nouns for a deed, and the statuses that imply it."""
    own: str = ""
    """Just before a past form: I have."""
    lately: str = ""
    """Likewise: has been, is now."""
    past: str = ""
    """Likewise: was."""
    present: str = ""
    """Likewise: your order is."""
    after: str = ""
    """Just after a past form, says that it has happened: successfully."""
    all_done: str = ""
    """Needs no past form: all set."""
    unreal: str = ""
    """Earlier in a clause, makes it no statement: if, once, nothing."""
    undone: str = ""
    """Before a bare past form, says that it has not happened: not, can be."""
    as_a_rule: str = ""
    """After a past form in the present, shows a general rule: within."""
    joint: str = ""
    """Begins another clause: but."""
    is_inflected: bool = True
    """False if a verb has no past form of its own, so that only its neighbours tell."""

    def tellings(self, folded: str) -> Iterator[Telling]:
        for sentence in _SENTENCE.findall(folded):
            for clause in self._clauses(_DECORATION.sub(" ", sentence)):
                yield from self._in_clause(clause, sentence)

    def borne_out_by(self, folded: str) -> set[str]:
        """The deeds that a status such as "cancelled", or a remark in some data, shows to have been done."""
        return {
            deed
            for clause in self._clauses(folded.replace("_", " ").replace(". ", ","))
            for deed, before, after in self._mentions(clause)
            if (self.is_inflected or self._voice(before, after, is_a_notice=False))
            and not (self._says("unreal", before) or self._says("undone", before) or clause.endswith("?"))
        }

    def named(self, folded: str) -> set[str]:
        """The deeds whose noun is in the text."""
        return {deed for deed, noun in self._things.items() if noun.found_in(folded)}

    def thing(self, folded: str) -> set[str]:
        """The deed whose noun is the whole text."""
        return {deed for deed, noun in self._things.items() if noun.has(folded)}

    def _in_clause(self, clause: str, sentence: str) -> Iterator[Telling]:
        is_a_question, clause = clause.endswith("?"), clause.rstrip(".!?。 ")
        for start, end in () if is_a_question else self._phrases["all_done"].spans(clause):
            before, words = clause[:start], clause[start:end]
            if not self._says("unreal", before):
                for deed in [deed for deed, _, _ in self._mentions(words)] or [ANY]:
                    yield Telling(deed, "own", words, before, clause, sentence)
        is_short = sentence.count(",") < 2 and len(sentence.split()) <= _MOST_WORDS_OF_A_NOTICE
        is_short |= "," not in sentence and len(clause.split()) <= _MOST_WORDS_OF_A_NOTICE
        for deed, before, after in self._mentions(clause):
            voice = self._voice(before, after, is_a_notice=is_short and not after)
            if voice == "own" or (voice and not is_a_question):
                word = clause[len(before) : len(clause) - len(after)]
                yield Telling(deed, voice, word, before, clause, sentence)

    def _voice(self, before: str, after: str, *, is_a_notice: bool) -> Voice | None:
        """How a past form tells of its deed, or None if it does not. A notice is like "Order cancelled"."""
        before, after = before.rstrip(), after.lstrip()
        if self._says("unreal", before):
            return None
        for voice in _VOICES:
            if self._endings[voice].found_in(before):
                is_a_rule = voice == "present" and self._phrases["as_a_rule"].opening(after)
                return None if is_a_rule else voice
        is_told = (is_a_notice and self.is_inflected) or self._phrases["after"].opening(after)
        return "lately" if is_told and not self._says("undone", before) else None

    def _clauses(self, text: str) -> Iterator[str]:
        for part in _CLAUSE.findall(text):
            yield from (" ".join(each.split()) for each in between(part, self._phrases["joint"].spans(part)))

    def _mentions(self, clause: str) -> Iterator[tuple[str, str, str]]:
        """Each past form, with what stands before it and after it."""
        for deed, forms in self._done.items():
            spans = forms.spans(clause)[:_MOST_IN_A_CLAUSE]
            yield from ((deed, clause[:start], clause[end:]) for start, end in spans)

    def _says(self, role: str, text: str) -> bool:
        return self._phrases[role].found_in(text)

    @cached_property
    def _done(self) -> dict[str, Phrases]:
        return {deed: Phrases(forms) for deed, forms in self.done.items()}

    @cached_property
    def _things(self) -> dict[str, Phrases]:
        return {deed: Phrases(nouns) for deed, nouns in self.things.items()}

    @cached_property
    def _endings(self) -> dict[str, Phrases]:
        return {voice: Phrases(f"(?:{getattr(self, voice) or '(?!)'})$") for voice in _VOICES}

    @cached_property
    def _phrases(self) -> dict[str, Phrases]:
        roles = ("after", "all_done", "unreal", "undone", "as_a_rule", "joint")
        return {role: Phrases(getattr(self, role)) for role in roles}
