"""The daemon as the editor sees it: with the editor's buffers on top, and back again after it has died."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from graphd.frontends.lsp.channel import Channel
from graphd.protocol.declarations import Query, QueryAnswerT
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import MAX_PENDING_FILES
from graphd.protocol.locations import Locations
from graphd.protocol.records import QueryAnswer

_POLL_SECONDS = 2.0
_LONGEST_REST_SECONDS = 60.0
_ANSWER_SECONDS = 120.0


class Link:
    def __init__(self, root: Path, on_news: Callable[[], None], on_trouble: Callable[[str], None]) -> None:
        """`on_news` hears of each new connection and of what the daemon publishes."""
        self.buffers: dict[str, str] = {}
        self._locations = Locations(root)
        self._on_news, self._on_trouble = on_news, on_trouble
        self._channel: Channel | None = None
        self._refused: dict[str, str] = {}
        self._needed = asyncio.Event()
        self._attempted = asyncio.Event()
        self.trouble = ""

    @property
    def is_connected(self) -> bool:
        return self._channel is not None

    def set_buffer(self, path: str, text: str) -> None:
        self.buffers[path] = text
        if self._channel is None:
            self._needed.set()
        else:
            self._send_buffer(self._channel, path)

    def drop_buffer(self, path: str) -> None:
        self.buffers.pop(path, None)
        self._refused.pop(path, None)
        if self._channel is not None:
            self._channel.send("drop_overlay", path=path).add_done_callback(asyncio.Future.exception)
            for refused in self._refused:  # there may be room now
                self._send_buffer(self._channel, refused)

    async def call(self, method: str, *, start: bool = True, **params: Any) -> Any:
        """Every failure is a GraphdError. What the user did not ask for must not `start` a daemon that they stopped."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                for _ in range(2):
                    with suppress(ConnectionError):
                        return await (await self._connected(start)).send(method, **params)
        except TimeoutError:
            raise GraphdError("timeout", f"the daemon did not answer in time; see {self._locations.log}") from None
        raise GraphdError("unavailable", f"the daemon keeps closing the connection; see {self._locations.log}")

    async def ask(self, query: Query[QueryAnswerT], /, **params: Any) -> QueryAnswerT:
        """A query. Its label also reports the buffers that the daemon would not take."""
        answer: QueryAnswerT = await self.call(query.name, **params)
        if not self._refused:
            return answer
        labelled: QueryAnswer = answer
        paths = sorted({*self._refused, *labelled.get("pending_files", ())})
        failed: QueryAnswer = {
            "complete": False,
            "graph_freshness": "failed",
            "pending_files": paths[:MAX_PENDING_FILES],
            "pending_file_count": max(len(paths), labelled.get("pending_file_count", 0)),
            "recovery_hint": next(iter(self._refused.values())),
        }
        return cast(QueryAnswerT, labelled | failed)

    async def run(self) -> None:
        self._needed.set()
        rest = 0.0
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._needed.wait(), _POLL_SECONDS)
            start, began = self._needed.is_set(), time.monotonic()
            try:
                channel = await Channel.open(self._locations, start)
            except (GraphdError, OSError) as error:
                if not start:
                    continue
                self._report(error.message if isinstance(error, GraphdError) else f"cannot reach the daemon: {error}")
                self._needed.clear()
                await asyncio.sleep(_POLL_SECONDS)
                continue
            await self._serve(channel)
            rest = 0 if time.monotonic() - began > _LONGEST_REST_SECONDS else rest
            with suppress(TimeoutError):
                await asyncio.wait_for(self._needed.wait(), rest + _POLL_SECONDS)
            rest = min(2 * rest + 1, _LONGEST_REST_SECONDS)
            # A daemon that was stopped takes its socket along, and stays stopped until the user does something.
            if self._locations.socket.exists():
                self._needed.set()

    async def _serve(self, channel: Channel) -> None:
        channel.send("subscribe").add_done_callback(asyncio.Future.exception)
        for path in self.buffers:
            self._send_buffer(channel, path)
        self._channel, self.trouble = channel, ""
        self._needed.clear()
        self._end_attempt()
        self._on_news()
        try:
            await channel.listen(self._on_news)
        finally:
            self._channel = None

    async def _connected(self, start: bool) -> Channel:
        if self._channel is None and start:
            self._needed.set()
            await self._attempted.wait()
        if self._channel is None:
            raise GraphdError("unavailable", self.trouble or "the daemon has gone")
        return self._channel

    def _report(self, trouble: str) -> None:
        if trouble != self.trouble:
            self._on_trouble(trouble)
        self.trouble = trouble
        self._end_attempt()

    def _end_attempt(self) -> None:
        self._attempted.set()
        self._attempted = asyncio.Event()

    def _send_buffer(self, channel: Channel, path: str) -> None:
        sent = channel.send("set_overlay", path=path, text=self.buffers[path])
        sent.add_done_callback(partial(self._note_reply, path, self.buffers[path]))

    def _note_reply(self, path: str, text: str, reply: asyncio.Future[Any]) -> None:
        error = reply.exception()
        if self.buffers.get(path) is not text:
            return
        if isinstance(error, GraphdError):
            self._refused[path] = f"{path}: its buffer was not taken: {error.message}."
        elif self._refused.pop(path, None):
            self._on_news()
