"""A yes that comes with a question or a condition, and a request that comes with a limit."""

import pytest

import turnplan
from support.camping import CONTENTS, Model, camping_shop
from support.dialogue import NO, YES, fill, start, task

CLEAR = [
    "Yes, and how much will it be?",
    "Yes, go ahead. When will I hear from you?",
    "Confirm! Where do I send it? Thanks",
    "确认，一共要多少钱？",
    "Sí, ¿y cuánto cuesta?",
]
DOUBTFUL = [
    "yes, if it's free",
    "Yes, but how much will it be?",
    "Yes. How much is it though?",
    "Yes... how much will it be?",
    "ok, how much will it be?",
    "Yes? How much will it be?",
    "Yes, and how about A200?",
    "Yes, is it free?",
    "Yes, wait, how much?",
    "Yes, and what if I don't?",
    "How much will it be? Yes",
    "确认，但是要多少钱？",
    "Sí, pero ¿cuánto cuesta?",
]


async def at_the_summary(llm=None):
    chat = camping_shop(llm)
    await chat.do(start("scrap"), fill(order_id="A100"))
    return chat


@pytest.mark.parametrize("text", CLEAR)
@pytest.mark.parametrize("plan", [None, task("explain"), task(YES), turnplan.TurnPlan.about("times")])
async def test_a_question_leaves_a_clear_yes_standing(text, plan):
    chat = await at_the_summary(plan and Model(plans=[plan]))
    await chat.say(text)
    assert len(chat.writes) == 1


async def test_the_question_is_answered_too():
    chat = await at_the_summary()
    await chat.say("Yes, and how long does it take?")
    assert (len(chat.writes), chat.reply) == (1, "Three days.")


async def test_a_model_that_hears_a_no_is_not_overruled():
    chat = await at_the_summary(Model(plans=[task(NO)]))
    await chat.say(CLEAR[0])
    assert not chat.writes


@pytest.mark.parametrize("text", DOUBTFUL)
@pytest.mark.parametrize("plan", [None, task("explain")])
async def test_a_yes_that_may_hang_on_the_answer_is_not_taken(text, plan):
    chat = await at_the_summary(plan and Model(plans=[plan]))
    await chat.say(text)
    assert not chat.writes


@pytest.mark.parametrize(
    ("text", "writes"),
    [
        ("yes, if it's free", 0),
        ("Sure, as long as it costs nothing", 0),
        ("yes but only if it is free", 0),
        ("If it's free, yes", 0),
        ("可以，只要是免费的", 0),
        ("Sí, si es gratis", 0),
        ("Sí, eso es lo que pedí", 1),
        ("Yes. Let me know if there is a problem", 1),
        ("Yes, please proceed. Once that's done, I have a question", 1),
        ("Yes. If you could also send me a receipt, that would be great", 1),
        ("Yes, once it is in stock", 0),
        ("Yes, confirm. I will sort out my other parcel later", 1),
        ("Confirm... or maybe later", 0),
        ("Confirm, I guess", 0),
        ("Yes, confirm. I am not sure about the date", 0),
    ],
)
async def test_a_models_yes_does_not_count_under_a_condition_or_a_hedge(text, writes):
    chat = await at_the_summary(Model(plans=[task(YES)]))
    await chat.say(text)
    assert len(chat.writes) == writes


@pytest.mark.parametrize(
    ("text", "writes"),
    [
        ("Yes but keep the stove", 0),
        ("Yes. Leave out the lamp, please.", 0),
        ("确认，但是lamp留着", 0),
        ("Sí, pero deja el map", 0),
        ("Yes, but please hurry", 1),
        ("Yes, scrap the tent and all. Keep me posted", 1),
    ],
)
async def test_a_models_yes_does_not_count_where_a_part_is_set_apart(text, writes):
    chat = await at_the_summary(Model(plans=[task(YES)]))
    await chat.say(text)
    assert len(chat.writes) == writes


async def test_an_order_that_is_picked_by_some_of_its_items_does_not_pass_as_those_items():
    chat = camping_shop()
    await chat.say("scrap my order")
    await chat.say("Just the tent, stove and lamp.")
    assert (chat.asking, "Did you mean" in chat.reply) == ("order_id", True)
    await chat.say("yes")
    assert chat.reply.endswith(chat.default("not_restricted", words="Just the tent, stove and lamp"))
    await chat.say("yes")
    assert len(chat.writes) == 1


@pytest.mark.parametrize(
    ("text", "is_noted"),
    [
        ("Scrap just these three items of A100", True),
        ("A100, but only the camping things", True),
        ("scrap part of A100", True),
        ("A100, everything except the map", True),
        ("A100. The tent only.", True),
        ("A100, just the tent that I bought on Monday", True),
        ("A100, on any day except Monday", False),
        ("A100 只取消帐篷", True),
        ("A100, solo la tienda", True),
        ("I just want to scrap A100", False),
        ("only the order A100", False),
        ("Fine, just cancel the whole of A100", False),
        ("A100, just the one with the tent", False),
        ("I just ordered the wrong things in A100", False),
    ],
)
async def test_a_limit_that_the_plan_drops_is_named_in_the_summary(text, is_noted):
    chat = camping_shop()
    turn = await chat.say(text, plan=task(start("scrap"), fill(order_id="A100")), language="en")
    assert turn.state.question.kind == "confirm"
    assert ("not only a part" in chat.reply) == is_noted


async def test_a_limit_outlasts_the_question_which_task_was_meant():
    chat = camping_shop()
    await chat.say(
        "get rid of only the tent", plan=task({"command": "choose_flow", "flows": ["scrap", "swap"]})
    )
    await chat.tap("scrapping")
    await chat.say("A100")
    assert "not only a part" in chat.reply


async def swapping(items, text="A100", llm=None):
    chat = camping_shop(llm)
    await chat.say(text, plan=task(start("swap"), fill(order_id="A100", items=items)))
    while chat.asking == "variant":
        await chat.tap("red")
    return chat


@pytest.mark.parametrize(
    ("text", "items", "is_noted"),
    [
        ("just these three items", CONTENTS["A100"], True),
        ("just these three items", ["tent", "stove", "lamp"], False),
        ("only the tent", CONTENTS["A100"], True),
        ("only the cooking things", ["stove"], False),
        ("all but the map", CONTENTS["A100"], True),
        ("all but the map", CONTENTS["A100"][:-1], False),
    ],
)
async def test_a_list_is_held_against_the_limit(text, items, is_noted):
    chat = await swapping(items, f"A100, {text}")
    assert ("not only a part" in chat.reply) == is_noted


@pytest.mark.parametrize(("items", "writes"), [(["tent"], 1), (["tent", "lamp"], 0)])
async def test_a_yes_with_a_limit_counts_only_for_that_much(items, writes):
    chat = await swapping(items)
    await chat.say("Yes, just the tent", plan=task(YES))
    assert len(chat.writes) == writes
    await chat.say("yes")
    assert len(chat.writes) == 1


@pytest.mark.parametrize(
    ("items", "text", "writes"),
    [
        (["tent"], "Yes, just the tent.", 1),
        (["tent"], "Yes, only that one item. Please proceed.", 1),
        (["stove"], "Yes, just the cooker", 1),
        (["stove"], "Yes, just the cooker of the tent", 0),
        (["tent", "lamp"], "Yes, just the lamp and the tent", 1),
        (["tent"], "Yes, just the second.", 0),
        (["tent", "lamp"], "Yes, just the first.", 0),
        (["tent", "lamp"], "Yes, only that one item", 0),
        (["tent", "lamp"], "Yes, just the light", 0),
    ],
)
async def test_a_yes_that_only_repeats_the_summary_counts(items, text, writes):
    chat = await swapping(items, llm=Model(plans=[task(YES)]))
    await chat.say(text)
    assert len(chat.writes) == writes


@pytest.mark.parametrize(
    ("text", "writes"),
    [("Yes, but only the tent. And refund A200", 0), ("Yes, and refund just the mug of A200", 1)],
)
async def test_a_limit_on_the_yes_is_not_passed_on_to_the_next_request(text, writes):
    chat = await at_the_summary()
    await chat.say(text, plan=task(YES, start("refund"), fill(order_id="A200")))
    assert len(chat.writes) == writes


@pytest.mark.parametrize(
    ("limit", "is_noted"), [("And refund just the mug", False), ("And scrap just the tent", True)]
)
async def test_a_limit_on_one_request_is_not_held_against_another(limit, is_noted):
    chat = camping_shop()
    both = task(start("scrap"), fill(order_id="A100"), start("refund"), fill(order_id="A200"))
    await chat.say(f"A200 as well. Scrap A100. {limit}", plan=both)
    assert (chat.asking, "not only a part" in chat.reply) == ("confirm", is_noted)


@pytest.mark.parametrize(("text", "writes"), [("Yes, but in blue", 0), ("Yes, red, but be quick", 1)])
async def test_a_yes_does_not_count_beside_a_wish_for_another_option(text, writes):
    chat = await swapping(["tent"])
    await chat.say(text, plan=task(YES))
    assert len(chat.writes) == writes
