"""A real model behind llama-server, for tests and benchmarks. `.ci/make_gguf.py` makes the model file."""

import os
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import pytest

from .processes import free_port, program, running


def model_file():
    model = os.environ.get("TURNPLAN_TEST_GGUF", "")
    if not Path(model).is_file():
        pytest.skip("TURNPLAN_TEST_GGUF names no model file; .ci/make_gguf.py makes one")
    return model


@contextmanager
def llama_server(*flags, context=4096):
    """Serve the model in $TURNPLAN_TEST_GGUF on one thread, and yield the base URL."""
    model, port = model_file(), free_port()
    command = [program("llama-server"), "-m", model, "--host", "127.0.0.1", "--port", port]
    with running([*command, "-c", context, "-t", 1, *flags], lambda: _loaded(port), seconds=180):
        yield f"http://127.0.0.1:{port}/v1"


def _loaded(port):
    """The port opens early, and answers 503 until the model is in memory."""
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
