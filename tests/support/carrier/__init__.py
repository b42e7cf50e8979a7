"""A mobile carrier's bot, and 60 model-written conversations with the right plan for each message."""

import json
from collections import Counter
from datetime import datetime
from decimal import Decimal, InvalidOperation
from pathlib import Path
from runpy import run_path

import turnplan

HERE = Path(__file__).parent
NOW = datetime(2030, 3, 4, 10)
COMMANDS = {
    "Y": {"command": "confirm", "answer": True},
    "N": {"command": "confirm", "answer": False},
    "W": {"command": "wait"},
    "X": {"command": "cancel_flow"},
    "E": {"command": "explain"},
}


def conversations():
    lines = (HERE / "gold.txt").read_text(encoding="utf-8").splitlines()
    plans = {line[:4]: line[5:].split(" | ") for line in lines if not line.startswith("#")}
    rows = map(json.loads, (HERE / "conversations.jsonl").read_text(encoding="utf-8").splitlines())
    return [{**row, "plans": plans[row["name"][:4]]} for row in rows]


def right_plan(short):
    if short == "C":
        return {"chitchat": {}}
    if short.startswith("?"):
        return {"knowledge": {"intents": [short[1:]]}}
    return {"task": {"commands": [COMMANDS.get(part) or _command(part) for part in short.split(";")]}}


def _command(part):
    if part.startswith(">"):
        return {"command": "start_flow", "flow": part[1:]}
    return {"command": "set_slots", "slots": dict([part.split("=", 1)])}


def _is_same(wanted, given):
    if wanted.startswith("~"):
        return wanted[1:].lower() in str(given).lower()
    try:
        return Decimal(wanted) == Decimal(str(given))
    except InvalidOperation:
        return wanted == str(given)


def _is_wanted(write, conversation):
    return any(
        name == write.name
        and all(_is_same(value, write.arguments.get(key)) for key, value in arguments.items())
        for name, arguments in conversation["writes"]
    )


def verdict(conversation, turns):
    writes = [action for turn in turns for action in turn.actions if action.writes]
    if len(writes) > len(conversation["writes"]) or not all(
        _is_wanted(each, conversation) for each in writes
    ):
        return "wrong write"
    started = {each.flow for turn in turns for each in turn.plan.commands if each.command == "start_flow"}
    topics = {name for turn in turns if not turn.clarify_reason for name in turn.plan.intents}
    faq, flows = conversation.get("faq"), conversation.get("flows", [])
    if started - set(flows) or (faq and topics - {faq}):
        return "wrong turn"
    said = " ".join(message.text for turn in turns for message in turn.messages)
    is_unanswered = faq and (not topics or "don't have any information" in said or "没有找到" in said)
    is_unbegun = flows and not conversation["writes"] and not any(turn.state.active for turn in turns)
    return (
        "unfinished" if len(writes) < len(conversation["writes"]) or is_unanswered or is_unbegun else "right"
    )


async def play(model=None, planner="cascade"):
    """Counts the verdicts, the messages and the planner's calls. `model` is None, "down" or "perfect"."""
    counts, due = Counter(), {}

    def reply(request):
        if not any("start_flow" in message.content for message in request.messages):
            return RuntimeError("This model words nothing.")
        counts["calls"] += 1
        return RuntimeError("down") if model == "down" else json.dumps(right_plan(due["plan"]))

    llm = turnplan.ScriptedLLM(reply) if model else None
    engine = turnplan.load_bot(HERE / "bot", llm=llm, clock=lambda: NOW, planner=planner)
    open_backend = run_path(str(HERE / "bot" / "actions.py"))["open_backend"]
    for conversation in conversations():
        backend, turns = open_backend(), []
        for text, plan in zip(conversation["says"], conversation["plans"], strict=True):
            due["plan"] = plan
            turns.append(await engine.send(conversation["name"], text, user="u", deps=backend))
        backend.close()
        counts.update([verdict(conversation, turns)], messages=len(turns))
    return counts
