"""ToolAgent: one tool loop for any model."""

from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Unpack

from ...domain.agent.asking import Expectations
from ...domain.agent.builtin import ASK_HUMAN, SUBTASK_SUBMIT, submit_with_conclusion
from ...domain.agent.history import MessageLike, follow_up, last_turns, read_messages
from ...domain.agent.loop import Loop
from ...domain.agent.run import Ending, Ledger, Run, steps_from_json, steps_to_json, task_from_json
from ...domain.agent.styles import ENVELOPES, Offer, Settings, style_for
from ...domain.errors import InputError, SetupError
from ...domain.gate.dialects.dialect import Dialect
from ...domain.gate.values.policy import RepairPolicy
from ...domain.jsonvalue import Json, JsonObject
from ...domain.machine.budget import Budget
from ...domain.machine.effects import HumanAnswer, Machine, RunEvent
from ...domain.machine.node import ToolNode
from ...domain.messages import Sampling
from ...domain.tools import ToolSpec
from ...ports.llm import LLM
from ...ports.store import Store
from ..blocking import run_blocking
from ..driver import OnEvent, events_of
from ..toolbox import Toolbox, Tools
from .agent_settings import AnswerType, PromptsLike, fitted_to, prompts_of
from .runner import HostOptions, Runner, status_of


class RunOptions(HostOptions, total=False):
    """What `run`, `run_sync` and `stream` take beside the question."""

    history: Iterable[MessageLike] | None
    run_id: str | None
    output: Any
    parent: ToolNode | None
    variables: Mapping[str, Json] | None
    extra_messages: Iterable[MessageLike] | None
    extra_position: int
    tags: Iterable[str] | None
    must_call: str | None
    retries: int | None


@dataclass(frozen=True)
class _Inputs:
    """All that a store must keep for another process to make the same machine."""

    task: JsonObject | None
    """An `Assignment`, or None to go on with that of the last step in `path`."""
    path: list[JsonObject]
    tags: list[str]
    must_call: str | None
    retries: int | None
    output: JsonObject | None
    """The schema of the answer."""


class ToolAgent:
    """Answers a question by letting a model call tools. Every reply passes the gate before anything runs.

    One agent serves any number of runs at once. `max_tokens` is the budget of a whole run; the length of one
    reply is set in `sampling`. `retries` counts requests to repair a reply; `connect` retries failed ones.
    """

    def __init__(
        self,
        llm: LLM,
        tools: Tools = (),
        dialect: str | Dialect = "native",
        store: Store | None = None,
        max_steps: int = 25,
        *,
        instructions: str = "",
        output: Any = None,
        ask_human: bool = False,
        max_tokens: int | None = None,
        max_seconds: float | None = None,
        max_repeats: int | None = 5,
        tool_timeout: float | None = None,
        max_result_chars: int | None = 20_000,
        max_history_chars: int | None = 200_000,
        history_turns: int | None = None,
        policy: RepairPolicy | None = None,
        retries: int | None = None,
        repair_llm: LLM | None = None,
        stop: bool | str | Sequence[str] | None = True,
        sampling: Sampling | None = None,
        prompt: str | None = None,
        prompts: PromptsLike | None = None,
    ) -> None:
        if max_steps < 1 or (history_turns or 0) < 0:
            raise SetupError("max_steps must be at least 1, and history_turns at least 0.")
        policy = policy or RepairPolicy()
        settings = Settings(
            prompts_of(prompts, dialect, prompt).render,
            dialect,
            policy if retries is None else replace(policy, max_retries=retries),
            custom_prompts=prompts is not None or prompt is not None,
            repair_role="repair",
            sampling=sampling or Sampling(),
            stop=stop is True or ((stop,) if isinstance(stop, str) else tuple(stop or ())),
            tool_timeout=tool_timeout,
            max_result_chars=max_result_chars,
            max_history_chars=max_history_chars,
            max_repeats=max_repeats,
        )
        self._settings = fitted_to(llm, settings)
        self._limits = Budget(max_tokens=max_tokens, max_seconds=max_seconds)
        self._max_steps, self._instructions, self._history_turns = max_steps, instructions, history_turns
        self._built_in = (ASK_HUMAN,) if ask_human else ()
        self._output = self._answer_type(output)
        self._outputs_waiting: dict[str, AnswerType] = {}
        toolbox = Toolbox(tools)
        # Built now, so that a bad schema or a clash of names is reported here.
        style_for(self._settings, Offer((*toolbox.known, *self._built_in), self._finish(self._output)))
        models = {"agent": llm, "repair": repair_llm or llm}
        self._runner = Runner("agent", self._begin, models, toolbox, store)

    async def run(self, question: str | None = None, **options: Unpack[RunOptions]) -> Run:
        """Work until the run ends or must wait for a person. A failed model request raises `LLMError`."""
        if unknown := options.keys() - RunOptions.__annotations__.keys():
            known = ", ".join(RunOptions.__annotations__)
            raise TypeError(f"run() has no option {min(unknown)!r}. It has: {known}.")
        run_id = options.get("run_id")
        output = self._output_for(run_id, options.get("output"))
        continues = question is None and run_id is not None and options.get("parent") is None
        inputs = None if continues else vars(self._inputs(question, options, output))
        begin = partial(self._begin, output=output, parent=options.get("parent"))
        user, deps, on_event = options.get("user"), options.get("deps"), options.get("on_event")
        return self._typed(await self._runner.run(inputs, run_id, user, deps, on_event, begin), output)

    async def resume(
        self,
        run_id: str,
        answer: HumanAnswer | None = None,
        *,
        reply_to: str | None = None,
        deps: Any = None,
        user: str | None = None,
        output: Any = None,
        on_event: OnEvent | None = None,
    ) -> Run:
        """Answer a waiting run. True or "yes" approves a call, and anything else declines it.

        With `user`, it must be that user's run. Without, the caller is the operator, and may answer any.
        With `reply_to`, the `waiting.id` that the person saw, the answer counts for no other question.
        """
        wanted = self._output_for(run_id, output)
        begin = partial(self._begin, output=wanted)
        run = await self._runner.resume(run_id, answer, user, deps, on_event, begin, reply_to)
        return self._typed(run, wanted)

    def stream(self, question: str | None = None, **options: Unpack[RunOptions]) -> AsyncIterator[RunEvent]:
        """The events of `run` as they happen. The last is `end`, and its data is the run."""
        return events_of(lambda show: self.run(question, **options | {"on_event": show}), status_of)

    def run_sync(self, question: str | None = None, **options: Unpack[RunOptions]) -> Run:
        return run_blocking(self.run(question, **options))

    def resume_sync(
        self,
        run_id: str,
        answer: HumanAnswer | None = None,
        *,
        reply_to: str | None = None,
        output: Any = None,
        **options: Unpack[HostOptions],
    ) -> Run:
        return run_blocking(self.resume(run_id, answer, reply_to=reply_to, output=output, **options))

    def _inputs(self, question: str | None, options: RunOptions, output: AnswerType | None) -> _Inputs:
        parent, tags = options.get("parent"), options.get("tags") or ()
        if not isinstance(question, str) and (question is not None or parent is None):
            raise InputError(f"The question must be a text, not {question!r:.60}.")
        history = follow_up(parent) if parent else read_messages(options.get("history") or ())
        task = {
            "question": question,
            "instructions": self._instructions,
            "history": last_turns(history, self._history_turns),
            "variables": dict(options.get("variables") or {}),
            "extra_messages": read_messages(options.get("extra_messages") or ()),
            "extra_position": options.get("extra_position", -1),
        }
        return _Inputs(
            task=None if question is None else task,
            path=steps_to_json(parent.path()) if parent else [],
            tags=[tags] if isinstance(tags, str) else list(tags),
            must_call=options.get("must_call"),
            retries=options.get("retries"),
            output=output and output.parser.schema,
        )

    def _begin(
        self,
        stored: JsonObject,
        specs: Sequence[ToolSpec],
        output: AnswerType | None = None,
        parent: ToolNode | None = None,
    ) -> tuple[Machine[Ending], Ledger]:
        settings, inputs = self._settings, _Inputs(*(stored[each.name] for each in fields(_Inputs)))
        if inputs.retries is not None:
            settings = replace(settings, policy=replace(settings.policy, max_retries=inputs.retries))
        output = output or self._answer_type(inputs.output)
        if parent is None and inputs.path:
            parent = steps_from_json(inputs.path)[-1]
        offer = Offer((*specs, *self._built_in), self._finish(output))
        if inputs.must_call not in (None, *(names := [spec.name for spec in offer.shown()])):
            raise SetupError(f"must_call names {inputs.must_call!r}, and the tools are: {', '.join(names)}.")
        ledger = Ledger(replace(self._limits))
        ledger.details["tags"] = inputs.tags
        task = parent.task if parent and inputs.task is None else task_from_json(inputs.task or {})
        check, parser = (output.objection, output.parser) if output else (None, None)
        finish = offer.finish and offer.finish.name
        expects = Expectations(finish, output=parser, check=check, submits_answer=bool(finish))
        loop = Loop(settings, ledger, task, offer, expects, parent=parent)
        return loop.run(self._max_steps, inputs.must_call), ledger

    def _finish(self, output: AnswerType | None) -> ToolSpec | None:
        if self._settings.dialect not in ENVELOPES:
            return None
        return submit_with_conclusion(output.parser.schema) if output else SUBTASK_SUBMIT

    def _answer_type(self, wanted: Any) -> AnswerType | None:
        return None if wanted is None or wanted is str else AnswerType(wanted, self._settings.policy)

    def _output_for(self, run_id: str | None, wanted: Any) -> AnswerType | None:
        if wanted is not None:
            return self._answer_type(wanted)
        return self._outputs_waiting.get(str(run_id), self._output)

    def _typed(self, run: Run, output: AnswerType | None) -> Run:
        """A class cannot be stored, so the one given to `run` is remembered here for `resume`."""
        self._outputs_waiting.pop(run.id, None)
        if output is not None and output is not self._output and run.status == "waiting":
            self._outputs_waiting[run.id] = output
        return replace(run, output=output.typed(run.output)) if output and run.status == "done" else run
