"""Waiting for a daemon's first index, with progress on stderr."""

import sys
import time

from graphd.client import Client

POLL_SECONDS = 0.03
QUIET_SECONDS = 0.3  # a wait this short is not worth a word
BAR_WIDTH = 24


def wait_for_first_index(client: Client) -> None:
    """A paused daemon is not waited for: it would never finish."""
    started = time.monotonic()
    terminal = sys.stderr.isatty()
    told = False
    most_pending = 0
    try:
        while not (state := client.call("ping"))["indexed"]:
            if state["ready"] and (state["paused"] if "paused" in state else client.call("status")["paused"]):
                return
            most_pending = max(most_pending, state["pending"])
            if time.monotonic() - started > QUIET_SECONDS:
                if terminal:
                    _say(f"\r\x1b[K{_bar(most_pending - state['pending'], most_pending)}")
                elif not told:
                    _say("graphd: indexing; --no-wait answers at once from what is there\n")
                told = True
            time.sleep(POLL_SECONDS)
    finally:
        if told and terminal:
            _say("\r\x1b[K")


def _bar(done: int, total: int) -> str:
    if not total:
        return "looking for source files"
    filled = BAR_WIDTH * done // total
    return f"indexing {'█' * filled}{'░' * (BAR_WIDTH - filled)} {done:,}/{total:,} files"


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
