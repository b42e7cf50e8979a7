import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from support.llama import llama_server
from turnplan.domain.language import packs

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Or every full collection of garbage would walk through ten thousand tests and all that they import."""
    gc.freeze()
    gc.set_threshold(200_000)


@pytest.fixture(scope="session")
def llama_url():
    with llama_server() as url:
        yield url


@pytest.fixture(autouse=True)
def own_packs(monkeypatch):
    """A language that a test or the manual registers ends with it."""
    monkeypatch.setattr(packs, "_known", dict(packs._known))


def _fail_a_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))
