"""Replies for the solver's functions, and a model that works through a plan by rule."""

import re

from turnplan import ScriptedLLM
from turnplan.ports import RawCall


def subtask(name, **more):
    goal = {"goal": f"do {name}", "criticism": f"mind {name}"}
    return {"subtask name": name, "goal": goal, "milestones": [f"{name} is done"], **more}


def split(*names, **more):
    subtasks = [subtask(name, **more) for name in names]
    return RawCall("subtask_split_operation", {"thought": "", "target_subtask_id": "1", "subtasks": subtasks})


def operate(operation, target="", *names):
    subtasks = [subtask(name) for name in names]
    return RawCall(
        "subtask_operations", {"operation": operation, "target_subtask_id": target, "subtasks": subtasks}
    )


def submit(conclusion="finished", success=True, suggestion=None):
    advice = {"need_for_plan_refine": suggestion is not None, "reason": suggestion or ""}
    result = {"success": success, "conclusion": conclusion, "milestones": []}
    return RawCall("subtask_submit", {"result": result, "suggestions_for_latter_subtasks_plan": advice})


def reflect(success=True, **more):
    return RawCall("subtask_reflection", {"summary": "reviewed", "success": success, **more})


def text_of(request):
    return "\n".join(message.content for message in request.messages)


def place_of(request):
    """The subtask and the step that a request is for, or None outside a subtask."""
    found = re.search(r"step (\d+) of \d+ for subtask ([\d.]*\d)", request.messages[-1].content)
    return found and (found[2], int(found[1]))


def diligent(names=("a", "b"), steps=2, tool="note", before=lambda request: None):
    """Calls `tool` `steps` times in each subtask. It keeps no state, so any process can take over."""

    def reply(request):
        before(request)
        offered = [spec.name for spec in request.tools]
        if place := place_of(request):
            return RawCall(tool, {"text": "{}/{}".format(*place)}) if place[1] <= steps else submit(place[0])
        if "subtask_split_operation" in offered:
            return split(*names)
        return reflect() if "subtask_reflection" in offered else "all done"

    return ScriptedLLM(reply)
