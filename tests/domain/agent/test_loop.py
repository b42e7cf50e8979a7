"""The machine is driven here by hand, with no event loop, model or tool."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.agents import add, batch, call, handle, submit
from turnplan import Prompts, ToolSpec
from turnplan.domain.agent.asking import ask_for
from turnplan.domain.agent.builtin import SUBTASK_SUBMIT
from turnplan.domain.agent.expectations import Expectations
from turnplan.domain.agent.loop import Loop
from turnplan.domain.agent.run import Ledger
from turnplan.domain.agent.styles import Offer, Settings
from turnplan.domain.functions import spec_of
from turnplan.domain.machine.budget import Budget
from turnplan.domain.machine.effects import (
    AskModel,
    PinSchema,
    Replied,
    RunEvent,
    RunTools,
    ToolOutcome,
    ToolsRan,
    Waiting,
)
from turnplan.domain.machine.node import Assignment
from turnplan.ports import LLMError, LLMReply, RawCall

ADD = spec_of(add)
WIPE = ToolSpec("wipe", writes=True, needs_approval=True)
PICK = ToolSpec(
    "pick", parameters={"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
)
RENDER = Prompts().render
SETTINGS = {dialect: Settings(RENDER, dialect) for dialect in ("native", "react", "subtask", "subtask_text")}
NATIVE = SETTINGS["native"]


def advance(machine, outcome=None):
    """The next effect that a driver must perform, or what the machine returns."""
    try:
        effect = machine.send(outcome)
        while isinstance(effect, RunEvent | PinSchema):
            effect = machine.send(effect.schema if isinstance(effect, PinSchema) else None)
    except StopIteration as stop:
        return stop.value
    return effect


def said(*calls, text="", seconds=0.0):
    return Replied(batch(*calls, text=text), seconds)


def test_time_is_data_and_each_effect_is_told_what_is_left():
    machine = Loop(NATIVE, Ledger(Budget(max_seconds=10)), Assignment("?"), Offer([ADD]), Expectations()).run(
        5
    )
    assert advance(machine).timeout == 10
    assert advance(machine, said(call("add", a=1, b=2), seconds=4)).jobs[0].timeout == 6
    assert advance(machine, ToolsRan((ToolOutcome("ok", "3", 3),), seconds=6)).status == "limit"


def test_a_note_stays_and_a_change_of_tools_holds_for_the_next_request():
    loop = Loop(
        NATIVE,
        Ledger(),
        Assignment("Sum."),
        Offer([PICK]),
        Expectations(),
        local={"pick": lambda arguments: "Try add."},
    )
    step = loop.step(note="Step 1.")
    assert advance(step).request.messages[-1].content == "Sum.\n\nStep 1."
    assert advance(step, said(call("pick", n=1))) is None
    loop.offer(Offer([ADD]))
    request = advance(loop.step()).request
    assert ([m.content for m in request.messages], request.tools) == (
        ["Sum.\n\nStep 1.", "", "Try add."],
        (ADD,),
    )


def test_a_structured_call_is_checked_within_the_one_budget():
    def odd(arguments):
        return None if arguments["n"] % 2 else "It must be odd."

    machine = ask_for(NATIVE, Budget(), Assignment("?"), Offer((), PICK), Expectations("pick", check=odd))
    assert advance(machine).request.tool_choice == "pick"
    assert "must be odd" in advance(machine, said(call("pick", n=2))).request.messages[-1].content
    assert isinstance(advance(machine, said(text="I would rather not.")), AskModel)
    assert advance(machine, said(text="{n: 3}")) == {"n": 3}


def test_a_tolerated_failure_is_raised_inside_the_machine():
    machine = ask_for(NATIVE, Budget(), Assignment("?"), Offer((), PICK), Expectations("pick"))
    advance(machine)
    with pytest.raises(LLMError, match="Too long"):
        advance(machine, Replied(None, error="context_overflow", message="Too long."))


CALLS = st.sampled_from(
    [
        call("add", a=1, b=2),
        call("add", a="one"),
        call("wipe"),
        call("nothing"),
        RawCall("add", '{"a": 1, "b"'),
        handle("wipe", {}),
        handle("add", "[1"),
        handle("subtask_handle", {}),
        call("subtask_handle", tool_call=None, reasoning=[1]),
        submit("Done."),
    ]
)
TEXTS = st.sampled_from(
    ["", "{}", '{"a": 1, "b": 2}', "{tool_call: {tool_name: 'wipe'}}", "Action: wipe\nAction Input: {}"]
)
REPLIES = st.builds(LLMReply, TEXTS | st.text(max_size=20), st.lists(CALLS, max_size=3))


@given(st.sampled_from(sorted(SETTINGS)), st.data())
def test_whatever_the_model_says_the_loop_ends_in_budget_and_runs_only_what_is_allowed(dialect, data):
    finish = SUBTASK_SUBMIT if dialect.startswith("subtask") else None
    machine = Loop(
        SETTINGS[dialect],
        Ledger(),
        Assignment("?"),
        Offer([ADD, WIPE], finish),
        Expectations(finish and finish.name),
    ).run(4)
    requests, approvals, effect = 0, [], advance(machine)
    while isinstance(effect, AskModel | RunTools | Waiting):
        if isinstance(effect, AskModel):
            requests += 1
            messages = effect.request.messages
            asked = [c.id for message in messages for c in message.tool_calls]
            assert asked == [m.tool_call_id for m in messages if m.role == "tool"]
            assert len(set(asked)) == len(asked)
            outcome = Replied(data.draw(REPLIES))
        elif isinstance(effect, Waiting):
            outcome = data.draw(st.booleans())
            approvals += [effect.call] * outcome
        else:
            for job in effect.jobs:
                assert job.call in approvals or (job.call.name, job.call.arguments) == (
                    "add",
                    {"a": 1, "b": 2},
                )
            approvals = []
            outcome = ToolsRan(tuple(ToolOutcome("ok", "3", 3) for _ in effect.jobs))
        effect = advance(machine, outcome)
    assert effect.status in ("done", "failed", "limit")
    assert requests <= 4 * 3
