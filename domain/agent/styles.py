"""The ways in which tools, past calls and results are put to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..gate.dialects.dialect import Dialect
from ..gate.parsers.tool_calls import ToolCallParser
from ..gate.parsers.values import ValueParser
from ..gate.values.reading import Reading
from ..jsonvalue import JsonObject, dump_json
from ..machine.node import Assignment
from ..messages import LLMReply, Message
from ..tools import ToolCall, ToolSpec
from .settings import Settings


@dataclass(frozen=True, slots=True)
class Offer:
    """The functions that a model may call."""

    tools: Sequence[ToolSpec]
    finish: ToolSpec | None = None
    """The one that ends the loop."""
    accepts: JsonObject | None = None
    """A wider schema for `finish` than the one that the model is shown."""

    def shown(self) -> tuple[ToolSpec, ...]:
        return (*self.tools, self.finish) if self.finish else tuple(self.tools)

    def checked(self) -> tuple[ToolSpec, ...]:
        if self.finish and self.accepts:
            return (*self.tools, replace(self.finish, parameters=self.accepts))
        return self.shown()


class Style:
    """The provider's own function calling. The other styles say how they differ from it."""

    def __init__(self, settings: Settings, offer: Offer, reads: str | Dialect = "auto") -> None:
        self.settings = settings
        self.parser = ToolCallParser(offer.checked(), reads, settings.policy)
        self.specs = {spec.name: spec for spec in offer.shown()}
        self.offered: Sequence[ToolSpec] = offer.shown()
        """The functions that a request carries."""
        self.stop = () if isinstance(settings.stop, bool) else settings.stop
        self.streams = True
        """Whether a reply's text is fit to show as it arrives."""
        self.plain: Style = self
        """The style in which a call's arguments are asked for again."""

    @cached_property
    def objects(self) -> ValueParser:
        """Finds a JSON object in a reply that names no function."""
        return ValueParser({"type": "object"}, self.settings.policy)

    def system(self, task: Assignment, answer_schema: JsonObject | None) -> str:
        if answer_schema is None and not self.settings.custom_prompts:
            return task.instructions
        return self._system(task, answer_schema, tools="")

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        """Calls and results as the model expects them. `thoughts` has an entry for each call."""
        return messages

    def question(self, task: Assignment, work: Sequence[Message]) -> Sequence[Message]:
        """The messages that end a request: the question, and the work on it as `show` gave it."""
        return (Message("user", task.question), *work)

    def tool_choice(self, must_call: str | None) -> str | None:
        return must_call if self.offered else None

    def read(self, reply: LLMReply) -> tuple[Reading, Sequence[JsonObject]]:
        """Pass a reply through the gate. Also gives any thoughts that were wrapped round its calls."""
        return self.parser.parse_reply(reply), ()

    def _system(self, task: Assignment, answer_schema: JsonObject | None, tools: str) -> str:
        schema = "" if answer_schema is None else dump_json(answer_schema)
        return self._render("agent/system", task, tools=tools, answer_schema=schema).strip()

    def _render(self, template: str, task: Assignment, **variables: object) -> str:
        common = {"instructions": task.instructions, "tool_names": ", ".join(self.specs)}
        return self.settings.render(template, **task.variables | common | variables)


class TextStyle(Style):
    """A chat in which tools, calls and results are text in one family's dialect."""

    def __init__(self, settings: Settings, offer: Offer, reads: str | Dialect = "auto") -> None:
        super().__init__(settings, offer, reads)
        self.offered = ()
        self._dialect = self.parser.dialect
        self._tools = self._dialect.show_tools(offer.shown()) if self.specs else ""
        if settings.stop is True:
            self.stop = self._dialect.stop

    def system(self, task: Assignment, answer_schema: JsonObject | None) -> str:
        return self._system(task, answer_schema, self._tools)

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        shown: list[Message] = []
        for message, results in exchanges(messages):
            if not results:
                shown.append(message)
                continue
            said = self._dialect.show_calls(message.tool_calls, message.content)
            told = "\n".join(self._dialect.show_result(call, text) for call, text in results)
            shown += Message("assistant", said), Message(self._dialect.result_role, told)
        return shown


class ScratchpadStyle(TextStyle):
    """Three parts: the system message, the chat history, and the input with this run's steps after it."""

    def show(self, messages: Sequence[Message], thoughts: Sequence[JsonObject] = ()) -> Sequence[Message]:
        shown: list[Message] = []
        for message, results in exchanges(messages):
            if not results:
                shown.append(message)
                continue
            thought = (message.content or message.reasoning).strip().removeprefix("Thought:").strip()
            lines = [f"Thought: {thought}".rstrip()]
            for call, text in results:
                lines += (
                    self._dialect.show_calls([call]).strip(),
                    f"Observation: {self._dialect.defused(text)}",
                )
            shown.append(Message("assistant", "\n".join(lines)))
        return shown

    def question(self, task: Assignment, work: Sequence[Message]) -> Sequence[Message]:
        steps = "\n".join([message.content for message in work])
        scratchpad = self._render("agent/scratchpad", task, steps=steps) if work else ""
        text = self._render(
            "agent/input", task, input=task.question, agent_scratchpad=scratchpad, tools=self._tools
        )
        return (Message("user", text.rstrip()),)


def exchanges(messages: Sequence[Message]) -> Iterator[tuple[Message, list[tuple[ToolCall, str]]]]:
    """Each message that is no result, with the results of its calls, which follow it in the same order."""
    remaining = iter(messages)
    for message in remaining:
        yield message, [(call, next(remaining).content) for call in message.tool_calls]
