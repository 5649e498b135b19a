"""Serves connections. Whatever one client does or fails to do, the others are not held up."""

import logging
import select
from collections.abc import Iterator
from contextlib import suppress

import anyio
from anyio.abc import SocketAttribute, SocketListener, SocketStream

from graphd.daemon import wire
from graphd.daemon.methods import call
from graphd.daemon.state import Daemon, Session
from graphd.protocol.errors import GraphdError
from graphd.workspace.pacing import Pacer

MAX_CONNECTIONS = 512
MAX_IN_FLIGHT = 256
"""Per connection. Further requests stay in the socket until one is answered."""
MAX_UNSENT_BYTES = 64 * 1024 * 1024
"""Per connection, besides the answer that is being sent."""
STALLED_SECONDS = 30.0

_SEND_BYTES = 256 * 1024
_GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

log = logging.getLogger(__name__)


async def serve(listener: SocketListener, daemon: Daemon) -> None:
    async with anyio.create_task_group() as tasks:
        while True:
            try:
                stream = await listener.accept()
            except OSError as error:  # out of descriptors, most likely
                log.warning("cannot accept a connection: %s", error)
                await anyio.sleep(0.1)
                continue
            tasks.start_soon(_Connection(stream, daemon).run)


class _Connection:
    def __init__(self, stream: SocketStream, daemon: Daemon) -> None:
        self._stream = stream
        self._daemon = daemon
        self._tasks = anyio.create_task_group()
        self._slots = anyio.Semaphore(MAX_IN_FLIGHT, fast_acquire=True)
        self._turn = anyio.Lock(fast_acquire=True)
        self._unsent = 0
        self._session = Session(daemon, daemon.indexer.graph, self._tasks, self._notify)

    async def run(self) -> None:
        sessions = self._daemon.sessions
        async with self._stream:
            if len(sessions) >= MAX_CONNECTIONS:
                log.warning("refused a connection: %d are open", len(sessions))
                return
            sessions.add(self._session)
            try:
                with self._session.cleanup:
                    async with self._tasks:
                        await self._read()
            except Exception:
                log.exception("a connection failed")
            finally:
                sessions.remove(self._session)
                self._daemon.note_use()

    async def _read(self) -> None:
        decoder, pace = wire.Decoder(), Pacer()
        try:
            async for data in self._stream:
                for request in decoder.feed(data):
                    await self._slots.acquire()
                    self._tasks.start_soon(self._answer, request)
                    await pace()
            if not self._has_hung_up():  # it has only finished sending, and awaits the answers
                for _ in range(MAX_IN_FLIGHT):
                    await self._slots.acquire()
        except wire.NotARequest as error:
            log.warning("closed a connection over a bad message: %s", error)
        except _GONE:
            pass
        self._tasks.cancel_scope.cancel()

    def _has_hung_up(self) -> bool:
        poll = select.poll()
        poll.register(self._stream.extra(SocketAttribute.raw_socket), select.POLLHUP)
        return bool(poll.poll(0))

    async def _answer(self, request: wire.Request) -> None:
        self._daemon.note_use()
        try:
            await self._reply(request, None, await call(self._session, request.method, request.arguments))
        except GraphdError as error:
            await self._reply(request, str(error), None)
        except Exception as error:
            log.exception("%s failed", request.method)
            message = f"{type(error).__name__}: {error}; this is a fault in graphd, see {self._daemon.locations.log}"
            await self._reply(request, str(GraphdError("internal", message)), None)
        finally:
            self._slots.release()

    async def _reply(self, request: wire.Request, error: str | None, result: object) -> None:
        if request.id is not None:
            await self._send(wire.response(request.id, error, result))

    async def _notify(self, method: str, params: object) -> None:
        await self._send(wire.notification(method, params))

    async def _send(self, pieces: Iterator[bytes]) -> None:
        message, pace = bytearray(), Pacer()
        for piece in pieces:
            message += piece
            await pace()
        if self._unsent <= MAX_UNSENT_BYTES and await self._write(message):
            return
        log.info("closed a connection that does not read its answers")
        self._tasks.cancel_scope.cancel()

    async def _write(self, message: bytearray) -> bool:
        size = len(message)
        self._unsent += size
        async with self._turn:
            self._unsent -= size
            with suppress(TimeoutError, *_GONE):
                for start in range(0, size, _SEND_BYTES):
                    with anyio.fail_after(STALLED_SECONDS):
                        await self._stream.send(bytes(message[start : start + _SEND_BYTES]))
                return True
        return False
