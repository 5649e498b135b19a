"""Waiting for a daemon's first index, with progress on stderr."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from graphd.client import Client
from graphd.frontends.first_index import complete_answer, first_index_progress
from graphd.protocol.declarations import Query
from graphd.protocol.errors import GraphdError

QUIET_SECONDS = 0.3  # a wait this short is not worth a word
_FIRST_INDEX_SECONDS = 3600
BAR_WIDTH = 24
CLEAR_LINE = "\r\x1b[K"


def answer_or_first_index(client: Client, query: Query[Any], params: dict[str, Any]) -> Any:
    """A complete answer if one comes before the first index is built. Else None, once it is."""
    if next(first_index_progress(client), None) is None:
        return None
    answers: list[Any] = []

    def ask() -> None:
        with suppress(GraphdError), Client(client.root, start=False, timeout=None) as own:  # the usual call says why
            answers.append(complete_answer(own, query.name, params, _FIRST_INDEX_SECONDS))

    if not query.reads_everything:
        threading.Thread(target=ask, daemon=True).start()
    wait_for_first_index(client, until=lambda: any(answers))
    return next(iter(answers), None)


def wait_for_first_index(client: Client, until: Callable[[], bool] = lambda: False) -> None:
    started = time.monotonic()
    terminal = sys.stderr.isatty()
    told = False
    try:
        for done, total in first_index_progress(client):
            if until():
                break
            if time.monotonic() - started < QUIET_SECONDS:
                continue
            if terminal:
                _say(CLEAR_LINE + _bar(done, total))
            elif not told:
                _say("graphd: indexing; --no-wait answers at once from what is there\n")
            told = True
    finally:
        if told and terminal:
            _say(CLEAR_LINE)


def _bar(done: int, total: int) -> str:
    if not total:
        return "looking for source files"
    filled = BAR_WIDTH * done // total
    return f"indexing {'█' * filled}{'░' * (BAR_WIDTH - filled)} {done:,}/{total:,} files"


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
