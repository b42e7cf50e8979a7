import csv
from collections import Counter
from decimal import Decimal

import pytest

from turnplan import Refused, TaskSolver
from turnplan.adapters.tools import Workspace, calculator
from turnplan.examples.csv_report import main as csv_report
from turnplan.examples.game24 import main as game24


async def test_the_24_game_is_won_on_the_second_try():
    run = await TaskSolver(game24.scripted_model(), [calculator, game24.check_answer]).run(game24.GOAL)
    checks = [step.output for step in run.steps if step.command.name == "check_answer"]
    assert (run.status, checks) == ("done", ["That makes 25.", "Correct."])


@pytest.mark.parametrize("expression", ["3 * 8", "24", "8 * 3 + 3 // 8"])
def test_the_24_game_keeps_its_rules(expression):
    with pytest.raises(Refused):
        game24.check_answer(expression)


async def test_the_report_has_the_totals_of_the_csv_file(tmp_path):
    (tmp_path / "sales.csv").write_text(sales := csv_report.SALES.read_text())
    run = await TaskSolver(csv_report.scripted_model(), [Workspace(tmp_path), calculator]).run(
        csv_report.GOAL
    )
    totals = Counter()
    for row in csv.DictReader(sales.splitlines()):
        totals[row["region"]] += Decimal(row["revenue"])
    assert [step.output for step in run.steps[1:3]] == [float(total) for total in totals.values()]
    assert all(
        f"| {region} | {total} |" in (tmp_path / "report.md").read_text() for region, total in totals.items()
    )
