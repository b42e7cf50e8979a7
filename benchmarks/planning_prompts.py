"""Planning with a very small model: the whole plan against one label

SmolLM2-360M (Q8_0, on llama-server with one thread) plans twelve opening messages to the shop, once with each
prompt. The messages and their labels are model-written, and none is one of the shop's examples. A plan is
right if it starts that one flow or asks about that one intent. The compact prompt offers the matcher's
four likeliest labels, and was developed on these messages. The sample is small and the model is weak, so the
figures compare the two prompts and say nothing about larger models. No repair is requested.
"""

import asyncio

import turnplan
from turnplan.domain.dialogue.conversation.messages import UserMessage

from .common import Figure

MESSAGES = {
    "Please pay me back for the headphones.": "request_refund",
    "Could you refund what I bought last week?": "request_refund",
    "Where has my parcel got to?": "track_shipment",
    "Cancel the order I placed this morning.": "cancel_order",
    "I need it sent to another address.": "change_address",
    "Could I exchange the lamp?": "exchange_items",
    "How many days does a refund take?": "refund_policy",
    "What do you charge for shipping?": "shipping_rules",
    "这个我想申请一下退款": "request_refund",
    "我的包裹走到哪里了": "track_shipment",
    "麻烦取消我刚下的订单": "cancel_order",
    "收货地址需要改一下": "change_address",
}


def measure():
    from support.llama import llama_server

    with llama_server() as base_url:
        for name, compact in (("whole plan", False), ("one label", True)):
            plans = asyncio.run(_plan_all(base_url, compact))
            right = sum(_names(plan) == [label] for plan, label in zip(plans, MESSAGES.values(), strict=True))
            one_track = sum(len(plan.tracks) == 1 for plan in plans)
            yield Figure(f"{name}: right", 100 * right / len(plans), "%")
            yield Figure(f"{name}: readable, with one track", 100 * one_track / len(plans), "%")


async def _plan_all(base_url, compact):
    shop = turnplan.load_bot()
    async with turnplan.connect("llamacpp:smollm2", base_url=base_url, max_tokens=80, timeout=280) as llm:
        planner = turnplan.TurnPlanner(llm, compact=compact, policy=turnplan.RepairPolicy(max_retries=0))
        return [await _plan(shop, planner, text) for text in MESSAGES]


async def _plan(shop, planner, text):
    state = turnplan.DialogueState(pending=UserMessage(text=text))
    try:
        proposal = await planner.propose(
            state, shop.flows, shop.knowledge_intents, await shop.cascade.ranked(text)
        )
    except turnplan.ReadingError:
        return turnplan.TurnPlan()
    return proposal.plan


def _names(plan):
    return [*(each.flow for each in plan.commands if each.command == "start_flow"), *plan.intents]
