"""Yes or no. Only a clear answer counts: a hedge, a question or "yes, but" is neither."""

from typing import Literal

from ...jsonvalue import Json, JsonObject
from ...language.packs import default_text, translations
from ...language.phrases import Phrases
from ...language.spans import MOST_MENTIONS, Mention
from .base import InvalidValue, Option, Slot, SlotContext

_TITLES = {True: "button_yes", False: "button_no"}


class YesNoSlot(Slot):
    """Yes or no."""

    type: Literal["yes_no"] = "yes_no"

    def check(self, value: Json, context: SlotContext) -> bool:
        answer = self.answer_in(value, context) if isinstance(value, str) else value
        if not isinstance(answer, bool):
            raise InvalidValue("need_yes_or_no")
        return answer

    def answer_in(self, text: str, context: SlotContext) -> bool | None:
        """A plain yes or no, the title of its button, or "with" or "without" the slot's name."""
        said, titles = context.read(text), self.offered(context)
        if said.answer is not None or said.trails_off:
            return said.answer
        if said.words.short_yes.consists_of(said.plain, said.words.courtesy) and not said.says(
            said.words.hedge
        ):
            return True
        typed = (
            each for each in titles if context.lexicon.plain(self.show(each.value, context)) == said.plain
        )
        return next((bool(each.value) for each in typed), self.only_value(text, context))

    def find(self, text: str, context: SlotContext) -> list[Mention]:
        """Where it is set by its name: "with breakfast", "不要早餐"."""
        said, found = context.read(text), list[Mention]()
        for start, end in Phrases.of(self.names(context)).spans(said.folded)[:MOST_MENTIONS]:
            for value, lead_in in ((False, said.words.without), (True, said.words.with_)):
                before = lead_in.start_of_ending(said.folded[:start])
                if before is not None and not (found and before < found[-1].end):
                    found.append(Mention(before, end, value))
        return found

    def json_schema(self) -> JsonObject:
        return {"type": "boolean"}

    def show(self, value: Json, context: SlotContext) -> str:
        return default_text(_TITLES[bool(value)], context.language)

    def offered(self, context: SlotContext) -> tuple[Option, ...]:
        return tuple(Option(value=value, label=translations(name)) for value, name in _TITLES.items())
