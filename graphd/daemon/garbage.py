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
_FIRST_INDEX_SECONDS = 300.0
_YOUNG_OBJECTS = 20_000
_NEVER = 1_000_000_000
_QUIET_SECONDS = 10.0
_SECONDS_PER_BLOCK = 100e-6
"""How far apart full collections are while the daemon is busy: about a thousand times what one takes."""


async def collect_garbage(daemon: Daemon) -> None:
    gc.disable()
    with anyio.move_on_after(_FIRST_INDEX_SECONDS):
        await daemon.indexer.until_indexed()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS, _NEVER)
    gc.enable()
    heap.give_back_memory()
    collected_at, blocks_then = time.monotonic(), sys.getallocatedblocks()
    while True:
        await anyio.sleep(_CHECK_SECONDS)
        now, blocks = time.monotonic(), sys.getallocatedblocks()
        is_quiet = now - daemon.last_used > _QUIET_SECONDS and not daemon.indexer.receipts.pending
        has_rested = now - collected_at > blocks * _SECONDS_PER_BLOCK
        is_due = blocks > 1.02 * blocks_then and (is_quiet or has_rested)
        if is_due:
            gc.collect()
            collected_at, blocks_then = time.monotonic(), sys.getallocatedblocks()
        if is_due or now - daemon.last_used < _CHECK_SECONDS:
            heap.give_back_memory()
