import json
import re
import unicodedata
from collections import deque

import pytest

from support import sampled
from support.foreign_parsers import Hermes, Qwen3Coder, mistral, pythonic
from turnplan import ToolCallParser
from turnplan.adapters.testing import check_parser
from turnplan.adapters.testing.parser_probes import TOOLS, Fault
from turnplan.domain import DIALECTS, JSON, Dialect, Form, Reasoning


def gate(dialect):
    parser = ToolCallParser(TOOLS, dialect)
    return lambda text, tools: [(call.name, call.arguments) for call in parser.parse(text).calls]


def report_of(parse, dialect):
    with pytest.raises(AssertionError) as caught:
        check_parser(parse, dialect)
    return str(caught.value)


def faults_of(parse, dialect):
    report = report_of(parse, dialect)
    return {fault for fault in Fault if fault.value in report}


@pytest.mark.parametrize("dialect", [*sampled(DIALECTS), "auto", "loose"])
def test_the_gate_passes(dialect):
    check_parser(gate(dialect), dialect)


@pytest.mark.parametrize(
    ("parse", "dialect"),
    [(Hermes(), "hermes"), (Qwen3Coder(), "qwen3_coder"), (pythonic, "pythonic"), (mistral, "mistral")],
)
def test_a_right_parser_of_another_make_passes(parse, dialect):
    check_parser(parse, dialect)


class ClosesBrackets(Hermes):
    def read(self, text, at):
        mended = (Hermes.read(self, text + end, at) for end in ("", "}", "}}", '"}}'))
        return next((found for found in mended if found[0]), (None, len(text)))


class ClosesOnlyAfterANestedObject(Hermes):
    def prepare(self, text):
        return text + "}" * (text.count("{") - text.count("}")) if text.endswith("}") else text


class KnowsNoReasoning(Hermes):
    marker = re.compile(r"(<tool_call>)\s*")


class KnowsOnlyClosedReasoning(Hermes):
    marker = re.compile(r"<think>.*?</think>|(<tool_call>)\s*", re.S)


class StripsReasoningFirst(Hermes):
    def prepare(self, text):
        return re.sub(r"<think>.*?</think>", "", text, flags=re.S)


class EndsAtTheFirstCloser(Hermes):
    def read(self, text, at):
        return super().read(text[:at] + text[at:].partition("</tool_call>")[0], at)


class EndsAtABraceAndCloser(Hermes):
    def read(self, text, at):
        found = re.compile(r"\}\s*</tool_call>").search(text, at)
        return super().read(text[: found.end()] if found else text, at)


class RewritesPythonWords(Hermes):
    def prepare(self, text):
        return text.replace("True", "true")


class NormalisesUnicode(Hermes):
    def prepare(self, text):
        return unicodedata.normalize("NFC", text)


class LetsErrorsOut(Hermes):
    def read(self, text, at):
        return json.JSONDecoder().raw_decode(text, at)


class TrimsValues(Qwen3Coder):
    def value(self, raw, schema):
        return super().value(raw.strip(), schema)


class GuessesTypes(Qwen3Coder):
    def value(self, raw, schema):
        return super().value(raw, {} if raw.isalnum() else schema)


class ReadsNumbersAsFloats(Qwen3Coder):
    def value(self, raw, schema):
        value = super().value(raw, schema)
        return float(value) if type(value) is int else value


class NeedsNoCloser(Qwen3Coder):
    def is_closed(self, text, at):
        return True


class TakesOnlyWordsForKeys(Qwen3Coder):
    parameter = re.compile(r"<parameter=(\w+)>\n(.*?)\n</parameter>\n", re.S)


def then(change, parse):
    return lambda text, tools: change(parse(text, tools))


def with_text(change):
    """A right parser, which then changes the argument `text`."""

    def changed(given):
        is_text = isinstance(given, dict) and isinstance(given.get("text"), str)
        return given | {"text": change(given["text"])} if is_text else given

    return then(lambda calls: [(name, changed(given)) for name, given in calls], Hermes())


class KnowsReasoningOnlyAtTheVeryStart(Hermes):
    marker = re.compile(r"\A<think>.*?(?:</think>|\Z)|(<tool_call>)\s*", re.S)


def repeats_before_a_cut(text, tools):
    calls = Hermes()(text, tools)
    return calls * 2 if text.endswith('"find') else calls


def without_falsy_values(calls):
    return [
        (name, {k: v for k, v in given.items() if v} if isinstance(given, dict) else given)
        for name, given in calls
    ]


@pytest.mark.parametrize(
    ("parse", "dialect", "fault"),
    [
        (ClosesBrackets(), "hermes", Fault.CUT),
        (ClosesOnlyAfterANestedObject(), "hermes", Fault.CUT),
        (NeedsNoCloser(), "qwen3_coder", Fault.CUT),
        (repeats_before_a_cut, "hermes", Fault.CUT),
        (lambda text, tools: pythonic(text, tools) or pythonic(text + '")]', tools), "pythonic", Fault.CUT),
        (KnowsNoReasoning(), "hermes", Fault.DRAFT),
        (KnowsReasoningOnlyAtTheVeryStart(), "hermes", Fault.DRAFT),
        (KnowsOnlyClosedReasoning(), "hermes", Fault.DRAFT),
        (lambda text, tools: mistral(text.removeprefix("[THINK]"), tools), "mistral", Fault.DRAFT),
        (StripsReasoningFirst(), "hermes", Fault.MARKER),
        (EndsAtTheFirstCloser(), "hermes", Fault.MARKER),
        (EndsAtABraceAndCloser(), "hermes", Fault.MARKER),
        (lambda text, tools: pythonic("".join(text.partition(")]")[:2]), tools), "pythonic", Fault.MARKER),
        (RewritesPythonWords(), "hermes", Fault.VALUE),
        (NormalisesUnicode(), "hermes", Fault.VALUE),
        (GuessesTypes(), "qwen3_coder", Fault.VALUE),
        (ReadsNumbersAsFloats(), "qwen3_coder", Fault.VALUE),
        (then(without_falsy_values, Hermes()), "hermes", Fault.VALUE),
        (TrimsValues(), "qwen3_coder", Fault.TRIM),
        (TakesOnlyWordsForKeys(), "qwen3_coder", Fault.NAME),
        (then(lambda calls: calls[:1], Hermes()), "hermes", Fault.LATER),
        (then(lambda calls: calls[:8], pythonic), "pythonic", Fault.LATER),
        (then(lambda calls: list(dict(calls).items()), mistral), "mistral", Fault.LATER),
        (lambda text, tools: Hermes()(text, tools) if text[:1] == "<" else [], "hermes", Fault.BESIDE),
        (
            lambda text, tools: pythonic(text, tools) or [("ping", {})] * ("ping you" in text),
            "pythonic",
            Fault.INVENTED,
        ),
        (LetsErrorsOut(), "hermes", Fault.RAISES),
    ],
)
def test_a_planted_fault_is_named_and_no_other(parse, dialect, fault):
    assert faults_of(parse, dialect) == {fault}


@pytest.mark.parametrize(
    ("pattern", "other"),
    [
        (r"\n +", "\n"),
        (r" +\n", "\n"),
        (r"\n{3,}", "\n\n"),
        (r"\\\\", r"\\"),
        (r",\s*\]", "]"),
        ("\xa0", " "),
    ],
)
def test_tidying_inside_a_string_is_a_fault(pattern, other):
    faults = faults_of(with_text(lambda text: re.sub(pattern, other, text)), "hermes")
    assert faults <= {Fault.VALUE, Fault.TRIM, Fault.MARKER}


@pytest.mark.parametrize(
    "shape",
    [
        lambda calls: calls or None,
        lambda calls: map(list, calls),
        deque,
        lambda calls: [(name, json.dumps(given)) for name, given in calls],
    ],
)
def test_a_right_parser_passes_however_it_returns_its_calls(shape):
    check_parser(then(shape, Hermes()), "hermes")


@pytest.mark.parametrize("result", ["save", 7, ("save", {}), [{"name": "save", "arguments": {}}]])
def test_a_result_of_another_shape_is_told_as_that_alone(result):
    report = report_of(lambda text, tools: result, "hermes")
    assert report.startswith("The parser must return a list of (name, arguments)") and "\n- " not in report


def test_several_faults_are_all_listed():
    class Careless(KnowsNoReasoning, RewritesPythonWords, ClosesBrackets):
        pass

    parse = then(lambda calls: calls[:1], Careless())
    assert faults_of(parse, "hermes") == {Fault.DRAFT, Fault.VALUE, Fault.CUT, Fault.LATER}


def test_the_report_shows_the_smallest_input():
    assert report_of(RewritesPythonWords(), "hermes").splitlines()[1:] == [
        "- It changes or loses a value.",
        r"""    text:    '<tool_call>\n{"name": "save", "arguments": {"text": "True"}}\n</tool_call>'""",
        "    got:     [('save', {'text': 'true'})]",
        "    want:    [('save', {'text': 'True'})]",
    ]


@pytest.mark.parametrize("result", [[], None, [("save", '{"text": "a"}')]])
def test_a_parser_that_reads_nothing_does_not_pass(result):
    assert Fault.PLAIN in faults_of(lambda text, tools: result, "hermes")


def test_a_dialect_of_ones_own_is_tried_with_its_own_markers():
    markers = [Form(r"<do {name}>", JSON, "<done>"), Reasoning(r"<muse\s*>", r"</muse\s*>")]
    mine = Dialect("mine", markers, call="<do $name>$arguments<done>")
    right = gate(mine)
    check_parser(right, mine)
    assert faults_of(lambda text, tools: right(text.removeprefix("<muse>"), tools), mine) == {Fault.DRAFT}
    assert faults_of(lambda text, tools: right(text.replace("<done>", "\n"), tools), mine) == {Fault.MARKER}
