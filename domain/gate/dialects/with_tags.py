"""Families that write the tags of Qwen3-Coder, GLM or MiniMax M2 with a wrapper or prefix of their own."""

from dataclasses import replace

from ..grammars.json import JSON
from ..grammars.tags import Tags
from .deepseek import DEEPSEEK_V32, typed_markers
from .dialect import Dialect, End, Form, Reasoning, Section, Skip
from .glm import GLM47, keys_and_values
from .minimax import MINIMAX, invoke_form
from .qwen import FUNCTION, HERMES, PARAMETERS, QWEN3_CODER

_PARAMETER = "<parameter=$key>$value</parameter>"
_PADDED_OR_NOT = replace(FUNCTION, grammar=replace(PARAMETERS, template=_PARAMETER + "\n", padded=None))

SEED_OSS = replace(
    QWEN3_CODER,
    id="seed_oss",
    markers=[
        _PADDED_OR_NOT,
        Section("<seed:tool_call>", "</seed:tool_call>"),
        Reasoning("<seed:think>", "</seed:think>"),
        End("<seed:[be]os>"),
    ],
    call="<seed:tool_call>\n<function=$name>\n$arguments</function>\n</seed:tool_call>",
    stop=("<seed:eos>",),
)

ZAYA = replace(
    QWEN3_CODER,
    id="zaya",
    markers=[FUNCTION, Section("<zyphra_tool_call>", "</zyphra_tool_call>")],
    call="<zyphra_tool_call>\n<function=$name>\n$arguments</function>\n</zyphra_tool_call>",
    result="<zyphra_tool_response>\n$result\n</zyphra_tool_response>",
)

MIMO = replace(
    QWEN3_CODER,
    id="mimo",
    markers=[
        # With no line breaks between its tags, any that a value has are its own.
        Form(
            "<function=(?<=<tool_call><function=){name}>(?=<parameter=)",
            replace(PARAMETERS, template=_PARAMETER, padded=False),
            FUNCTION.closes,
        ),
        _PADDED_OR_NOT,
        Section("<tool_call>", "</tool_call>"),
    ],
    call="<tool_call><function=$name>$arguments</function></tool_call>",
    separator="",
)


def _invoke_within(block: Section) -> Form:
    """MiniMax's form inside this block, where a value may also stand on lines of its own."""
    return replace(invoke_form("", outer=f"{block.opens}|{block.closes}", padded=None), within=block)


_DOTS_BLOCK = Section("<dots_function_call>", "</dots_function_call>")

DOTS = replace(
    MINIMAX,
    id="dots",
    markers=[
        _invoke_within(_DOTS_BLOCK),
        Form(_DOTS_BLOCK.opens + r"(?!\s*<invoke)", JSON, _DOTS_BLOCK.closes),
        _DOTS_BLOCK,
        End(r"<\|endofassistant\|>"),
    ],
    calls="$text\n<dots_function_call>\n$calls\n</dots_function_call>",
    result=HERMES.result,
    stop=("<|endofassistant|>", "<|endoftext|>"),
)

_ERNIE_BLOCK = Section("<ernie:tool_call>", "</ernie:tool_call>")

ERNIE55 = replace(
    MINIMAX,
    id="ernie55",
    markers=[
        _invoke_within(_ERNIE_BLOCK),
        _ERNIE_BLOCK,
        Reasoning("<ernie:think>", "</ernie:think>"),
        End(r"<\|ernie:im_end\|>"),
    ],
    calls="$text\n<ernie:tool_call>\n$calls\n</ernie:tool_call>",
    result=HERMES.result,
    stop=("<|ernie:im_end|>",),
)

STEP3 = Dialect(
    "step3",
    [
        invoke_form("steptml:", outer="<｜tool_calls?_end｜>", gap=""),
        Section("<｜tool_calls_begin｜>", "<｜tool_calls_end｜>"),
        # Its template has a spare ">" in this token, which the model may copy from its history.
        Section(r"<｜tool_call_begin>?｜>(?:\s*function\s*<｜tool_sep｜>)?", "<｜tool_call_end｜>"),
        Skip("<｜tool_sep｜>"),
    ],
    call='<｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name="$name">'
    "$arguments</steptml:invoke><｜tool_call_end｜>",
    calls="$text<｜tool_calls_begin｜>$calls<｜tool_calls_end｜>",
    separator="",
    stop=("<|EOT|>",),
)

_PARAM = Tags(
    key=r"""<param\s*name=["'](?P<key>[^"'<>\n]{1,200})["']\s*>""",
    value_end="</param>",
    template='<param name="$key">$value</param>',
    padded=None,
    cdata=True,
)

MINICPM5 = Dialect(
    "minicpm5",
    [Form(r"""<function\s*name=["']{name}["']\s*>""", _PARAM, "</function>")],
    call='<function name="$name">$arguments</function>',
    stop=("<|im_end|>",),
)

GIGACHAT35 = replace(
    DEEPSEEK_V32,
    id="gigachat35",
    markers=typed_markers("｜GCML｜", written="｜GCML｜"),
    call='<｜GCML｜invoke name="$name">\n$arguments</｜GCML｜invoke>',
    calls="$text\n<｜GCML｜tool_calls>\n$calls\n</｜GCML｜tool_calls>",
    tools=HERMES.tools,
    result=HERMES.result,
    stop=("<|message_sep|>",),
)

_IFM, _IFM_END = r"<ifm\|tool_call>", r"</ifm\|tool_call>"
_TYPE = r"(?:<ifm\|arg_type>(?:(?P<is_string>string)|[^<>]{1,200})</ifm\|arg_type>\s*)?"

K2_HORIZON = Dialect(
    "k2_horizon",
    [
        Form(_IFM + r"\s*{name}", keys_and_values("ifm|arg_", "\n", between=_TYPE), _IFM_END),
        Form(_IFM, JSON, _IFM_END),
        Section(r"<ifm\|tool_calls>", r"</ifm\|tool_calls>"),
        Section(_IFM, _IFM_END),
        Reasoning(r"<ifm\|think(?:_faster|_fast)?>", r"</ifm\|think(?:_faster|_fast)?>"),
        End(r"<\|ifm\|(?:im_end|endoftext)\|>"),
    ],
    call="<ifm|tool_call>$name\n$arguments</ifm|tool_call>",
    calls="$text\n<ifm|tool_calls>\n$calls\n</ifm|tool_calls>",
    stop=("<|ifm|im_end|>",),
)

IQUEST = replace(
    GLM47,
    id="iquest",
    markers=[
        Form(r"<iquest_tool_call>\s*{name}", keys_and_values("arg_"), "</iquest_tool_call>"),
        Section("<iquest_tool_call>", "</iquest_tool_call>"),
        End(r"<\|iquest_end\|>"),
    ],
    call="<iquest_tool_call>$name$arguments</iquest_tool_call>",
    stop=("<|iquest_end|>",),
)

XING4 = replace(
    GLM47,
    id="xing4",
    markers=[
        Form(r"<tool_call>\s*{name}(?=\s*<)", keys_and_values("param_"), "</tool_call>"),
        *HERMES.markers,
        End("<_end>"),
    ],
    stop=("<_end>",),
)
