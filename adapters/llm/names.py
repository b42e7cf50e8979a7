"""Tool names that every provider takes, and the way back."""

import hashlib
import re
from dataclasses import replace

from ...domain.messages import LLMReply, LLMRequest, Message

_LONGEST = 64
_ACCEPTED = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{_LONGEST - 1}}}")


class ToolNames:
    """The names of one request. A name that is accepted as it is never changes."""

    def __init__(self, request: LLMRequest) -> None:
        names = {tool.name for tool in request.tools}
        names.update(call.name for message in request.messages for call in message.tool_calls)
        taken = set(filter(_ACCEPTED.fullmatch, names))
        self._sent: dict[str, str] = {}
        for name in sorted(names - taken):
            self._sent[name] = _stand_in(name, taken)
            taken.add(self._sent[name])

    def outward(self, request: LLMRequest) -> LLMRequest:
        """The request with a stand-in for each name that a provider may refuse."""
        if not self._sent:
            return request
        return replace(
            request,
            tools=[replace(tool, name=self._as_sent(tool.name)) for tool in request.tools],
            tool_choice=request.tool_choice and self._as_sent(request.tool_choice),
            messages=[self._renamed(message) for message in request.messages],
        )

    def inward(self, reply: LLMReply) -> LLMReply:
        """The reply with the real names, also in calls that the server left in the text."""
        if not self._sent:
            return reply
        real = {sent: name for name, sent in self._sent.items()}
        calls = [replace(call, name=real.get(call.name, call.name)) for call in reply.tool_calls]
        in_a_call = rf'("name"\s*:\s*"|<function=)({"|".join(real)})(?=[">])'
        text = re.sub(in_a_call, lambda found: found[1] + real[found[2]], reply.text)
        return replace(reply, text=text, tool_calls=calls)

    def _as_sent(self, name: str) -> str:
        return self._sent.get(name, name)

    def _renamed(self, message: Message) -> Message:
        calls = [replace(call, name=self._as_sent(call.name)) for call in message.tool_calls]
        return replace(message, tool_calls=calls, name=message.name and self._as_sent(message.name))


def _stand_in(name: str, taken: set[str]) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if not re.match("[A-Za-z]", plain):
        plain = f"tool_{plain.lstrip('_')}"
    stand_in, digest = plain, name
    # A name in another script keeps no letters, so only its digest tells it from the next one.
    while stand_in in taken or len(stand_in) > _LONGEST or (stand_in == plain and not name.isascii()):
        digest = hashlib.sha256(digest.encode(errors="replace")).hexdigest()[:8]
        stand_in = f"{plain[: _LONGEST - 9].rstrip('_')}_{digest}"
    return stand_in
