"""Markers that several families share. They apply in every dialect."""

from .dialect import End, Reasoning, Skip

THINK = Reasoning("<think>", "</think>")

COMMON = (
    THINK,
    Reasoning("<thinking>", "</thinking>"),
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
