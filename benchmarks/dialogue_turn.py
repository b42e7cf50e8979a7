"""The cost of a dialogue turn

The shop runs on the memory store with no model. One conversation repeats a ten-message script, in Chinese and
then in English: a refund is begun, interrupted to track a parcel and to ask about the policy, corrected,
declined and dropped. The figure is CPU time per message, best of 100 rounds, and includes planning, actions
and the commit. The agent step is that of the agent overhead benchmark, with async tools and 10 calls,
timed in the same run. The conversation is then taken to 10,000 turns and timed again beside a new one.
"""

import asyncio
from itertools import count

import turnplan
from turnplan.domain.jsonvalue import dump_json

from . import agent_steps
from .common import Figure, best_times

SCRIPT = [
    *("你好", "我要退款", "A1001", "查一下A2002的物流", "退款要几天"),
    *("收到就裂了", "不是A1001，是A1002", "不", "算了", "谢谢"),
    *("hello there", "I want a refund", "A1001", "track A2002", "how long do refunds take"),
    *("it arrived cracked", "A1002, not A1001", "no", "never mind", "thanks"),
]
LONG = 10_000
STEPS = 11
RUNS = 20  # So both sides are timed for about as long. A short burst is likelier to meet a quiet moment.
ROUNDS = 100
MESSAGE_IDS = count()


async def talk(engine, conversation_id):
    for text in SCRIPT:
        turn = await engine.send(conversation_id, text, message_id=str(next(MESSAGE_IDS)))
        if turn.clarify_reason or turn.errors:
            raise RuntimeError(f"The script went astray at {text!r}.")
    return turn


def agent_runs():
    script = agent_steps.Script()
    run = agent_steps.turnplan(script, is_async=True)

    async def runs():
        for _ in range(RUNS):
            script.restart(STEPS - 1)
            await run()

    return runs


def measure():
    engine, fresh = turnplan.load_bot("examples/shop"), count()
    run_agents = agent_runs()
    with asyncio.Runner() as runner:

        def in_a_new_conversation():
            return runner.run(talk(engine, f"new-{next(fresh)}"))

        def in_the_long_conversation():
            return runner.run(talk(engine, "long"))

        script, agent = best_times(in_a_new_conversation, lambda: runner.run(run_agents()), rounds=ROUNDS)
        per_turn = script / len(SCRIPT)
        yield Figure("Turn, shop, no model", per_turn * 1e6, "µs")
        yield Figure(
            "Turn, as a multiple of an agent step", per_turn / (agent / STEPS / RUNS), "×", at_most=10
        )

        early = in_the_long_conversation()
        while in_the_long_conversation().id < LONG:
            pass
        new, long = best_times(in_a_new_conversation, in_the_long_conversation, rounds=ROUNDS)
        yield Figure("Turn 10,000, as a multiple of turn 10", long / new, "×", at_most=1.25)
        sizes = [len(dump_json(turn.state.to_dict())) for turn in (early, in_the_long_conversation())]
        yield Figure(
            "State after 10,000 turns, as a multiple of after 20", sizes[1] / sizes[0], "×", at_most=1.25
        )
