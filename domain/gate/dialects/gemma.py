"""Gemma 4, FunctionGemma, and Gemma 3's fenced Python."""

from dataclasses import replace

from ...jsonvalue import JsonObject
from ..grammars.braces import BRACES
from ..grammars.python import PYTHON
from ..grammars.site import NAME
from ..schema.walk import subschemas
from .dialect import Dialect, End, Form, Reasoning, Section

# The model may drop `call`, or put a namespace before the name.
_CALLED = rf"\s*(?:(?:call)?:\s*|(?={NAME}\{{))(?P<name>{NAME}(?::{NAME}){{0,4}})"

GEMMA = Dialect(
    "gemma",
    [
        Form(r"<\|tool_call>" + _CALLED, BRACES, r"<tool_call\|>"),
        Form("<start_function_call>" + _CALLED, BRACES, "<end_function_call>"),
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


def _declaration(definition: JsonObject) -> str:
    for part in subschemas(definition["parameters"]):
        if isinstance(part.get("type"), str):
            part["type"] = part["type"].upper()
    members = {key: value for key, value in definition.items() if key != "name"}
    return f"<|tool>declaration:{definition['name']}{BRACES.write(members)}<tool|>"


GEMMA4 = replace(
    GEMMA,
    id="gemma4",
    tools="$lines",
    definition=_declaration,
    result='<|tool_response>response:$name{value:<|"|>$result<|"|>}<tool_response|>',
    stop=("<turn|>", "<|tool_response>"),
)
