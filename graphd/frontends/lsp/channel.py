"""One connection to the daemon, on which many requests can be under way."""

import asyncio
import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import Any, Self

import msgpack

from graphd.client import connect
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import MAX_REQUEST_BYTES
from graphd.protocol.locations import Locations
from graphd.protocol.messages import NOTIFICATION, REQUEST, RESPONSE

_CONNECT_SECONDS = 30.0


class Channel:
    """Requests reach the daemon in the order of the calls to `send`."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._last_id = 0
        self._awaited: dict[int, asyncio.Future[Any]] = {}

    @classmethod
    async def open(cls, locations: Locations, start: bool) -> Self:
        def connected() -> socket.socket:
            with closing(connect(locations, start, _CONNECT_SECONDS)) as connection:
                return socket.socket(fileno=os.dup(connection.fileno()))

        return cls(*await asyncio.open_unix_connection(sock=await asyncio.to_thread(connected)))

    def send(self, method: str, **params: Any) -> asyncio.Future[Any]:
        """The future fails with a GraphdError, or a ConnectionError if the daemon goes. Cancel it to stop a query."""
        self._last_id += 1
        future: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        request = msgpack.packb([REQUEST, self._last_id, method, [params]], unicode_errors="backslashreplace")
        if self._writer.is_closing():
            future.set_exception(ConnectionResetError())
        elif len(request) > MAX_REQUEST_BYTES:
            future.set_exception(GraphdError("bad_request", f"it is larger than {MAX_REQUEST_BYTES >> 20} MiB"))
        else:
            self._awaited[self._last_id] = future
            self._writer.write(request)
            future.add_done_callback(partial(self._pass_on_cancellation, self._last_id))
        return future

    def _pass_on_cancellation(self, number: int, future: asyncio.Future[Any]) -> None:
        if future.cancelled() and not self._writer.is_closing():
            self._writer.write(msgpack.packb([NOTIFICATION, "cancel", [{"id": number}]]))

    async def listen(self, on_notification: Callable[[], None]) -> None:
        """Returns when the connection has ended."""
        messages = msgpack.Unpacker(max_buffer_size=0)
        try:
            with suppress(OSError):
                while data := await self._reader.read(1 << 18):
                    messages.feed(data)
                    for kind, *rest in messages:
                        if kind == NOTIFICATION:
                            on_notification()
                        elif kind == RESPONSE:
                            self._settle(*rest)
        finally:
            self._writer.close()
            for future in self._awaited.values():
                if not future.done():
                    future.set_exception(ConnectionResetError())

    def _settle(self, number: int, error: str | None, result: object) -> None:
        if (future := self._awaited.pop(number)).cancelled():
            return
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(GraphdError.parse(error))
