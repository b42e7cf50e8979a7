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
    from .domain.agent.run import Run
    from .domain.dialogue.conversation.messages import BotMessage
    from .domain.dialogue.conversation.state import ClarifyReason, DialogueState
    from .domain.dialogue.conversation.turn import Turn
    from .domain.dialogue.conversation.turn_plan import TurnPlan
    from .domain.dialogue.validation.validator import TurnPlanValidator
    from .domain.errors import InputError, LLMError, Refused, SetupError, StoreError, TurnplanError
    from .domain.functions import tool
    from .domain.gate.dialects.dialect import Dialect
    from .domain.gate.parsers.tool_calls import ToolCallParser
    from .domain.gate.values.policy import RepairPolicy
    from .domain.gate.values.reading import Reading, ReadingError
    from .domain.machine.node import ToolNode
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
            ".domain.machine.node": ["ToolNode"],
            ".domain.agent.run": ["Run"],
            ".domain.gate.dialects.dialect": ["Dialect"],
            ".domain.gate.parsers.tool_calls": ["ToolCallParser"],
            ".domain.gate.values.policy": ["RepairPolicy"],
            ".domain.gate.values.reading": ["Reading", "ReadingError"],
            ".domain.dialogue.conversation.messages": ["BotMessage"],
            ".domain.dialogue.conversation.state": ["ClarifyReason", "DialogueState"],
            ".domain.dialogue.conversation.turn": ["Turn"],
            ".domain.dialogue.conversation.turn_plan": ["TurnPlan"],
            ".domain.dialogue.validation.validator": ["TurnPlanValidator"],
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
