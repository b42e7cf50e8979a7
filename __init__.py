"""Turn what a language model says into actions that are safe to run.

The model proposes; pure code decides.
"""

from typing import TYPE_CHECKING

from .domain.exports import lazy_names

if TYPE_CHECKING:
    from .adapters.llm.scripted import ScriptedLLM
    from .adapters.wiring import connect, load_bot, open_store
    from .application.dialogue.clarify_responder import ClarifyResponder
    from .application.dialogue.dialogue_engine import DialogueEngine
    from .application.dialogue.turn_planner import TurnPlanner
    from .application.runs.task_solver import Role, TaskSolver
    from .application.runs.tool_agent import ToolAgent
    from .application.toolbox import Toolbox
    from .domain.agent.node import ToolNode
    from .domain.agent.run import Run
    from .domain.calls.dialect import Dialect
    from .domain.calls.parser import ToolCallParser
    from .domain.calls.policy import RepairPolicy
    from .domain.calls.reading import Reading, ReadingError
    from .domain.dialogue.messages import BotMessage
    from .domain.dialogue.state import ClarifyReason, DialogueState
    from .domain.dialogue.turn import Turn
    from .domain.dialogue.turn_plan import TurnPlan
    from .domain.dialogue.validator import TurnPlanValidator
    from .domain.errors import InputError, LLMError, Refused, SetupError, StoreError, TurnplanError
    from .domain.functions import tool
    from .domain.tools import Context, ToolCall, ToolSpec
    from .prompts import Prompts
else:
    __getattr__ = lazy_names(
        __name__,
        {
            ".adapters.llm.scripted": ["ScriptedLLM"],
            ".adapters.wiring": ["connect", "load_bot", "open_store"],
            ".application.dialogue.clarify_responder": ["ClarifyResponder"],
            ".application.dialogue.dialogue_engine": ["DialogueEngine"],
            ".application.dialogue.turn_planner": ["TurnPlanner"],
            ".application.runs.task_solver": ["Role", "TaskSolver"],
            ".application.runs.tool_agent": ["ToolAgent"],
            ".application.toolbox": ["Toolbox"],
            ".domain.agent.node": ["ToolNode"],
            ".domain.agent.run": ["Run"],
            ".domain.calls.dialect": ["Dialect"],
            ".domain.calls.parser": ["ToolCallParser"],
            ".domain.calls.policy": ["RepairPolicy"],
            ".domain.calls.reading": ["Reading", "ReadingError"],
            ".domain.dialogue.messages": ["BotMessage"],
            ".domain.dialogue.state": ["ClarifyReason", "DialogueState"],
            ".domain.dialogue.turn": ["Turn"],
            ".domain.dialogue.turn_plan": ["TurnPlan"],
            ".domain.dialogue.validator": ["TurnPlanValidator"],
            ".domain.errors": [
                "InputError",
                "LLMError",
                "Refused",
                "SetupError",
                "StoreError",
                "TurnplanError",
            ],
            ".domain.functions": ["tool"],
            ".domain.tools": ["Context", "ToolCall", "ToolSpec"],
            ".prompts": ["Prompts"],
        },
    )

__all__ = [
    "BotMessage",
    "ClarifyReason",
    "ClarifyResponder",
    "Context",
    "Dialect",
    "DialogueEngine",
    "DialogueState",
    "InputError",
    "LLMError",
    "Prompts",
    "Reading",
    "ReadingError",
    "Refused",
    "RepairPolicy",
    "Role",
    "Run",
    "ScriptedLLM",
    "SetupError",
    "StoreError",
    "TaskSolver",
    "ToolAgent",
    "ToolCall",
    "ToolCallParser",
    "ToolNode",
    "ToolSpec",
    "Toolbox",
    "Turn",
    "TurnPlan",
    "TurnPlanValidator",
    "TurnPlanner",
    "TurnplanError",
    "connect",
    "load_bot",
    "open_store",
    "tool",
]
