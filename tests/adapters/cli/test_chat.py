import io
import json

import pytest

from support.bot_folders import write_bot
from turnplan.adapters.cli.main import main

NUMBERS = """
    flows:
      order:
        examples: [order]
        slots:
          size: {choices: [2, 1, 4]}
          count: {type: integer, optional: true}
        steps:
          - collect: size
          - collect: count
          - say: "size {{ size }}, count {{ count or 'none' }}"
"""


@pytest.fixture
def chat(monkeypatch, capsys):
    def run(lines, *words, status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        assert main(["chat", *map(str, words)]) == status
        return capsys.readouterr()

    return run


def turns(output):
    return [json.loads(line) for line in output.out.splitlines()]


def test_a_refund_with_a_card_and_a_numbered_button(chat):
    output = chat(["我要退款", "/order A1001", "坏了", "１"]).out
    assert "no model" in output.splitlines()[0]
    assert "[1] 确认" in output
    assert "R70001" in output


def test_json_gives_one_object_for_each_line_and_nothing_else(chat):
    lines = ["\ufeffI want a refund\r", "", "/nonsense", "/product P100 how much is this", "/booking B-7"]
    first, *_, product, booking = all_turns = turns(chat(lines, "--json"))
    assert [turn["id"] for turn in all_turns] == [1, 2, 3, 4, 5]
    assert {"messages", "handoff", "plan", "planned_by", "clarify_reason", "actions", "state"} <= first.keys()
    assert first["plan"]["task"]["commands"] == [{"command": "start_flow", "flow": "request_refund"}]
    assert product["actions"][0]["arguments"] == {"product_id": "P100"}
    assert booking["focus"] == {"type": "booking", "id": "B-7"}


@pytest.mark.parametrize(
    ("typed", "ending"), [(["1", "1"], "size 1, count 1"), (["/1", "/1"], "size 2, count none")]
)
def test_a_number_is_an_answer_where_the_question_wants_one(chat, tmp_path, typed, ending):
    output = chat(["order", *typed], write_bot(tmp_path, NUMBERS)).out
    assert "[/1] Skip" in output
    assert ending in output


def test_explain_shows_each_plan_and_its_verdict(chat, tmp_path):
    output = chat(["buy", "1", "/explain", "yes"], write_bot(tmp_path), "--explain").out
    assert output.count("verdict: valid") == 2
    assert '"start_flow"' in output
    assert 'look_up {"item": "tea"}' in output


def test_a_conversation_goes_on_after_a_restart(chat, tmp_path):
    words = (write_bot(tmp_path), "--store", f"sqlite:///{tmp_path}/bot.db", "--conversation")
    chat(["buy", "coffee"], *words, "c1")
    assert "Receipt" not in chat(["yes"], *words, "c2").out
    assert "another user's" in chat([], *words, "c1", "--user", "u2", status=2).err
    resumed = chat(["1"], *words, "c1").out
    assert "Pay 5 for coffee?" in resumed
    assert "Receipt 1." in resumed


def test_a_saved_chat_is_a_test_that_passes_and_is_never_overwritten(chat, tmp_path):
    write_bot(tmp_path)
    saved = tmp_path / "tests" / "chat-1.yaml"
    output = chat(["/save", "buy", "2", "yes", "/save", f"/save {saved}"], tmp_path)
    assert "nothing to save" in output.err
    assert "left as it is" in output.err
    assert "tap: coffee" in saved.read_text()
    chat(["buy"], tmp_path, "--save", tmp_path / "tests" / "short.yaml")
    assert main(["test", str(tmp_path)]) == 0


def test_new_release_and_quit(chat, tmp_path):
    lines = ["buy", "talk to a person", "buy", "/release", "/new", "buy", "/quit", "buy"]
    sent = turns(chat(lines, write_bot(tmp_path), "--json"))
    assert [(turn["id"], bool(turn["handoff"])) for turn in sent] == [
        (1, False),
        (2, True),
        (3, True),
        (1, False),
    ]


def test_text_never_reaches_the_terminal_as_an_escape_or_markup(chat):
    output = chat(["I want a refund for A1001", "it is \x1b[2J[bold]{{ 7*7 }}"]).out
    assert "\x1b" not in output
    assert "[bold]{{ 7*7 }}" in output


def test_a_faulty_bot_is_bad_input(chat, tmp_path):
    assert "bot.yaml:1: Unknown key" in chat([], write_bot(tmp_path, "flow: {}"), status=2).err


SLOW_PAYMENT = """
    flows:
      pay:
        examples: [pay]
        steps: [{confirm: "Pay?"}, {say: One moment.}, {action: pay}, {say: Paid.}]
"""
FAILS_ONCE = """
    import turnplan

    tries = []

    @turnplan.tool(writes=True)
    async def pay():
        tries.append(print("the action ends"))
        if len(tries) == 1:
            raise TimeoutError
"""


def test_a_message_is_printed_before_the_action_ends_and_a_yes_replies_to_the_last_turn(chat, tmp_path):
    write_bot(tmp_path, SLOW_PAYMENT, FAILS_ONCE)
    output = chat(["pay", "yes", "yes"], tmp_path).out
    assert output.index("One moment.") < output.index("the action ends")
    assert output.count("One moment.") == 1 and output.endswith("bot> Paid.\n")
