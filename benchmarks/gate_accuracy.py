"""Reading tool calls

The cases are the 144 model-written ones in `tests/domain/gate`, which the parser was developed against. A
wrong call is any returned call that the case does not expect.

The real replies are those of nine 8B model configurations to the Berkeley Function Calling Leaderboard
(BFCL), read with `dialect="loose"` and scored by its rule. Failures are over-represented in this sample, so
the shares are not any model's accuracy. Where no call was wanted, the gate cannot know that: it reports the
calls that the model made. A reply is quiet if it yields neither a call nor a problem.

Each case of the JSON5 project's test suite is read as the value of an argument, and compared with what the
`json5` library gives. Non-finite numbers and conflicting keys must be refused.
"""

import json
from collections import Counter

import json5

from turnplan import ToolCallParser

from .bfcl import is_right
from .common import DATA, ROOT, Figure, rows


def measure():
    yield from _cases()
    yield from _real_replies()
    yield from _json5()


def _exact(value):
    return json.dumps(value, sort_keys=True)


def _cases():
    cases, right, wrong = rows(ROOT / "tests/domain/gate/tool_calls.jsonl"), 0, 0
    for case in cases:
        reading, expect = ToolCallParser(case["tools"], case["dialect"]).parse(case["text"]), case["expect"]
        found = [_exact({"name": call.name, "arguments": call.arguments}) for call in reading.calls]
        expected = list(map(_exact, expect.get("calls", ())))
        is_text_right = reading.text == expect.get("final", reading.text)
        right += found == expected and reading.ok == ("refuse" not in expect) and is_text_right
        wrong += sum(call not in expected for call in found)
    yield Figure("Cases right", 100 * right / len(cases), "%", at_least=100)
    yield Figure("Wrong calls let through", wrong, at_most=0)


def _real_replies():
    questions = {row["id"]: row for row in rows("bfcl_outputs_2025/questions.jsonl")}
    total, right, quiet = Counter(), Counter(), Counter()
    for path in sorted((DATA / "bfcl_outputs_2025/replies").glob("*.jsonl")):
        for reply in rows(path):
            question = questions[reply["id"]]
            reading = ToolCallParser(question["tools"], "loose").parse(reply["text"])
            group = ("call" if question["answers"] else "none", reply["bfcl_valid"])
            total[group] += 1
            right[group] += is_right(reading.calls, question["answers"])
            quiet[group] += reading.ok and not reading.calls
    accepted = [("call", True), ("none", True)]
    kept = sum(right[group] for group in accepted) / sum(total[group] for group in accepted)
    yield Figure("Real replies that BFCL accepted, still right", 100 * kept, "%", at_least=98)
    yield Figure(f"Rescued, of {total['call', False]} that BFCL rejected", right["call", False])
    for decoded, words in ((False, "found none"), (True, "found one too")):
        group = ("none", not decoded)
        name = f"Calls found where none was wanted, of {total[group]} where BFCL {words}"
        yield Figure(name, total[group] - right[group])
    answers = ("none", True)
    yield Figure(f"Quiet, of those {total[answers]} where BFCL found no call", quiet[answers])


def _json5():
    parser = ToolCallParser([{"name": "f", "parameters": {"properties": {"x": {}}}}], "hermes")
    valid = [case["text"] for case in rows("json5/cases.jsonl") if case["valid"]]
    right = 0
    for text in valid:
        try:
            expected = [json.dumps({"x": json5.loads(text, allow_duplicate_keys=False)}, allow_nan=False)]
        except ValueError:
            expected = []
        reading = parser.parse(f'<tool_call>{{"name": "f", "arguments": {{"x": {text}\n}}}}</tool_call>')
        right += [json.dumps(call.arguments) for call in reading.calls] == expected
    yield Figure(f"Valid JSON5 cases right, of {len(valid)}", 100 * right / len(valid), "%", at_least=100)
