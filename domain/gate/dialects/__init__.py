"""The built-in dialects. A new one is a declaration and a line here."""

from dataclasses import replace
from types import MappingProxyType

from ...errors import SetupError
from . import (
    cohere,
    deepseek,
    gemma,
    glm,
    granite,
    harmony,
    hunyuan,
    kimi,
    llama,
    minimax,
    mistral,
    muse,
    phi,
    qwen,
    react,
    with_literals,
    with_tags,
)
from .dialect import Dialect, End, Reasoning, Skip
from .loose import LOOSE

_BUILT_IN = (
    qwen.HERMES,
    qwen.QWEN3_CODER,
    glm.CHATGLM3,
    glm.GLM4,
    glm.GLM45,
    glm.GLM47,
    llama.LLAMA3,
    llama.PYTHONIC,
    mistral.MISTRAL,
    deepseek.DEEPSEEK_V3,
    deepseek.DEEPSEEK_V31,
    deepseek.DEEPSEEK_V32,
    deepseek.DEEPSEEK_V41,
    kimi.KIMI_K2,
    kimi.KIMI_K3,
    harmony.HARMONY,
    minimax.MINIMAX,
    minimax.MINIMAX_M3,
    phi.PHI4,
    granite.GRANITE,
    gemma.GEMMA,
    gemma.GEMMA4,
    muse.MUSE,
    cohere.COHERE,
    hunyuan.HUNYUAN,
    hunyuan.HUNYUAN_A13B,
    with_tags.SEED_OSS,
    with_tags.MIMO,
    with_tags.ZAYA,
    with_tags.DOTS,
    with_tags.ERNIE55,
    with_tags.STEP3,
    with_tags.MINICPM5,
    with_tags.GIGACHAT35,
    with_tags.K2_HORIZON,
    with_tags.IQUEST,
    with_tags.XING4,
    with_literals.OLMO3,
    with_literals.INTERNLM,
    with_literals.APERTUS,
    with_literals.GIGACHAT3,
    with_literals.LONGCAT,
    with_literals.GRANITE_20B,
    with_literals.ERNIE45,
    with_literals.INKLING,
    with_literals.PLAMO3,
    react.REACT,
    react.STRUCTURED_CHAT,
)
DIALECTS = MappingProxyType({dialect.id: dialect for dialect in _BUILT_IN})

THINK = Reasoning("<think>", "</think>")
_ANY_THINK = r"(?:(?:\w{1,20}[:|])?(?:think|thinking|thought)|\w{1,20}_think)(?::\w{1,20})?>"
_THOUGHT = "(?:think|thinking|thought)"

COMMON = (
    THINK,
    Reasoning("<thinking>", "</thinking>"),
    Reasoning(f"<{_ANY_THINK}", f"</{_ANY_THINK}"),
    Reasoning("◁think▷", "◁/think▷"),
    Reasoning("<scratch_pad>", "</scratch_pad>"),
    Reasoning(r"<\|think\|>", r"<\|/think\|>|<\|end\|>"),
    Reasoning(
        rf"<\|(?:(?:begin|start)_(?:of_)?{_THOUGHT}|{_THOUGHT}[_:](?:begin|start)|thinking)\|>",
        rf"<\|(?:(?:end_(?:of_)?|/){_THOUGHT}|{_THOUGHT}[_:]end)\|>",
    ),
    Skip(r"<\|assistant\|>"),
    Skip(r"<\|im_start\|>(?:assistant\b)?(?!user|system|tool)"),
    End(r"<\|(?:observation|user|system|endoftext|end_of_text|im_end|im_start|tool_response)\|>"),
    End(r"<\|(?:eot_id|eom_id|eot|eom|EOT|start_header_id|start_of_role|im_system|im_user|end|return)\|>"),
    End(r"<｜(?:end▁of▁sentence|User|tool▁outputs?▁begin)｜>"),
    End(r"<(?:end_of_turn|end_of_sentence|eos|bot_end)>"),
    End(r"</s>(?=\s*(?:\Z|\[INST\]|\[TOOL_|<s>))"),  # Elsewhere it is HTML.
    End("<tool_response>", after_call=True),
    End("<function_results>", after_call=True),
)
"""Markers that several families share. They apply in every dialect."""

# Where the markers of two fit the same text, `auto` reads it as the first does.
_FIRST = (qwen.HERMES, with_tags.MIMO, with_tags.DOTS, with_tags.ERNIE55)
_MARKERS = list(dict.fromkeys(rule for dialect in (*_FIRST, *_BUILT_IN) for rule in dialect.markers))
AUTO = replace(qwen.HERMES, id="auto", markers=_MARKERS, stop=())
"""Every dialect's markers, with none preferred. It shows tools and calls as Hermes does."""

_LOOSE = replace(LOOSE, lookalikes=[*LOOSE.lookalikes, *_MARKERS], stop=())
_BY_ID = {**DIALECTS, "auto": AUTO, "loose": _LOOSE}


def find_dialect(dialect: str | Dialect) -> Dialect:
    if isinstance(dialect, Dialect):
        return dialect
    if dialect not in _BY_ID:
        raise SetupError(f"No dialect has the id {dialect!r}. The dialects are: {', '.join(_BY_ID)}.")
    return _BY_ID[dialect]
