"""The number grammar, held to libraries that write numbers out."""

from decimal import Decimal

import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from num2words import num2words

from turnplan.domain.language.packs import lexicon_for

WRITERS = {
    "en": lambda number: num2words(number).replace(",", ""),
    "es": lambda number: num2words(number, lang="es"),
    "zh": cn2an.an2cn,
    "zh-TW": lambda number: cn2an.an2cn(number, "up").replace("万", "萬").replace("亿", "億"),
}
# Numbers with runs of zeros are where languages differ most.
NUMBERS = st.lists(st.sampled_from("0000123456789"), min_size=1, max_size=11).map("".join).map(int)


def whole(text, language):
    lexicon = lexicon_for([language])
    found = lexicon.numbers(lexicon.fold(text), language)
    return found[0].value if [each.span for each in found] == [(0, len(text))] else None


@settings(max_examples=250, derandomize=True, deadline=None)
@given(NUMBERS)
@pytest.mark.parametrize("language", WRITERS)
def test_what_a_library_writes_out_is_read_back(language, number):
    assert whole(WRITERS[language](number), language) == number


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(0, 9999), st.integers(1, 99))
@pytest.mark.parametrize("language", ["en", "zh"])
def test_so_are_decimals(language, units, hundredths):
    number = (units + Decimal(hundredths) / 100).normalize()
    assert whole(WRITERS[language](f"{number:f}"), language) == number


READINGS = {
    "en": {
        "half a million": 500_000,
        "two and a half thousand": 2500,
        "a million and a half": 1_500_000,
        "2 billion": 2 * 10**9,
        ".5": 0.5,
        "three quarters": 0.75,
        "2 1/2": 2.5,
        "1.200": 1.2,
        "12,50": None,
        "half": None,
        "twenty twenty": None,
        "two hundred and a half": None,
        "two hundred three hundred": None,
    },
    "zh": {
        "两万半": 25_000,
        "两百五": 250,
        "3万5": 35_000,
        "五分之一": 0.2,
        "两三": None,
        "一半": None,
        "一万二万": None,
    },
    "es": {
        "1.200,50": 1200.5,
        "12,50": 12.5,
        "12.50": 12.5,
        "1.200": 1200,
        "medio millón": 500_000,
        "con dos": None,
    },
}


@pytest.mark.parametrize(
    ("language", "text", "number"),
    [(code, *pair) for code, table in READINGS.items() for pair in table.items()],
)
def test_a_number_is_read_whole_or_not_at_all(language, text, number):
    assert whole(text, language) == (None if number is None else Decimal(str(number)))
