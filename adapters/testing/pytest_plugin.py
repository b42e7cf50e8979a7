"""Lets pytest collect the YAML files in a bot's `tests/` folder. The rest is imported on finding one."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if (
        file_path.suffix.lower() in (".yaml", ".yml")
        and not file_path.name.startswith(".")
        and _bot_of(file_path)
    ):
        return _File.from_parent(parent, path=file_path)  # pyright: ignore[reportUnknownMemberType]
    return None


def _bot_of(path: Path) -> Path | None:
    tests = next((folder for folder in path.parents if folder.name == "tests"), None)
    if tests is None or "data" in path.relative_to(tests).parts:
        return None
    return tests.parent if any((tests.parent / name).is_file() for name in ("bot.yaml", "bot.yml")) else None


class _File(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from ...domain.errors import SetupError
        from ..conversation_tests.suite import conversation_tests

        try:
            tests = conversation_tests(_bot_of(self.path) or self.path, [self.path])
        except SetupError as error:
            raise self.CollectError(str(error)) from error
        for test in tests:
            yield _Test.from_parent(self, name=str(test), run=test.run_sync, line=test.node.line)  # pyright: ignore[reportUnknownMemberType]


class _Test(pytest.Item):
    def __init__(self, *, run: Callable[[], None], line: int, **options: Any) -> None:
        super().__init__(**options)  # pyright: ignore[reportUnknownMemberType]
        self._run, self._line = run, line

    def runtest(self) -> None:
        try:
            self._run()
        except AssertionError as failure:
            raise pytest.fail.Exception(str(failure), pytrace=False) from None

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name
