"""Tencent's Hunyuan: Hy3 and Hy4, and the earlier A13B."""

from dataclasses import replace

from ..grammars.json import JSON
from .dialect import Dialect, End, Form, Reasoning, Section, Skip
from .glm import keys_and_values

_SUFFIX = r"(?::\w{1,40})?+"
"""A checkpoint may add one to every tag, as in `<tool_call:opensource>`."""
_CALL, _CALLS = f"tool_call{_SUFFIX}>", f"tool_calls{_SUFFIX}>"
_ARGUMENTS = replace(keys_and_values("arg_", "\n", suffix=_SUFFIX), outer=f"</?{_CALLS}")

HUNYUAN = Dialect(
    "hunyuan",
    [
        Form(rf"<{_CALL}\s*{{name}}\s*(?:<tool_sep{_SUFFIX}>|(?=<))", _ARGUMENTS, f"</{_CALL}"),
        Section(f"<{_CALLS}", f"</{_CALLS}"),
        Section(f"<{_CALL}", f"</{_CALL}"),
        Reasoning(f"<think{_SUFFIX}>", f"</think{_SUFFIX}>"),
        End(f"<｜hy_(?:eos|User){_SUFFIX}｜>"),
    ],
    call="<tool_call>$name<tool_sep>\n$arguments</tool_call>",
    calls="$text\n<tool_calls>\n$calls\n</tool_calls>",
    result="<tool_responses>\n<tool_response>\n$result\n</tool_response>\n</tool_responses>",
    stop=("<｜hy_eos｜>", "<｜hy_eos:opensource｜>"),
)

HUNYUAN_A13B = Dialect(
    "hunyuan_a13b",
    [
        Form("<tool_calls>", JSON, "</tool_calls>"),
        Form(r"<answer>\s*<tool_calls>", JSON, r"</tool_calls>\s*</answer>"),
        End(r"<\|eos\|>"),
    ],
    lookalikes=[Skip("<answer>"), Skip("</answer>")],
    call='{"name": "$name", "arguments": $arguments}',
    calls="$text\n<tool_calls>[$calls]</tool_calls>",
    separator=", ",
    stop=("<|eos|>",),
)
