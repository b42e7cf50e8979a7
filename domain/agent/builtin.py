"""The functions that the loop itself answers. The field names of the first three are XAgent's."""

from collections.abc import Sequence

from ..jsonvalue import JsonObject, dump_json
from ..tools import ToolSpec

THOUGHT_FIELDS = ("plan", "thought", "reasoning", "criticism")


class Omissible(JsonObject):
    """The schema of a property that may be left out."""


def object_of(**properties: JsonObject) -> JsonObject:
    plain = {name: dict(schema) for name, schema in properties.items()}
    required = [name for name, schema in properties.items() if not isinstance(schema, Omissible)]
    return {"type": "object", "properties": plain, "required": required}


def text(description: str) -> JsonObject:
    return {"type": "string", "description": description}


def texts(description: str) -> JsonObject:
    return {"type": "array", "items": {"type": "string"}, "description": description}


def flag(description: str) -> JsonObject:
    return {"type": "boolean", "description": description}


def one_of(*choices: str) -> JsonObject:
    return {"type": "string", "enum": list(choices)}


ASK_HUMAN = ToolSpec(
    "ask_human_for_help",
    "Ask a person for something that you cannot find out or do with the other tools.",
    object_of(
        requirement=text("What you need, in words that make sense without this conversation."),
        requirement_type=Omissible(one_of("give_information", "other_type")),
    ),
)

_ADVICE = object_of(
    need_for_plan_refine=flag("Whether the plan should change."),
    reason=Omissible(text("What should change, and why.")),
)


def _submit(conclusion: JsonObject) -> ToolSpec:
    parameters = object_of(
        submit_type=Omissible(one_of("give_answer", "give_up", "max_tool_call", "human_suggestion")),
        result=object_of(
            success=flag("Whether the goal was reached."),
            conclusion=conclusion,
            milestones=Omissible(texts("The milestones that were reached.")),
        ),
        suggestions_for_latter_subtasks_plan=Omissible(_ADVICE),
    )
    description = "End the task and report what came of it, whether or not it succeeded."
    return ToolSpec("subtask_submit", description, parameters)


SUBTASK_SUBMIT = _submit(text("The answer, or what was done and what stood in the way."))
SUBTASK_HANDLE = "subtask_handle"


def subtask_handle(tool_names: Sequence[str]) -> ToolSpec:
    """The envelope: one real call, with the thoughts that led to it."""
    tool_input = Omissible(description="The tool's arguments, as an object that fits its parameters.")
    parameters = object_of(
        plan=texts("The steps that remain."),
        thought=text("What you will do now."),
        reasoning=text("Why."),
        criticism=text("What could be wrong with it."),
        tool_call=object_of(tool_name=one_of(*tool_names), tool_input=tool_input),
    )
    return ToolSpec(SUBTASK_HANDLE, "Take one step: think, then use one tool.", parameters)


def submit_with_conclusion(schema: JsonObject) -> ToolSpec:
    """`subtask_submit` for a typed answer, which is checked apart and so may be any value here."""
    return _submit({"description": f"The answer, as JSON that fits this schema: {dump_json(schema)}"})
