"""What a method can reach: the daemon, and the connection that it was called on."""

import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass, field

import anyio
from anyio.abc import TaskGroup

from graphd.daemon.diffs import Diffs
from graphd.daemon.indexer import Indexer
from graphd.graph import Graph
from graphd.protocol.locations import Locations


@dataclass(eq=False)
class Daemon:
    locations: Locations
    indexer: Indexer
    diffs: Diffs
    started_at: float = field(default_factory=time.time)
    last_used: float = field(default_factory=time.monotonic)
    sessions: set["Session"] = field(default_factory=set)
    stopping: anyio.Event = field(default_factory=anyio.Event)

    def note_use(self) -> None:
        self.last_used = time.monotonic()


@dataclass(eq=False)
class Session:
    """What lasts as long as one connection."""

    daemon: Daemon
    graph: Graph
    """What its queries read."""
    tasks: TaskGroup
    """Cancelled when the connection ends."""
    notify: Callable[[str, object], Awaitable[None]]
    cleanup: ExitStack = field(default_factory=ExitStack)
