"""What a method can reach: the daemon, and the connection that it was called on."""

import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from graphd.daemon.backlog import Backlog, OverlaidBacklog
from graphd.daemon.diffs import Diff, Diffs
from graphd.daemon.indexer import Indexer
from graphd.daemon.overlays import Overlays
from graphd.daemon.subscriptions import Subscription
from graphd.graph import LiveGraph
from graphd.protocol.locations import Locations


@dataclass(eq=False)
class Daemon:
    locations: Locations
    indexer: Indexer
    diffs: Diffs
    started_at: float = field(default_factory=time.time)
    last_used: float = field(default_factory=time.monotonic)
    requests: int = 0
    """How many are being answered."""
    sessions: set["Session"] = field(default_factory=set)
    stopping: anyio.Event = field(default_factory=anyio.Event)

    def note_use(self) -> None:
        self.last_used = time.monotonic()


@dataclass(eq=False)
class Session:
    """What lasts as long as one connection."""

    daemon: Daemon
    graph: LiveGraph
    """What its queries read."""
    tasks: TaskGroup
    """Cancelled when the connection ends."""
    notify: Callable[[str, object], Awaitable[None]]
    cleanup: ExitStack = field(default_factory=ExitStack)
    queries: dict[int, anyio.CancelScope] = field(default_factory=dict)
    """Those under way, by the ids of their requests."""
    last_round: int | None = None
    """That of its last query, for a follow-up."""
    last_diff: tuple[object, Diff] | None = None
    """One that was taken in that round, with the arguments that chose it."""
    overlays: Overlays | None = None
    subscription: Subscription | None = None

    def own_overlays(self) -> Overlays:
        """From the first call on, its queries read a graph of its own."""
        if self.overlays is None:
            self.overlays = Overlays(self.daemon.locations.root, self.daemon.indexer, self.tasks)
            self.graph = self.overlays.graph
            self.cleanup.callback(self.graph.close)
        return self.overlays

    def backlog(self) -> Backlog:
        """What a query that arrives now may lag behind."""
        indexer = self.daemon.indexer
        return indexer if self.overlays is None else OverlaidBacklog(indexer, self.overlays)
