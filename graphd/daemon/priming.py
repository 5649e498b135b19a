"""Resolves the commonest names once after the first index, in the gaps between requests."""

import logging
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TypeVar

import anyio

from graphd.daemon.state import Daemon
from graphd.graph import Graph
from graphd.graph.run import Run
from graphd.queries.priming import common_keys, load_languages, resolve_key, resolve_wires
from graphd.workspace.pacing import Pacer

_IDLE_SECONDS = 0.05
_Result = TypeVar("_Result")

log = logging.getLogger(__name__)


async def prime(daemon: Daemon) -> None:
    await daemon.indexer.until_indexed()
    try:
        await _run_while_idle(daemon, load_languages)
        for key in await _run_while_idle(daemon, common_keys):
            await _run_while_idle(daemon, partial(resolve_key, key=key))
        await _run_while_idle(daemon, resolve_wires)
    except Exception:  # nobody asked for this, so the fault is left to a query that meets it
        log.exception("resolving ahead of need failed")


async def _run_while_idle(daemon: Daemon, work: Callable[[Graph], _Result]) -> _Result:
    pace = Pacer()
    with closing(Run(daemon.indexer.graph, work)) as run:
        while True:
            while daemon.indexer.paused or daemon.requests or time.monotonic() - daemon.last_used < _IDLE_SECONDS:
                run.close()  # an open run keeps the memo from being tidied; its results so far stay in the memo
                await anyio.sleep(2 if daemon.indexer.paused else _IDLE_SECONDS)
            await pace.rest()
            if run.advance(pace.due):
                return run.result
