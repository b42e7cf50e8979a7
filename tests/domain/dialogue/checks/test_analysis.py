from pathlib import Path
from textwrap import dedent, indent

import pytest

from support.bot_folders import marked_lines
from turnplan import ToolSpec
from turnplan.adapters.files.yaml import parse_yaml
from turnplan.domain.dialogue.bot.definition import Bot
from turnplan.domain.dialogue.checks.analysis import check_bot

TAKES_A = {"type": "object", "properties": {"a": {}, "note": {}}, "required": ["a"]}
ACTIONS = [ToolSpec("read", parameters=TAKES_A), ToolSpec("write", parameters=TAKES_A, writes=True)]
SLOTS = "{a: text, b: integer, note: text, size: {default: M}, extra: {optional: true}}"


def bot_with(steps, rest=""):
    head = f"languages: [zh, en]\nflows:\n  main:\n    slots: {SLOTS}\n    steps:\n"
    return head + indent(dedent(steps).strip("\n"), "      ") + "\n" + indent(dedent(rest), "  ")


def assert_found(code, text):
    """Exactly the lines marked `# here` have a finding, and it is of this kind."""
    root = parse_yaml(text, Path("bot.yaml"))
    findings = check_bot(Bot.model_validate(root.value), ACTIONS)
    found = sorted((root.place(finding.keys).line, finding.code) for finding in findings)
    assert found == [(line, code) for line in marked_lines(text)]


@pytest.mark.parametrize(
    "steps",
    [
        "- collect: c  # here",
        "- call: other  # here",
        "- say: '{{ ordr.id }}'  # here",
        "- say: '{{ shown.colour }}'  # here",
        "- say: Hi\n  data: {rows: ['{{ nope }}']}  # here",
        "- if: nope > 1  # here\n  then: [end]",
        "- say: '{{ error }}'  # here",
        "- action: read\n  with:\n    a: 1\n    aa: 2  # here",
        "- say: '{{ user }} {{ today }} {% for n in range(2) %}{{ n }}{% endfor %}'",
        "- action: read\n  with: {a: 1}\n  on_error: [say: '{{ error }}']",
        "- remember: {seen: 1}\n- say: '{{ seen }}'",
    ],
)
def test_unknown_names(steps):
    assert_found("unknown_name", bot_with(steps))


@pytest.mark.parametrize(
    "text",
    [
        "flows:\n  f:\n    if: signed_in  # here\n    steps: [end]",
        "flows:\n  f:\n    steps:\n    - action: read  # here",
        "knowledge:\n  k:\n    answer: '{{ result }}'  # here",
        "knowledge:\n  k:\n    needs_focus: order\n    answer: '{{ colour }} {{ order_idd }}'  # here",
        "texts:\n  too_long: 'At most {{ limt }}'  # here",
    ],
)
def test_unknown_names_outside_steps(text):
    assert_found("unknown_name", text)


@pytest.mark.parametrize(
    ("steps", "rest"),
    [
        ("- end\n- say: A  # here\n- say: B", ""),
        ("- handoff\n- say: A  # here", ""),
        ("- if: user\n  then: [end]\n  else: [handoff]\n- say: A  # here", ""),
        ("- if: false\n  then:\n  - say: A  # here", ""),
        ("- if: 1 < 2\n  then: [end]\n- say: A  # here", ""),
        ("- call: away\n- say: A  # here", "away: {steps: [handoff]}"),
        ("- end", "part:  # here\n  if: false\n  steps: [end]"),
        ("- if: user\n  then: [end]\n- call: part\n- say: A", "part: {if: false, steps: [end]}"),
    ],
)
def test_unreachable_steps(steps, rest):
    assert_found("unreachable", bot_with(steps, rest))


@pytest.mark.parametrize(
    ("steps", "rest"),
    [
        ("- collect: a\n- call: main  # here", ""),
        ("- call: other  # here", "other:\n  steps:\n  - call: main  # here"),
        ("- if: user\n  then:\n  - call: main  # here", ""),
        ("- collect: a\n- ask_again: a  # here\n  because: No.", ""),
        ("- collect: b\n- if: b > 1\n  then: [call: main]", ""),
        ("- collect: b\n- if: b > 1\n  then: [{ask_again: b, because: No.}]", ""),
        ("- for_each: '[1, 2]'\n  do: [say: '{{ item }}']", ""),
    ],
)
def test_endless_loops(steps, rest):
    assert_found("endless_loop", bot_with(steps, rest))


@pytest.mark.parametrize(
    ("steps", "rest"),
    [
        ("- say: '{{ a }}'  # here\n- collect: a", ""),
        ("- collect: a\n  ask: 'Is it {{ shown.a }}?'  # here", ""),
        ("- action: read  # here\n- collect: a", ""),
        ("- if: b > 1  # here\n  then: [end]\n- collect: b", ""),
        ("- if: user\n  then: [collect: a]\n- say: '{{ a }}'  # here", ""),
        ("- if: found  # here\n  then: [end]\n- set: {found: 1}", ""),
        ("- for_each: '[1]'\n  do: [collect: a]\n- say: '{{ a }}'  # here", ""),
        ("- action: read\n  with: {a: 1}\n  into: x\n  on_error:\n  - say: '{{ x }}'  # here", ""),
        ("- if: user\n  then: [collect: a]\n  else: [end]\n- say: '{{ a }}'", ""),
        ("- if: user\n  then: [collect: a]\n- say: '{% if a %}{{ a }}{% endif %}'", ""),
        ("- if: user == 'x'\n  then: [collect: a]\n- if: user == 'x'\n  then: [say: '{{ a }}']", ""),
        ("- set: {x: 1, y: x + 1}\n- say: '{{ y }}'", ""),
        ("- if: a\n  then: [say: '{{ a }}']\n- say: '{{ size }} {{ extra }}'", ""),
        ("- collect: a\n- call: part", "part: {if: false, slots: {a: text}, steps: [say: '{{ a }}']}"),
    ],
)
def test_a_slot_used_before_it_is_set(steps, rest):
    assert_found("used_before_set", bot_with(steps, rest))


@pytest.mark.parametrize(
    "text",
    [
        bot_with("- say: {zh: 好}  # here"),
        bot_with("- collect: a\n  ask: {zh: 哪个, eng: Which}  # here"),
        bot_with("- say: {zh: 好, en: Good}\n- say: OK"),
        bot_with(
            "- end", "f:\n  steps: [end]\n  slots:\n    c:\n      choices:\n        red: {zh: 红}  # here"
        ),
        "languages: [zh-CN, en]\nknowledge:\n  k:\n    name: {zh: 题, en: T}\n    answer: {zh: 答}  # here",
        "languages: [en, fr]  # here",
    ],
)
def test_missing_translations(text):
    assert_found("missing_translation", text)


def test_examples_that_two_intents_share():
    text = """\
        flows:
          refund: {examples: [Money back, money back], steps: [end]}
        knowledge:
          policy: {examples: [ｍoney back?], answer: Five days.}  # here
    """
    assert_found("shared_example", dedent(text))


PART = "part:\n  if: false\n  slots: {a: text}\n  steps:\n"


@pytest.mark.parametrize(
    ("steps", "rest"),
    [
        ("- action: write  # here", ""),
        ("- action: write  # here\n- confirm: Sure?", ""),
        ("- if: user\n  then: [confirm: Sure]\n- action: write  # here", ""),
        ("- confirm: Sure?\n  on_decline:\n  - action: write  # here", ""),
        ("- confirm: Sure?\n- collect: note\n- action: write  # here", ""),
        ("- confirm: Sure?\n- collect: b\n- set: {x: b + 1}\n- action: write  # here\n  with: {a: x}", ""),
        ("- call: part", PART + "  - action: write  # here"),
        ("- call: part\n- action: write  # here", PART + "  - {if: user, then: [end]}\n  - confirm: Sure?"),
        ("- confirm: Sure?\n- collect: b\n- action: write", ""),
        ("- confirm: Sure?\n- for_each: '[1]'\n  do: [action: write]", ""),
        ("- confirm: Sure?\n- call: part", PART + "  - collect: a\n  - action: write"),
        ("- call: part\n- action: write", PART + "  - {confirm: Sure, on_decline: [end]}"),
    ],
)
def test_a_write_with_no_confirmation_before_it(steps, rest):
    assert_found("unconfirmed_write", bot_with(f"- collect: a\n{steps}", rest))


def test_an_action_that_needs_approval_needs_a_confirmation():
    bot = Bot.model_validate({"flows": {"f": {"steps": [{"action": "wipe"}]}}})
    assert [each.code for each in check_bot(bot, [ToolSpec("wipe", needs_approval=True)])] == [
        "unconfirmed_write"
    ]


def test_a_question_must_not_write():
    assert_found("unconfirmed_write", "knowledge:\n  k:\n    needs_focus: order\n    action: write  # here")
