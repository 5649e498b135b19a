"""A daemon of the benchmark's own, which leaves nothing behind."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from graphd.client import Client, GraphdError


class BenchmarkError(Exception):
    """Nothing can be measured; the message says why."""


@contextmanager
def indexed(folder: Path) -> Iterator[Client]:
    """A client of a daemon that has indexed `folder` from scratch."""
    with (
        tempfile.TemporaryDirectory(prefix="graphd-") as home,
        patch.dict(os.environ, GRAPHD_HOME=home),
        Client(folder, timeout=None) as client,
    ):
        try:
            while not client.call("status")["indexed"]:
                time.sleep(0.1)
            yield client
        except GraphdError:
            for log in Path(home).rglob("*.log"):  # the error points to a file that is about to be deleted
                print(log.read_text(errors="replace"), file=sys.stderr)
            raise
        finally:
            client.call("shutdown")


def complete_answer(client: Client, method: str, **params: Any) -> Any:
    answer = client.call(method, **params)
    if not answer["complete"]:
        cause = answer.get("recovery_hint", "files are changing")
        raise BenchmarkError(f"the graph lags behind {', '.join(answer['pending_files'])}: {cause}")
    return answer
