import pytest

from turnplan.domain.language.detection import Detector
from turnplan.domain.language.packs import lexicon_for


def detect_language(text, current, languages, examples=()):
    return Detector(languages, lexicon_for(languages), examples).detect(text, current)


@pytest.mark.parametrize(
    ("text", "current", "expected"),
    [
        ("refund", None, "en"),
        ("退款", None, "zh"),
        ("A1001", None, "zh"),
        ("OK", "zh", "zh"),
        ("thank you", "zh", "zh"),
        ("iPhone 15 Pro Max", "zh", "zh"),
        ("12 Baker Street", "zh", "zh"),
        ('/{"chitchat":{}}', "zh", "zh"),
        ("where is my order?", "zh", "en"),
        ("English please", "zh", "en"),
        ("可以说英文吗", "zh", "en"),
        ("张伟", "en", "en"),
        ("北京市朝阳区建国路88号", "en", "en"),
        ("I want to return the 台灯", "en", "en"),
        ("我的 iPhone 坏了", "en", "zh"),
    ],
)
def test_only_a_real_change_of_language_switches_the_replies(text, current, expected):
    assert detect_language(text, current, ["zh", "en"]) == expected


def test_only_a_language_that_the_bot_has_is_chosen():
    assert detect_language("我要退款", "en", ["en", "fr"]) == "en"
    assert detect_language("我要退款", "en", ["en", "zh-TW"]) == "zh-TW"
    assert detect_language("je veux me faire rembourser", "fr", ["en", "fr"]) == "fr"


@pytest.mark.parametrize(
    ("text", "current", "expected"),
    [
        ("quiero comprar más datos", None, "es"),
        ("hola", None, "es"),
        ("reembolso", None, "es"),
        ("I want my money back", None, "en"),
        ("refund", None, "en"),
        ("where is my order?", "es", "en"),
        ("¿dónde está mi pedido?", "en", "es"),
        ("en español, por favor", "en", "es"),
        ("Calle de la Paz 5", "en", "en"),
        ("gracias", "en", "en"),
        ("The Grand Hotel", "es", "es"),
        ("ok", "es", "es"),
    ],
)
@pytest.mark.parametrize("languages", [["en", "es"], ["es", "en"]])
def test_english_is_told_from_spanish_by_its_words_and_the_bots_own(languages, text, current, expected):
    assert (
        detect_language(text, current, languages, [("es", "un reembolso"), ("", "I want a refund")])
        == expected
    )
