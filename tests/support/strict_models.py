"""Lines for a ModelServer that apply a provider's rules, and refuse what it refuses.

Each takes `say`, which gives the next LLMReply, and dresses that in the provider's reasoning.
"""

import hashlib
import json
from itertools import count

from turnplan.ports import LLMReply, RawCall

from .model_server import Events, Whole, block_events, message_events, output_message, refusal, response
from .solving import reflect, split, submit


def in_turn(*replies):
    """A text, or a list of `(name, arguments)`, for each request that is not refused."""
    left, ids = iter(replies), count()

    def say(_body):
        reply = next(left)
        if isinstance(reply, str):
            return LLMReply(reply)
        calls = [RawCall(name, json.dumps(arguments), f"call_{next(ids)}") for name, arguments in reply]
        return LLMReply(tool_calls=calls)

    return say


def solving(*steps):
    """A solver's replies for a plan of one subtask, which takes these steps."""
    plan, *end = ([(call.name, call.arguments)] for call in (split("a"), submit(), reflect()))
    return in_turn(plan, *steps, *end, "Done.")


class Claude:
    """It thinks before each text and call, signs that with all that came before, and forces no call."""

    def __init__(self, say):
        self.say = say
        self.refusals = []

    def __call__(self, body):
        before = [body.get("system"), body.get("tools")]
        if fault := self._fault(body, before):
            self.refusals.append(fault)
            return refusal(fault, type="invalid_request_error")
        reply, content = self.say(body), []
        said = [{"type": "text", "text": reply.text}] if reply.text else []
        for call in reply.tool_calls:
            said.append(
                {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
            )
        for block in said:
            content += [{"type": "thinking", "thinking": "Hm.", "signature": _signature(before)}, block]
            before += [["assistant", each] for each in content[-2:]]
        stop_reason = "tool_use" if reply.tool_calls else "end_turn"
        if not body.get("stream"):
            return Whole({"content": content, "stop_reason": stop_reason})
        events = [event for index, block in enumerate(content) for event in _streamed(index, block)]
        return Events(message_events(*events, stop_reason=stop_reason))

    def _fault(self, body, before):
        if body.get("tool_choice", {}).get("type") in ("any", "tool"):
            return 'tool_choice: type "tool" and "any" are not supported for this model.'
        if str(body).count("cache_control") > 4:
            return "A maximum of 4 blocks with cache_control may be provided."
        for at, turn in enumerate(body["messages"]):
            if turn["content"][-1]["type"] == "thinking":
                return f"messages.{at}: The final block in an assistant message cannot be `thinking`."
            for place, block in enumerate(turn["content"]):
                if block.keys() - _BLOCK_FIELDS or not block.get("text", "-").strip():
                    return f"messages.{at}.content.{place}: Extra inputs and blank texts are not permitted"
                if block["type"] == "thinking" and block["signature"] != _signature(before):
                    return f"messages.{at}.content.{place}: Invalid `signature` in `thinking` block."
                before.append(
                    [turn["role"], {name: block[name] for name in block if name != "cache_control"}]
                )
        return None


_BLOCK_FIELDS = {"type", "text", "thinking", "signature", "id", "name", "input", "cache_control"}
_BLOCK_FIELDS |= {"tool_use_id", "content", "is_error"}


def _signature(before):
    return hashlib.sha256(json.dumps(before, sort_keys=True).encode()).hexdigest()


def _streamed(index, block):
    if block["type"] == "tool_use":
        return block_events(index, block | {"input": {}}, {"partial_json": json.dumps(block["input"])})
    grown = [name for name in block if name != "type"]
    return block_events(index, block | dict.fromkeys(grown, ""), *({name: block[name]} for name in grown))


class Gpt:
    """It reasons before each reply, takes no temperature, and has tools in a chat only with reasoning off."""

    def __init__(self, say, key="k1"):
        self.say, self.key = say, key
        self.refusals = []
        self._replies = count()

    def __call__(self, body):
        if fault := (self._fault if "input" in body else _chat_fault)(body):
            self.refusals.append(fault)
            return refusal(fault, type="invalid_request_error")
        reply, n = self.say(body), next(self._replies)
        if "input" not in body:
            return LLMReply(reply.text, reply.tool_calls, finish_reason="stop")
        summary = [{"type": "summary_text", "text": "Hm."}]
        output = [{"type": "reasoning", "id": f"rs_{n}", "summary": summary}]
        if "reasoning.encrypted_content" in body.get("include", ()):
            output[0]["encrypted_content"] = f"{self.key}:rs_{n}"
        if reply.text:
            output.append(output_message(reply.text, id=f"msg_{n}", phase="final_answer"))
        for place, call in enumerate(reply.tool_calls):
            function = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            output.append({"type": "function_call", "id": f"fc_{n}_{place}", **function})
        return response(output, body.get("stream"))

    def _fault(self, body):
        from openai.types.responses.response_create_params import ResponseCreateParamsBase

        known = {*ResponseCreateParamsBase.__annotations__, "stream"} - {"temperature", "top_p"}
        if unknown := body.keys() - known:
            return f"Unsupported parameter: '{min(unknown)}' is not supported with this model."
        if body.get("max_output_tokens", 16) < 16:
            return "Invalid 'max_output_tokens': integer below minimum value."
        if any("name" not in tool or "strict" not in tool for tool in body.get("tools", ())):
            return "Missing required parameter in 'tools'."
        wanted = body.get("text", {}).get("format", {})
        return _schema_fault(wanted) or self._input_fault(body["input"])

    def _input_fault(self, items):
        ids = [item.get("id", "") for item in items]
        for item, following in zip(items, [*ids[1:], ""], strict=True):
            kind, _, number = item.get("id", "").partition("_")
            if kind == "rs" and "encrypted_content" not in item:
                return (
                    f"Item with id '{item['id']}' not found. Items are not persisted when `store` is false."
                )
            if kind == "rs" and item["encrypted_content"] != f"{self.key}:{item['id']}":
                return f"The encrypted content for item {item['id']} could not be verified."
            if kind == "rs" and not following.startswith(("fc_", "msg_")):
                return f"Item '{item['id']}' of type 'reasoning' was provided without its following item."
            if kind in ("fc", "msg") and f"rs_{number.split('_')[0]}" not in ids:
                return f"Item '{item['id']}' was provided without its required 'reasoning' item."
        calls, results = (
            [item["call_id"] for item in items if item.get("type") == kind]
            for kind in ("function_call", "function_call_output")
        )
        return None if calls == results else "No tool output found for function call."


def _chat_fault(body):
    if body.get("tools") and body.get("reasoning_effort") != "none":
        return (
            "Function tools with reasoning_effort are not supported for m1 in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
    return _schema_fault(body.get("response_format", {}).get("json_schema", {}))


def _schema_fault(wanted):
    def is_loose(node):
        if not isinstance(node, dict | list):
            return False
        if isinstance(node, dict) and node.get("type") == "object":
            lists_all = set(node.get("required", ())) == set(node.get("properties", ()))
            if node.get("additionalProperties") is not False or not lists_all:
                return True
        return any(map(is_loose, node.values() if isinstance(node, dict) else node))

    return (
        "Invalid schema for response_format." if wanted.get("strict") and is_loose(wanted["schema"]) else None
    )
