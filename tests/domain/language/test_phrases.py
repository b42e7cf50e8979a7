import pytest

from turnplan.domain.language.phrases import Phrases


def test_the_longest_phrase_wins_in_any_order():
    phrases = Phrases("no", "no way")
    assert phrases.search("oh no way")[0] == "no way"
    assert phrases.spans("no way no") == [(0, 6), (7, 9)]
    assert phrases.removed_from("oh no way out") == "oh out"


def test_no_phrase_is_found_inside_an_english_word():
    assert not Phrases("no").found_in("a note")
    assert Phrases("no").found_in("说no吧")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("stop", True),
        ("please stop it stop", True),
        ("please it", False),
        ("stop the car", False),
        ("", False),
    ],
)
def test_a_message_is_made_up_of_phrases_if_only_fillers_are_left(words, expected):
    assert Phrases("stop").consists_of(words, Phrases("it"), Phrases("please")) is expected
