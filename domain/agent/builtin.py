"""The functions that the loop itself answers. The field names of the first three are XAgent's."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from ..jsonvalue import JsonObject, dump_json
from ..tools import ToolSpec

THOUGHT_FIELDS = ("plan", "thought", "reasoning", "criticism")


def object_of(**properties: JsonObject) -> JsonObject:
    return {"type": "object", "properties": properties, "required": list(properties)}


def text(description: str) -> JsonObject:
    return {"type": "string", "description": description}


def texts(description: str) -> JsonObject:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def optional(schema: JsonObject, *names: str) -> JsonObject:
    return schema | {"required": [name for name in schema["required"] if name not in names]}


ASK_HUMAN = ToolSpec(
    "ask_human_for_help",
    "Ask a person for something that you cannot find out or do with the other tools.",
    optional(
        object_of(
            requirement=text("What you need, in words that make sense without this conversation."),
            requirement_type={"type": "string", "enum": ["give_information", "other_type"]},
        ),
        "requirement_type",
    ),
)

SUBTASK_SUBMIT = ToolSpec(
    "subtask_submit",
    "End the task and report what came of it, whether or not it succeeded.",
    optional(
        object_of(
            submit_type={
                "type": "string",
                "enum": ["give_answer", "give_up", "max_tool_call", "human_suggestion"],
            },
            result=optional(
                object_of(
                    success={"type": "boolean", "description": "Whether the goal was reached."},
                    conclusion=text("The answer, or what was done and what stood in the way."),
                    milestones=texts("The milestones that were reached."),
                ),
                "milestones",
            ),
            suggestions_for_latter_subtasks_plan=optional(
                object_of(
                    need_for_plan_refine={
                        "type": "boolean",
                        "description": "Whether the plan should change.",
                    },
                    reason=text("What should change, and why."),
                ),
                "reason",
            ),
        ),
        "submit_type",
        "suggestions_for_latter_subtasks_plan",
    ),
)

SUBTASK_HANDLE = "subtask_handle"


def subtask_handle(tool_names: Sequence[str]) -> ToolSpec:
    """The envelope: one real call, with the thoughts that led to it."""
    call = object_of(
        tool_name={"type": "string", "enum": list(tool_names)},
        tool_input={"description": "The tool's arguments, as an object that fits its parameters."},
    )
    parameters = object_of(
        plan=texts("The steps that remain."),
        thought=text("What you will do now."),
        reasoning=text("Why."),
        criticism=text("What could be wrong with it."),
        tool_call=optional(call, "tool_input"),
    )
    return ToolSpec(SUBTASK_HANDLE, "Take one step: think, then use one tool.", parameters)


def submit_with_conclusion(schema: JsonObject) -> ToolSpec:
    """`subtask_submit` for a typed answer, which is checked apart and so may be any value here."""
    parameters = deepcopy(SUBTASK_SUBMIT.parameters)
    described = f"The answer, as JSON that fits this schema: {dump_json(schema)}"
    parameters["properties"]["result"]["properties"]["conclusion"] = {"description": described}
    return replace(SUBTASK_SUBMIT, parameters=parameters)
