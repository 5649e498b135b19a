"""When the daemon collects garbage.

The index is very many objects, and a full collection of it takes most of a query's wait. The graph undoes its own
cycles, so what is left for the collector is the little that connections and tasks leave.
"""

import gc
import sys
import time

import anyio

from graphd.daemon.state import Daemon
from graphd.workspace import heap

_CHECK_SECONDS = 2.0
_YOUNG_OBJECTS = 30_000
"""So many new objects since the last check belong to the graph. They are frozen without a collection."""
_GROWTH = 1.1
"""A full collection is due only when the heap has grown by this factor since the last."""
_QUIET_SECONDS = 60.0
_SECONDS_PER_BLOCK = 100e-6
"""How far apart full collections are while the daemon is busy: some hundreds of times what one takes."""


async def collect_garbage(daemon: Daemon) -> None:
    gc.disable()
    collected_at, blocks_then = time.monotonic(), sys.getallocatedblocks()
    while True:
        if gc.get_count()[0] < _YOUNG_OBJECTS:
            gc.collect(0)
        gc.freeze()
        await anyio.sleep(_CHECK_SECONDS)
        now, blocks = time.monotonic(), sys.getallocatedblocks()
        is_quiet = now - daemon.last_used > _QUIET_SECONDS and not daemon.indexer.receipts.pending
        has_rested = now - collected_at > blocks * _SECONDS_PER_BLOCK
        is_due = blocks > _GROWTH * blocks_then and (is_quiet or has_rested)
        if is_due:
            gc.unfreeze()
            gc.collect()
            collected_at, blocks_then = time.monotonic(), sys.getallocatedblocks()
        if is_due or now - daemon.last_used < _CHECK_SECONDS:
            heap.give_back_memory()
