"""An event loop for sandboxes that refuse `send` on every socket, as Codex's does on Linux."""

import asyncio
import os
from contextlib import suppress
from typing import Any


class PipeWokenLoop(asyncio.SelectorEventLoop):
    """Asyncio wakes its loop by `send` and ignores a failure, so it would never hear that a thread had finished."""

    def __init__(self) -> None:
        super().__init__()
        self._heard, self._bell = os.pipe()
        os.set_blocking(self._bell, False)
        self.add_reader(self._heard, os.read, self._heard, 4096)

    def call_soon_threadsafe(self, *arguments: Any, **options: Any) -> asyncio.Handle:  # type: ignore[override]
        handle = super().call_soon_threadsafe(*arguments, **options)
        with suppress(BlockingIOError):  # it is ringing already
            os.write(self._bell, b".")
        return handle
