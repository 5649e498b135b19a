import anyio
import anyio.lowlevel

from graphd.workspace.pacing import Signal


def test_a_waiter_that_is_woken_at_every_turn_is_still_cancelled():
    signal, wakings = Signal(), []

    async def notify():
        while True:
            signal.notify()
            await anyio.lowlevel.checkpoint()

    async def main():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(notify)
            with anyio.move_on_after(0.005) as scope:
                while len(wakings) < 100_000:
                    await signal.wait()
                    wakings.append(scope.cancel_called)
            tasks.cancel_scope.cancel()

    anyio.run(main)
    assert sum(wakings) <= 1
