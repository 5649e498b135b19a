"""Following a daemon's first index, before which every answer would lag."""

import time
from collections.abc import Iterator

from graphd.client import Client
from graphd.frontends.calls import call
from graphd.protocol.methods.control import PING

POLL_SECONDS = 0.03


def first_index_progress(client: Client) -> Iterator[tuple[int, int]]:
    """Yields (files done, files in all) until the index is built, or the daemon is found paused."""
    while not (state := call(client, PING))["indexed"]:
        if state["ready"] and state["paused"]:
            return
        yield state["files"], state["files"] + state["pending"]
        time.sleep(POLL_SECONDS)
