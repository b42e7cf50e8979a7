"""Model-written cases, each of a kind that a public bug report describes."""

import json
from pathlib import Path

import pytest

from support.gate import pairs, streamed
from turnplan import ToolCallParser

CASES = list(map(json.loads, Path(__file__).with_name("tool_calls.jsonl").read_text("utf-8").splitlines()))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])


@each_case
def test_a_case_is_read_as_expected_in_its_own_dialect_and_in_the_wider_ones(case):
    expected = case["expect"]
    for dialect in {case["dialect"], "loose", "loose" if case["dialect"] == "loose" else "auto"}:
        reading = ToolCallParser(case["tools"], dialect).parse(case["text"])
        assert pairs(reading.calls) == pairs([c["name"], c["arguments"]] for c in expected.get("calls", ()))
        assert reading.ok == ("refuse" not in expected)
        assert reading.text == expected.get("final", reading.text)


@each_case
def test_a_stream_releases_what_the_whole_text_holds(case):
    is_prefilled = "</think>" in case["text"] and "<think>" not in case["text"]
    parser = ToolCallParser(case["tools"], case["dialect"], starts_in_reasoning=is_prefilled)
    whole = parser.parse(case["text"])
    for size in (1, 7):
        assert streamed(parser, case["text"], size) == (whole.calls, whole.text, whole.reasoning)


@each_case
def test_no_cut_yields_a_call_that_the_whole_text_does_not(case):
    parser, text = ToolCallParser(case["tools"], case["dialect"]), case["text"]
    whole = pairs(parser.parse(text).calls)
    for end in range(len(text)):
        assert set(pairs(parser.parse(text[:end], "length").calls)) <= set(whole), text[:end]
