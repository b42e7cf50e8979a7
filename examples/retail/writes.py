"""The seven writes, with the names and arguments that tau-bench gives them.

Those arguments do not say who is asking, so it is the flows that keep customers to their own orders. The
functions are async and never wait, so no other conversation can come between a check and its change.
"""

from decimal import Decimal
from typing import Literal

from turnplan import Context, tool

from . import policy
from .database import Record, database


@tool(writes=True)
async def cancel_pending_order(
    order_id: str, reason: Literal["no longer needed", "ordered by mistake"], context: Context
) -> None:
    shop = database(context)
    order = policy.order_in(shop, order_id, "pending")
    _charge(order, policy.paid_with(shop, order), -policy.total(order["items"]))
    order.update(status="cancelled", cancel_reason=reason)


@tool(writes=True)
async def modify_pending_order_address(
    order_id: str,
    address1: str,
    address2: str,
    city: str,
    state: str,
    country: str,
    zip: str,
    context: Context,
) -> None:
    order = policy.order_in(database(context), order_id, "pending")
    order["address"].update(
        address1=address1, address2=address2, city=city, state=state, country=country, zip=zip
    )


@tool(writes=True)
async def modify_pending_order_payment(order_id: str, payment_method_id: str, context: Context) -> None:
    shop = database(context)
    order = policy.order_in(shop, order_id, "pending")
    new = policy.one_of(policy.other_ways_to_pay(shop, order), payment_method_id)
    old, amount = policy.paid_with(shop, order), policy.total(order["items"])
    _charge(order, new, amount)
    _charge(order, old, -amount)


@tool(writes=True)
async def modify_pending_order_items(
    order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str, context: Context
) -> None:
    shop = database(context)
    order = policy.order_in(shop, order_id, "pending")
    pairs = policy.swaps(shop, order, item_ids, new_item_ids)
    difference = policy.price_difference(pairs)
    _charge(order, policy.one_of(policy.ways_to_pay(shop, order, difference), payment_method_id), difference)
    for item, new in pairs:
        item.update(item_id=new["item_id"], price=new["price"], options=new["options"])
    order["status"] = "pending (items modified)"


@tool(writes=True)
async def return_delivered_order_items(
    order_id: str, item_ids: list[str], payment_method_id: str, context: Context
) -> None:
    shop = database(context)
    order = policy.order_in(shop, order_id, "delivered")
    policy.items_in(order, item_ids)
    policy.one_of(policy.ways_to_refund(shop, order), payment_method_id)
    order.update(status="return requested", return_items=item_ids, return_payment_method_id=payment_method_id)


@tool(writes=True)
async def exchange_delivered_order_items(
    order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str, context: Context
) -> None:
    shop = database(context)
    order = policy.order_in(shop, order_id, "delivered")
    difference = policy.price_difference(policy.swaps(shop, order, item_ids, new_item_ids))
    policy.one_of(policy.ways_to_pay(shop, order, difference), payment_method_id)
    order.update(
        status="exchange requested",
        exchange_items=item_ids,
        exchange_new_items=new_item_ids,
        exchange_payment_method_id=payment_method_id,
        exchange_price_difference=difference,
    )


@tool(writes=True)
async def modify_user_address(
    user_id: str,
    address1: str,
    address2: str,
    city: str,
    state: str,
    country: str,
    zip: str,
    context: Context,
) -> None:
    user = database(context).users[user_id]
    user["address"].update(
        address1=address1, address2=address2, city=city, state=state, country=country, zip=zip
    )


def _charge(order: Record, method: Record, amount: Decimal) -> None:
    """A negative amount is a refund. A gift card's balance changes at once."""
    kind = "payment" if amount > 0 else "refund"
    entry = {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method["id"]}
    order["payment_history"].append(entry)
    if policy.is_gift_card(method):
        method["balance"] -= amount
