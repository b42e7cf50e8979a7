import asyncio
import threading

import pytest

from turnplan.adapters.storage.queues import Queues


@pytest.mark.parametrize("handed_over", [False, True])
async def test_a_waiter_that_gives_up_passes_its_place_on(handed_over):
    queues = Queues()
    await queues.enter("k")
    quitter, stayer = (asyncio.create_task(queues.enter("k")) for _ in range(2))
    await asyncio.sleep(0)
    quitter.cancel()
    if not handed_over:
        await asyncio.wait([quitter])
    queues.leave("k")
    await asyncio.wait_for(stayer, 5)
    queues.leave("k")
    assert "k" not in queues


async def test_only_so_many_are_let_in():
    queues = Queues(width=2)
    tasks = [asyncio.create_task(queues.enter("k")) for _ in range(3)]
    await asyncio.sleep(0.01)
    assert [task.done() for task in tasks] == [True, True, False]
    queues.leave("k")
    await tasks[2]


async def test_a_place_is_handed_to_a_task_on_another_thread():
    queues, is_waiting = Queues(), threading.Event()

    async def wait_elsewhere():
        asyncio.get_running_loop().call_soon(is_waiting.set)
        async with queues.place("k"):
            return "inside"

    await queues.enter("k")
    other = asyncio.create_task(asyncio.to_thread(asyncio.run, wait_elsewhere()))
    await asyncio.to_thread(is_waiting.wait)
    assert not other.done()
    queues.leave("k")
    assert await asyncio.wait_for(other, 5) == "inside"
    assert "k" not in queues
