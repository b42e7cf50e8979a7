"""What a model is shown of a task, kept within a budget."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..jsonvalue import JsonObject
from ..machine.node import Assignment
from ..messages import Message
from .history import joined, split_turns
from .styles import Style


class _Entry(NamedTuple):
    """Messages that stay or go together."""

    messages: Sequence[Message]
    thoughts: Sequence[JsonObject]
    shown: int
    size: int


class _Part:
    """A stretch of the chat. Each entry is rendered and measured once, when it is added."""

    def __init__(self) -> None:
        self.entries: deque[_Entry] = deque()
        self.shown: list[Message] = []
        self.size = 0

    def add(self, style: Style, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> None:
        shown = style.show(messages, thoughts)
        size = 0
        for message in shown:
            size += len(message.content)
            for call in message.tool_calls:
                size += len(str(call.arguments))
        self.entries.append(_Entry(messages, thoughts, len(shown), size))
        self.shown += shown
        self.size += size

    def drop_oldest(self) -> None:
        entry = self.entries.popleft()
        del self.shown[: entry.shown]
        self.size -= entry.size


class Transcript:
    """Over budget, the oldest turns of the history go first, and then the oldest steps.

    The instructions, the question and the latest step always stay. Nothing else is ever changed, since
    providers cache what they were sent, and some sign it.
    """

    def __init__(self, style: Style, task: Assignment, answer_schema: JsonObject | None) -> None:
        self.style = style
        self._task = task
        self._answer_schema = answer_schema
        self._system = self._system_messages()
        self._history, self._work = _Part(), _Part()
        self._has_notes = False
        self.is_signed = any(message.provider_data for message in task.history)
        """A reply came with data that its provider may tie to all that was before it."""
        for turn in split_turns(message for message in task.history if message.role != "system"):
            self._history.add(style, turn)
        self._trim()

    @property
    def size(self) -> int:
        """The characters of the steps that are shown."""
        return self._work.size

    def add(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> None:
        self._work.add(self.style, messages, thoughts)
        self._has_notes |= messages[0].role == "user" and self.style.is_chat
        for message in messages:
            if message.provider_data:
                self.is_signed = True
        self._trim()

    def forget_work(self) -> None:
        self._work = _Part()

    def in_style(self, style: Style) -> "Transcript":
        other = Transcript(style, self._task, self._answer_schema)
        for entry in self._work.entries:
            other.add(entry.messages, entry.thoughts)
        return other

    def messages(self, note: str = "") -> list[Message]:
        """A request's messages, which end with `note`."""
        task = self._task
        messages = [*self._system, *self._history.shown]
        opening = len(messages) + 1
        messages += self.style.question(task, self._work.shown)
        if task.extra_messages:
            at = task.extra_position
            at = min(at, opening) if at >= 0 else max(opening + at, 0)
            messages[at:at] = task.extra_messages
        if note:
            messages.append(Message("user", note))
        if note or self._has_notes:
            messages[opening - 1 :] = joined(messages[opening - 1 :])
        return messages

    def _system_messages(self) -> list[Message]:
        """One at most, since many chat templates take no more."""
        task = self._task
        if earlier := [message.content for message in task.history if message.role == "system"]:
            task = replace(task, instructions="\n\n".join([task.instructions, *earlier]).strip())
        text = self.style.system(task, self._answer_schema)
        return [Message("system", text)] if text else []

    def _trim(self) -> None:
        budget = self.style.settings.max_history_chars
        if budget is None or self._history.size + self._work.size <= budget:
            return
        if self.is_signed:  # Each cut costs the model its reasoning, so make room for several steps.
            budget = budget * 3 // 4
        while self._history.size + self._work.size > budget:
            if self._history.entries:
                self._history.drop_oldest()
            elif len(self._work.entries) > 1:
                self._work.drop_oldest()
            else:
                return
