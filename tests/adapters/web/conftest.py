import pytest

from support.serving import REFUND_BOT
from turnplan.adapters.wiring import load_bot


@pytest.fixture(autouse=True)
def no_tokens(monkeypatch):
    monkeypatch.delenv("TURNPLAN_TOKEN", raising=False)
    monkeypatch.delenv("TURNPLAN_OPERATOR_TOKEN", raising=False)


@pytest.fixture
def engine():
    return load_bot(REFUND_BOT)


@pytest.fixture
def client_of(engine):
    """A client that calls the app in this process. Its URL only tells the app where it is being reached."""
    httpx = pytest.importorskip("httpx")
    pytest.importorskip("starlette")
    from turnplan.adapters.web import create_app

    def make(app=None, url="http://127.0.0.1:8000", **options):
        transport = httpx.ASGITransport(app or create_app(engine, **options), raise_app_exceptions=False)
        return httpx.AsyncClient(transport=transport, base_url=url)

    return make


@pytest.fixture
def client(client_of):
    return client_of()
