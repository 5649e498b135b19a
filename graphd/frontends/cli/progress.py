"""Waiting for a daemon's first index, with progress on stderr."""

import sys
import time

from graphd.client import Client
from graphd.frontends.first_index import first_index_progress

QUIET_SECONDS = 0.3  # a wait this short is not worth a word
BAR_WIDTH = 24
CLEAR_LINE = "\r\x1b[K"


def wait_for_first_index(client: Client) -> None:
    started = time.monotonic()
    terminal = sys.stderr.isatty()
    told = False
    try:
        for done, total in first_index_progress(client):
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
