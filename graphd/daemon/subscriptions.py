"""Tells a connection of publishes and failures, gathered so that a slow reader costs little."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio

from graphd.daemon.indexer import Indexer
from graphd.freshness.receipts import Failure
from graphd.workspace.pacing import Signal

MAX_LISTED_PATHS = 100
_INTERVAL_SECONDS = 0.05


class Subscription:
    def __init__(self, indexer: Indexer) -> None:
        self._published: set[str] = set()
        self._failed: dict[str, Failure] = {}
        self._news = Signal()
        self._indexer = indexer
        indexer.listeners.add(self._hear)

    def close(self) -> None:
        self._indexer.listeners.discard(self._hear)

    async def run(self, notify: Callable[[str, Any], Awaitable[None]], generation: Callable[[], int]) -> None:
        while True:
            while not (self._published or self._failed):
                await self._news.wait()
            published, self._published = sorted(self._published), set()
            failed, self._failed = self._failed, {}
            if published:
                paths = {"paths": published[:MAX_LISTED_PATHS], "path_count": len(published)}
                await notify("published", {"generation": generation(), **paths})
            for path, failure in sorted(failed.items()):
                await notify("failed", {"path": path, "error": failure.why})
            await anyio.sleep(_INTERVAL_SECONDS)

    def _hear(self, path: str, failure: Failure | None) -> None:
        if failure is None:
            self._published.add(path)
            self._failed.pop(path, None)
        else:
            self._failed[path] = failure
        self._news.notify()
