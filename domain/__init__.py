"""Values and decisions. Nothing here does I/O or reads a clock.

The names in `__all__` are public; the modules that hold them are not.
"""

from typing import TYPE_CHECKING

from .exports import lazy_names

if TYPE_CHECKING:
    from .agent.effects import RunEvent, Waiting
    from .agent.node import ToolNode
    from .agent.run import Run
    from .calls.dialect import Answer, Dialect, End, Form, Reasoning, Section, Skip
    from .calls.dialects import DIALECTS
    from .calls.grammars.braces import BRACES
    from .calls.grammars.json import JSON
    from .calls.grammars.python import PYTHON
    from .calls.grammars.tags import Tags
    from .calls.policy import Accept, AskAgain, FixArguments, GiveUp, RepairPolicy
    from .calls.reading import Problem, Reading, ReadingError, ValueReading
    from .calls.stream import CallStream
    from .calls.value_parser import ValueParser
    from .dialogue.bot import Bot, Flow, KnowledgeIntent
    from .dialogue.messages import BotMessage, Button, UserMessage
    from .dialogue.state import ClarifyReason, DialogueState, Handoff
    from .dialogue.turn import ActionRun, Turn
    from .dialogue.turn_plan import (
        CancelFlow,
        ChitchatTurnPlan,
        ChooseFlow,
        Confirm,
        Explain,
        HandOff,
        KnowledgeTurnPlan,
        Repeat,
        ResumeFlow,
        SetSlots,
        SkipQuestion,
        StartFlow,
        TaskTurnPlan,
        TurnPlan,
        Wait,
    )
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
            ".agent.effects": ["RunEvent", "Waiting"],
            ".agent.node": ["ToolNode"],
            ".agent.run": ["Run"],
            ".calls.dialect": ["Answer", "Dialect", "End", "Form", "Reasoning", "Section", "Skip"],
            ".calls.dialects": ["DIALECTS"],
            ".calls.grammars.braces": ["BRACES"],
            ".calls.grammars.json": ["JSON"],
            ".calls.grammars.python": ["PYTHON"],
            ".calls.grammars.tags": ["Tags"],
            ".calls.policy": ["Accept", "AskAgain", "FixArguments", "GiveUp", "RepairPolicy"],
            ".calls.reading": ["Problem", "Reading", "ReadingError", "ValueReading"],
            ".calls.stream": ["CallStream"],
            ".calls.value_parser": ["ValueParser"],
            ".dialogue.bot": ["Bot", "Flow", "KnowledgeIntent"],
            ".dialogue.messages": ["BotMessage", "Button", "UserMessage"],
            ".dialogue.state": ["ClarifyReason", "DialogueState", "Handoff"],
            ".dialogue.turn": ["ActionRun", "Turn"],
            ".dialogue.turn_plan": [
                "CancelFlow",
                "ChitchatTurnPlan",
                "ChooseFlow",
                "Confirm",
                "Explain",
                "HandOff",
                "KnowledgeTurnPlan",
                "Repeat",
                "ResumeFlow",
                "SetSlots",
                "SkipQuestion",
                "StartFlow",
                "TaskTurnPlan",
                "TurnPlan",
                "Wait",
            ],
            ".dialogue.validator": ["TurnPlanValidationResult"],
            ".errors": ["MissingExtra", "NotFound", "WrongUser"],
            ".messages": ["Delta", "Message", "Usage"],
            ".planning.plan": ["Outcome", "Subtask"],
            ".planning.run": ["SolverRun"],
            ".tools": ["Context", "ToolCall", "ToolResult", "ToolSpec"],
        },
    )

__all__ = [
    "BRACES",
    "DIALECTS",
    "JSON",
    "PYTHON",
    "Accept",
    "ActionRun",
    "Answer",
    "AskAgain",
    "Bot",
    "BotMessage",
    "Button",
    "CallStream",
    "CancelFlow",
    "ChitchatTurnPlan",
    "ChooseFlow",
    "ClarifyReason",
    "Confirm",
    "Context",
    "Delta",
    "Dialect",
    "DialogueState",
    "End",
    "Explain",
    "FixArguments",
    "Flow",
    "Form",
    "GiveUp",
    "HandOff",
    "Handoff",
    "KnowledgeIntent",
    "KnowledgeTurnPlan",
    "Message",
    "MissingExtra",
    "NotFound",
    "Outcome",
    "Problem",
    "Reading",
    "ReadingError",
    "Reasoning",
    "RepairPolicy",
    "Repeat",
    "ResumeFlow",
    "Run",
    "RunEvent",
    "Section",
    "SetSlots",
    "Skip",
    "SkipQuestion",
    "SolverRun",
    "StartFlow",
    "Subtask",
    "Tags",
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
    "Waiting",
    "WrongUser",
]
