"""Each sample is what `support/stored_runs.py` printed under one edition of the machines."""

import json
from pathlib import Path

import pytest

from support.stored_runs import solver, tools
from turnplan import ScriptedLLM, ToolAgent, open_store
from turnplan.ports import Event

each_edition = pytest.mark.parametrize("edition", [1, 2])


async def restored(edition):
    store, sample = (
        open_store("memory:"),
        Path(__file__).parents[1] / "samples" / f"waiting-runs-{edition}.json",
    )
    for key, record in json.loads(sample.read_text()).items():
        await store.commit(key, 0, record["state"], [Event(**event) for event in record["events"]])
    return store


@each_edition
async def test_a_solver_that_has_split_repaired_and_summarised_goes_on(edition):
    done = []
    run = await solver(await restored(edition), done).resume("long", True)
    assert (run.status, done, len(run.steps)) == ("done", ["paid"], 22)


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
