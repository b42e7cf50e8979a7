"""A person's answer counts for the question that they saw, and a model's only if it is whole."""

import asyncio

import pytest

from support.agents import add, call, payment
from support.solving import reflect, split, submit
from turnplan import ScriptedLLM, SetupError, TaskSolver, ToolAgent, open_store, tool
from turnplan.ports import LLMReply

PAYMENTS = [call("pay", amount=1), call("pay", amount=1000)]


async def test_an_answer_that_queued_behind_another_does_not_approve_the_next_call():
    paid = []

    @tool(needs_approval=True)
    async def pay(amount: int):
        paid.append(amount)
        await asyncio.sleep(0.01)

    agent = ToolAgent(ScriptedLLM([*PAYMENTS, "Paid."]), [pay], store=open_store("memory:"))
    run = await agent.run("Pay.")
    both = await asyncio.gather(agent.resume(run.id, True), agent.resume(run.id, True))
    assert ([each.status for each in both], paid) == (["waiting", "waiting"], [1])
    assert ((await agent.resume(run.id, True)).status, paid) == ("done", [1, 1000])


@pytest.mark.parametrize("url", [None, "memory:"])
@pytest.mark.parametrize(
    ("kind", "script"),
    [(ToolAgent, [*PAYMENTS, "Paid."]), (TaskSolver, [split("a"), *PAYMENTS, submit(), reflect(), "Paid."])],
)
def test_an_answer_sent_again_with_reply_to_approves_nothing_more(kind, script, url):
    paid = []
    agent = kind(ScriptedLLM(script), [payment(paid, needs_approval=True)], store=url and open_store(url))
    first = agent.run_sync("Pay.")
    for _ in range(2):
        second = agent.resume_sync(first.id, True, reply_to=first.to_dict()["waiting"]["id"])
        assert (second.status, paid) == ("waiting", [1])
    last = agent.resume_sync(first.id, True, reply_to=second.waiting.id)
    assert (last.status, paid) == ("done", [1, 1000])


@pytest.mark.parametrize("url", [None, "memory:"])
@pytest.mark.parametrize("by_words", [True, False])
async def test_an_approval_that_comes_twice_does_not_send_a_write_in_doubt_again(url, by_words):
    paid = []

    @tool(needs_approval=True)
    async def pay(amount: int):
        paid.append(amount)
        if len(paid) == 1:
            raise TimeoutError

    agent = ToolAgent(ScriptedLLM([PAYMENTS[0], PAYMENTS[0], "Paid."]), [pay], store=url and open_store(url))
    run = await agent.run("Pay.")
    for answer in True, True, "yes":
        run = await agent.resume(run.id, answer)
        assert (run.waiting.kind, paid) == ("unknown_outcome", [1])
    answer, reply_to = ("Run it again.", None) if by_words else (True, run.waiting.id)
    assert ((await agent.resume(run.id, answer, reply_to=reply_to)).status, paid) == ("done", [1, 1])


@pytest.mark.parametrize("empty", ["", " \n", "<think>Hm.</think>"])
async def test_an_empty_reply_is_asked_for_again_and_is_never_done(empty):
    run = await ToolAgent(ScriptedLLM([empty, "Three."]), [add]).run("1 + 2?")
    assert (run.status, run.output) == ("done", "Three.")
    assert (await ToolAgent(ScriptedLLM([empty] * 3), [add]).run("1 + 2?")).status == "failed"


@pytest.mark.parametrize("text", ["It is", ""])
@pytest.mark.parametrize(("finish_reason", "status"), [("length", "limit"), ("content_filter", "failed")])
async def test_an_answer_that_was_cut_short_is_kept_but_is_not_done(text, finish_reason, status):
    run = await ToolAgent(ScriptedLLM([LLMReply(text, finish_reason=finish_reason)]), [add]).run("1 + 2?")
    assert (run.status, run.output) == (status, text)


def test_a_url_in_place_of_a_store_is_refused_without_being_quoted():
    with pytest.raises(SetupError, match="open_store") as refusal:
        ToolAgent(ScriptedLLM(), store="postgresql://me:secret@db/runs")
    assert "secret" not in str(refusal.value)
