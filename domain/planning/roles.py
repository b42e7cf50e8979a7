"""The dispatcher: which role has each ability."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

RoleName: TypeAlias = Literal["plan_generation", "tool_execution", "reflection", "plan_refinement"]
Ability: TypeAlias = Literal[
    "plan_generation", "plan_refinement", "tool_search", "task_evaluation", "reflection", "summarisation"
]

ROLE_OF: Mapping[Ability, RoleName] = {
    "plan_generation": "plan_generation",
    "plan_refinement": "plan_refinement",
    "tool_search": "tool_execution",  # XAgent's word for working on a subtask with tools.
    "task_evaluation": "reflection",
    "reflection": "reflection",
    "summarisation": "reflection",
}
