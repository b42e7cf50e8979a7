"""What the inspector needs to know about a bot."""

from collections.abc import Sequence
from dataclasses import asdict

from ...domain.dialogue.bot.definition import Bot
from ...domain.dialogue.checks.graph import flow_graph
from ...domain.dialogue.planning.rules.language import detect_language
from ...domain.dialogue.slots import in_language
from ...domain.jsonvalue import JsonObject

_MOST_EXAMPLES = 10


def outline_of(bot: Bot, language: str) -> JsonObject:
    flows, intents = bot.flows.values(), bot.knowledge.values()
    offered = [*(flow for flow in flows if flow.startable), *intents]
    examples = [each.examples for each in offered if each.examples]
    card_types = [slot.from_focus for flow in flows for slot in flow.slots.values()]
    card_types += [intent.needs_focus for intent in intents]
    return {
        "name": in_language(bot.name or "", language),
        "examples": [_example(choices, bot, language) for choices in examples[:_MOST_EXAMPLES]],
        "card_types": sorted({kind for kind in card_types if kind}),
        "flows": {flow.id: asdict(flow_graph(flow, language)) for flow in flows},
    }


def _example(choices: Sequence[str], bot: Bot, language: str) -> str:
    fitting = (text for text in choices if detect_language(text, None, bot.languages).startswith(language))
    return next(fitting, choices[0])
