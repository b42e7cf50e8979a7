from turnplan.domain.dialogue.bot.definition import Bot
from turnplan.domain.dialogue.checks.graph import flow_graph
from turnplan.domain.dialogue.checks.mermaid import mermaid


def bot_with(*steps):
    return Bot.model_validate({"flows": {"main": {"slots": {"a": "text"}, "steps": steps}}})


def edges(*steps):
    return {
        (edge.source, edge.label, edge.target) for edge in flow_graph(bot_with(*steps).flows["main"]).edges
    }


def test_a_branch_with_no_else_goes_straight_on():
    assert edges({"if": "a", "then": ["end"]}, {"say": "Hi"}) == {
        ("start", "", "steps.0"),
        ("steps.0", "yes", "steps.0.then.0"),
        ("steps.0.then.0", "", "end"),
        ("steps.0", "no", "steps.1"),
        ("steps.1", "", "end"),
    }


def test_loops_lead_back():
    found = edges(
        {"collect": "a"}, {"for_each": "a", "do": [{"say": "Hi"}]}, {"ask_again": "a", "because": "No"}
    )
    assert {("steps.1.do.0", "next", "steps.1"), ("steps.2", "again", "steps.0")} <= found


def test_the_steps_after_a_failure_lead_to_the_end():
    found = edges({"action": "x", "on_error": [{"say": "Sorry"}]}, {"say": "Done"})
    assert {("steps.0", "error", "steps.0.on_error.0"), ("steps.0.on_error.0", "", "end")} <= found


def test_labels_are_in_the_language_asked_for():
    flow = bot_with({"say": {"en": "Hi", "zh": "你好"}}).flows["main"]
    assert [(node.kind, node.label) for node in flow_graph(flow, "zh").nodes][1] == ("say", "你好")


def test_no_text_of_the_bot_is_read_as_mermaid():
    chart = mermaid(bot_with({"say": 'a"]\n<b>%%'}, {"call": "main"})).split("\n")
    assert chart[0] == "flowchart TD"
    assert '    f1_steps_0["say a#34;] #60;b#62;#37;#37;"]' in chart
    assert chart[-1] == "  f1_steps_1 -.-> f1_start"
