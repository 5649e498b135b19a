"""Daemons of a benchmark's own, which leave nothing behind."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from graphd.client import Client, GraphdError

GRAPHD = str(Path(sysconfig.get_path("scripts"), "graphd"))


class BenchmarkError(Exception):
    """Nothing can be measured; the message says why."""


@contextmanager
def empty_home() -> Iterator[None]:
    """Daemons started within it find no cache."""
    with tempfile.TemporaryDirectory(prefix="graphd-") as home, patch.dict(os.environ, GRAPHD_HOME=home):
        try:
            yield
        except GraphdError:
            for log in Path(home).rglob("*.log"):  # the error points to a file that is about to be deleted
                print(log.read_text(errors="replace"), file=sys.stderr)
            raise


@contextmanager
def served(folder: Path) -> Iterator[Client]:
    """A client whose first call starts the daemon."""
    with Client(folder, timeout=None) as client:
        try:
            yield client
        finally:
            stop(client)


@contextmanager
def indexed(folder: Path) -> Iterator[Client]:
    """A client of a daemon that has indexed `folder` from scratch."""
    with empty_home(), served(folder) as client:
        settle(client)
        yield client


def stop(client: Client) -> None:
    """Returns once the daemon has gone. The client's next call starts another."""
    client.close()
    subprocess.run([GRAPHD, "stop", "--root", client.root], stdout=subprocess.DEVNULL, check=True)


def is_settled(client: Client) -> bool:
    status = client.call("status")
    return bool(status["indexed"]) and not status["pending"]


def settle(client: Client) -> None:
    while not is_settled(client):
        time.sleep(0.02)


def awaited_answer(client: Client, method: str, **params: Any) -> Any:
    """Asks until nothing that the answer depends on is pending."""
    while (answer := client.call(method, **params)).get("graph_freshness") == "pending":
        pass
    return _if_complete(answer)


def complete_answer(client: Client, method: str, **params: Any) -> Any:
    return _if_complete(client.call(method, **params))


def _if_complete(answer: Any) -> Any:
    if not answer["complete"]:
        cause = answer.get("recovery_hint", "files are changing")
        raise BenchmarkError(f"the graph lags behind {', '.join(answer['pending_files'])}: {cause}")
    return answer
