"""No message holds up the others. Work is counted in function calls, which do not depend on the machine."""

import cProfile
import pstats
from itertools import count, islice, product

import pytest

from support import sampled, scaled
from support.hotel import NOW, hotel_engine
from turnplan import DialogueEngine
from turnplan.adapters.storage.memory import MemoryStore
from turnplan.domain.dialogue.bot.definition import Bot
from turnplan.domain.dialogue.slots import InvalidValue, ListSlot, Option, SlotContext

ORDER = {"pattern": r"A\d{4}", "from_focus": "order"}
SLOTS = {
    "items": {"type": "list", "choices": "stock"},
    "order_id": ORDER,
    "codes": {"type": "list", "pattern": r"B\d+"},
    "when": "datetime",
    "amount": "amount",
    "breakfast": "yes_no",
    "address": "text",
    "city": "text",
}
LONG = scaled(4000)
ASKED, SUMMARY = ("pick items",), ("pick items", "S1", "12 Elm Street")


def word(number):
    return "".join("bcdfgklmnp"[int(digit)] + "u" for digit in f"{number:04}")


def name(number):
    return f"{word(number)} mug" if number % 2 else f"{chr(0x5000 + number)}{chr(0x7000 + number)}杯子"


def shop(choices=100, flows=0):
    steps = [{"action": "load", "into": "stock"}, {"collect": "items"}, {"collect": "address"}]
    other = {"slots": {"order_id": ORDER, "day": "date"}, "steps": [{"collect": "order_id"}]}
    definition = {
        "max_message_length": 10_000,
        "flows": {
            "pick": {
                "examples": ["pick items"],
                "slots": SLOTS,
                "steps": [*steps, {"confirm": "Take these?"}],
            },
            **{word(number): {"examples": [word(number)], **other} for number in range(flows)},
        },
        "knowledge": {
            "parcel": {"examples": ["where is it"], "needs_focus": "order", "answer": "On its way."}
        },
    }
    stock = [{"id": f"S{number}", "name": name(number)} for number in range(choices)]
    bot = Bot.model_validate(definition)
    return DialogueEngine(bot, actions={"load": lambda: stock}, store=MemoryStore(), clock=lambda: NOW)


async def calls(engine, before, text):
    """The work of a message, once a short one like it has compiled the patterns and built the indexes."""
    for conversation, last in (("short", text[:40]), ("whole", text)):
        for earlier in before:
            await engine.send(conversation, earlier)
        with cProfile.Profile() as profile:
            await engine.send(conversation, last)
    return pstats.Stats(profile).total_calls


def message(piece, length):
    pieces = (piece.format(n=1000 + n, word=word(n), name=name(n % 100)) for n in count())
    return "".join(islice(pieces, length))[:length]


PIECES = [
    *("a, ", "{name}, ", "not {name}, ", "{word} ", "{n}, ", "A{n} ", "B{n}和", "except ", "actually "),
    *("tomorrow at 3pm ", "明天下午三点，", "with breakfast ", "address ", "in Paris ", "不", "杯子、"),
]


@pytest.mark.parametrize(("before", "piece"), sampled(product([(), ASKED, SUMMARY], PIECES)))
async def test_ten_times_the_text_is_about_ten_times_the_work(before, piece):
    short, long = [await calls(shop(), before, message(piece, length)) for length in (LONG // 10, LONG)]
    assert long < 13 * short


@pytest.mark.parametrize("piece", ["亿", "million ", "一亿", "1 "])
async def test_an_endless_number_is_no_more_work_than_a_list_of_numbers(piece):
    endless, listed = [await calls(shop(), SUMMARY, message(each, LONG)) for each in (piece, "1, ")]
    assert endless < 3 * listed


@pytest.mark.parametrize("text", ["all", "全部", "all except S1", "the mug"])
async def test_ten_times_the_choices_is_about_ten_times_the_work(text):
    few, many = [await calls(shop(choices), ASKED, text) for choices in (100, 1000)]
    assert many < 13 * few


@pytest.mark.parametrize("piece", ["a, ", "{name}, ", "{name}和"])
async def test_the_parts_of_a_list_are_not_each_held_to_every_choice(piece):
    few, many = [
        await calls(shop(choices), ASKED, message(piece, LONG)) - await calls(shop(choices), ASKED, "S1")
        for choices in (100, 1000)
    ]
    assert many < 2 * few


@pytest.mark.parametrize("opening", ["", "where is it? "])
async def test_a_long_message_is_not_read_again_for_every_flow(opening):
    few, many = [await calls(shop(flows=flows), (), opening + message("A{n} ", LONG)) for flows in (10, 100)]
    assert many < 2 * few


def stocked(choices):
    return SlotContext(NOW, options=tuple(Option(value=f"S{n}", label=name(n)) for n in range(choices)))


def test_a_list_takes_any_number_of_names_and_fifty_descriptions():
    slot, context = ListSlot.model_validate(SLOTS["items"]), stocked(200)
    assert slot.check(", ".join(map(name, range(200))), context) == [f"S{n}" for n in range(200)]
    described = [f"the {word(n)} one" for n in range(1, 103, 2)]
    assert slot.check(", ".join(described[:50]), context) == [f"S{n}" for n in range(1, 101, 2)]
    with pytest.raises(InvalidValue, match="too_many_described"):
        slot.check(", ".join(described), context)


def test_past_ten_thousand_choices_only_values_are_taken():
    slot, context = ListSlot.model_validate(SLOTS["items"]), stocked(10_001)
    assert slot.check("S7, s10000", context) == ["S7", "S10000"]
    with pytest.raises(InvalidValue, match="too_many_options"):
        slot.check(name(7), context)


@pytest.mark.parametrize(("length", "reason"), [(200, "MISSING_FLOW"), (201, "MISSING_TRACK")])
async def test_an_id_with_no_request_is_recognised_in_a_short_message(length, reason):
    turn = await hotel_engine().send("c", "H123".ljust(length, "."))
    assert turn.clarify_reason.name == reason
