from contextlib import AsyncExitStack
from uuid import uuid4

import pytest

from support.stores import store_url  # noqa: F401
from turnplan.adapters.wiring import open_store


@pytest.fixture
def namespace():
    return uuid4().hex


@pytest.fixture
async def worker(store_url, namespace):  # noqa: F811
    """Each call opens the same data again, as another process would."""
    async with AsyncExitStack() as stack:

        def open_again(**options):
            store = open_store(store_url, **{"namespace": namespace, **options})
            stack.push_async_callback(store.aclose)
            return store

        yield open_again
