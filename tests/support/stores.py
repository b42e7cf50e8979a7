"""Real databases on loopback, which a test can crash and start again."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from .processes import free_port, listens, program, running

KINDS = ("sqlite", "postgresql", "redis")


class Sqlite:
    def __init__(self, folder):
        self.url = f"sqlite:///{folder / 'bot.db'}"

    def start(self):
        """There is no server, so there is nothing to start or crash."""

    crash = start


class _Server:
    """A subclass gives `command`, `ready`, and the signal that ends it without saving anything."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.account = {}
        self._running = ExitStack()

    def start(self):
        server = running(self.command, self.ready, cwd=self.folder, **self.account)
        self.process = self._running.enter_context(server)

    def crash(self):
        self.process.send_signal(self.fatal_signal)
        self.process.wait()
        self._running.close()


class Postgres(_Server):
    fatal_signal = signal.SIGQUIT  # No checkpoint is made, so the next start recovers from the log.

    def __init__(self, folder):
        pytest.importorskip("psycopg")
        super().__init__(folder)
        programs = _postgres_programs()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.account = {"user": "nobody"}
            shutil.chown(folder, "nobody")
        create = [programs / "initdb", "-D", "data", "-U", "bot", "-A", "trust", "--locale=C", "--no-sync"]
        subprocess.run([*create, "-E", "UTF8"], check=True, capture_output=True, cwd=folder, **self.account)
        self.command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        self.url = f"postgresql://bot@127.0.0.1:{self.port}/postgres"

    def ready(self):
        import psycopg

        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(_Server):
    fatal_signal = signal.SIGKILL

    def __init__(self, folder):
        pytest.importorskip("redis")
        super().__init__(folder)
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        self.command = [program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, *durable]
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def ready(self):
        import redis

        with redis.Redis.from_url(self.url) as client:
            try:
                return listens(self.port) and client.ping()
            except redis.ConnectionError:  # It is still loading its data.
                return False


def _postgres_programs():
    """Debian's build comes first: it is not on PATH, and unlike one in root's home, anybody may run it."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return Path(debian[-1] if debian else program("initdb")).resolve().parent


@contextmanager
def database(kind):
    """A new, empty, running database with a `url`."""
    with tempfile.TemporaryDirectory() as folder:
        server = {"sqlite": Sqlite, "postgresql": Postgres, "redis": Redis}[kind](Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.crash()


@pytest.fixture(scope="module", params=KINDS)
def store_url(request):
    """Import this fixture to run a test on each database. A module's tests share it, so use own keys."""
    with database(request.param) as server:
        yield server.url
