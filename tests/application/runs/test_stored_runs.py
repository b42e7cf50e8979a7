"""Each sample is what a file in `support/` printed under one edition of the machines."""

import json

import pytest

from support import SAMPLES, stored_pauses
from support.misread_runs import PAY, failing
from support.stored_runs import solver, tools
from turnplan import ScriptedLLM, SetupError, TaskSolver, ToolAgent, open_store, tool
from turnplan.ports import Event

each_edition = pytest.mark.parametrize("edition", [1, 2])


async def restored(edition, name="waiting-runs", until=()):
    """`until` names, by key, the kind of the last event before a process died."""
    store, sample = open_store("memory:"), SAMPLES / f"{name}-{edition}.json"
    for key, record in json.loads(sample.read_text()).items():
        events = [Event(**event) for event in record["events"]]
        while key in until and events[-1].kind != until[key]:
            events.pop()
        await store.commit(key, 0, record["state"], events)
    return store


@each_edition
async def test_a_solver_that_has_split_repaired_and_summarised_goes_on(edition):
    done = []
    run = await solver(await restored(edition), done).resume("long", True)
    assert (run.status, done, len(run.steps)) == ("done", ["paid"], 22)


async def test_an_old_solver_goes_on_although_a_tool_that_it_called_is_no_longer_shortlisted():
    done = []
    run = await solver(await restored(1), done, max_tools=1).resume("long", True)
    assert (run.status, done) == ("done", ["paid"])


@each_edition
async def test_the_third_turn_of_a_chat_goes_on_and_takes_a_fourth(edition):
    done, llm = [], ScriptedLLM(["Three.", "Four."])
    agent = ToolAgent(llm, tools(done), store=await restored(edition))
    await agent.resume("third", True)
    await agent.run("Fourth.", parent=(await agent.resume("third")).steps[-1])
    said = [message.content for message in llm.requests[-1].messages if message.content.endswith(".")]
    assert (said, done) == (["First.", "One.", "Second.", "Two.", "Third.", "Three.", "Fourth."], ["paid"])


async def test_a_session_goes_on():
    llm = ScriptedLLM(["Yes."])
    await ToolAgent(llm, store=await restored(2)).run("Still there?", session="chat")
    assert [message.content for message in llm.requests[0].messages][-2:] == ["One.", "Still there?"]


async def test_an_approval_inside_an_agent_that_is_a_tool_goes_on_and_so_does_its_session():
    done, store = [], await restored(2, "paused-runs")
    agent = stored_pauses.agent(store, done, ["Done.", "Yes."], ["Paid."])
    waiting = (await agent.resume("delegated")).waiting
    assert ((await agent.resume("delegated", True, reply_to=waiting.id)).output, done) == ("Done.", ["paid"])
    run = await agent.run("Sure?", session="open")
    assert [step.output for step in run.steps[0].path()] == ["Paid.", "Done.", "Yes."]


async def test_a_run_keeps_a_persons_answer_and_waits_for_the_next():
    agent = stored_pauses.agent(await restored(2, "paused-runs"), [], ["Done."])
    run = await agent.resume("asked", "Large.", user="u1")
    assert [step.output for step in run.steps] == ["The red one.", "Large.", "Done."]


async def test_a_write_that_a_process_died_in_is_put_to_a_person():
    done = []
    run = await stored_pauses.agent(await restored(2, "paused-runs"), done, []).resume("died")
    assert (run.waiting.kind, run.waiting.arguments, done) == ("unknown_outcome", {"n": 2}, [])


async def test_a_finished_run_opens_with_its_inner_steps_or_its_plan():
    store = await restored(2, "paused-runs")
    ended = await ToolAgent(ScriptedLLM(), store=store).resume("ended")
    assert [step.output for step in ended.steps[0].substeps] == [None, "Saved."]
    solved = await TaskSolver(ScriptedLLM(), store=store).resume("solved")
    assert [(part.name, part.status) for part in solved.plan.children] == [("a", "done")]


async def test_a_run_goes_on_from_todays_reading_of_a_reply_and_the_old_yes_approves_nothing():
    done, store = [], await restored(1, "misread-runs")
    agent = ToolAgent(ScriptedLLM([PAY, "Paid."]), tools(done), "chatglm3", store)
    run = await agent.resume("invented", True)
    assert (run.status, [step.status for step in run.steps], done) == ("waiting", ["ok", "pending"], [])
    assert ((await agent.resume("invented", True)).output, done) == ("Paid.", ["paid"])


@pytest.mark.parametrize(
    ("run_id", "steps"),
    [
        ("written", ["read ok", "save ok"]),
        ("twice", ["save ok"]),
        ("shifted", ["read ok", "save ok"]),
        ("refused", ["save ok"]),
        ("withdrawn", ["save refused", "read ok"]),
    ],
)
async def test_it_catches_up_with_the_record_so_that_the_approval_still_counts(run_id, steps):
    done, store = [], await restored(1, "misread-runs")
    agent = ToolAgent(ScriptedLLM(["Paid."]), tools(done), "chatglm3", store)
    assert ((await agent.resume(run_id)).waiting.call.name, done) == ("pay", [])
    run = await agent.resume(run_id, True)
    assert ([f"{step.command.name} {step.status}" for step in run.steps[:-2]], done) == (steps, ["paid"])


async def test_a_write_of_the_latest_reply_runs_although_the_question_beside_it_is_gone():
    done, store = [], await restored(1, "misread-runs")
    run = await ToolAgent(ScriptedLLM(["Saved."]), tools(done), "chatglm3", store).resume("unasked", True)
    assert (run.output, done) == ("Saved.", [1])


async def test_a_write_that_was_made_twice_is_not_made_a_third_time():
    done, store = [], await restored(1, "misread-runs", until={"agent:echoed": "outcome"})
    run = await ToolAgent(ScriptedLLM(["Saved."]), tools(done), "chatglm3", store).resume("echoed")
    assert ([step.status for step in run.steps], done) == (["ok"] * 4, [])


async def test_a_write_keeps_its_key_after_a_reply_that_retried_another_twice():
    keys, store = [], await restored(1, "misread-runs", until={"agent:retried": "started"})
    await ToolAgent(ScriptedLLM(["No luck."]), failing(keys), "chatglm3", store).resume("retried")
    assert keys == (await store.load("keys")).state[-1:]


async def assert_refused(store, run_id, chosen):
    done, before = [], await store.load(f"agent:{run_id}")
    with pytest.raises(SetupError, match="finish it with the first release"):
        await ToolAgent(ScriptedLLM(), chosen(tools(done)), "chatglm3", store).resume(run_id, False)
    assert (done, await store.load(f"agent:{run_id}")) == ([], before)


async def test_it_does_not_go_on_if_a_tool_is_gone():
    await assert_refused(await restored(1, "misread-runs"), "invented", lambda all_of_them: all_of_them[:1])


async def test_a_write_that_waits_for_approval_does_not_run_because_it_needs_none_any_more():
    @tool(writes=True)
    async def pay():
        raise AssertionError

    await assert_refused(await restored(1, "misread-runs"), "twice", lambda others: [*others[:3], pay])


async def test_a_write_in_doubt_is_not_tried_again_under_another_key():
    store = await restored(1, "misread-runs", until={"agent:shifted": "started"})
    await assert_refused(store, "shifted", list)


async def test_a_write_in_doubt_that_keeps_its_key_is_put_to_a_person():
    done, store = [], await restored(1, "misread-runs", until={"agent:refused": "started"})
    run = await ToolAgent(ScriptedLLM(), tools(done), "chatglm3", store).resume("refused")
    assert (run.waiting.kind, done) == ("unknown_outcome", [])
