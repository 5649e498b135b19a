"""The two ways in which clients arrive: at the root's socket, or handed over by the parent of a private server."""

import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

import anyio
from anyio.abc import ByteStream, SocketAttribute

from graphd.protocol.locations import Locations


class Entrance(NamedTuple):
    accept: Callable[[], Awaitable[ByteStream]]
    """Raises EndOfStream when no client can come any more."""
    trouble: Callable[[], str]
    """Why clients can no longer find it, or nothing."""


@asynccontextmanager
async def at_the_socket(locations: Locations) -> AsyncIterator[Entrance]:
    locations.socket.unlink(missing_ok=True)
    listener = await anyio.create_unix_listener(locations.socket, mode=0o600)
    identities = {path: _identity(path) for path in (locations.socket, locations.lock)}

    def trouble() -> str:
        return next((f"{path} was deleted or moved" for path, was in identities.items() if _identity(path) != was), "")

    try:
        async with listener:
            yield Entrance(listener.accept, trouble)
    finally:
        if _identity(locations.socket) == identities[locations.socket]:
            locations.socket.unlink(missing_ok=True)


def _identity(path: os.PathLike[str]) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


@asynccontextmanager
async def from_the_parent(locations: Locations) -> AsyncIterator[Entrance]:
    """The other side of `client/private.py`."""

    async def accept() -> ByteStream:
        await anyio.wait_readable(line)
        with suppress(ConnectionError):
            for descriptor in socket.recv_fds(line, 1, 1)[1]:
                os.write(line.fileno(), b"\0")
                return _HandedStream(_adopt(descriptor))
        raise anyio.EndOfStream

    with _adopt(os.dup(0)) as line:
        yield Entrance(accept, trouble=lambda: "")


def _adopt(descriptor: int) -> socket.socket:
    # Told what kind it is, Python does not ask, which a sandbox may refuse.
    adopted = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
    adopted.setblocking(False)
    return adopted


class _HandedStream(ByteStream):
    """Only reads and writes. The streams of anyio make calls that a sandbox may refuse."""

    def __init__(self, handed: socket.socket) -> None:
        self._socket = handed

    async def receive(self, max_bytes: int = 65536) -> bytes:
        await anyio.wait_readable(self._socket)
        if data := os.read(self._socket.fileno(), max_bytes):
            return data
        raise anyio.EndOfStream

    async def send(self, item: bytes) -> None:
        unsent = memoryview(item)
        while unsent:
            await anyio.wait_writable(self._socket)
            with suppress(BlockingIOError):
                unsent = unsent[os.write(self._socket.fileno(), unsent) :]

    async def send_eof(self) -> None:
        self._socket.shutdown(socket.SHUT_WR)

    async def aclose(self) -> None:
        anyio.notify_closing(self._socket)
        self._socket.close()

    @property
    def extra_attributes(self) -> Mapping[Any, Callable[[], Any]]:
        return {SocketAttribute.raw_socket: lambda: self._socket}
