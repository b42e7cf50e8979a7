"""Run `turnplan proxy` on loopback."""

import sys
from contextlib import contextmanager

from .processes import free_port, listens, running
from .serving import clean_environment


@contextmanager
def proxied(base_url, *options):
    """Yield the process, with its `port` and `url`."""
    port = free_port()
    command = [sys.executable, "-m", "turnplan", "proxy", "--base-url", base_url, "--port", port, *options]
    with running(command, lambda: listens(port), env=clean_environment()) as process:
        process.port, process.url = port, f"http://127.0.0.1:{port}/v1"
        yield process
