"""A hotel's bot with only a few examples: a trade that the rules know nothing of."""

from datetime import datetime
from zoneinfo import ZoneInfo

from ruamel.yaml import YAML

from turnplan.adapters.storage.memory import MemoryStore
from turnplan.application.dialogue.dialogue_engine import DialogueEngine
from turnplan.domain.dialogue.bot.definition import Bot
from turnplan.domain.dialogue.conversation.messages import UserMessage
from turnplan.domain.dialogue.conversation.state import DialogueState
from turnplan.domain.functions import tool

NOW = datetime(2026, 3, 4, 10, 0, tzinfo=ZoneInfo("Asia/Shanghai"))  # A Wednesday.

_SOURCE = r"""
languages: [en, zh]
timezone: Asia/Shanghai
flows:
  book_room:
    name: {en: book a room, zh: 订房}
    description: Reserve a room.
    examples: [I want to book a room, reserve a room for me, I need a place to stay, 我要订房, 帮我订个房间]
    slots:
      check_in: {type: date, min: today}
      nights: {type: integer, min: 1, max: 30}
      guests: {type: integer, min: 1, max: 6}
      room:
        choices:
          single: {en: single, zh: 单人间}
          double: {en: double, zh: 双人间}
          suite: {en: suite, zh: 套房}
      breakfast: {type: yes_no, aliases: [早餐]}
      name: {type: text}
      phone: {type: text, pattern: '1\d{10}', optional: true}
      rate: {type: amount, closed: true, default: 300}
    steps:
      - collect: check_in
      - collect: nights
      - collect: guests
      - collect: room
      - collect: breakfast
      - collect: name
      - collect: phone
      - confirm: "{{ room }} from {{ check_in }}, {{ nights }} nights, {{ guests }} guests, for {{ name }}?"
      - action: reserve
      - say: Booked.
  cancel_booking:
    name: {en: cancel a booking, zh: 取消预订}
    description: Cancel a reservation.
    examples: [cancel my booking, I need to cancel my reservation, 取消预订, 我要取消订的房间]
    slots:
      booking_id: {type: text, pattern: 'H\d{3}', from_focus: booking}
      reason: {type: text}
    steps:
      - collect: booking_id
      - collect: reason
      - confirm: "Cancel {{ booking_id }} ({{ reason }})?"
      - action: release
      - say: Cancelled.
  booking_status:
    name: {en: check a booking, zh: 查询预订}
    description: Look up a reservation.
    examples: [is my booking confirmed, check my reservation, 查一下我的预订, 预订成功了吗]
    slots:
      booking_id: {type: text, pattern: 'H\d{3}', from_focus: booking}
    steps:
      - collect: booking_id
      - say: "{{ booking_id }} is confirmed."
  order_food:
    name: {en: order food, zh: 点餐}
    description: Send food to a room.
    examples: [I want room service, order some food, 我要点餐, 送点吃的]
    slots:
      dishes: {type: list, choices: menu}
      when: {type: datetime, min: now}
    steps:
      - action: read_menu
        into: menu
      - collect: dishes
      - collect: when
      - confirm: "{{ shown.dishes }} at {{ shown.when }}?"
      - say: On its way.
knowledge:
  parking:
    description: Parking and its price.
    examples: [is there parking, how much is parking, 有停车场吗, 停车多少钱]
    answer: Parking is free.
  cancellation_policy:
    description: Fees for cancelling.
    examples: [what is the cancellation policy, is there a fee for cancelling, 取消要收费吗, 取消政策是什么]
    answer: Cancelling is free until noon.
"""
HOTEL = Bot.model_validate(YAML(typ="safe", pure=True).load(_SOURCE))


@tool(writes=True)
def reserve(name: str) -> None:
    pass


@tool(writes=True)
def release(booking_id: str) -> None:
    pass


def read_menu() -> list[dict]:
    return [
        {"id": "D1", "name": {"en": "beef noodles", "zh": "牛肉面"}},
        {"id": "D2", "name": {"en": "green tea", "zh": "绿茶"}},
        {"id": "D3", "name": {"en": "black tea", "zh": "红茶"}},
        {"id": "D4", "name": {"en": "club sandwich", "zh": "总汇三明治"}},
    ]


def hotel_engine(bot=HOTEL, **options):
    actions = [reserve, release, read_menu]
    return DialogueEngine(bot, actions=actions, store=MemoryStore(), clock=lambda: NOW, **options)


def pending(text, **fields):
    return DialogueState(pending=UserMessage(text=text), updated_at=NOW, **fields)


def in_brief(plan):
    """A plan on one line, such as `start_flow book_room; nights=2`."""
    parts = []
    for command in plan.commands:
        name, *arguments = command.model_dump(exclude={"token"}).values()
        if name == "set_slots":
            parts += [f"{slot}={value}" for slot, value in command.slots.items()]
        else:
            parts.append(" ".join(map(str, [name, *arguments])))
    parts += [f"about {intent}" for intent in plan.intents]
    return "; ".join([*parts, *(["chitchat"] if plan.chitchat else [])])
