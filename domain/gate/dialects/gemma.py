"""Gemma 4, FunctionGemma, and Gemma 3's fenced Python."""

from ..grammars.braces import BRACES
from ..grammars.python import PYTHON
from .dialect import Dialect, End, Form, Reasoning, Section

GEMMA = Dialect(
    "gemma",
    [
        Form(r"<\|tool_call>\s*call:\s*{name}", BRACES, r"<tool_call\|>"),
        Form(r"<start_function_call>\s*call:\s*{name}", BRACES, "<end_function_call>"),
        Form(r"```tool_(?:code|call)\b", PYTHON, "```"),
        Form(r"call:{tool}(?=\{)", BRACES, place="start"),
        Section(r"<\|tool_call>", r"<tool_call\|>"),
        Section("<start_function_call>", "<end_function_call>"),
        Reasoning(r"<\|channel>thought\b", r"<channel\|>"),
        End(r"<(?:turn\||\|tool_response|start_function_response|start_of_turn)>"),
        End("```tool_output", after_call=True),
    ],
    call="<|tool_call>call:$name$arguments<tool_call|>",
    separator="",
    result="```tool_output\n$result\n```",
    stop=("<turn|>", "<|tool_response>", "<end_of_turn>", "<start_function_response>"),
)
