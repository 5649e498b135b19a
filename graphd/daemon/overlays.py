"""One connection's unsaved text, parsed and laid over the graph for that connection alone.

Edits get receipts as changes on disk do, in a table of their own. Where the disk has rounds, they are counted one by
one, so a query lags behind exactly the edits that came before it.
"""

import math
import os
from dataclasses import dataclass
from pathlib import Path

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from graphd.daemon.indexer import Indexer
from graphd.facts.packed import PackedFacts
from graphd.freshness.paths import directories_above
from graphd.freshness.receipts import Failure, Receipt, Receipts, State
from graphd.languages import any_reader_for
from graphd.languages.text import MAX_SEARCHED_BYTES, TOO_LARGE
from graphd.protocol.errors import GraphdError
from graphd.workspace.contents import names_in, oversize
from graphd.workspace.git import GitError
from graphd.workspace.pacing import Holds, Signal
from graphd.workspace.rules import discover
from graphd.workspace.workers import ExtractionFailed

MAX_OVERLAYS = 1000
MAX_OVERLAY_BYTES = 64 * 1024 * 1024
"""For all of a connection's overlays together."""

_OUTDATED_PARSE_SECONDS = 0.5
"""How long the parse of an outdated text may go on."""
_REMEDY = "change the text, or drop the overlay by closing its buffer"


@dataclass(slots=True, eq=False)
class _Overlay:
    data: bytes = b""
    facts: PackedFacts | None = None
    """What the graph has of it, which may be an older text's."""
    is_wanted_unsaved: bool = False
    """The graph would hold a file here, if there were one."""
    is_settling: bool = False
    parse: anyio.CancelScope | None = None
    parse_started: float = 0


class Overlays:
    def __init__(self, root: Path, indexer: Indexer, tasks: TaskGroup) -> None:
        self.graph = indexer.graph.overlay()
        self.receipts = Receipts(history=0)
        self.edits = 0
        self.publishes = 0
        self.progress = Signal()
        self.publishes_held = Holds(self.progress)
        self._root, self._indexer, self._tasks = root, indexer, tasks
        self._open: dict[str, _Overlay] = {}

    def paths(self) -> list[str]:
        return list(self._open)

    def facts(self, path: str) -> PackedFacts | None:
        overlay = self._open.get(path)
        return None if overlay is None else overlay.facts

    def __contains__(self, path: str) -> bool:
        return path in self._open

    async def set(self, path: str, utf8: bytes) -> Receipt | None:
        """Gives the settled receipt, or None for a file that the graph leaves out.

        The receipt is queued before anything is awaited, and so before the connection's next request starts.
        """
        if (reader := any_reader_for(path)) is None:
            return None
        data = reader.as_saved(utf8.decode(errors="surrogateescape"))
        self._check_room(path, len(data))
        overlay = self._open.setdefault(path, _Overlay())
        overlay.data = data
        self.edits += 1
        receipt = self.receipts.queue(path, self.edits)
        self.progress.notify()
        if overlay.parse is not None:
            overlay.parse.deadline = overlay.parse_started + _OUTDATED_PARSE_SECONDS
        if not overlay.is_settling:
            overlay.is_settling = True
            self._tasks.start_soon(self._settle, path, overlay)
        while receipt.state is State.PENDING:
            await self.progress.wait()
        return receipt if receipt.exists else None

    def drop(self, path: str) -> None:
        if (overlay := self._open.pop(path, None)) is None:
            return
        if overlay.parse is not None:
            overlay.parse.deadline = -math.inf
        if receipt := self.receipts.open(path):
            self.receipts.withdraw(receipt)
        self._publish(path, None)
        self.progress.notify()

    async def scan(self, path: str) -> None:
        """Learn the names in a text that is not published."""
        if (receipt := self.receipts.open(path)) and receipt.names is None:
            receipt.names = await names_in(path, self._open[path].data)

    def _check_room(self, path: str, size: int) -> None:
        other_sizes = [len(overlay.data) for other, overlay in self._open.items() if other != path]
        if len(other_sizes) >= MAX_OVERLAYS or sum(other_sizes) + size > MAX_OVERLAY_BYTES:
            limits = f"{MAX_OVERLAYS:,} overlays, of {MAX_OVERLAY_BYTES >> 20} MiB in all"
            raise GraphdError("bad_request", f"no room for {path}: a connection may have {limits}; drop some")

    async def _settle(self, path: str, overlay: _Overlay) -> None:
        """One text at a time, and always the newest: those typed in between are never parsed."""
        while self._open.get(path) is overlay and (receipt := self.receipts.pending.get(path)):
            outcome: PackedFacts | Failure | None
            data = overlay.data
            try:
                if not await self._belongs(path, overlay):
                    self._leave_out(path, overlay)
                    return
                outcome = await self._parse(path, overlay, data)
            except (ExtractionFailed, GitError) as error:
                outcome = Failure(f"its overlay has no facts: {error}", _REMEDY)
            if isinstance(outcome, Failure):
                await self.scan(path)
            while self.publishes_held:
                await self.progress.wait()
            if isinstance(outcome, Failure):
                if receipt.state is State.PENDING:
                    self.receipts.fail(receipt, outcome)
            elif outcome is not None and self.receipts.is_wanted(receipt):
                overlay.facts = outcome
                self._publish(path, outcome)
                self.receipts.publish(receipt)
            self.progress.notify()
        overlay.is_settling = False

    def _leave_out(self, path: str, overlay: _Overlay) -> None:
        if self._open.get(path) is overlay:
            self.receipts.pending[path].exists = False  # which tells `set` why it was withdrawn
            self.drop(path)

    async def _parse(self, path: str, overlay: _Overlay, data: bytes) -> PackedFacts | Failure | None:
        """None if it was given up for a newer text. It skips the store, so that unsaved text is never cached."""
        reader, limit = any_reader_for(path), self._indexer.intake.contents.limit_for(path)
        assert reader is not None
        if reader.takes_any_size:  # as on disk, no size makes it fail
            data = TOO_LARGE if len(data) > MAX_SEARCHED_BYTES else data
        elif len(data) > limit:
            return oversize(len(data), limit)
        overlay.parse_started = anyio.current_time()
        try:
            with anyio.CancelScope() as overlay.parse:
                return await self._indexer.pool.extract(reader.name, data, urgent=True)
        finally:
            overlay.parse = None
        return None

    async def _belongs(self, path: str, overlay: _Overlay) -> bool:
        """Whether the graph would hold the file once saved. Editors also open libraries and build output."""
        intake = self._indexer.intake
        if path in intake.held:
            return True
        on_disk = os.path.lexists(self._root / path)
        await intake.reach(intake.flush())
        config = intake.tree.config
        if on_disk or config.excludes(path):
            return path in intake.held
        if not overlay.is_wanted_unsaved:
            overlay.is_wanted_unsaved = config.includes(path) or not await anyio.to_thread.run_sync(
                _is_ignored, self._root, path, abandon_on_cancel=True
            )
        return overlay.is_wanted_unsaved

    def _publish(self, path: str, facts: PackedFacts | None) -> None:
        self.graph.publish(path, facts)
        self.publishes += 1


def _is_ignored(root: Path, path: str) -> bool:
    directories = {directory for directory in directories_above(path) if directory}
    return bool(discover(root).ignored([path], directories))
