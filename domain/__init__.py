"""Values and decisions. Nothing here does I/O or reads a clock.

The names in `__all__` are public; the modules that hold them are not.
"""

from typing import TYPE_CHECKING

from .exports import lazy_names

if TYPE_CHECKING:
    from .agent.effects import RunEvent, Wait
    from .agent.node import ToolNode
    from .agent.run import Run
    from .calls.policy import Accept, AskAgain, FixArguments, GiveUp, RepairPolicy
    from .calls.reading import Problem, Reading, ValueReading
    from .calls.value_parser import ValueParser
    from .dialogue.bot import Bot, Flow, KnowledgeIntent
    from .dialogue.messages import BotMessage, Button, UserMessage
    from .dialogue.state import ClarifyReason, DialogueState, Handoff
    from .dialogue.turn import ActionRun, Turn
    from .dialogue.turn_plan import ChitchatTurnPlan, KnowledgeTurnPlan, TaskTurnPlan, TurnPlan
    from .dialogue.validator import TurnPlanValidationResult
    from .errors import MissingExtra, NotFound, WrongUser
    from .messages import Delta, Message, Usage
    from .planning.plan import Outcome, Subtask
    from .planning.run import SolverRun
    from .tools import Context, ToolCall, ToolResult, ToolSpec
else:
    __getattr__ = lazy_names(
        __name__,
        {
            ".agent.effects": ["RunEvent", "Wait"],
            ".agent.node": ["ToolNode"],
            ".agent.run": ["Run"],
            ".calls.policy": ["Accept", "AskAgain", "FixArguments", "GiveUp", "RepairPolicy"],
            ".calls.reading": ["Problem", "Reading", "ValueReading"],
            ".calls.value_parser": ["ValueParser"],
            ".dialogue.bot": ["Bot", "Flow", "KnowledgeIntent"],
            ".dialogue.messages": ["BotMessage", "Button", "UserMessage"],
            ".dialogue.state": ["ClarifyReason", "DialogueState", "Handoff"],
            ".dialogue.turn": ["ActionRun", "Turn"],
            ".dialogue.turn_plan": ["ChitchatTurnPlan", "KnowledgeTurnPlan", "TaskTurnPlan", "TurnPlan"],
            ".dialogue.validator": ["TurnPlanValidationResult"],
            ".errors": ["MissingExtra", "NotFound", "WrongUser"],
            ".messages": ["Delta", "Message", "Usage"],
            ".planning.plan": ["Outcome", "Subtask"],
            ".planning.run": ["SolverRun"],
            ".tools": ["Context", "ToolCall", "ToolResult", "ToolSpec"],
        },
    )

__all__ = [
    "Accept",
    "ActionRun",
    "AskAgain",
    "Bot",
    "BotMessage",
    "Button",
    "ChitchatTurnPlan",
    "ClarifyReason",
    "Context",
    "Delta",
    "DialogueState",
    "FixArguments",
    "Flow",
    "GiveUp",
    "Handoff",
    "KnowledgeIntent",
    "KnowledgeTurnPlan",
    "Message",
    "MissingExtra",
    "NotFound",
    "Outcome",
    "Problem",
    "Reading",
    "RepairPolicy",
    "Run",
    "RunEvent",
    "SolverRun",
    "Subtask",
    "TaskTurnPlan",
    "ToolCall",
    "ToolNode",
    "ToolResult",
    "ToolSpec",
    "Turn",
    "TurnPlan",
    "TurnPlanValidationResult",
    "Usage",
    "UserMessage",
    "ValueParser",
    "ValueReading",
    "Wait",
    "WrongUser",
]
