import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnplan.domain.dialogue.matching.matcher import Leader, Match, Matcher, Threshold
from turnplan.domain.language.packs import lexicon_for
from turnplan.domain.language.utterance import read

EXAMPLES = {
    "book": ["book a table", "I want to book a table for two", "reserve a table", "我要订位", "帮我订个位子"],
    "hours": ["when do you open", "what are your opening hours", "when do you close", "几点开门", "营业时间"],
    "late": [
        "my food has not arrived",
        "the delivery is late",
        "where is my delivery",
        "外卖还没到",
        "外卖太慢",
    ],
    "unused": [],
}
MATCHER = Matcher(EXAMPLES)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("could I book a table tonight?", "book"),
        ("ＯＰＥＮＩＮＧ ＨＯＵＲＳ", "hours"),
        ("请问你们几点开门呀", "hours"),
        ("我想订位", "book"),
        ("my delivery has not arrived", "late"),
    ],
)
def test_a_near_wording_is_taken(text, label):
    match = MATCHER.match(text)
    assert (match.ranked[0], match.sure) == (label, True)


@pytest.mark.parametrize(
    "text",
    [
        "I don't want to book a table",
        "I did not book a table",
        "我不要订位",
        "别帮我订位子",
        "book a table, and what are your opening hours?",
        "我要订位，还有你们几点开门",
        "I want to dance",
        "who won the match last night",
        "今天天气怎么样",
    ],
)
def test_negations_double_requests_and_other_subjects_are_passed_on(text):
    assert not MATCHER.match(text).sure


def test_an_example_is_sure_unless_two_labels_share_it():
    matcher = Matcher({"a": ["don't send it", "same"], "b": ["Same!"]})
    assert matcher.match("DONT SEND IT.") == Match(("a", "b"), sure=True)
    assert not matcher.match("same").sure


def test_a_bot_without_examples_matches_nothing():
    assert Matcher({}).match("hello") == Match()


@given(st.text())
def test_any_text_gets_a_ranking_of_known_labels(text):
    assert set(MATCHER.match(text).ranked) <= {"book", "hours", "late"}


def test_embeddings_match_what_shares_no_word():
    vectors = {"hot": [1, 0, 0], "warm": [0.9, 0.1, 0], "cold": [0, 1, 0], "icy": [0.1, 0.9, 0]}
    matcher = Matcher({"heat": ["hot", "warm"], "chill": ["cold", "icy"]}, vectors)
    assert matcher.match("freezing", [0, 2, 0.1]) == Match(("chill", "heat"), sure=True)
    assert not matcher.match("purple", [0, 0, 1]).sure


def test_examples_that_are_confused_raise_the_threshold():
    def lead_needed(wrong_below):
        trials = [
            (Leader(0, 0.5, step / 250), step / 250 > wrong_below or step % 2 == 0) for step in range(100)
        ]
        return Threshold.from_trials(trials, labels=30, stray_score=0.2).lead

    assert lead_needed(0.15) > lead_needed(0.1) > lead_needed(0)


@pytest.mark.parametrize(
    "text", ["有没有位子", "要不要订位", "听起来不错", "特别好", "有别的吗", "a knot of notes"]
)
def test_what_only_looks_negated_is_not(text):
    assert not read(text, lexicon_for()).denies


@pytest.mark.parametrize("text", ["it hasn't come", "the card is not working", "还没到"])
def test_a_complaint_denies_but_declines_nothing(text):
    said = read(text, lexicon_for())
    assert said.denies and not said.declines
