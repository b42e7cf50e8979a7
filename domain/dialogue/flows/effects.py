"""What the runner asks the application to do, and the ways in which it stops."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, cast

from pydantic_core import to_jsonable_python

from ...errors import SetupError
from ...jsonvalue import JsonObject
from ...tools import ToolResult, ToolSpec
from ..bot.templates import Variables
from ..bot.values import plain


@dataclass(frozen=True, slots=True)
class RunAction:
    """Run an action and send back its result. Before a write, the state must be committed."""

    spec: ToolSpec
    arguments: dict[str, Any]
    idempotency_key: str | None = None
    focus: JsonObject | None = None
    """The card that the action is about, if it may differ from the one that was sent last."""


Effects: TypeAlias = Generator[RunAction, ToolResult, None]


class FlowFault(SetupError):
    """A flow cannot be run as it is written."""


class QuestionAsked(Exception):
    """The run has asked a question."""


class Rewind(Exception):
    """An answer was turned down, so the run is played again without it."""


class LeaveFlow(Exception):
    """An `end` step."""


class EndTask(Exception):
    """Nothing more of this run is done, in this flow or in those that called it."""


def find_action(actions: Mapping[str, ToolSpec], name: str) -> ToolSpec:
    if name not in actions:
        raise FlowFault(f"No action is named {name!r}. Add it to actions.py.")
    return actions[name]


def arguments_for(spec: ToolSpec, variables: Variables, given: Mapping[str, Any]) -> dict[str, Any]:
    """An action's arguments: those that are given, and for the rest the variables of the same name."""
    parameters: Mapping[str, Any] = spec.parameters.get("properties", {})
    required: list[str] = spec.parameters.get("required", [])
    named = {name: variables[name] for name in parameters if name in variables}
    arguments = {
        name: _as_declared(value, parameters.get(name))
        for name, value in {**named, **given}.items()
        if value is not None or name in required
    }
    if missing := [name for name in required if name not in arguments]:
        raise FlowFault(
            f"The action {spec.name!r} needs {missing[0]!r}. Add such a slot, or give it under `with`."
        )
    return arguments


def _as_declared(value: Any, schema: Any) -> Any:
    """A copy of the value. A date or an amount becomes text where the action asks for text."""
    if type(value) in (str, int, bool):
        return value
    declared = cast(JsonObject, schema) if isinstance(schema, dict) else {}
    wants_text = declared.get("type") == "string" and "format" not in declared
    return to_jsonable_python(value) if wants_text else plain(value)
