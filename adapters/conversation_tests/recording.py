"""Turns that took place, written down as a test or as a transcript."""

from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from itertools import takewhile
from typing import Any

from ruamel.yaml import YAML

from ...domain.dialogue.conversation.turn import Turn
from ...domain.dialogue.conversation.turn_plan import TurnPlan, from_payload
from ...domain.jsonvalue import JsonObject, dump_json
from .expectations import as_calls, buttons_of, observed
from .script import Script

_SHORTEST_PAUSE = 60


def as_test(turns: Sequence[Turn], name: str = "a saved conversation") -> str:
    """A test file that expects what happened in these turns, up to the first one of an operator.

    A plan that came from a model or a caller is written down too, so the test needs neither.
    """
    played = list(takewhile(_is_the_customers, turns))
    script: JsonObject = {"name": name}
    if played:
        script["now"] = played[0].at.isoformat(" ", "seconds")
        script |= {"customer": played[0].state.user} if played[0].state.user else {}
    script["turns"] = [
        _pause(turn, before) | _sent(turn, before) | _expected(turn)
        for before, turn in _with_previous(played)
    ]
    return _as_yaml({"tests": [script] if played else []})


def script_as_test(script: Script) -> str:
    written = script.model_dump(mode="json", exclude_defaults=True)
    for turn, exchange in zip(written["turns"], script.turns, strict=True):
        turn |= {"plan": _written_plan(exchange.plan)} if exchange.plan else {}
        turn |= {"after": f"{exchange.after.total_seconds():.0f}s"} if exchange.after else {}
    return _as_yaml({"tests": [{"name": script.name} | written]})


def transcript(turns: Sequence[Turn]) -> str:
    lines: list[str] = []
    for before, turn in _with_previous(turns):
        sent = _pause(turn, before) | _sent(turn, before)
        extras = [
            f"({key}: {value if key in ('tap', 'after') else dump_json(value)})"
            for key, value in sent.items()
            if key != "user"
        ]
        lines.append(" ".join(["you>", *([turn.text] if "user" in sent else []), *extras]))
        for each in turn.actions:
            lines.append(f"     ({'write' if each.writes else 'action'} {each.name}: {each.status})")
        lines += ("bot> " + message.text.replace("\n", "\n     ") for message in turn.messages)
    return "\n".join(f"  {part}" for line in lines for part in line.split("\n"))


def _with_previous(turns: Sequence[Turn]) -> Iterator[tuple[Turn | None, Turn]]:
    return zip([None, *turns], turns, strict=False)


def _is_the_customers(turn: Turn) -> bool:
    return bool(turn.planned_by != "caller" or turn.text or turn.focus or turn.plan.tracks)


def _pause(turn: Turn, before: Turn | None) -> JsonObject:
    seconds = (turn.at - before.at).total_seconds() if before else 0
    return {"after": f"{seconds / 60:.0f}m"} if seconds >= _SHORTEST_PAUSE else {}


def _sent(turn: Turn, before: Turn | None) -> JsonObject:
    card = {"card": turn.focus} if turn.focus else {}
    buttons = buttons_of(before) if before else []
    titles = [button.title for button in buttons]
    for button in buttons:
        if button.payload == turn.text and titles.count(button.title) == 1:
            return {"tap": button.title} | card
    if tapped := from_payload(turn.text):
        return {"plan": _written_plan(tapped)} | card
    plan = {"plan": _written_plan(turn.plan)} if turn.planned_by in ("llm", "caller") else {}
    return ({"user": turn.text} if turn.text or not (card or plan) else {}) | card | plan


def _expected(turn: Turn) -> JsonObject:
    seen, texts = observed(turn), [message.text for message in turn.messages]
    # A model words its replies differently each time, and the test runs without one.
    worded = turn.usage.requests and (turn.clarify_reason or turn.plan.knowledge or turn.plan.chitchat)
    expected = {} if worded or not texts else {"bot": texts[0] if len(texts) == 1 else texts}
    expected |= {key: seen[key] for key in ("asks", "handoff") if seen[key]}
    expected |= {"clarify": turn.clarify_reason.value} if turn.clarify_reason else {}
    writes = as_calls([each for each in turn.actions if each.writes])
    failed = any(each.status in ("error", "timeout") for each in turn.actions)
    return expected | ({"writes": writes} if writes else {}) | ({"error": True} if failed else {})


def _written_plan(plan: TurnPlan) -> JsonObject:
    written = {track: value for track, value in plan.to_dict().items() if value is not None}
    for command in written.get("task", {}).get("commands", ()):
        if command.get("token"):  # It stands for a summary of the conversation that was recorded.
            del command["token"]
    return written


def _as_yaml(value: Mapping[str, object]) -> str:
    yaml: Any = YAML(typ="safe", pure=True)
    yaml.default_flow_style, yaml.width = False, 1_000_000
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(value, text := StringIO())
    return text.getvalue()
