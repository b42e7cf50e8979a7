"""Each payment is a line in the file named by LEDGER, which outlives the worker that made it."""

import asyncio
import os
from pathlib import Path

from turnplan import Context, tool


async def _record(order_id, key):
    with Path(os.environ.get("LEDGER", os.devnull)).open("a") as ledger:
        ledger.write(f"{order_id} {key}\n")
    await asyncio.sleep(float(os.environ.get("PAYMENT_SECONDS", 0)))  # Paid, but the bot does not know yet.


@tool(writes=True)
async def pay(order_id: str) -> None:
    await _record(order_id, os.urandom(8).hex())


@tool(writes=True, idempotent=True)
async def pay_once_per_key(order_id: str, context: Context) -> None:
    await _record(order_id, context.idempotency_key)
