"""No model is sent a masked value, whoever wrote it: an action, a fact, an operator or a notice.

Each request has stand-ins in their place, and the reply gets the values back. So a model can still pick a
phone among options, or pass one from a tool to the next, and the code on either side knows of none of this.
"""

from __future__ import annotations  # Or those of inner functions are worked out at each call.

import re
from dataclasses import replace
from typing import Any, TypeVar

from ...machine.effects import AskModel, Effect, Machine, Replied
from ...machine.relay import relayed
from ...messages import LLMReply, LLMRequest, Message
from .masks import Masks, mapped
from .vault import HIDDEN, stand_ins_for

T = TypeVar("T")
_ESCAPED_DOT = r"\u2022"  # As JSON may write it.


def veiled(masks: Masks, own_words: str, machine: Machine[T]) -> Machine[T]:
    """The same machine. What is in `own_words`, such as the bot's hotline, is nobody's private value."""

    def relay(effect: Effect) -> Machine[object]:
        if not isinstance(effect, AskModel):
            return (yield effect)
        veil = _Veil(masks, own_words, effect.request)
        replied: Replied = yield replace(effect, request=veil.request)
        return replace(replied, reply=replied.reply and veil.lifted(replied.reply))

    return relayed(machine, relay)


class _Veil:
    """Lasts for one request."""

    def __init__(self, masks: Masks, own_words: str, request: LLMRequest) -> None:
        self._masks, self._own_words = masks, own_words
        self._names: dict[str, str] = {}
        self._taken = "\n".join(each.content for each in request.messages if HIDDEN in each.content)
        messages = list(map(self._message, request.messages))
        schema = mapped(request.response_schema, self._as_named) if self._names else request.response_schema
        self.request = replace(request, messages=messages, response_schema=schema)

    def _message(self, message: Message) -> Message:
        fixed, rest = message.content[: message.fixed_chars], message.content[message.fixed_chars :]
        return replace(
            message,
            content=fixed + self._masks.hide_in_prompt(rest, self._name),
            reasoning=self._masks.hide_in_prompt(message.reasoning, self._name),
            tool_calls=[
                replace(call, arguments=self._masks.hide(call.arguments, self._name))
                for call in message.tool_calls
            ],
        )

    def _name(self, value: str) -> str:
        if value not in self._names and value not in self._own_words:
            self._names[value] = next(each for each in stand_ins_for(value) if each not in self._taken)
            self._taken += f"\n{self._names[value]}"
        return self._names.get(value, value)

    def _as_named(self, part: object) -> object:
        return self._names.get(str(part), part)

    def lifted(self, reply: LLMReply) -> LLMReply:
        if not self._names:
            return reply
        values = {name: value for value, name in self._names.items()}
        names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))

        def restored(part: Any) -> Any:
            if not isinstance(part, str):
                return part
            text = part.replace(_ESCAPED_DOT, HIDDEN[0])
            return re.sub(rf"(?:{names})(?! \(\d+\))", lambda name: values[name[0]], text)

        calls = [replace(call, arguments=mapped(call.arguments, restored)) for call in reply.tool_calls]
        return replace(reply, text=restored(reply.text), tool_calls=calls)
