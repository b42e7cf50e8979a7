"""Examples that would point two ways."""

from collections.abc import Iterator

from ...language.phrases import plain_words
from ..bot.definition import Bot
from .findings import Finding


def check_examples(bot: Bot) -> Iterator[Finding]:
    owners: dict[str, tuple[str, str]] = {}
    for section, offerings in (("flows", bot.flows), ("knowledge", bot.knowledge)):
        for name, offering in offerings.items():
            for example in offering.examples:
                words = plain_words(example) or example
                first = owners.setdefault(words, (section, name))
                if first != (section, name):
                    message = (
                        f"The example {example!r} is shared by {first[1]!r} and {name!r}. Keep it in one."
                    )
                    yield Finding("shared_example", (section, name, "examples"), message, about=example)
