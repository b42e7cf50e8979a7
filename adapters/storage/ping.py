"""Whether a store can be used."""

from ...ports import Store


async def ping(store: Store) -> None:
    """Raise `StoreError` unless it answers. Like any first use, this creates or upgrades its tables."""
    await store.load("ping")
