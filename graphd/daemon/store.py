"""Facts for a given content: from the cache if any root has met it, and otherwise from a parser."""

from collections.abc import Iterable
from pathlib import Path

import anyio
import anyio.to_thread

from graphd.facts.packed import PackedFacts
from graphd.languages import any_reader_for
from graphd.workspace.cache import FactCache, Key
from graphd.workspace.contents import Contents
from graphd.workspace.pacing import Signal
from graphd.workspace.workers import WorkerPool

_SAVE_DELAY_SECONDS = 0.5


def key_of(path: str, content: str) -> Key:
    reader = any_reader_for(path)
    assert reader is not None
    return content, reader.version


class Store:
    def __init__(self, root: Path, cache: FactCache, pool: WorkerPool, contents: Contents) -> None:
        self._root = root
        self._cache = cache
        self._pool = pool
        self._contents = contents
        self._unsaved: dict[Key, PackedFacts] = {}
        self._dirty = Signal()

    @property
    def problem(self) -> str | None:
        return self._cache.problem

    async def load_stamps(self) -> None:
        self._contents.stamps = await anyio.to_thread.run_sync(self._cache.load_stamps, self._root)

    async def look_up(self, keys: Iterable[Key]) -> dict[Key, PackedFacts]:
        wanted = set(keys)
        found = {key: self._unsaved[key] for key in wanted if key in self._unsaved}
        if missing := wanted - found.keys():
            found |= await anyio.to_thread.run_sync(self._cache.get_many, missing)
        self._dirty.notify()  # the caller has just read files, so there are new stamps to save
        return found

    async def extract(self, path: str, content: str, data: bytes, urgent: bool) -> PackedFacts:
        """Raises ExtractionFailed."""
        reader = any_reader_for(path)
        assert reader is not None
        key = content, reader.version
        if (facts := self._unsaved.get(key)) is None:
            facts = self._unsaved[key] = await self._pool.extract(reader.name, data, urgent)
            self._dirty.notify()
        return facts

    async def run(self) -> None:
        """Saves in batches, and once more on the way out."""
        try:
            while True:
                while not (self._unsaved or self._contents.unsaved):
                    await self._dirty.wait()
                await anyio.sleep(_SAVE_DELAY_SECONDS)
                await self._save()
        finally:
            with anyio.CancelScope(shield=True):
                await self._save()
            self._cache.close()

    async def _save(self) -> None:
        facts, stamps = self._unsaved.copy(), self._contents.unsaved
        self._contents.unsaved = {}

        def write() -> None:
            self._cache.put_many(facts)
            self._cache.save_stamps(self._root, stamps)

        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(write)
        for key in facts:
            del self._unsaved[key]
