"""The flow language, step by step."""

import tracemalloc
from decimal import Decimal

import pytest

from support.dialogue import NO, YES, Chat, Clock, engine_of, fill, start
from turnplan import Context, Refused, tool

SAMPLE = r"""
languages: [zh, en]
flows:
  request_refund:
    examples: [我要退款, I want my money back]
    slots:
      order_id: {type: text, pattern: 'A\d{4}', from_focus: order}
      reason: {type: text}
    steps:
      - collect: order_id
        ask: {zh: 是哪个订单？, en: Which order is it?}
      - action: load_order
        into: order
      - if: order.status != "delivered"
        then:
          - say: That order has not arrived yet.
          - end
      - collect: reason
        ask: What went wrong?
      - confirm: "Refund {{ order.total }} for {{ order_id }}?"
      - action: submit_refund
        into: refund
      - say: "Done. Your reference is {{ refund.id }}."
"""


def load_order(order_id):
    return {"status": "delivered" if order_id == "A1001" else "shipped", "total": Decimal("19.90")}


@tool(writes=True)
def submit_refund(order_id, reason):
    return {"id": "R1"}


@tool(writes=True)
async def save(**values):
    return None


def chat(source, *actions, **options):
    return Chat(engine_of(source, [save, *actions], **options))


async def test_a_flow_says_exactly_what_is_written():
    bot, replies = chat(SAMPLE, load_order, submit_refund), []
    for text in ["I want my money back", "A2002", "A1001", "{{ 7*7 }}", "yes"]:
        await bot.say(text)
        replies.append(bot.reply)
    assert replies == [
        "Which order is it?",
        "That order has not arrived yet.",
        "What went wrong?",
        "Refund 19.90 for A1001?",
        "Done. Your reference is R1.",
    ]
    assert bot.writes == [("submit_refund", {"order_id": "A1001", "reason": "{{ 7*7 }}"})]


async def test_a_step_is_done_once_until_its_inputs_change():
    bot = chat("""
        flows:
          f:
            slots: {a: integer, b: integer, c: integer}
            steps: [{say: Hello.}, {collect: a}, {say: "Got {{ a }}."}, {collect: b}, {collect: c}]
    """)
    await bot.do(start("f"), fill(a=1))
    assert "Hello.\nGot 1." in bot.reply
    await bot.do(fill(b=1))
    assert "Got" not in bot.reply
    await bot.do(fill(a=2))
    assert "Got 2." in bot.reply
    assert "Hello" not in bot.reply


async def test_an_answer_does_not_change_the_branch_that_asked_for_it():
    bot = chat("""
        flows:
          f:
            slots: {email: text, name: text}
            steps:
              - if: not email
                then: [{collect: email}, {collect: name}]
              - say: "{{ email }}"
    """)
    await bot.do(start("f"))
    await bot.do(fill(email="e"))
    assert bot.asking == "name"
    await bot.do("cancel_flow", start("f"), fill(email="given at once"))
    assert bot.reply.endswith("given at once")


CALLS = """
flows:
  ship:
    slots: {country: text}
    steps:
      - collect: country
      - {call: address, into: origin, with: {role: "'from'"}}
      - {call: address, into: target, with: {role: "'to'"}}
      - confirm: "{{ origin.street }} to {{ target.street }}?"
      - {action: save, with: {route: "[origin.street, target.street]"}}
  address:
    if: false
    slots: {country: text, street: text}
    steps:
      - collect: country
      - {collect: street, ask: "{{ role }} where in {{ country }}?"}
      - end
      - say: Never said.
"""


async def test_a_called_flow_takes_arguments_and_gives_its_values():
    bot = chat(CALLS)
    await bot.do(start("ship"), fill(country="Peru"))
    assert bot.reply == "from where in Peru?"
    await bot.do(fill(street="A"))
    assert bot.reply == "to where in Peru?"
    await bot.do(fill(street="B"))
    await bot.do(fill(street="C"))
    assert bot.reply.endswith("A to C?")
    await bot.do(YES)
    assert bot.writes == [("save", {"country": "Peru", "route": ["A", "C"]})]


async def test_a_value_for_a_called_flow_can_be_given_early_and_cancelling_ends_both():
    bot = chat(CALLS)
    await bot.do(start("ship"), fill(country="Peru", street="A"))
    assert bot.reply == "to where in Peru?"
    await bot.do("cancel_flow")
    assert bot.stack == []


async def variants(item: str):
    return [f"{item}-red", f"{item}-blue"]


async def test_a_loop_asks_for_each_item_and_answers_follow_their_items():
    source = """
        flows:
          swap:
            slots: {items: list, variant: {choices: offered}}
            steps:
              - collect: items
              - for_each: items
                do: [{action: variants, into: offered}, {collect: variant}]
                into: picks
              - confirm: "{{ picks | map(attribute='variant') | list }}"
    """
    bot = chat(source, variants)
    await bot.do(start("swap"), fill(items=["cap", "mug"]))
    await bot.do(fill(variant="cap-red"))
    assert bot.buttons == ["mug-red", "mug-blue"]
    await bot.do(fill(variant="mug-blue"))
    await bot.do(fill(items=["mug", "bag"]))
    await bot.do(fill(variant="bag-red"))
    assert bot.reply == "mug-blue, bag-red"


async def test_clearing_an_answer_of_a_loop_asks_for_each_item_again():
    bot = chat("""
        flows:
          f:
            slots: {size: text}
            steps:
              - {for_each: "['cap', 'coat']", do: [{collect: size, ask: "{{ item }}?"}], into: picks}
              - confirm: "{{ picks | map(attribute='size') | list }}"
    """)
    await bot.do(start("f"), fill(size="S"))
    await bot.do(fill(size="M"))
    await bot.do(fill(size=None))
    assert bot.reply == "cap?"
    await bot.do(fill(size="L"))
    await bot.do(fill(size="XL"))
    assert bot.reply == "L, XL"


@pytest.mark.parametrize("correction", [fill(email="lee"), fill(email=None), fill(phone="555")])
async def test_what_is_remembered_as_final_cannot_be_corrected(correction):
    bot = chat("""
        flows:
          sign_in:
            slots: {email: text, phone: text}
            steps: [{collect: email}, {remember: {customer: phone or email}, final: true}]
          close: {steps: [{call: sign_in}, {confirm: "Close {{ customer }}?"}, {action: save}]}
    """)
    await bot.do(start("close"), fill(email="kim"))
    await bot.do(correction, YES)
    assert bot.said("final")
    assert (bot.reply.endswith("Close kim?"), bot.state.memory, bot.writes) == (True, {"customer": "kim"}, [])


async def test_another_identifier_for_a_called_flow_is_another_task():
    bot = chat("""
        flows:
          pick: {if: false, slots: {order_id: text}, steps: [{collect: order_id}]}
          f: {steps: [{call: pick}, {confirm: Sure}]}
    """)
    await bot.do(start("f"), fill(order_id="A1"))
    await bot.do(start("f"), fill(order_id="A2"))
    assert bot.stack == ["f", "f"]


SIGN_IN = """
flows:
  sign_in:
    slots: {email: text}
    steps: [{collect: email}, {remember: {customer: email}}]
  balance: &needs_customer
    slots: {account: text}
    steps:
      - if: not customer
        then: [{call: sign_in}, {collect: account}]
      - say: "For {{ customer }}."
  limit: *needs_customer
"""


async def test_a_remembered_value_serves_later_and_paused_flows_until_it_expires():
    clock = Clock()
    bot = chat(SIGN_IN, clock=clock)
    await bot.do(start("limit"))
    await bot.do(start("balance"), fill(email="kim"))
    assert bot.asking == "account"
    await bot.do(fill(account="main"))
    assert (bot.reply.count("For kim."), bot.stack) == (2, [])
    clock.advance(hours=2)
    await bot.do(start("balance"))
    assert bot.asking == "email"


async def test_defaults_stand_in_and_a_persistent_slot_is_not_asked_twice():
    bot = chat("""
        flows:
          f:
            slots:
              city: {persist: true}
              seats: {type: integer, default: 2}
              note: {optional: true, default: none}
              day: {type: date, default: any}
            steps: [{collect: city}, {collect: note}, {say: "{{ city }} {{ seats + 1 }} {{ note }}"}]
    """)
    await bot.do(start("f"), fill(city="Oslo"))
    await bot.do("skip_question")
    assert bot.reply == "Oslo 3 none"
    await bot.do(start("f"), fill(seats=4, note="quiet"))
    assert bot.reply == "Oslo 5 quiet"


async def test_amounts_stay_exact_between_turns_and_a_flow_can_turn_one_down():
    source = """
        flows:
          f:
            slots: {sum: amount}
            steps:
              - {action: load_order, with: {order_id: "'A1001'"}, into: order}
              - collect: sum
              - if: sum > order.total
                then: [{ask_again: sum, because: "At most {{ order.total }}."}]
              - set: {left: order.total - sum}
              - say: "{{ left }}"
                data: {left: "{{ left }}"}
    """
    bot = chat(source, load_order)
    await bot.do(start("f"), fill(sum="19.91"))
    assert bot.reply.startswith("At most 19.90.")
    turn = await bot.do(fill(sum="19.80"))
    assert (bot.reply, turn.messages[0].data) == ("0.10", {"left": "0.10"})


async def explode():
    raise RuntimeError("boom")


@pytest.mark.parametrize(
    ("step", "answer"),
    [
        ("{action: explode, on_error: [{say: Handled.}]}", []),
        ("{confirm: Sure, on_decline: [{say: Handled.}]}", [NO]),
    ],
)
async def test_after_a_failure_or_a_no_nothing_goes_on_even_in_the_caller(step, answer):
    flows = "outer: {steps: [{call: inner}, {action: save}]}, inner: {steps: [" + step + ", {action: save}]}"
    bot = chat("flows: {" + flows + "}", explode)
    await bot.do(start("outer"))
    if answer:
        await bot.do(*answer)
    assert (bot.reply, bot.stack, bot.writes) == ("Handled.", [], [])


@pytest.mark.parametrize("plan", [(NO, fill(n=2)), (fill(n=2), NO)])
async def test_a_no_with_a_value_is_a_correction_even_if_nothing_changes(plan):
    bot = chat("""
        flows:
          f:
            slots: {n: {type: integer, default: 2}}
            steps: [{confirm: "{{ n }}?", on_decline: [{say: Dropped.}]}, {action: save}]
    """)
    await bot.do(start("f"))
    await bot.do(*plan)
    assert (bot.reply, bot.writes) == ("2?", [])
    await bot.do(YES)
    assert bot.writes == [("save", {"n": 2})]


async def test_an_action_that_needs_approval_is_a_write_that_never_runs_unconfirmed():
    @tool(needs_approval=True)
    async def wipe(): ...

    bot = chat(
        "flows: {rash: {steps: [{action: wipe}]}, safe: {steps: [{confirm: Sure}, {action: wipe}]}}", wipe
    )
    turn = await bot.do(start("rash"))
    assert (bot.ran, "needs approval" in turn.errors[0]) == ([], True)
    await bot.do(start("safe"))
    await bot.do(YES)
    assert bot.writes == [("wipe", {})]


TWO_PARTS = """
flows:
  f:
    slots: {a: integer, rating: integer}
    steps: [{collect: a}, {confirm: "{{ a }}?"}, {action: write_a}, {collect: rating}, {say: "{{ a }}"}]
"""


async def test_what_led_to_a_write_is_locked_while_the_flow_goes_on():
    @tool(writes=True)
    async def write_a(a: int): ...

    bot = chat(TWO_PARTS, write_a)
    await bot.do(start("f"), fill(a=1))
    await bot.do(YES)
    await bot.do(fill(a=2))
    assert bot.said("already_done")
    await bot.do(fill(rating=5))
    assert (bot.reply, bot.writes) == ("1", [("write_a", {"a": 1})])


async def test_a_refused_write_spends_its_confirmation():
    @tool(writes=True)
    async def write_a(a: int):
        raise Refused("Taken.", slot="a")

    bot = chat(TWO_PARTS, write_a)
    await bot.do(start("f"), fill(a=1))
    await bot.do(YES)
    assert bot.asking == "a"
    await bot.do(fill(a=1))
    assert (bot.asking, bot.ran) == ("confirm", [])


async def test_each_write_has_its_own_key_and_learns_the_customer_from_the_host():
    seen = []

    @tool(writes=True)
    async def note(context: Context):
        seen.append(context)

    engine = engine_of("flows: {f: {steps: [{action: note}, {action: note}]}}", [note], clock=Clock())
    for conversation_id in ("c1", "c1", "c2"):
        await Chat(engine, conversation_id=conversation_id).do(start("f"), user="kim", deps="pool")
    assert len({context.idempotency_key for context in seen}) == 6
    assert (seen[0].user, seen[0].deps, seen[0].conversation_id) == ("kim", "pool", "c1")
    assert "pool" not in str(await engine.export("c1"))


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("{say: '{{ nothing }}'}", "'nothing' is undefined"),
        ("{set: {x: '[{}] | map(attribute=\"a\")'}}", "no attribute 'a'"),
        ("{call: f}", "does not come to an end"),
        ("{call: g}", "no such flow"),
        ("{action: absent}", "No action"),
        ("{action: load_order}", "needs 'order_id'"),
        ("{collect: absent}", "no slot"),
        ("{for_each: '3', do: [end]}", "needs a list"),
    ],
)
async def test_a_fault_in_a_flow_ends_it_politely_and_is_reported(step, cause):
    bot = chat("flows: {f: {steps: [" + step + ", {action: save}]}}", load_order)
    turn = await bot.do(start("f"))
    assert bot.said("flow_failed")
    assert cause in turn.errors[0]
    assert (bot.stack, bot.writes) == ([], [])


async def test_a_flow_can_hand_over_with_its_values():
    bot = chat("flows: {f: {slots: {a: integer}, steps: [{collect: a}, handoff, {action: save}]}}")
    turn = await bot.do(start("f"), fill(a=1))
    assert (turn.handoff.reason, turn.handoff.slots, bot.writes) == ("flow", {"f": {"a": 1}}, [])


async def test_the_same_request_again_returns_to_its_task_unless_the_order_differs():
    bot = chat(SAMPLE, load_order, submit_refund)
    await bot.do(start("request_refund"), fill(order_id="A1001"))
    await bot.do(start("request_refund"), fill(reason="torn"))
    assert (len(bot.stack), bot.asking) == (1, "confirm")
    await bot.do(start("request_refund"), fill(order_id="A2002"))
    assert bot.state.slots == {"order_id": "A1001", "reason": "torn"}


async def test_a_yes_and_a_new_request_do_the_write_first():
    bot = chat(SAMPLE, load_order, submit_refund)
    await bot.do(start("request_refund"), fill(order_id="A1001", reason="torn"))
    await bot.do(YES, start("request_refund"))
    assert (bot.ran, bot.asking) == (["submit_refund"], "order_id")


async def test_the_stack_has_a_limit():
    flows = ", ".join(f"f{n}: {{slots: {{a: text}}, steps: [{{collect: a}}]}}" for n in range(12))
    bot = chat("flows: {" + flows + "}")
    await bot.do(*(start(f"f{n}") for n in range(12)))
    assert bot.said("too_many_tasks")
    assert len(bot.stack) == 10


GATHERING = """
    flows:
      f:
        slots: {width: integer}
        steps:
          - collect: width
          - {action: rows, into: rows}
          - {for_each: rows, into: passes, do: [{set: {own: item.id}}]}
          - {for_each: passes, as: each, do: [{if: not each.own, then: [{say: "First {{ each.own }}."}]}]}
          - confirm: "All {{ passes | length }}?"
          - action: save
"""


async def test_the_passes_of_a_loop_do_not_each_have_its_whole_list_read_again():
    async def peak(size):
        bot = chat(GATHERING, tool(lambda: [{"id": n, "note": "x" * 200} for n in range(size)], name="rows"))
        await bot.do(start("f"))
        tracemalloc.start()
        await bot.do(fill(width=1))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert bot.reply.endswith(f"All {size}?")
        return most

    await peak(1)
    assert await peak(200) < 8 * await peak(50)


async def test_a_change_in_a_long_value_of_a_pass_needs_a_new_yes():
    source = """
        flows:
          f:
            slots: {letter: text}
            steps:
              - {for_each: "[1]", into: passes, do: [{collect: letter}, {set: {letter: letter * 3000}}]}
              - confirm: Save?
              - action: save
    """
    bot = chat(source)
    summary = await bot.do(start("f"), fill(letter="a"))
    await bot.do(fill(letter="b"))
    await bot.tap("Confirm", summary)
    assert (bot.asking, bot.writes) == ("confirm", [])
