"""Following a daemon's first index, before which every answer would lag."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from graphd.client import Client
from graphd.frontends.calls import call
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.control import PING

POLL_SECONDS = 0.03


def first_index_progress(client: Client) -> Iterator[tuple[int, int]]:
    """Yields (files done, files in all) until the index is built, or the daemon is found paused."""
    while not (state := call(client, PING))["indexed"]:
        if state["ready"] and state["paused"]:
            return
        yield state["files"], state["files"] + state["pending"]
        time.sleep(POLL_SECONDS)


def complete_answer(client: Client, method: str, params: dict[str, Any], seconds: float) -> Any:
    """It seldom needs the whole index. None if it does not come in time."""
    deadline = datetime.now(UTC) + timedelta(seconds=seconds)
    try:
        return client.call(method, **params | {"require_fresh": True, "wait_deadline": deadline.isoformat()})
    except GraphdError as error:
        if error.code != "require_fresh":
            raise
        return None
