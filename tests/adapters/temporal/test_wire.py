import random

import pytest

pytest.importorskip("temporalio")

from turnplan.adapters.temporal import wire
from turnplan.domain.agent.run import Run
from turnplan.domain.machine.effects import ToolOutcome
from turnplan.domain.machine.node import Assignment, ToolNode


def test_a_run_too_large_for_one_payload_keeps_its_result_and_says_what_it_lost():
    step = ToolNode(output=random.Random(0).randbytes(2_000_000).hex(), task=Assignment("question"))
    run = Run.from_dict(wire.unpack(wire.pack_run(Run("r1", "done", "answer", [step]))))
    assert (run.output, run.steps, run.details) == ("answer", [], {"steps_left_out": 1})


def test_a_result_too_large_for_one_payload_is_cut_and_says_so():
    encoded = wire.encode_outcome(ToolOutcome("ok", "字" * 1_000_000, ["字" * 1_000_000]))
    outcome = wire.decode_outcome(encoded)
    assert wire.fits(encoded)
    assert (outcome.status, outcome.output) == ("ok", outcome.text)
    assert outcome.text.endswith("of 1000000 characters shown]")
