"""Reading dates, times and numbers

Each row is typed as the answer to a question for a slot of its type, with no model and the row's own clock.
It is read if the bot stores one of the row's values, wrong if it stores another, and otherwise asked again.
The cases are by the contributors to Microsoft's Recognizers-Text (MIT), cut down to the words of the value.
The grammar was written with these rows in view, so expect it to read a few points less of others.
"""

import asyncio
from collections import Counter
from datetime import datetime
from decimal import Decimal

import turnplan
from turnplan.domain import Bot

from .common import Figure, rows

TYPES = ("amount", "date", "time", "datetime")
FLOWS = {
    kind: {"slots": {"value": kind}, "steps": [{"collect": "value"}, {"confirm": "Right?"}]} for kind in TYPES
}


async def stored_for(row):
    bot = Bot.model_validate({"languages": [row["language"]], "flows": FLOWS})
    now = datetime.fromisoformat(row["now"])
    engine = turnplan.DialogueEngine(bot, store=turnplan.open_store("memory:"), clock=lambda: now)
    await engine.send("c", plan={"task": {"commands": [{"command": "start_flow", "flow": row["type"]}]}})
    return (await engine.send("c", row["text"])).state.slots.get("value")


def verdict(row, stored):
    if stored is None:
        return "asked"
    if row["type"] == "amount":
        return "read" if Decimal(stored) in [Decimal(str(each)) for each in row["values"]] else "wrong"
    return "read" if stored[: len("2000-01-01T00:00")] in row["values"] else "wrong"


def measure():
    cases = rows("recognizers/open.jsonl")
    counts = Counter(verdict(row, asyncio.run(stored_for(row))) for row in cases)
    yield Figure("Rows", len(cases))
    yield Figure("Read", 100 * counts["read"] / len(cases), "%", at_least=70)
    yield Figure("Wrong", 100 * counts["wrong"] / len(cases), "%", at_most=1)
