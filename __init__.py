"""Turn what a language model says into actions that are safe to run.

The model proposes; pure code decides. Each public name is imported when it is first used.
"""

from importlib import import_module as _import_module

_HOMES = {
    ".adapters.llm.scripted": ("ScriptedLLM",),
    ".adapters.wiring": ("connect", "load_bot", "open_store"),
    ".application.toolbox": ("Toolbox",),
    ".domain.errors": ("InputError", "LLMError", "Refused", "SetupError", "StoreError", "TurnplanError"),
    ".domain.functions": ("tool",),
    ".domain.tools": ("Context", "ToolSpec"),
    ".prompts": ("Prompts",),
    ".domain.calls.parser": ("ToolCallParser",),
    ".application.dialogue_engine": ("DialogueEngine",),
    ".application.tool_agent": ("ToolAgent",),
    ".application.task_solver": ("TaskSolver",),
    ".application.turn_planner": ("TurnPlanner",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(_import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
