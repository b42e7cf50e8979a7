"""What the shop allows. The flows offer only these choices, and each write checks them again."""

from collections.abc import Sequence
from decimal import Decimal

from turnplan import Refused

from .database import Database, Record


def order_in(shop: Database, order_id: str, status: str) -> Record:
    order = shop.orders[order_id]
    if order["status"] != status:
        raise Refused(f"That needs an order that is {status}, and {order_id} is '{order['status']}'.")
    return order


def items_in(order: Record, item_ids: Sequence[str]) -> list[Record]:
    """One item of the order for each id. An id may come as often as the item was ordered."""
    left, found = list(order["items"]), []
    for item_id in item_ids:
        item = next((each for each in left if each["item_id"] == item_id), None)
        if item is None:
            raise Refused(f"The order does not have that many of item {item_id}.", slot="items")
        left.remove(item)
        found.append(item)
    return found


def replacements(shop: Database, item: Record) -> dict[str, Record]:
    """The other variants of the same product that are in stock."""
    variants = shop.variants(item).items()
    return {key: variant for key, variant in variants if variant["available"] and key != item["item_id"]}


def swaps(
    shop: Database, order: Record, item_ids: Sequence[str], new_item_ids: Sequence[str]
) -> list[tuple[Record, Record]]:
    """Each item, with the variant that takes its place."""
    pairs = []
    for item, new_id in zip(items_in(order, item_ids), new_item_ids, strict=True):
        if new_id not in (allowed := replacements(shop, item)):
            raise Refused(f"Item {new_id} is not another {item['name']} that is in stock.")
        pairs.append((item, allowed[new_id]))
    return pairs


def price_difference(pairs: Sequence[tuple[Record, Record]]) -> Decimal:
    return sum((new["price"] - old["price"] for old, new in pairs), Decimal())


def total(items: Sequence[Record]) -> Decimal:
    return sum((item["price"] for item in items), Decimal())


def is_gift_card(method: Record) -> bool:
    return method["source"] == "gift_card"


def paid_with(shop: Database, order: Record) -> Record:
    payments = [entry for entry in order["payment_history"] if entry["transaction_type"] == "payment"]
    return shop.wallet(order)[payments[-1]["payment_method_id"]]


def ways_to_pay(shop: Database, order: Record, amount: Decimal) -> list[Record]:
    """Any method of the customer's, but a gift card only if it covers the amount."""
    return [
        each for each in shop.wallet(order).values() if not is_gift_card(each) or each["balance"] >= amount
    ]


def other_ways_to_pay(shop: Database, order: Record) -> list[Record]:
    present = paid_with(shop, order)
    return [each for each in ways_to_pay(shop, order, total(order["items"])) if each != present]


def ways_to_refund(shop: Database, order: Record) -> list[Record]:
    """The method that paid for the order, and any gift card."""
    original = paid_with(shop, order)
    return [each for each in shop.wallet(order).values() if each == original or is_gift_card(each)]


def one_of(allowed: Sequence[Record], payment_method_id: str) -> Record:
    for method in allowed:
        if method["id"] == payment_method_id:
            return method
    raise Refused("That payment method can't be used for this.", slot="payment_method_id")
