"""Families that write JSON or Python between markers of their own."""

from dataclasses import replace

from ..grammars.json import JSON, JSON_BY_NAME
from ..grammars.python import PYTHON
from ..grammars.site import NAME, Grammar
from .dialect import Answer, Dialect, End, Form, Reasoning, Rule, Section, Skip
from .glm import keys_and_values
from .qwen import HERMES

_OBJECT = '{"name": "$name", "arguments": $arguments}'


def _between(opens: str, grammar: Grammar, closes: str) -> list[Rule]:
    return [Form(opens, grammar, closes), Section(opens, closes)]


OLMO3 = Dialect(
    "olmo3",
    _between("<function_calls>", PYTHON, "</function_calls>"),
    call="$name($arguments)",
    calls="$text\n<function_calls>$calls</function_calls>",
    tools="You can call these functions:\n<functions>$list</functions>",
    stop=HERMES.stop,
)

INTERNLM = Dialect(
    "internlm",
    _between(r"<\|action_start\|>(?:\s*<\|plugin\|>)?", JSON, r"<\|action_end\|>"),
    call='<|action_start|><|plugin|>\n{"name": "$name", "parameters": $arguments}<|action_end|>',
    stop=("<|im_end|>",),
)

APERTUS = Dialect(
    "apertus",
    [
        *_between(r"<\|tools_prefix\|>", JSON_BY_NAME, r"<\|tools_suffix\|>"),
        Reasoning(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
        End(r"<\|assistant_end\|>"),
    ],
    call='{"$name": $arguments}',
    calls="$text<|tools_prefix|>[$calls]<|tools_suffix|>",
    separator=", ",
    stop=("<|assistant_end|>",),
)

_ROLE = r"function call<\|role_sep\|>"

GIGACHAT3 = Dialect(
    "gigachat3",
    [
        Form(r"<\|function_call\|>", JSON),
        Form(rf"<\|message_sep\|>\s*{_ROLE}", JSON),
        Form(_ROLE, JSON, place="start"),
        End(r"<\|message_sep\|>"),
    ],
    call=f"<|function_call|>{_OBJECT}",
    calls="$text$calls",
    separator=None,
    stop=("</s>",),
)

LONGCAT = Dialect(
    "longcat",
    [
        *_between("<longcat_tool_call>", JSON, "</longcat_tool_call>"),
        # Later models write GLM's keys and values.
        Form(r"<longcat_tool_call>\s*{name}", keys_and_values("longcat_arg_"), "</longcat_tool_call>"),
        End("</longcat_s>"),
    ],
    call=f"<longcat_tool_call>\n{_OBJECT}\n</longcat_tool_call>",
    stop=("</longcat_s>",),
)

GRANITE_20B = Dialect(
    "granite_20b",
    [Form("<function_call>", JSON), Section("<function_call>", "</function_call>")],
    call=f"<function_call> {_OBJECT}",
    stop=("<|endoftext|>",),
)

ERNIE45 = replace(
    HERMES,
    id="ernie45",
    lookalikes=[*HERMES.lookalikes, Answer("<response>", place="start"), Skip("</response>")],
    stop=("<|im_end|>",),
)

_INVOKE, _END_MESSAGE = r"<\|content_invoke_tool_json\|>", r"<\|end_message\|>"

INKLING = Dialect(
    "inkling",
    [
        Form(_INVOKE, JSON, _END_MESSAGE),
        Section(_INVOKE),
        # The same token ends every block, so by itself it is no sign of reasoning.
        Reasoning(r"<\|content_thinking\|>", rf"{_END_MESSAGE}|<\|content_model_end_sampling\|>"),
        Answer(r"<\|content_text\|>"),
        Skip(rf"<\|message_model\|>(?:{NAME}(?={_INVOKE}))?"),
        Skip(f"{{tool}}(?={_INVOKE})"),
        Skip(_END_MESSAGE),
        End(r"<\|(?:content_model_end_sampling|message_(?:tool|user|system))\|>"),
    ],
    call="<|message_model|>$name<|content_invoke_tool_json|>"
    '{"name": "$name", "args": $arguments}<|end_message|>',
    calls="<|content_text|>$text<|end_message|>$calls",
    calls_alone="$calls",
    separator="",
    stop=("<|content_model_end_sampling|>",),
)


def _plamo(*words: str) -> str:
    """A pattern for these tokens in a row."""
    return r"\s*".join(rf"<\|plamo:{word}:plamo\|>" for word in words)


PLAMO3 = Dialect(
    "plamo3",
    [
        Form(
            _plamo("begin_tool_request", "begin_tool_name")
            + r"\s*{name}\s*"
            + _plamo("end_tool_name", "begin_tool_arguments")
            + r"(?:<\|plamo:constrain\|>json<\|plamo:msg\|>)?",
            JSON,
            _plamo("end_tool_arguments", "end_tool_request"),
        ),
        Section(_plamo("begin_tool_requests"), _plamo("end_tool_requests")),
        Section(_plamo("begin_tool_request"), _plamo("end_tool_request")),
        Reasoning(_plamo("begin_think"), _plamo("end_think")),
        End(r"<\|plamo:tag\|>"),
    ],
    call="<|plamo:begin_tool_request:plamo|><|plamo:begin_tool_name:plamo|>$name<|plamo:end_tool_name:plamo|>"
    "<|plamo:begin_tool_arguments:plamo|><|plamo:constrain|>json<|plamo:msg|>$arguments"
    "<|plamo:end_tool_arguments:plamo|><|plamo:end_tool_request:plamo|>",
    calls="$text<|plamo:begin_tool_requests:plamo|>$calls<|plamo:end_tool_requests:plamo|>",
    separator="",
    stop=("<|plamo:tag|>",),
)
