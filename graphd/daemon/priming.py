"""Resolves the commonest names once after the first index, in the gaps between requests."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TypeVar

import anyio
import anyio.lowlevel

from graphd.daemon.methods import route_named
from graphd.daemon.state import Daemon
from graphd.graph import Graph
from graphd.graph.run import Run
from graphd.languages import reader_for
from graphd.protocol.registry import METHODS
from graphd.queries.priming import common_keys, load_language, resolve_key, resolve_wires
from graphd.workspace.pacing import Pacer

_IDLE_SECONDS = 0.05
_PRELOADED_READERS = 3
_Result = TypeVar("_Result")

log = logging.getLogger(__name__)


async def prime(daemon: Daemon) -> None:
    try:
        await _load_languages(daemon)
        await _load_methods(daemon)
        await daemon.indexer.until_indexed()
        for key in await _run_while_idle(daemon, common_keys):
            await _run_while_idle(daemon, partial(resolve_key, key=key))
        await _run_while_idle(daemon, resolve_wires)
    except Exception:  # nobody asked for this, so the fault is left to a query that meets it
        log.exception("resolving ahead of need failed")


async def _load_languages(daemon: Daemon) -> None:
    """The commonest first, while the workers are still starting."""
    intake, pace = daemon.indexer.intake, Pacer()
    await intake.reach(1)
    by_suffix = Counter(path.rpartition(".")[2] for path in intake.held)
    readers = [reader for suffix, _ in by_suffix.most_common() if (reader := reader_for(f"any.{suffix}"))]
    daemon.indexer.pool.preload([reader.name for reader in readers[:_PRELOADED_READERS]])
    for position, language in enumerate(dict.fromkeys(reader.language for reader in readers)):
        if position:  # most queries do without the others
            await _run_while_idle(daemon, partial(load_language, language=language))
            continue
        with closing(Run(daemon.indexer.graph, partial(load_language, language=language))) as run:
            while not run.advance(pace.due):
                await pace.rest()


async def _load_methods(daemon: Daemon) -> None:
    for name in METHODS:
        while _is_in_demand(daemon):
            await anyio.sleep(_IDLE_SECONDS)
        route_named(name)
        await anyio.lowlevel.checkpoint()


def _is_in_demand(daemon: Daemon) -> bool:
    return bool(daemon.requests) or time.monotonic() - daemon.last_used < _IDLE_SECONDS


async def _run_while_idle(daemon: Daemon, work: Callable[[Graph], _Result]) -> _Result:
    pace = Pacer()
    with closing(Run(daemon.indexer.graph, work)) as run:
        while True:
            while daemon.indexer.paused or _is_in_demand(daemon):
                run.close()  # an open run keeps the memo from being tidied; its results so far stay in the memo
                await anyio.sleep(2 if daemon.indexer.paused else _IDLE_SECONDS)
            await pace.rest()
            if run.advance(pace.due):
                return run.result
