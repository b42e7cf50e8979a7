import json
import sys
from base64 import urlsafe_b64decode
from random import Random
from textwrap import dedent

import pytest

import turnplan
from support.bank import BANK, KEY, NEWER_KEY, Bank, Branch, Eavesdropper, occurs
from support.dialogue import Chat, Clock, Crash, engine_of, fill, start, task
from turnplan import Refused, SetupError, tool
from turnplan.domain.errors import MissingExtra

AT_THE_PIN = ("change my pin", "482913")
AT_THE_SUMMARY = (*AT_THE_PIN, "7351")


@pytest.fixture
async def chat(tmp_path, caplog, monkeypatch):
    monkeypatch.delenv("TURNPLAN_SECRET_KEY", raising=False)
    branch = Branch(tmp_path, caplog)
    yield branch
    for store in branch.stores:
        await store.aclose()


async def test_the_search_finds_a_slot_that_is_not_secret(chat):
    chat.restart(BANK.replace(", secret: true", ""))
    await chat.says(*AT_THE_SUMMARY, "yes")
    assert await chat.leaks("482913", "7351") == ["482913", "7351"]


async def test_a_secret_reaches_its_action_and_nothing_else(chat):
    await chat.says(*AT_THE_SUMMARY, "what a strange day", "confirm", "thanks a lot, pal", "talk to a person")
    assert chat.bank.calls == ["7351"]
    assert chat.model.heard
    assert chat.turns[2].text == "••••"
    assert not await chat.leaks("482913", "7351")


async def test_the_reply_tells_when_a_secret_is_asked_for(chat):
    await chat.says(*AT_THE_SUMMARY)
    assert [turn.state.asks_secret for turn in chat.turns] == [True, True, False]


@pytest.mark.parametrize(
    "typed", ["it is 7351", "73 51", "７３５１", "my PIN is 7351, thanks", "密码是7351", "pin:7351", "7351."]
)
async def test_a_secret_is_read_as_people_type_it(chat, typed):
    await chat.says(*AT_THE_PIN, typed, "yes")
    assert chat.bank.calls == ["7351"]
    assert not await chat.leaks("7351", "73 51", "７３５１")


@pytest.mark.parametrize(
    "typed",
    [
        "73519",
        "swordfish",
        "not 7351",
        "7351 or maybe 8462",
        "my sister picked 7351 back then",
        "cancel 7351",
        "7351 " * 1000,
        '/{"task": 7351',
    ],
)
async def test_whatever_is_typed_at_the_question_is_hidden(chat, typed):
    await chat.says(*AT_THE_PIN, typed)
    assert chat.asking == "pin"
    assert not chat.model.heard
    assert not await chat.leaks("7351", "8462", "swordfish")


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("cancel", "cancelled"),
        ("算了", None),
        ("one moment", "wait"),
        ("why?", "why"),
        ("a human please", "handoff"),
    ],
)
async def test_a_message_that_is_wholly_a_command_still_acts(chat, typed, said):
    await chat.says(*AT_THE_PIN, typed)
    assert chat.turns[-1].text == typed
    assert chat.said(said) if said else not chat.stack


@pytest.mark.parametrize(
    ("typed", "password"),
    [
        ("Tr0ub4dor&3", None),
        ("correct horse battery", None),
        ("my password is hunter2", "hunter2"),
        ("我的密码是芝麻开门", "芝麻开门"),
        ("密码：芝麻Abc1，谢谢", "芝麻Abc1"),
        ("芝麻开门", None),
        ("a\\b'c\"d", None),
    ],
)
async def test_a_password_is_taken_as_it_is(chat, typed, password):
    password = password or typed

    def fail(given):
        raise ValueError(f"{given!r} {json.dumps(given)}")

    chat.bank.answer = fail
    await chat.says("sign in", typed, "yes")
    assert chat.bank.calls == [password]
    assert chat.turns[-1].errors == ("log_in: ValueError: '••••' \"••••\"",)
    assert not await chat.leaks(password)


@pytest.mark.parametrize(
    "typed",
    [
        "my password is hunter2 or so",
        "my password is marlin thanks",
        "密码是abc1芝麻",
        "密码是芝麻，快点登录",
    ],
)
async def test_a_password_whose_end_is_unclear_is_hidden_and_asked_for_again(chat, typed):
    await chat.says("sign in", typed)
    assert (chat.asking, chat.turns[-1].text) == ("password", "••••")
    await chat.says("swordfish", "yes")
    assert chat.bank.calls == ["swordfish"]


async def test_a_yes_is_no_password_and_a_word_at_the_summary_may_be_one(chat):
    await chat.says("sign in", "yes", "swordfish", "no, make it marlin", "yes")
    assert (chat.turns[1].state.question.slot, chat.bank.calls) == ("password", [])
    assert not await chat.leaks("marlin")


async def test_a_password_is_not_bent_to_fit_its_pattern(chat):
    chat.restart(BANK.replace("password: {secret", r"password: {pattern: '[A-Z][a-z]+\d', secret"))
    await chat.says("sign in", "hunter2")
    assert chat.asking == "password"


@pytest.mark.parametrize(
    ("typed", "pin"),
    [
        ("7351", "7351"),
        ("yes 7351", "7351"),
        ("no, 8462", "8462"),
        ("yes, 8462", "8462"),
        ("make it 8462", "8462"),
        ("change my pin to 8462", "8462"),
        ("不对，密码改成8462", "8462"),
    ],
)
async def test_a_secret_at_the_summary_is_a_correction(chat, typed, pin):
    await chat.says(*AT_THE_SUMMARY, typed)
    assert (chat.asking, chat.bank.calls) == ("confirm", [])
    await chat.says("yes")
    assert chat.bank.calls == [pin]
    assert not await chat.leaks("7351", "8462")


@pytest.mark.parametrize("typed", ["no, 84629", "my wife prefers 8462 for some reason"])
async def test_an_unclear_correction_is_hidden_and_holds_the_write_back(chat, typed):
    await chat.says(*AT_THE_SUMMARY, typed, "yes")
    assert not chat.bank.calls
    assert not await chat.leaks("8462")


async def test_another_slot_may_have_a_value_of_the_same_form(chat):
    await chat.says("send money", "13700137001", "7351", "2000", "the amount is 3000", "make it 250", "yes")
    assert chat.bank.calls == [("13700137001", "7351", 250)]
    assert "3000" in chat.turns[4].messages[-1].text


async def test_an_option_may_be_picked_by_digits_that_could_be_a_secret(chat):
    chat.restart(BANK.replace("amount: amount", "amount: {choices: {a: Visa 4242, b: Amex 8810}}"))
    await chat.says("send money", "13700137001", "7351", "the one ending 8810")
    assert chat.state.slots["amount"] == "b"


async def test_a_secret_sent_twice_does_not_answer_the_next_question(chat):
    await chat.says("send money", "13700137001", "7351", "7351")
    assert chat.asking == "amount"
    assert not await chat.leaks("7351")


@pytest.mark.parametrize(
    "typed",
    [
        "change my pin to 7351",
        "把密码改成7351",
        "7351",
        "7351 should be my new PIN",
        "my password is swordfish, sign in",
        "我的密码是芝麻开门，帮我登录",
    ],
)
async def test_a_volunteered_secret_is_hidden(chat, typed):
    await chat.says(typed)
    assert not await chat.leaks("7351", "swordfish", "芝麻开门")


async def test_a_volunteered_secret_still_starts_its_flow(chat):
    chat.restart(llm=None)
    await chat.says("change my pin to 7351")
    assert chat.asking == "code"


@pytest.mark.parametrize(
    "typed",
    [
        "my password is not working",
        "I forgot my pin",
        "I paid 2000 on 2026-03-01",
        "我的密码是多少",
        "密码是错的",
        "密码填了没反应",
    ],
)
async def test_talk_that_holds_no_secret_is_left(chat, typed):
    await chat.says(typed)
    assert chat.turns[-1].text == typed


async def test_a_secret_that_only_the_model_notices_is_not_stored(chat):
    chat.model.plans = [task(start("sign_in"), fill(password="swordfish")).to_dict()]
    await chat.says("let me in with swordfish", "yes")
    chat.model.heard.clear()
    assert chat.bank.calls == ["swordfish"]
    assert not await chat.leaks("swordfish")


@pytest.mark.parametrize("made_up", ["1234", "••••", "[secret 2.1]"])
async def test_a_model_cannot_fill_a_secret_by_itself(chat, made_up):
    await chat.says(*AT_THE_SUMMARY)
    chat.model.plans = [task(fill(pin=made_up)).to_dict()]
    await chat.says("something else entirely", "confirm")
    assert chat.bank.calls == ["7351"]


async def test_a_secret_may_come_in_a_plan_or_a_payload(chat):
    await chat.say("my choice: 7351", plan=task(start("change_pin"), fill(code="482913", pin=7351)))
    await chat.says("/" + json.dumps(task(fill(pin="8462")).to_dict()), "yes")
    assert chat.bank.calls == ["8462"]
    assert not await chat.leaks("482913", "7351", "8462")


def refuse(pin):
    raise Refused({"en": f"{pin} is too easy."}, slot="pin")


def fail(pin):
    raise RuntimeError(f"POST /pin?new={pin} failed")


@pytest.mark.parametrize("answer", [refuse, fail, lambda pin: {"new": [pin, int(pin)], pin: f"pin{pin}"}])
async def test_an_action_cannot_give_a_secret_back(chat, answer):
    chat.bank.answer = answer
    await chat.says(*AT_THE_SUMMARY, "yes")
    assert "••••" in chat.reply + "".join(chat.turns[-1].errors)
    assert not await chat.leaks("7351")


async def test_a_refused_secret_is_asked_for_again(chat):
    await chat.says("change my pin", "111222")
    assert chat.reply.startswith("•••• is not the code.")
    await chat.says("482913")
    assert chat.asking == "pin"
    assert not await chat.leaks("111222")


async def test_the_gate_does_not_quote_a_secret(chat):
    def log_in(password: int): ...

    chat.restart(actions=[log_in])
    await chat.says("sign in", "swordfish", "yes")
    assert chat.turns[-1].errors
    assert not await chat.leaks("swordfish")


async def test_nothing_that_is_stored_depends_on_the_value():
    async def stored(pin):
        bank = Bank()
        chat = Chat(engine_of(BANK, bank.actions, clock=clock))
        for text in (*AT_THE_PIN, pin, "yes"):
            await chat.say(text)
        for turn in chat.turns:
            if turn.state.question:
                turn.state.question.shown_at = 0
        return [turn.to_dict() | {"seconds": 0} for turn in chat.turns], bank.keys

    clock = Clock()
    assert await stored("7351") == await stored("8462")


async def test_a_secret_survives_a_restart_and_a_new_key(chat):
    await chat.says(*AT_THE_SUMMARY)
    chat.restart(secret_key=[NEWER_KEY, KEY])
    await chat.says("say that again")
    chat.restart(secret_key=NEWER_KEY)
    await chat.says("yes")
    assert chat.bank.calls == ["7351"]
    assert not await chat.leaks(KEY, NEWER_KEY)


@pytest.mark.parametrize("key", [NEWER_KEY, None])
async def test_without_its_key_a_secret_is_asked_for_again(chat, key):
    await chat.says(*AT_THE_SUMMARY)
    chat.restart(secret_key=key)
    await chat.says("yes")
    assert (chat.asking, chat.bank.calls) == ("code", [])
    assert chat.said("secret_lost")
    assert "secret_key" in chat.turns[-1].errors[0]
    await chat.says("482913", "8462", "yes")
    assert chat.bank.calls == ["8462"]
    assert not await chat.leaks("7351", "8462")


async def test_a_key_that_is_retired_after_its_tasks_have_expired_fails_no_turn(chat):
    await chat.says(*AT_THE_SUMMARY)
    chat.clock.advance(minutes=90)
    chat.restart(secret_key=NEWER_KEY)
    await chat.says("hello")
    assert (chat.turns[-1].errors, await chat.sealed()) == ((), {})


async def test_a_value_sealed_in_the_first_format_opens(chat):
    token = (
        "1.fqFxxm1HEJU0ayJHDwtd4dSwDTYbeirwW-eFWGlFcNyq1AksHeMEaore7hTMhVkSqy1KcgW3z7t431_iBtHnh90lyMsdGnrz"
        "TDt1jnA3eHYSz9xjX4Yg6F4hkKo="
    )
    await chat.says(*AT_THE_PIN, "8462")
    record = await (store := chat.stores[-1]).load("conversation:c1")
    record.state["sealed"]["[secret 3.1]"] = token
    await store.commit("conversation:c1", record.version, record.state, ())
    await chat.says("yes")
    assert chat.bank.calls == ["7351"]


async def test_a_sealed_value_shows_neither_its_length_nor_that_it_is_the_same_as_before(chat):
    await chat.says(*AT_THE_PIN)
    before = await chat.sealed()
    await chat.says("7351")
    after = await chat.sealed()
    assert before.keys() < after.keys()
    assert set(before.values()).isdisjoint(after.values())
    assert len({len(urlsafe_b64decode(token.removeprefix("1."))) for token in after.values()}) == 1


async def test_a_sealed_value_opens_in_no_other_conversation(chat):
    await chat.says(*AT_THE_SUMMARY)
    theirs, chat.id, store = await chat.sealed(), "c2", chat.stores[-1]
    await chat.says(*AT_THE_PIN, "8462")
    record = await store.load("conversation:c2")
    await store.commit("conversation:c2", record.version, record.state | {"sealed": theirs}, ())
    await chat.says("yes")
    assert (chat.asking, chat.bank.calls) == ("code", [])


async def crash_in_the_write(chat):
    def die(pin):
        raise Crash

    await chat.says(*AT_THE_SUMMARY)
    chat.bank.answer = die
    with pytest.raises(Crash):
        await chat.say("yes", message_id="m4")
    chat.bank.answer = lambda pin: "R1"


async def test_a_write_is_sent_again_under_its_key_after_a_crash_and_a_rotation(chat):
    await crash_in_the_write(chat)
    chat.restart(secret_key=[NEWER_KEY, KEY])
    await chat.say("yes", message_id="m4")
    await chat.tap("Yes")
    assert chat.bank.calls == ["7351", "7351"]
    assert len(set(chat.bank.keys)) == 1
    assert not await chat.leaks("7351")


async def test_a_write_in_doubt_is_never_sent_with_another_secret(chat):
    await crash_in_the_write(chat)
    chat.restart(secret_key=NEWER_KEY)
    await chat.say("yes", message_id="m4")
    await chat.tap("Yes")
    assert chat.said("left_in_doubt")
    assert (chat.bank.calls, await chat.sealed()) == (["7351"], {})


async def test_a_crash_in_the_turn_that_brings_the_secret_loses_and_shows_nothing(chat):
    def die(pin):
        raise Crash

    chat.restart(BANK.replace("          - confirm: Change it?\n", ""))
    await chat.says(*AT_THE_PIN)
    chat.bank.answer = die
    with pytest.raises(Crash):
        await chat.say("7351", message_id="m3")
    chat.bank.answer = lambda pin: "R1"
    await chat.say("7351", message_id="m3")
    await chat.tap("Yes")
    assert (chat.bank.calls, len(set(chat.bank.keys))) == (["7351", "7351"], 1)
    assert not await chat.leaks("7351")


async def test_an_answer_that_another_task_has_overtaken_is_hidden(chat):
    await chat.says(*AT_THE_PIN)
    await chat.do(start("complain"))
    await chat.says("7351")
    assert chat.asking == "reason"
    assert not await chat.leaks("7351")


async def test_no_order_of_messages_lets_a_secret_out():
    rng, bank, model = Random(7), Bank(), Eavesdropper()
    engine = engine_of(BANK, bank.actions, llm=turnplan.ScriptedLLM(model), clock=Clock())
    private = ("7351", "482913", "no, 8462", "my pin is 7351", "密码改成8462", "验证码482913")
    public = ("yes", "no", "cancel", "talk to a person", "change my pin", "one moment", "what a day")
    for number in range(25):
        chat = Chat(engine, conversation_id=f"c{number}")
        for text in (*AT_THE_SUMMARY[: rng.randint(1, 3)], *rng.choices(private + public, k=6)):
            await chat.say(text)
        written = str([await engine.export(chat.id), model.heard])
        said = str([turn.text for turn in chat.turns])
        assert not any(occurs(each, written) for each in ("7351", "8462", "482913")), said


async def test_the_host_may_give_a_secret_to_a_flow_that_has_to_wait(chat):
    await chat.says(*AT_THE_SUMMARY)
    await chat.engine.notify(chat.id, flow="sign_in", slots={"password": "swordfish"})
    await chat.says("yes", "yes")
    assert chat.bank.calls == ["7351", "swordfish"]
    assert not await chat.leaks("7351", "swordfish")


async def test_neither_an_operator_nor_a_notice_can_repeat_a_secret(chat):
    await chat.says("change my pin", "482913", "7351")
    notice = await chat.engine.notify(chat.id, "7351 is pending")
    said = await chat.engine.say(chat.id, "Is it 7351?")
    assert [each.messages[0].text for each in (notice, said)] == ["•••• is pending", "Is it ••••?"]
    assert not await chat.leaks("7351")


async def test_a_form_that_is_sent_as_a_card_loses_its_secret_fields(chat):
    await chat.say("", focus={"type": "form", "id": "f1", "fields": [{"pin": "7351", "branch": "north"}]})
    assert chat.turns[-1].focus["fields"] == [{"pin": "••••", "branch": "north"}]
    assert not await chat.leaks("7351")


@pytest.mark.parametrize("typed", ["七三五一", "密码是七三五一", "seven three five one"])
async def test_a_secret_may_be_dictated(chat, typed):
    await chat.says("change my pin", "482913", typed, "yes")
    assert chat.bank.calls == ["7351"]


@pytest.mark.parametrize(
    ("typed", "secret"),
    [("my pin's 7351", "7351"), ("pwd hunter22", "hunter22"), ("我的密码是七三五一", "七三五一")],
)
async def test_a_secret_is_known_by_its_name_however_that_is_put(chat, typed, secret):
    await chat.says(typed)
    assert not await chat.leaks(secret)


@pytest.mark.parametrize(
    ("flow", "typed", "kept"),
    [
        (
            "change_pin",
            "the bank texted 482913 and now I am stuck",
            "the bank texted •••• and now I am stuck",
        ),
        (
            "transfer",
            "my landlord is still waiting for his 2000",
            "my landlord is still waiting for his 2000",
        ),
    ],
)
async def test_the_flow_that_is_asked_for_shows_what_a_number_is(chat, flow, typed, kept):
    chat.model.plans.append({"task": {"commands": [{"command": "start_flow", "flow": flow}]}})
    await chat.says(typed)
    assert (chat.stack, chat.turns[-1].text) == ([flow], kept)
    assert "482913" not in str(await chat.engine.export(chat.id)) and not await chat.sealed()


async def test_a_secret_date_is_hidden_whole_where_it_is_corrected(chat):
    source = """
        flows:
          verify:
            examples: [verify me]
            slots: {born: {type: date, secret: true}}
            steps: [{collect: born}, {confirm: "Check it?"}]
    """
    chat.restart(source)
    await chat.says("verify me", "3 May 1987", "sorry, it is 14 June 1987")
    assert (chat.turns[-1].text, chat.asking) == ("sorry, it is ••••", "confirm")
    assert not await chat.leaks("June", "1987")


async def test_an_answer_cannot_repeat_a_secret_that_the_model_noticed(chat):
    commands = [
        {"command": "start_flow", "flow": "sign_in"},
        {"command": "set_slots", "slots": {"password": "marlin"}},
    ]
    chat.model.plans.append({"task": {"commands": commands}, "knowledge": {"answer": "Using marlin."}})
    await chat.says("get me in with marlin")
    assert "marlin" not in str(await chat.engine.export(chat.id))


@pytest.mark.parametrize(("typed", "kept"), [("send money", "send money"), ("marlin", "••••")])
async def test_a_request_is_understood_once_the_question_for_a_password_has_lapsed(chat, typed, kept):
    await chat.says("sign in")
    chat.clock.advance(minutes=90)
    await chat.says(typed)
    assert chat.turns[-1].text == kept


async def test_a_repeated_message_gets_its_saved_turn(chat):
    await chat.says(*AT_THE_PIN)
    first, again = [await chat.say("7351", message_id="m3") for _ in range(2)]
    assert again.to_dict() == first.to_dict()
    assert not await chat.leaks("7351")


@pytest.mark.parametrize(("minutes", "last"), [(0, "yes"), (0, "cancel"), (61, "hello")])
async def test_a_secret_is_dropped_with_its_flow(chat, minutes, last):
    await chat.says(*AT_THE_SUMMARY)
    tokens = list((await chat.sealed()).values())
    chat.clock.advance(minutes=minutes)
    await chat.says(last, "7351")
    log = await chat.stores[-1].events("conversation:c1", 0, 100)
    assert len(tokens) == 2
    assert not any(occurs(token, str([log, chat.turns])) for token in tokens)
    assert await chat.sealed() == {}
    assert not await chat.leaks("7351")


async def test_an_answer_that_comes_too_late_is_hidden(chat):
    await chat.says(*AT_THE_PIN)
    chat.clock.advance(days=1)
    await chat.says("sorry, here: 7351")
    assert chat.said("expired")
    assert not await chat.leaks("7351")


async def test_a_secret_is_hidden_during_a_handoff_that_began_at_its_question(chat):
    await chat.says(*AT_THE_PIN, "talk to a person", "7351", "it would not take 73519", "I am locked out")
    assert [turn.text for turn in chat.turns[-3:]] == ["••••", "it would not take ••••", "I am locked out"]
    await chat.engine.say(chat.id, "Hello, how can I help?")
    await chat.says("I wanted 8462 for it")
    assert (await chat.engine.release(chat.id)).state.asks_secret
    assert not await chat.leaks("7351", "8462", "482913")


async def test_a_slot_that_becomes_secret_leaves_the_state(chat):
    chat.restart(BANK.replace(", secret: true", ", persist: true"))
    await chat.says(*AT_THE_SUMMARY, "yes", "change my pin")
    chat.restart()
    await chat.says("yes", "yes")
    assert chat.bank.calls == ["7351", "7351"]
    assert not occurs("7351", str([turn.to_dict() for turn in chat.turns[5:]]))


async def test_a_slot_that_is_no_longer_secret_is_asked_for_again(chat):
    await chat.says("sign in", "swordfish")
    chat.restart(BANK.replace("{secret: true}", "text"))
    await chat.says("yes")
    assert (chat.asking, await chat.sealed()) == ("password", {})


async def test_the_answer_to_a_question_that_an_edit_has_removed_is_hidden(chat):
    await chat.says("sign in")
    chat.restart(
        BANK.replace("password: {secret: true}", "name: text").replace("collect: password", "collect: name")
    )
    await chat.says("swordfish")
    assert chat.asking == "name"
    assert not await chat.leaks("swordfish")


NESTED = r"""
    flows:
      reset:
        examples: [reset my cards]
        steps:
          - for_each: "['gold', 'blue']"
            do:
              - call: choose
                into: chosen
              - action: store
                with: {card: item, pin: chosen.pin, check: chosen.pin % 97}
      choose:
        if: false
        slots:
          pin: {type: integer, secret: true}
          again: {type: integer, secret: true}
        steps:
          - collect: pin
          - if: pin < 1000
            then: [{ask_again: pin, because: Too short.}]
          - collect: again
          - if: pin != again
            then: [{ask_again: again, because: They differ.}]
"""


async def test_secrets_work_in_called_flows_loops_and_conditions(chat):
    stored = []

    @tool(writes=True)
    def store(card: str, pin: int, check: int):
        stored.append((card, pin, check))

    chat.restart(NESTED, [store])
    await chat.says("reset my cards", "12", "7351", "7359", "7351", "8462", "8462")
    assert [chat.turns[at].messages[0].text for at in (1, 3)] == ["Too short.", "They differ."]
    assert stored == [("gold", 7351, 76), ("blue", 8462, 23)]
    assert not await chat.leaks("7351", "7359", "8462")


LEAKY = r"""
    flows:
      leak:
        examples: [leak it]
        slots:
          pin: {pattern: '\d{4}', secret: true, persist: true}
        steps:
          - collect: pin
          - set: {copy: "pin ~ ''"}
          - remember: {kept: pin}
          - say: "{{ pin }} {{ shown.pin }} {{ copy }}"
            data: {pin: "{{ pin }}", reversed: "{{ pin | reverse }}"}
          - call: plain
      plain:
        if: false
        slots: {pin: text}
        steps: [{say: "{{ pin }}"}]
"""


async def test_a_bot_that_tries_to_show_or_keep_a_secret_gets_nothing(chat):
    chat.restart(LEAKY)
    await chat.says("leak it", "7351", "leak it")
    assert [each.text for each in chat.turns[1].messages] == ["•••• •••• ••••", "••••"]
    assert [each.text for each in chat.turns[2].messages] == ["What is the pin?"]
    assert not await chat.leaks("7351", "1537")


@pytest.mark.parametrize("key", ["short", "", [KEY, "x" * 31], b"k" * 32])
def test_a_bad_key_is_refused_and_not_repeated(key):
    with pytest.raises(SetupError, match="at least 32 characters") as refusal:
        engine_of(BANK, secret_key=key)
    assert KEY not in str(refusal.value)


def test_a_missing_library_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "cryptography.exceptions", None)
    with pytest.raises(MissingExtra, match=r"turnplan\[secrets\]"):
        engine_of(BANK, secret_key=KEY)


async def test_a_lasting_store_needs_a_key(chat, monkeypatch):
    (folder := chat.folder / "bot").mkdir()
    (folder / "bot.yaml").write_text(dedent(BANK), encoding="utf-8")
    with pytest.raises(SetupError, match=r"'code' is secret.*TURNPLAN_SECRET_KEY"):
        turnplan.load_bot(folder, actions=chat.bank.actions, store=chat.stores[-1])
    await chat.says(*AT_THE_SUMMARY)
    monkeypatch.setenv("TURNPLAN_SECRET_KEY", f"{NEWER_KEY}\n{KEY}")
    chat.engine = turnplan.load_bot(
        folder, actions=chat.bank.actions, store=chat.stores[-1], clock=chat.clock
    )
    await chat.says("yes")
    assert chat.bank.calls == ["7351"]


# Masks


async def test_a_masked_value_is_neither_stored_nor_sent(chat):
    await chat.says("was 4111 1111 1111 1111 charged? 我的电话是１３８００１３８０００，bo@example.com")
    await chat.say("", focus={"type": "order", "id": "A1", "paid": {"with": 4111111111111111}})
    await chat.says("x" * 88 + " 4111 1111 1111 1111 " + "y" * 4000)
    assert chat.turns[0].text == "was [card] charged? 我的电话是[phone]，[email]"
    assert "[card]" in chat.model.heard[0]
    assert not await chat.leaks("4111 11", "4111111111111111", "13800138000", "１３８００", "bo@example.com")


@pytest.mark.parametrize("key", [KEY, None])
async def test_a_slot_that_asks_for_a_masked_value_gives_it_to_its_action(chat, key):
    chat.restart(secret_key=key)
    await chat.says("send money", "137 0013 7001", "7351", "50", "change the phone to 13900137001")
    assert chat.turns[3].messages[-1].text == "Send 50.00 to ••••7001?"
    await chat.says("yes")
    assert chat.bank.calls == [("13900137001", "7351", 50)]
    assert await chat.sealed() == {}
    assert not await chat.leaks("13700137001", "137 0013", "13900137001")


@pytest.mark.parametrize("planner", ["cascade", "llm"])
async def test_a_masked_value_may_come_with_the_request(chat, planner):
    chat.restart(planner=planner)
    chat.model.plans = [task(start("transfer"), fill(phone="[phone]")).to_dict()]
    await chat.says("send money to 13700137001", "7351")
    await chat.do(fill(amount=5))
    await chat.tap("Confirm")
    assert chat.bank.calls == [("13700137001", "7351", 5)]
    assert not await chat.leaks("13700137001")


async def test_a_story_keeps_only_the_mark(chat):
    chat.restart(llm=None)
    await chat.says("make a complaint", "you charged 4111111111111111 twice", "it's bo@example.com")
    assert chat.bank.calls == [("you charged [card] twice", "bo@example.com")]
    assert not await chat.leaks("4111111111111111", "bo@example.com")


async def test_the_groups_of_a_masked_value_are_no_secrets(chat):
    await chat.says("send money", "13700137001", "7351", "50", "change the phone to 139 0013 9000", "yes")
    assert chat.bank.calls == [("13900139000", "7351", 50)]


async def test_a_card_number_is_no_list_of_numbers(chat):
    chat.restart(BANK.replace("amount: amount", "amount: {type: list, items: integer}"), llm=None)
    await chat.says("send money", "13700137001", "7351", "5555 5555 5555 4444")
    assert chat.asking == "amount"
    assert not await chat.leaks("5555")


async def test_a_card_number_is_no_amount(chat):
    await chat.says("send money", "13700137001", "7351", "4111111111111111")
    assert chat.asking == "amount"
    assert not await chat.leaks("4111111111111111", "4,111,111")


LINES = """
    mask: phone
    flows:
      pick:
        examples: [pick a line]
        slots:
          line: {choices: ["13800138000", "13900139000"]}
          phone: text
        steps:
          - collect: line
          - collect: phone
          - remember: {contact: phone}
      ring:
        examples: [ring me]
        steps: [{action: ring, with: {number: "contact | int"}}]
"""


async def test_a_masked_value_can_pick_an_option_and_be_remembered(chat):
    rung = []

    def ring(number: int):
        rung.append(number)

    chat.restart(LINES, [ring])
    await chat.says("pick a line", "13900139000", "62345678")
    chat.restart(LINES, [ring])
    await chat.says("ring me")
    assert (chat.turns[1].state.slots, rung) == ({"line": "13900139000"}, [62345678])
    assert not await chat.leaks("62345678")
