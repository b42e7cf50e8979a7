from . import domain as domain, ports as ports
from .adapters.llm.scripted import ScriptedLLM as ScriptedLLM
from .adapters.wiring import connect as connect, load_bot as load_bot, open_store as open_store
from .application.dialogue.clarify_responder import ClarifyResponder as ClarifyResponder
from .application.dialogue.dialogue_engine import DialogueEngine as DialogueEngine
from .application.dialogue.turn_planner import TurnPlanner as TurnPlanner
from .application.runs.task_solver import Role as Role, TaskSolver as TaskSolver
from .application.runs.tool_agent import ToolAgent as ToolAgent
from .application.toolbox import Toolbox as Toolbox
from .domain.agent.run import Run as Run
from .domain.dialogue.conversation.messages import BotMessage as BotMessage
from .domain.language.language import Language as Language
from .domain.language.packs import register_language as register_language
from .domain.dialogue.conversation.state import ClarifyReason as ClarifyReason, DialogueState as DialogueState
from .domain.dialogue.conversation.turn import Turn as Turn
from .domain.dialogue.conversation.turn_plan import TurnPlan as TurnPlan
from .domain.dialogue.validation.validator import TurnPlanValidator as TurnPlanValidator
from .domain.errors import (
    InputError as InputError,
    LLMError as LLMError,
    Refused as Refused,
    SetupError as SetupError,
    StoreError as StoreError,
    TurnplanError as TurnplanError,
)
from .domain.functions import tool as tool
from .domain.gate.dialects.dialect import Dialect as Dialect
from .domain.gate.parsers.tool_calls import ToolCallParser as ToolCallParser
from .domain.gate.values.policy import RepairPolicy as RepairPolicy
from .domain.gate.values.reading import Reading as Reading, ReadingError as ReadingError
from .domain.machine.node import ToolNode as ToolNode
from .domain.tools import Context as Context, ToolCall as ToolCall, ToolSpec as ToolSpec
from .prompts import Prompts as Prompts
