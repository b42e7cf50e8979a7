"""A bot's actions. Each call is built by the gate, for a flow and for a knowledge intent alike."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

from pydantic_core import to_jsonable_python

from ...gate.calls.checker import CallChecker
from ...gate.syntax.source import ParseFailure
from ...gate.values.policy import RepairPolicy
from ...jsonvalue import JsonObject, dump_json
from ...machine.effects import Machine, RunTools, ToolJob, ToolOutcome, ToolsRan
from ...tools import PrivateCall, ToolCall, ToolSpec
from ..bot.definition import Flow, masks_of
from ..bot.templates import Variables
from ..bot.values import plain, storable_copy
from ..conversation.turn import ActionRun
from ..privacy.vault import Lost, Secret, as_texts
from ..replies.context import TurnContext
from ..validation.identifiers import note_identifiers
from .stops import FlowFault
from .usage import DataFlow


class Actions:
    """The specs of a bot's actions, and the gate's checker for each."""

    def __init__(self, specs: Iterable[ToolSpec], flows: Mapping[str, Flow]) -> None:
        self.specs = {spec.name: spec for spec in specs}
        self.data_flow = DataFlow(flows, self.specs)
        self._checkers: dict[str, CallChecker] = {}
        self._pins: dict[str, JsonObject] = {}

    def find(self, name: str) -> ToolSpec:
        if name not in self.specs:
            raise FlowFault(f"No action is named {name!r}. Add it to actions.py.")
        return self.specs[name]

    def to_pin(self, spec: ToolSpec) -> JsonObject:
        """An action's parameters, if any has a default."""
        if spec.name not in self._pins:
            self._pins[spec.name] = spec.parameters if '"default"' in dump_json(spec.parameters) else {}
        return self._pins[spec.name]

    def build(self, turn: TurnContext, spec: ToolSpec, arguments: dict[str, Any]) -> ToolCall | ToolOutcome:
        """The call, or the gate's refusal of it. The call may hold a secret, and is for `perform` alone."""
        if spec.name not in self._checkers:
            self._checkers[spec.name] = CallChecker([spec], RepairPolicy())
        call_id = f"{turn.id}.{len(turn.trace.actions) + 1}"
        try:
            return self._checkers[spec.name].build(spec.name, _in_clear(turn, spec, arguments), call_id)
        except ParseFailure as failure:
            refusal = ToolOutcome(
                "refused", turn.vault.hide(failure.message), slot=failure.argument, unfit=True
            )
            return _traced(turn, spec, arguments, refusal)


def arguments_for(spec: ToolSpec, variables: Variables, given: Mapping[str, Any]) -> dict[str, Any]:
    """An action's arguments: those that are given, and for the rest the variables of the same name."""
    parameters: Mapping[str, Any] = spec.parameters.get("properties", {})
    required: list[str] = spec.parameters.get("required", [])
    named = {name: variables[name] for name in parameters if name in variables}
    arguments = {
        name: _copy(value, parameters.get(name))
        for name, value in {**named, **given}.items()
        if value is not None or name in required
    }
    if missing := [name for name in required if name not in arguments]:
        raise FlowFault(
            f"The action {spec.name!r} needs {missing[0]!r}. Add such a slot, or give it under `with`."
        )
    return arguments


def _in_clear(turn: TurnContext, spec: ToolSpec, arguments: dict[str, Any]) -> dict[str, Any]:
    if not turn.vault:
        return arguments
    parameters: Mapping[str, Any] = spec.parameters.get("properties", {})
    return {name: _copy(value, parameters.get(name)) for name, value in revealed(turn, arguments).items()}


def revealed(turn: TurnContext, values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return turn.vault.reveal(values)
    except Lost:
        raise FlowFault("A step needs a private value that can no longer be opened or asked for.") from None


def in_private(turn: TurnContext, call: ToolCall, arguments: dict[str, Any]) -> ToolCall:
    """The call, so that no private value comes back from it. A masked one gets a stand-in, for later steps.

    An action that is given a secret may put it anywhere. Another can only have read it back.
    """
    if not (turn.vault or turn.bot.mask):
        return call
    vault, masks = turn.vault, masks_of(turn.bot).outgoing
    is_given = vault.reveal(arguments) != arguments

    def hide(output: object) -> object:
        return masks.hide(vault.hide(plain(output), exactly=not is_given), vault.stand_in)

    return PrivateCall(call.id, call.name, as_texts(arguments), real=lambda: call, hide=hide)


def perform(
    turn: TurnContext, spec: ToolSpec, arguments: dict[str, Any], job: ToolJob
) -> Machine[ToolOutcome]:
    """Run a call that has passed the gate. What comes back can be stored."""
    yield from turn.reply.show()
    call, focus = in_private(turn, job.call, arguments), job.focus or turn.state.focus
    job = replace(job, call=call, timeout=turn.bot.action_timeout, focus=focus)
    ran: ToolsRan = yield RunTools((job,))
    (outcome,) = ran.outcomes
    try:
        outcome = replace(outcome, output=storable_copy(outcome.output))
    except Exception as error:  # Copying a tool's own object runs its own code.
        reason = f"Its result cannot be stored ({type(error).__name__}). Return plain data."
        if outcome.status == "ok" and spec.is_guarded:  # The write has been made all the same.
            turn.trace.errors.append(f"{spec.name}: {reason}")
            outcome = ToolOutcome("ok")
        else:
            outcome = ToolOutcome("error", reason)
    if outcome.status == "ok":
        note_identifiers(turn.state, str(outcome.output))
    return _traced(turn, spec, arguments, outcome)


def _traced(
    turn: TurnContext, spec: ToolSpec, arguments: dict[str, Any], outcome: ToolOutcome
) -> ToolOutcome:
    """The same outcome, once it is noted in the turn's trace."""
    arguments = as_texts(arguments) if turn.vault else arguments
    ran = {"name": spec.name, "arguments": arguments, "status": outcome.status, "writes": spec.is_guarded}
    turn.trace.actions.append(ActionRun.model_validate(ran))
    if outcome.unfit or outcome.status not in ("ok", "refused"):
        turn.trace.errors.append(f"{spec.name}: {outcome.text}")
    return outcome


def _copy(value: Any, schema: Any) -> Any:
    """A plain copy of an argument. A date or an amount becomes text where the action asks for text."""
    if type(value) in (str, int, bool, Secret):
        return value
    declared = cast(JsonObject, schema) if isinstance(schema, dict) else {}
    wants_text = declared.get("type") == "string" and "format" not in declared
    return to_jsonable_python(value) if wants_text else plain(value)
