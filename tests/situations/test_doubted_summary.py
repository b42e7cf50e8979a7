"""A message at a summary that was not understood may have been a correction."""

import json

import pytest

from support.dialogue import YES, task
from support.outfitter import to_summary
from turnplan import ScriptedLLM

UNCLEAR = ("hold your horses, that parcel belongs to my sister", "啊找到了不过是妹妹那单")


async def doubted(shop):
    await to_summary(shop)
    await shop.say(*UNCLEAR)
    assert shop.said("not_understood")
    assert shop.said("what_to_change")


@pytest.mark.parametrize("words", [("yes", "是的"), ("ok", "好"), ("yes, refund it", "好的，退款")])
async def test_a_plain_yes_no_longer_counts_however_often_it_is_said(shop, words):
    await doubted(shop)
    for _ in range(2):
        await shop.say(*words)
        assert (shop.said("what_to_change"), shop.writes) == (True, [])


@pytest.mark.parametrize("words", [("confirm", "确认"), ("yes, I confirm", "好的，确定"), None])
async def test_the_button_or_a_word_that_means_only_confirm_still_does(shop, words):
    await doubted(shop)
    await (shop.say(*words) if words else shop.tap(shop.default("button_confirm")))
    assert len(shop.writes) == 1


@pytest.mark.parametrize("words", [("A1002, not A1001", "不是A1001，是A1002"), ("why", "为什么")])
async def test_so_does_any_yes_to_the_summary_that_follows_an_understood_message(shop, words):
    await doubted(shop)
    await shop.say(*words)
    await shop.say("ok", "好")
    assert len(shop.writes) == 1


@pytest.mark.parametrize("words", [("", ""), ("hang on", "稍等"), ("say that again", "再说一遍")])
async def test_a_reply_without_the_summary_restores_nothing(shop, words):
    await doubted(shop)
    await shop.say(*words)
    await shop.say("yes", "是的")
    assert not shop.writes


async def test_a_yes_from_before_the_summary_came_back_does_not_count_after_it(shop):
    await doubted(shop)
    asked = shop.turns[-1].id
    await shop.say("why", "为什么")
    await shop.say("yes", "是的", reply_to=asked)
    assert not shop.writes


async def test_a_model_cannot_restore_the_yes(open_shop):
    shop = open_shop(llm=ScriptedLLM(["{}", json.dumps(task(YES).to_dict())]))
    await doubted(shop)
    await shop.say("go on then, whichever", "那你看着办")
    assert not shop.writes


async def test_a_message_that_was_too_long_to_read_is_not_understood_either(shop):
    await to_summary(shop)
    await shop.say("x " * 3000)
    await shop.say("yes", "是的")
    assert not shop.writes


@pytest.mark.parametrize("text", ["yeah right", "oh right", "yes 🙄", "行了", "oh great"])
async def test_only_a_plain_yes_is_a_yes(shop, text):
    await to_summary(shop)
    await shop.say(text)
    assert not shop.writes
