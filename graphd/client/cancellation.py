"""Ends a blocking client's calls from another thread."""

from pathlib import Path

from graphd.client import Client
from graphd.client.connection import Connection
from graphd.protocol.errors import GraphdError


class Cancellation:
    """It hangs up, at which the daemon drops the request."""

    def __init__(self) -> None:
        self._is_cancelled = False
        self._connection: Connection | None = None

    def cancel(self) -> None:
        self._is_cancelled = True
        if self._connection:
            self._connection.hang_up()

    def cover(self, connection: Connection) -> None:
        self._connection = connection  # first, so that one of the two threads sees what the other has done
        if self._is_cancelled:
            raise GraphdError("cancelled", "the call was cancelled")


class CancellableClient(Client):
    def __init__(self, root: Path, cancellation: Cancellation) -> None:
        super().__init__(root)
        self._cancellation = cancellation

    def _connected(self) -> Connection:
        self._cancellation.cover(connection := super()._connected())
        return connection
