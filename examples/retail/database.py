"""The shop's three tables. They are read once and changed only in memory, never on disk."""

import json
import os
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from turnplan import Context, Refused

VARIABLE = "TURNPLAN_RETAIL_DB"
_REMEDY = (
    f"Set {VARIABLE} to a folder with users.json, orders.json and products.json, "
    "or to 'sample' for a small shop to try."
)

Record: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Database:
    users: dict[str, Record]
    orders: dict[str, Record]
    products: dict[str, Record]

    def orders_of(self, user_id: str) -> list[Record]:
        return [self.orders[order_id] for order_id in self.users[user_id]["orders"]]

    def wallet(self, order: Record) -> dict[str, Record]:
        """The payment methods of the customer who placed an order."""
        return self.users[order["user_id"]]["payment_methods"]

    def variants(self, item: Record) -> dict[str, Record]:
        return self.products[item["product_id"]]["variants"]


def database(context: Context) -> Database:
    """The one in the folder that the host passes as `deps`, or else that the environment names."""
    name = context.deps or os.environ.get(VARIABLE)
    if not name:
        raise Refused(f"This shop has no database yet. {_REMEDY}")
    return _read(Path(__file__).with_name("sample") if name == "sample" else Path(name).expanduser())


@cache
def _read(folder: Path) -> Database:
    return Database(*(_table(folder / f"{name}.json") for name in ("users", "orders", "products")))


def _table(path: Path) -> dict[str, Record]:
    try:
        table = json.loads(path.read_bytes(), parse_float=Decimal)
    except OSError as error:
        raise Refused(f"{path} cannot be read ({error.strerror}). {_REMEDY}") from error
    except ValueError as error:
        raise Refused(f"{path} is not JSON ({error}). {_REMEDY}") from error
    if not isinstance(table, dict):
        raise Refused(f"{path} should hold an object with the records by id. {_REMEDY}")
    return table
