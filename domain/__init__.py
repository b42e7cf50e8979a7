"""Values and decisions. Nothing here does I/O or reads a clock.

The names in `__all__` are public; the modules that hold them are not.
"""

from typing import TYPE_CHECKING

from .exports import lazy_names

if TYPE_CHECKING:
    from .agent.run import Run
    from .dialogue.bot.definition import Bot, Flow, KnowledgeIntent
    from .dialogue.conversation.messages import BotMessage, Button, UserMessage
    from .dialogue.conversation.state import ClarifyReason, DialogueState, Handoff
    from .dialogue.conversation.turn import ActionRun, Turn
    from .dialogue.conversation.turn_plan import (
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
    from .dialogue.validation.validator import TurnPlanValidationResult
    from .errors import MissingExtra, NotFound, WrongUser
    from .gate.dialects import DIALECTS
    from .gate.dialects.dialect import Answer, Dialect, End, Form, Reasoning, Section, Skip
    from .gate.grammars.braces import BRACES
    from .gate.grammars.json import JSON
    from .gate.grammars.python import PYTHON
    from .gate.grammars.tags import Tags
    from .gate.parsers.stream import CallStream
    from .gate.parsers.values import ValueParser
    from .gate.values.policy import Accept, AskAgain, FixArguments, GiveUp, RepairPolicy
    from .gate.values.reading import Problem, Reading, ReadingError, ValueReading
    from .machine.effects import RunEvent, Waiting
    from .machine.node import ToolNode
    from .messages import Delta, Message, Usage
    from .solver.plan import Outcome, Subtask
    from .solver.run import SolverRun
    from .tools import Context, ToolCall, ToolResult, ToolSpec
else:
    __getattr__ = lazy_names(
        __name__,
        {
            ".machine.effects": ["RunEvent", "Waiting"],
            ".machine.node": ["ToolNode"],
            ".agent.run": ["Run"],
            ".gate.dialects.dialect": ["Answer", "Dialect", "End", "Form", "Reasoning", "Section", "Skip"],
            ".gate.dialects": ["DIALECTS"],
            ".gate.grammars.braces": ["BRACES"],
            ".gate.grammars.json": ["JSON"],
            ".gate.grammars.python": ["PYTHON"],
            ".gate.grammars.tags": ["Tags"],
            ".gate.values.policy": ["Accept", "AskAgain", "FixArguments", "GiveUp", "RepairPolicy"],
            ".gate.values.reading": ["Problem", "Reading", "ReadingError", "ValueReading"],
            ".gate.parsers.stream": ["CallStream"],
            ".gate.parsers.values": ["ValueParser"],
            ".dialogue.bot.definition": ["Bot", "Flow", "KnowledgeIntent"],
            ".dialogue.conversation.messages": ["BotMessage", "Button", "UserMessage"],
            ".dialogue.conversation.state": ["ClarifyReason", "DialogueState", "Handoff"],
            ".dialogue.conversation.turn": ["ActionRun", "Turn"],
            ".dialogue.conversation.turn_plan": [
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
            ".dialogue.validation.validator": ["TurnPlanValidationResult"],
            ".errors": ["MissingExtra", "NotFound", "WrongUser"],
            ".messages": ["Delta", "Message", "Usage"],
            ".solver.plan": ["Outcome", "Subtask"],
            ".solver.run": ["SolverRun"],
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
