"""One blocking MessagePack-RPC connection. It knows nothing of starting daemons."""

import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

import msgpack

from graphd.client.sandbox import barred_if_refused
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import MAX_REQUEST_BYTES
from graphd.protocol.locations import Locations
from graphd.protocol.messages import NOTIFICATION, REQUEST, RESPONSE


class Connection:
    """Raises ConnectionError when the daemon is not there or goes, and TimeoutError when it is silent.

    Timeouts are in seconds; None waits for ever.
    """

    def __init__(self, connected: socket.socket) -> None:
        self.on_notification: Callable[[str, list[Any]], None] | None = None
        self._requests = 0
        self._unpacker = msgpack.Unpacker(max_buffer_size=0, unicode_errors="surrogateescape")
        self._socket = connected

    @classmethod
    def open(cls, locations: Locations, timeout: float | None) -> "Connection":
        """To the root's daemon. Raises Barred if this process may not connect."""
        if not locations.socket_is_private():
            raise ConnectionRefusedError(f"no socket at {locations.socket}")
        try:
            with barred_if_refused("Unix sockets are refused", locations), ExitStack() as on_failure:
                ours = on_failure.enter_context(socket.socket(socket.AF_UNIX))
                ours.settimeout(timeout)
                ours.connect(str(locations.socket))
                on_failure.pop_all()
        except OSError as error:
            raise ConnectionRefusedError(f"cannot connect to {locations.socket}: {error}") from error
        return cls(ours)

    def call(self, method: str, params: dict[str, Any], timeout: float | None) -> Any:
        """Send one request and wait for its response. Late responses to earlier requests are dropped."""
        deadline = None if timeout is None else time.monotonic() + timeout
        self._requests += 1
        unsent = memoryview(_pack([REQUEST, self._requests, method, [params]]))
        while unsent:
            self._time_out_at(deadline)
            unsent = unsent[self._socket.sendmsg([unsent]) :]  # a sandbox may refuse `send`
        while True:
            match self._receive(deadline):
                case [kind, number, error, result] if kind == RESPONSE and number == self._requests:
                    if error is not None:
                        raise GraphdError.parse(str(error))
                    return result

    def listen(self, timeout: float | None) -> None:
        """Wait for one message between calls, so that `on_notification` gets to see it."""
        self._receive(None if timeout is None else time.monotonic() + timeout)

    def fileno(self) -> int:
        return self._socket.fileno()

    def hang_up(self) -> None:
        """From any thread. A call that is under way raises ConnectionError."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()

    def _receive(self, deadline: float | None) -> Any:
        while (message := next(self._unpacker, None)) is None:
            self._time_out_at(deadline)
            data = self._socket.recv(1 << 18)
            if not data:
                raise ConnectionResetError("the daemon closed the connection")
            self._unpacker.feed(data)
        match message:
            case [kind, method, params] if kind == NOTIFICATION and self.on_notification:
                self.on_notification(method, params)
        return message

    def _time_out_at(self, deadline: float | None) -> None:
        remaining = None if deadline is None else deadline - time.monotonic()
        if remaining is not None and remaining <= 0:
            raise TimeoutError
        self._socket.settimeout(remaining)


def _pack(request: list[Any]) -> bytes:
    try:
        data: bytes = msgpack.packb(request, unicode_errors="surrogateescape")
    except (TypeError, ValueError, OverflowError) as error:
        raise GraphdError("bad_request", f"a parameter cannot be sent: {error}") from error
    if len(data) > MAX_REQUEST_BYTES:
        raise GraphdError("bad_request", f"the request is over {MAX_REQUEST_BYTES >> 20} MiB; split it into several")
    return data
