"""A history as Anthropic's turns, with thinking where it is still valid.

A thinking block is signed together with all that came before it: the system prompt, the tools and every
earlier block. So each is kept with a digest of those, which later tells whether any has changed.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence

from ...domain.jsonvalue import JsonObject
from ...domain.messages import Message
from .history import own_data

THINKING = ("thinking", "redacted_thinking")
CACHE = {"type": "ephemeral"}


class _Prefix:
    """A running digest of a request, block by block."""

    def __init__(self, body: JsonObject) -> None:
        self._hash = hashlib.sha256()
        self.add("", {"system": body.get("system"), "tools": body.get("tools")})

    def add(self, role: str, block: JsonObject) -> None:
        signed = {name: value for name, value in block.items() if name != "cache_control"}
        self._hash.update(json.dumps([role, signed], sort_keys=True, default=str).encode())

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:16]


def kept(blocks: Iterable[JsonObject], sent: JsonObject) -> list[JsonObject]:
    """A reply's blocks, to be stored. A call leaves only its place, to be filled by what the gate passed."""
    prefix = _Prefix(sent)
    for turn in sent["messages"]:
        for block in turn["content"]:
            prefix.add(turn["role"], block)
    stored: list[JsonObject] = []
    for block in blocks:
        after = {"after": prefix.digest} if block["type"] in THINKING else {}
        stored.append({"type": "tool_use"} if block["type"] == "tool_use" else block | after)
        prefix.add("assistant", block)
    return stored


def turns(
    messages: Sequence[Message], head: JsonObject, provider: str, lacks: frozenset[str]
) -> list[JsonObject]:
    """The messages as turns of the user and the assistant, without the thinking that would be refused.

    Messages of one role in a row are one turn, as the results of parallel calls have to be.
    """
    prefix = _Prefix(head) if "thinking_after_an_edit" in lacks else None
    found: list[JsonObject] = []
    for message in messages:
        role = "assistant" if message.role == "assistant" else "user"
        for block in _blocks(message, provider, caches="cache_control" not in lacks):
            after = block.pop("after", None)
            if block["type"] in THINKING and (
                "signed_reasoning" in lacks or (prefix and after != prefix.digest)
            ):
                continue
            if prefix:
                prefix.add(role, block)
            if not found or found[-1]["role"] != role:
                found.append({"role": role, "content": []})
            found[-1]["content"].append(block)
    return found


def _blocks(message: Message, provider: str, *, caches: bool) -> list[JsonObject]:
    """A message's content, with the thinking that was kept for it."""
    if message.role == "tool":
        result = {"type": "tool_result", "tool_use_id": _id(message.tool_call_id), "content": message.content}
        return [{**result, "is_error": True} if message.failed else result]
    fixed, rest = message.content[: message.fixed_chars], message.content[message.fixed_chars :]
    if caches and fixed.strip():
        texts = [_text(fixed) | {"cache_control": CACHE}, _text(rest)]
    else:
        texts = [_text(message.content)]
    calls = [
        {"type": "tool_use", "id": _id(c.id), "name": c.name, "input": c.arguments}
        for c in message.tool_calls
    ]
    own = own_data(message.provider_data, provider)
    stored = own.get("blocks") or own.get("thinking", ())  # The first release stored only the thinking.
    ordered = _in_order(stored, texts, calls)
    # A blank text is refused, and so is thinking that nothing follows.
    blocks = [dict(block) for block in ordered if block["type"] != "text" or block["text"].strip()]
    while blocks and blocks[-1]["type"] in THINKING:
        blocks.pop()
    return blocks


def _in_order(
    stored: Sequence[JsonObject], texts: Sequence[JsonObject], calls: Sequence[JsonObject]
) -> Iterator[JsonObject]:
    """The stored blocks, with today's texts and calls in their places. What has no place comes last."""
    was = "".join(block["text"] for block in stored if block["type"] == "text")
    is_same = was.strip() == "".join(block["text"] for block in texts).strip()
    left = {"text": iter(() if is_same else texts), "tool_use": iter(calls)}
    for block in stored:
        if block["type"] in THINKING or (block["type"] == "text" and is_same):
            yield block
        elif filled := next(left[block["type"]], None):
            yield filled
    yield from (*left["text"], *left["tool_use"])


def _text(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def _id(call_id: str | None) -> str:
    """A call's id without the characters that this API refuses, which another provider's may have."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call_id or "")
