from turnplan.domain.machine.node import ToolNode
from turnplan.domain.solver.digests import plan_digest, steps_digest
from turnplan.domain.solver.plan import Outcome, Subtask
from turnplan.ports import ToolCall


def step(result):
    return ToolNode(command=ToolCall("c", "read", {}), observation=result, status="ok")


def test_long_results_are_cut_so_that_short_ones_stay_whole():
    digest = steps_digest("", [step("x" * 9000), step("the total is 391"), step("y" * 9000)], 1000)
    assert "the total is 391" in digest and len(digest) < 1100


def test_very_many_steps_lose_the_oldest_and_say_so():
    digest = steps_digest("Earlier work.", [step(f"result {n}") for n in range(500)], 1000)
    assert digest.startswith("Earlier work.\n(487 steps are left out") and digest.endswith("result 499")


def test_every_subtask_is_listed_and_the_newest_conclusions_are_kept_whole():
    children = tuple(
        Subtask(name, "aim", id=f"1.{n}", status="done", outcome=Outcome(True, name * 900))
        for n, name in enumerate("abcd", 1)
    )
    digest = plan_digest(Subtask("goal", "the goal", children=children), 2000)
    assert all(f"{child.id} [done]" in digest for child in children)
    assert "d" * 900 in digest and "c" * 900 in digest and "a" * 300 not in digest
