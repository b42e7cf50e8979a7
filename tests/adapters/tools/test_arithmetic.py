from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from turnplan.adapters.tools.arithmetic import calculator
from turnplan.domain.errors import Refused


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("8 / (3 - 8/3)", 24),
        ("0.1 + 0.2", 0.3),
        ("-2 ^ 3 * 2", -16),
        ("（１＋2）× 3 ÷ 2", 4.5),
        ("7 // 2 + 7 % 2", 4),
        ("2 ** 100", 2**100),
        ("2 ** -2", 0.25),
        ("round(2.665, 2) + round(-0.5)", 1.67),
        ("sum([1, 2]) + max(3, 4) + sqrt(9) + floor(pi)", 13),
        ("round(1.0001 ** 10000, 3)", 2.718),
    ],
)
def test_arithmetic_is_exact(expression, value):
    assert calculator(expression) == value


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("__import__('math').pi", "not arithmetic"),
        ("(1).real", "not arithmetic"),
        ("'a' * 3", "not arithmetic"),
        ("[1] * 9", "not arithmetic"),
        ("1 << 9", "not arithmetic"),
        ("True + 1", "not arithmetic"),
        ("1,000 + 1", "thousands"),
        ("2 +", "not an arithmetic expression"),
        ("2²", "not an arithmetic expression"),
        ("1 / 0", "zero"),
        ("sqrt(-1)", "no value"),
        ("(-8) ** 0.5", "no value"),
        ("9 ** 9 ** 9", "too large"),
        ("round(1, 10 ** 9)", "too large"),
        ("1e999", "too large"),
        ("9**2000 * 9**2000", "too large"),
        ("-" * 999 + "1", "too deeply"),
        ("1+" * 600 + "1", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_refused_with_the_reason(expression, reason):
    with pytest.raises(Refused, match=reason):
        calculator(expression)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"0129.+-*/%^(),e[]\0", "**", "99999", "round(", "log(", "max("])))
def test_any_text_gives_a_number_or_a_refusal(pieces):
    with suppress(Refused):
        assert type(calculator("".join(pieces))) in (int, float)
