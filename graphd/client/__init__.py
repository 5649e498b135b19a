"""The blocking Python client."""

import os
from typing import Any, Self

from graphd import __version__
from graphd.client.connection import Connection
from graphd.client.sandbox import Barred
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations
from graphd.protocol.root import find_root

__all__ = ["Client", "GraphdError"]


class Client:
    """Talks to the daemon of one root. Use one client per thread.

        with Client("path/to/project") as graphd:
            answer = graphd.call("explain_change_impact", ids=["shop/money.py::price"])

    `root` defaults to the git top level of the working directory. With `start`, the first call starts the daemon
    if none runs, and replaces one of another version. `timeout` bounds each request, in seconds; None is no bound.
    In a sandbox that bars the way to a daemon, `start` gives a private server, which ends with this process.
    """

    def __init__(
        self, root: str | os.PathLike[str] | None = None, start: bool = True, *, timeout: float | None = 120.0
    ) -> None:
        self.root = find_root(root)
        self._locations = Locations(self.root)
        self._start = start
        self._timeout = timeout
        self._connection: Connection | None = None
        self._overlays: dict[str, dict[str, Any]] = {}

    def call(self, method: str, /, **params: Any) -> Any:
        """The method's result: a dict, or a string for a text `format`. Every failure is a GraphdError."""
        try:
            try:
                return self._send(method, params)
            except ConnectionError:  # the daemon died or was replaced; every method is safe to repeat
                self._disconnect()
                return self._send(method, params)
        except KeyboardInterrupt:
            self._disconnect()  # which stops the query
            raise
        except OSError as error:
            self._disconnect()
            log = self._locations.log
            if isinstance(error, TimeoutError):
                raise GraphdError("timeout", f"the daemon did not answer {method} in time; see {log}") from None
            raise GraphdError("unavailable", f"cannot reach the daemon ({error}); see {log}") from error

    def close(self) -> None:
        """Drop the connection and its overlays; the daemon goes on. A later call connects again."""
        self._overlays.clear()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connected(self) -> Connection:
        if self._connection is None:
            self._connection = connect(self._locations, self._start, self._timeout)
            for overlay in self._overlays.values():  # they went with the last connection
                self._connection.call("set_overlay", overlay, self._timeout)
        return self._connection

    def _send(self, method: str, params: dict[str, Any]) -> Any:
        result = self._connected().call(method, params, self._timeout)
        if method in ("set_overlay", "drop_overlay"):
            path = os.path.normpath(self.root / params["path"])
            self._overlays.pop(path, None)
            if method == "set_overlay":
                self._overlays[path] = params
        return result


def connect(locations: Locations, start: bool, timeout: float | None) -> Connection:
    """A connection to a daemon or a private server, for front ends that need more than `Client.call`."""
    try:
        return connect_to_daemon(locations, start, timeout)
    except GraphdError as error:
        from graphd.client import private

        if connection := private.connect_if_running(locations):
            return connection
        if start and isinstance(error, Barred):
            return private.connect(locations, error)
        raise


def connect_to_daemon(locations: Locations, start: bool, timeout: float | None) -> Connection:
    """A connection to the root's shared daemon, of this version. Raises Barred in a sandbox."""
    if connection := _connect_to_current(locations, timeout):
        return connection
    if not start:
        raise GraphdError("unavailable", f"no graphd {__version__} daemon serves {locations.root}; run `graphd start`")
    from graphd.client import lifecycle

    with lifecycle.turn_to_start(locations):
        if connection := _connect_to_current(locations, timeout):
            return connection
        lifecycle.stop(locations)
        lifecycle.start(locations).close()
        if connection := _connect_to_current(locations, timeout):
            return connection
    raise ConnectionError(f"the daemon that started went away, or is not version {__version__}")


def _connect_to_current(locations: Locations, timeout: float | None) -> Connection | None:
    try:
        connection = Connection.open(locations, timeout)
    except ConnectionError:
        return None
    current = False
    try:
        current = connection.call("ping", {}, timeout)["version"] == __version__
    except ConnectionError:
        pass
    except GraphdError as error:
        if error.code != "unknown_method":
            raise
    finally:
        if not current:
            connection.close()
    return connection if current else None
