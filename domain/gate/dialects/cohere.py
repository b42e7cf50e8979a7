"""Cohere's Command R7B, Command A and later."""

from ..grammars.json import JSON
from .dialect import Answer, Dialect, End, Form, Reasoning, Section, Skip

_START, _END = r"<\|START_ACTION\|>", r"<\|END_ACTION\|>"

COHERE = Dialect(
    "cohere",
    [
        Form(_START, JSON, _END),
        Section(_START, _END),
        Reasoning(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
        Answer(r"<\|START_(?:RESPONSE|TEXT)\|>"),
        Skip(r"<\|END_(?:RESPONSE|TEXT)\|>"),
        Skip(r"<\|(?:START_OF_TURN_TOKEN\|><\|)?CHATBOT_TOKEN\|>"),
        End(r"<\|(?:END_OF_TURN_TOKEN|START_TOOL_RESULT)\|>"),
    ],
    call='{"tool_call_id": "$number", "tool_name": "$name", "parameters": $arguments}',
    calls="$text\n<|START_ACTION|>[\n$calls\n]<|END_ACTION|>",
    separator=",\n",
    tools="## Available Tools\n```json\n$list\n```",
    result='<|START_TOOL_RESULT|>[{"tool_call_id": "$number", "results": {"0": $result}}]<|END_TOOL_RESULT|>',
    stop=("<|END_OF_TURN_TOKEN|>",),
)
