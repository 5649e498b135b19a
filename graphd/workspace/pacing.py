"""Long work on the event loop is done in slices, so that it holds up no request."""

from time import monotonic

import anyio
import anyio.lowlevel

SLICE_SECONDS = 0.003


class Pacer:
    """Call and await it in a long loop. It lets other tasks run once a slice of time is used up."""

    def __init__(self) -> None:
        self._until = monotonic() + SLICE_SECONDS

    def due(self) -> bool:
        return monotonic() >= self._until

    async def rest(self) -> None:
        await anyio.lowlevel.checkpoint()
        self._until = monotonic() + SLICE_SECONDS

    async def __call__(self) -> None:
        if self.due():
            await self.rest()


class Signal:
    """Wakes whoever is waiting at the moment. Waiters test their condition in a loop."""

    def __init__(self) -> None:
        self._event: anyio.Event | None = None

    def notify(self) -> None:
        if self._event is not None:
            self._event.set()
            self._event = None

    async def wait(self) -> None:
        # A cancellation only reaches a task that is asleep, and would miss one that is woken at every turn.
        await anyio.lowlevel.checkpoint_if_cancelled()
        self._event = self._event or anyio.Event()
        await self._event.wait()


class Holds:
    """True while any task is inside its `with` block. Each exit notifies `released`."""

    def __init__(self, released: Signal) -> None:
        self._count = 0
        self._released = released

    def __bool__(self) -> bool:
        return self._count > 0

    def __enter__(self) -> None:
        self._count += 1

    def __exit__(self, *_: object) -> None:
        self._count -= 1
        self._released.notify()
