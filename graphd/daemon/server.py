"""Serves connections. Whatever one client does or fails to do, the others are not held up."""

import logging
import select
from collections import deque
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

import anyio
import anyio.lowlevel
from anyio.abc import ByteStream, SocketAttribute

from graphd.daemon import wire
from graphd.daemon.entrances import Entrance
from graphd.daemon.methods import call
from graphd.daemon.state import Daemon, Session
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.control import CANCEL
from graphd.protocol.registry import QUERIES
from graphd.workspace.pacing import Pacer, Signal

MAX_CONNECTIONS = 512
MAX_IN_FLIGHT = 1024
"""Per connection. Further requests stay in the socket while answers are coming, and are refused while none is."""
MAX_UNSENT_BYTES = 64 * 1024 * 1024
"""Per connection, besides the answer that is being sent."""
STALLED_SECONDS = 30.0

_PATIENCE_SECONDS = 1.0
_MAX_REFUSALS = 64
_SEND_BYTES = 256 * 1024
_GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)

log = logging.getLogger(__name__)


async def serve(entrance: Entrance, daemon: Daemon) -> None:
    refusals = anyio.Semaphore(_MAX_REFUSALS)

    async def take(stream: ByteStream) -> None:
        async with stream:
            if daemon.stopping.is_set():  # the client will start another, rather than lose this one in mid-use
                return
            if len(daemon.sessions) < MAX_CONNECTIONS:
                await _Connection(stream, daemon).run()
            elif refusals.value:
                async with refusals:
                    await _refuse(stream)

    async with anyio.create_task_group() as tasks:
        while True:
            try:
                tasks.start_soon(take, await entrance.accept())
            except anyio.EndOfStream:
                daemon.stopping.set()
                return
            except OSError as error:  # out of descriptors, most likely
                log.warning("cannot accept a connection: %s", error)
                await anyio.sleep(0.1)


async def _refuse(stream: ByteStream) -> None:
    """Say why, as a client takes a silent hang-up for a daemon that has died."""
    error = GraphdError("bad_request", f"the daemon has its limit of {MAX_CONNECTIONS} connections; close some")
    log.warning("refused a connection: %s", error.message)
    with anyio.move_on_after(_PATIENCE_SECONDS), suppress(wire.NotARequest, StopAsyncIteration, *_GONE):
        if (number := (await anext(_requests(stream))).id) is not None:
            await stream.send(b"".join(wire.response(number, str(error), None)))


async def _requests(stream: ByteStream) -> AsyncIterator[wire.Request]:
    decoder, pace = wire.Decoder(), Pacer()
    async for data in stream:
        for request in decoder.feed(data):
            yield request
            await pace()


class _Connection:
    def __init__(self, stream: ByteStream, daemon: Daemon) -> None:
        self._stream = stream
        self._daemon = daemon
        self._tasks = anyio.create_task_group()
        self._in_flight = 0
        self._is_full = False
        self._outbox: deque[bytearray] = deque()
        self._unsent = 0
        self._can_write = Signal()
        self._progress = Signal()
        self._session = Session(daemon, daemon.indexer.graph, self._tasks, self._notify)

    async def run(self) -> None:
        self._daemon.sessions.add(self._session)
        try:
            with self._session.cleanup:
                async with self._tasks:
                    self._tasks.start_soon(self._write)
                    await self._read()
                    self._tasks.cancel_scope.cancel()
        except Exception:
            log.exception("a connection failed")
        finally:
            self._daemon.sessions.remove(self._session)
            # The two refer to each other, and overlays and unsent answers are too large to leave to the collector.
            del self._session
            self._outbox.clear()
            self._daemon.note_use()

    async def _read(self) -> None:
        try:
            async for request in _requests(self._stream):
                await self._admit(request)
            # A client that has only finished sending awaits its answers.
            while (self._in_flight or self._outbox) and not self._has_hung_up():
                with anyio.move_on_after(_PATIENCE_SECONDS):
                    await self._progress.wait()
        except wire.NotARequest as error:
            log.warning("closed a connection over a bad message: %s", error)
        except _GONE:
            pass

    async def _admit(self, request: wire.Request) -> None:
        if request.method == CANCEL.name:  # it makes room, and so needs none
            self._in_flight += 1
            await anyio.lowlevel.checkpoint()  # the requests before it have begun
            await self._answer(request)
            return
        if self._in_flight >= MAX_IN_FLIGHT and not self._is_full:
            with anyio.move_on_after(_PATIENCE_SECONDS):
                while self._in_flight >= MAX_IN_FLIGHT:
                    await self._progress.wait()
        self._is_full = self._in_flight >= MAX_IN_FLIGHT
        if self._is_full:
            why = f"this connection has its limit of {MAX_IN_FLIGHT} requests under way; wait for their answers"
            await self._reply(request, str(GraphdError("bad_request", why)), None)
        else:
            self._in_flight += 1
            self._tasks.start_soon(self._answer, request)

    def _has_hung_up(self) -> bool:
        poll = select.poll()
        poll.register(self._stream.extra(SocketAttribute.raw_socket), select.POLLHUP)
        return bool(poll.poll(0))

    async def _answer(self, request: wire.Request) -> None:
        self._daemon.requests += 1
        try:
            await self._reply(request, None, await self._result(request))
        except GraphdError as error:
            await self._reply(request, str(error), None)
        except Exception as error:
            log.exception("%s failed", request.method)
            message = f"{type(error).__name__}: {error}; this is a fault in graphd, see {self._daemon.locations.log}"
            await self._reply(request, str(GraphdError("internal", message)), None)
        finally:
            self._daemon.requests -= 1
            self._daemon.note_use()
            self._in_flight -= 1
            self._progress.notify()

    async def _result(self, request: wire.Request) -> object:
        """Only a query can be cancelled, as it changes nothing."""
        session = self._session
        with anyio.CancelScope() as scope:
            if request.id is None or request.method not in QUERIES:
                return await call(session, request.method, request.arguments)
            session.queries[request.id] = scope
            try:
                return await call(session, request.method, request.arguments)
            finally:
                session.queries.pop(request.id, None)
        raise GraphdError("cancelled", "the client cancelled this query")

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
        if self._unsent > MAX_UNSENT_BYTES:
            self._give_up()
            return
        self._unsent += len(message)
        self._outbox.append(message)
        self._can_write.notify()

    async def _write(self) -> None:
        try:
            while True:
                while not self._outbox:
                    await self._can_write.wait()
                self._unsent -= len(self._outbox[0])
                for start in range(0, len(self._outbox[0]), _SEND_BYTES):
                    with anyio.fail_after(STALLED_SECONDS):
                        await self._stream.send(bytes(self._outbox[0][start : start + _SEND_BYTES]))
                self._outbox.popleft()
                self._progress.notify()
        except TimeoutError:
            self._give_up()
        except _GONE:
            self._tasks.cancel_scope.cancel()

    def _give_up(self) -> None:
        if not self._tasks.cancel_scope.cancel_called:
            log.info("closed a connection that does not read its answers")
            self._tasks.cancel_scope.cancel()
