"""The functions that the solver offers to a model, and the values that their arguments stand for.

A model is shown XAgent's fields. Plainer spellings that can mean only one thing are accepted too, so each
function has a second, wider schema for the gate.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import cast

from ..agent.builtin import SUBTASK_SUBMIT, Omissible, flag, object_of, one_of, text, texts
from ..agent.styles import Offer
from ..jsonvalue import Json, JsonObject
from ..tools import ToolSpec
from .edits import Edit
from .plan import Outcome, Subtask

_NAMES = ("subtask name", "subtask_name", "name")
_STRING: JsonObject = {"type": "string"}
_STRINGS: JsonObject = {"type": "array", "items": _STRING}
_OPERATION = one_of("split", "add", "delete", "exit")

_SUBTASK = object_of(
    **{"subtask name": text("A few words.")},
    goal=object_of(goal=text("What to achieve."), criticism=Omissible(text("What could go wrong."))),
    milestones=texts("Facts that will be true, and can be checked, when it is done."),
    expected_tools=Omissible(texts("The names of the tools that it will need.")),
    tool_budget=Omissible(
        type="integer", description="A hard limit on its tool steps, failed ones included."
    ),
)
_ANY_SUBTASK: JsonObject = {
    "type": ["object", "string"],
    "properties": {
        **dict.fromkeys([*_NAMES, "criticism"], _STRING),
        "goal": {"type": ["object", "string"], "properties": {"goal": _STRING, "criticism": _STRING}},
        "milestones": _STRINGS,
        "expected_tools": {"type": "array"},
        "tool_budget": {"type": "integer"},
    },
}
_ANY_EDIT: JsonObject = {
    "thought": {},
    "target_subtask_id": {"type": ["string", "number"]},
    "subtasks": {"type": "array", "items": _ANY_SUBTASK},
}

_SPLIT = ToolSpec(
    "subtask_split_operation",
    "Divide the goal into subtasks.",
    object_of(
        thought=Omissible(text("Why this plan.")),
        target_subtask_id=Omissible(text('The goal\'s id, which is "1".')),
        subtasks={"type": "array", "items": _SUBTASK, "minItems": 1},
    ),
)
SPLIT = Offer((), _SPLIT, {"type": "object", "properties": _ANY_EDIT, "required": ["subtasks"]})

_OPERATIONS = ToolSpec(
    "subtask_operations",
    "Make one change to the plan, or leave it as it is.",
    object_of(
        thought=Omissible(text("Why this change.")),
        operation=_OPERATION,
        target_subtask_id=Omissible(text("The subtask to split, to add after or to delete, such as 1.2.")),
        subtasks=Omissible(type="array", items=_SUBTASK, description="For split and add."),
    ),
)
_ANY_CALL = _ANY_EDIT | {"operation": _OPERATION}
OPERATIONS = Offer((), _OPERATIONS, {"type": "object", "properties": _ANY_CALL, "required": ["operation"]})

_SUBMITTED = SUBTASK_SUBMIT.parameters["properties"]
_ANY_SUBMISSION = _SUBMITTED | _SUBMITTED["result"]["properties"] | {"submit_type": _STRING}
SUBMIT = Offer((), SUBTASK_SUBMIT, {"type": "object", "properties": _ANY_SUBMISSION})

_TOOL_LESSONS = object_of(target_tool_name=_STRING, reflection=texts("How to use it well."))
_REFLECTION = ToolSpec(
    "subtask_reflection",
    "Give your review of the subtask.",
    object_of(
        summary=text("What the steps did and found, in a few sentences."),
        success=flag("Whether the steps show every milestone reached."),
        reflection_of_plan=Omissible(texts("What later subtasks should know.")),
        reflection_of_tool=Omissible(type="array", items=_TOOL_LESSONS),
    ),
)
REFLECTION = Offer((), _REFLECTION, _REFLECTION.parameters | {"required": []})

SEARCH_TOOLS = ToolSpec(
    "search_tools",
    "Find more tools. Those that are found can be called from the next step on.",
    object_of(query=text("A few words on what the tool should do.")),
)


def read_edits(calls: Sequence[JsonObject]) -> list[Edit]:
    """From the calls to `subtask_operations` before an `exit`. An edit that is said twice is made once."""
    wanted = takewhile(lambda arguments: arguments["operation"] != "exit", calls)
    return list(dict.fromkeys(map(_edit, wanted)))


def _edit(arguments: JsonObject) -> Edit:
    target = str(arguments.get("target_subtask_id", "")).strip()
    return Edit(arguments["operation"], target, read_subtasks(arguments))


def read_subtasks(arguments: JsonObject) -> tuple[Subtask, ...]:
    return tuple(_subtask(_as_object(entry, "name")) for entry in arguments.get("subtasks", ()))


def lacks_result(arguments: JsonObject) -> str | None:
    """The result's fields may also stand at the top, but they must stand somewhere."""
    if {"success", "conclusion"} <= arguments.get("result", arguments).keys():
        return None
    return "result is missing. It is an object with success (true or false) and conclusion."


def read_submission(arguments: JsonObject) -> Outcome:
    result = arguments.get("result", arguments)
    advice = arguments.get("suggestions_for_latter_subtasks_plan", {})
    return Outcome(
        success=result["success"] and arguments.get("submit_type") != "give_up",
        conclusion=result["conclusion"],
        milestones=tuple(result.get("milestones", ())),
        suggestion=advice.get("reason", "") if advice.get("need_for_plan_refine") else None,
    )


def reviewed(claim: Outcome, reflection: JsonObject | str | None, *, all_calls_failed: bool) -> Outcome:
    """Reflection can turn a success into a failure, and never the reverse.

    Where it gives no verdict, a claim of success stands unless the steps plainly speak against it.
    """
    review = _as_object(reflection or "", "summary")
    about_tools = [
        f"{entry['target_tool_name']}: {lesson}"
        for entry in review.get("reflection_of_tool", ())
        for lesson in entry["reflection"]
    ]
    lessons = (*review.get("reflection_of_plan", ()), *about_tools)
    outcome = replace(claim, summary=review.get("summary", ""), lessons=lessons)
    if claim.success and not review.get("success", not all_calls_failed):
        conclusion = f"The steps do not bear out the agent's report, which was: {claim.conclusion}"
        return replace(outcome, success=False, conclusion=conclusion, milestones=())
    return outcome


def _subtask(fields: JsonObject) -> Subtask:
    aim = _as_object(fields.get("goal", ""), "goal")
    name = next((fields[key].strip() for key in _NAMES if fields.get(key)), "")
    goal = aim.get("goal", "").strip()
    tools = [_as_object(entry, "tool_name").get("tool_name") for entry in fields.get("expected_tools", ())]
    budget = int(fields.get("tool_budget", 0))
    return Subtask(
        name=name or goal,
        goal=goal or name,
        milestones=tuple(fields.get("milestones", ())),
        criticism=aim.get("criticism") or fields.get("criticism", ""),
        expected_tools=tuple(tool for tool in tools if isinstance(tool, str)),
        tool_budget=budget if budget > 0 else None,
    )


def _as_object(value: Json, main_field: str) -> JsonObject:
    """A bare value stands for the object's main field."""
    return cast(JsonObject, value) if isinstance(value, dict) else {main_field: value}
