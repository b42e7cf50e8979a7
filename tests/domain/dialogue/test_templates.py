from datetime import datetime
from decimal import Decimal

import pytest
from pydantic import ValidationError

from support.dialogue import bot_of
from turnplan.domain.dialogue.bot.templates import TemplateFault, evaluate, fill, names_in_text, render
from turnplan.domain.language.default_texts import DEFAULT_TEXTS

ORDER = {"order": {"items": ["lamp", "mug"], "total": Decimal("19.90"), "note": None}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{ order.items }}", "lamp, mug"),
        ("{{ order.total * 0.5 }}", "9.950"),
        ("[{{ order.note }}]", "[]"),
        ("{{ order.coupon | default('none') }}", "none"),
        ({"zh": "你好", "en": "Hello"}, "Hello"),
    ],
)
def test_values_read_as_an_author_expects(text, expected):
    assert render(text, "en", ORDER) == expected


def test_a_value_is_never_rendered():
    assert render("{{ reason }}", "en", {"reason": "{{ 7*7 }}"}) == "{{ 7*7 }}"


@pytest.mark.parametrize("text", ["{{ order.totl }}", "{{ order.__class__ }}", "{{ order.items.pop() }}"])
def test_a_gap_or_a_way_out_of_the_sandbox_is_a_fault(text):
    with pytest.raises(TemplateFault):
        render(text, "en", ORDER)


def test_a_missing_name_is_false_in_a_condition():
    assert evaluate("not customer.vip", {}) is True
    assert evaluate("{{ order.total > 19.5 }}", ORDER) is True


def test_a_card_keeps_the_type_of_a_single_expression():
    card = {"items": "{{ order.items }}", "lines": ["{{ at }}!", 3]}
    filled = fill(card, "en", {**ORDER, "at": datetime(2026, 3, 1, 9)})
    assert filled == {"items": ["lamp", "mug"], "lines": ["2026-03-01 09:00!", 3]}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("flows: {f: {steps: [{say: '{{ a'}]}}", "not valid Jinja2"),
        ("flows: {f: {steps: [{say: '{{ a | uper }}'}]}}", "no filter 'uper'"),
        ("flows: {f: {steps: [{if: a = 1, then: [end]}]}}", "not valid Jinja2"),
        ("flows: {f: {steps: [{shout: hi}]}}", "A step starts with"),
        ("texts: {greting: hi}", "greeting"),
        ("timezone: Mars/Olympus", "No time zone"),
        ("knowledge: {k: {examples: [hi]}}", "takes an `answer`"),
    ],
)
def test_a_faulty_definition_is_refused_when_it_is_read(source, cause):
    with pytest.raises(ValidationError, match=cause):
        bot_of(source)


@pytest.mark.parametrize("name", DEFAULT_TEXTS)
def test_both_versions_of_a_default_text_show_the_same_values(name):
    assert names_in_text(DEFAULT_TEXTS[name]["en"]) == names_in_text(DEFAULT_TEXTS[name]["zh"])
