import json

import pytest

from turnplan.adapters.cli.main import main

BOT = """
languages: [en, zh]
knowledge:
  hours: {examples: [when do you open, opening hours, 几点开门], answer: At nine.}
  parking: {examples: [where can I park, is there parking, 停车场在哪], answer: Behind the shop.}
"""
LINES = [
    {"text": "你们几点开门", "intent": "hours"},
    {"text": "is there parking", "intent": "parking"},
    {"text": "when do you open", "intent": "parking"},
    {"text": "sing me a lullaby", "intent": "oos"},
]
TEXT = "\n".join(json.dumps(line, ensure_ascii=False) for line in LINES)


@pytest.fixture
def evaluate(tmp_path):
    (tmp_path / "bot.yaml").write_text(BOT, encoding="utf-8")

    def run(text, *options, encoding="utf-8"):
        (tmp_path / "rows.jsonl").write_bytes(text.encode(encoding))
        return main(["eval", str(tmp_path), str(tmp_path / "rows.jsonl"), *options])

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_accuracy_counts_only_rows_in_scope(evaluate, capsys, encoding):
    assert evaluate(TEXT.replace("\n", "\r\n\r\n"), "--json", encoding=encoding) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["rows"], result["accuracy"], result["out_of_scope_declined"]) == (4, 2 / 3, 1)
    assert result["confusions"] == [{"intent": "parking", "guess": "hours", "count": 1}]


def test_the_report_names_the_commonest_confusions(evaluate, capsys):
    assert evaluate(TEXT) == 0
    assert "1  parking taken for hours" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT + '\n{"text": "x"}', "rows.jsonl:5: intent: Field required"),
        ("text,intent", "rows.jsonl:1: Invalid JSON"),
        ("", "No line has an `intent`"),
    ],
)
def test_a_bad_file_gets_the_line_and_the_cause(evaluate, capsys, text, message):
    assert evaluate(text) == 2
    assert message in capsys.readouterr().err
