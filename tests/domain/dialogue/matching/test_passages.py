import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnplan.domain.dialogue.matching.passages import Passage, PassageFinder, split_passages

DOCUMENTS = {
    "en.md": """---
owner: support
---
# Rules
## Return postage
We pay the postage for faulty goods.

Otherwise the customer pays.
<!-- check this -->

Refund times
------------
Refunds take five days. Credit cards can take ten.
""",
    "zh.md": "# 退货运费\n质量问题由我们承担运费。\n# 退款时间\n退款五天内到账，信用卡最长十天。\n",
}
FINDER = PassageFinder(split_passages(DOCUMENTS))


def test_a_section_is_one_passage_without_front_matter_or_comments():
    assert split_passages(DOCUMENTS)[:2] == [
        Passage(
            "en.md", "Return postage", "We pay the postage for faulty goods.\n\nOtherwise the customer pays."
        ),
        Passage("en.md", "Refund times", "Refunds take five days. Credit cards can take ten."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "```\n# first\n\nrun\n```",
        "~~~\n# first\n\nrun\n~~~",
        "````md\n```\n# first\n```\n````",
        "```yaml\nname: shop\n---\n```",
        "1. Run:\n   ```\n   # first\n   ```\n2. Wait.",
        "Run:\n\n    # first",
        "- one\n- two\n---",
    ],
)
def test_nothing_in_code_or_a_list_is_a_heading(text):
    assert split_passages({"a": f"# Set-up\n{text}\n"}) == [Passage("a", "Set-up", text)]


def test_a_long_list_is_split_between_its_items():
    items = [f"- {letter * 500}" for letter in "abc"]
    assert [passage.text for passage in split_passages({"a": "\n\n".join(["# List", *items])})] == items


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("Who pays for returning it?", "Return postage"),
        ("can I use a card", "Refund times"),
        ("how long does a refund take", "Refund times"),
        ("退货的运费谁出？", "退货运费"),
        ("那信用卡呢？", "退款时间"),
    ],
)
def test_the_passage_that_covers_the_question_is_chosen(question, heading):
    assert FINDER.best(question).heading == heading


@pytest.mark.parametrize(
    "question", ["can I pay in bitcoin on the moon", "可以用比特币付款吗", "what is it", ""]
)
def test_no_passage_is_offered_for_a_question_that_none_covers(question):
    assert FINDER.best(question) is None


def test_only_the_named_sources_are_searched():
    assert FINDER.best("refund times", sources=["zh.md"]) is None


def test_embeddings_find_a_passage_that_shares_no_word():
    finder = PassageFinder(split_passages(DOCUMENTS)[:2], [[1, 0], [0, 1]])
    assert finder.best("money back", vector=[0.1, 1]).heading == "Refund times"


@given(st.text(), st.text())
def test_any_document_and_question_can_be_searched(markdown, question):
    passages = split_passages({"a": markdown})
    assert PassageFinder(passages).best(question) in [*passages, None]
