from support.carrier import play


async def test_with_no_model_nothing_wrong_is_written_and_a_model_that_is_down_is_no_worse():
    alone, down = await play(), await play("down")
    assert (alone["wrong write"], down["wrong write"]) == (0, 0)
    assert down["right"] == alone["right"] >= 20


async def test_the_rules_cost_a_perfect_planner_no_conversation():
    with_rules, without = await play("perfect"), await play("perfect", planner="llm")
    assert with_rules["right"] == without["right"]
    assert with_rules["calls"] <= 0.6 * with_rules["messages"]
