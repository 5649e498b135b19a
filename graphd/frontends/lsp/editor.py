"""What the features share: the editor, its files and the daemon."""

import asyncio
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from graphd.frontends.lsp.link import Link
from graphd.frontends.lsp.places import Files, Places
from graphd.protocol.declarations import Query, QueryAnswerT
from graphd.protocol.errors import GraphdError
from graphd.protocol.records import QueryAnswer
from graphd.render.words import printable, relations_line

_TRIES_FOR_A_BUFFER = 6
_REPEAT_SECONDS = 5.0
_NAMED_FILES = 3


class Editor:
    def __init__(self, server: LanguageServer, root: Path, folder: Path) -> None:
        self.server = server
        self.files = Files(root, folder)
        self.link = Link(root, self._announce, lambda trouble: self.show(trouble, types.MessageType.Error))
        self._listeners: list[Callable[[], None]] = []
        self._last_warning = "", 0.0

    def changes(self) -> asyncio.Event:
        """An event of the caller's own, set whenever answers may have changed."""
        event = asyncio.Event()
        self._listeners.append(event.set)
        return event

    def set_text(self, uri: str, text: str) -> None:
        if path := self.files.path(uri):
            self.files.open_uris[path] = uri
            self.link.set_buffer(path, text)
            self._last_warning = "", 0.0
            self._announce()

    def close(self, uri: str) -> None:
        for path in [path for path, known in self.files.open_uris.items() if known == uri]:
            del self.files.open_uris[path]
            self.link.drop_buffer(path)
            self._announce()

    def places(self) -> Places:
        return Places(self.files, self.link.buffers, self.server.workspace.position_codec)

    async def ask(self, query: Query[QueryAnswerT], /, **params: Any) -> QueryAnswerT:
        """For a request that the user made. A parser that is just starting is given a little longer."""
        try:
            for _ in range(_TRIES_FOR_A_BUFFER):
                answer = await self.link.ask(query, **params)
                if (
                    answer.get("graph_freshness") != "pending"
                    or set(answer["pending_files"]) - self.link.buffers.keys()
                ):
                    break
        except GraphdError as error:
            raise JsonRpcException(f"graphd: {error}", types.LSPErrorCodes.RequestFailed) from None
        if not answer["complete"]:
            self._warn_of_lag(answer)
        return answer

    def show(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        self.server.window_show_message(types.ShowMessageParams(kind, f"graphd: {message}"))

    def log(self, message: str) -> None:
        self.server.window_log_message(types.LogMessageParams(types.MessageType.Info, message))

    def _warn_of_lag(self, answer: QueryAnswer) -> None:
        """A list of locations has no room for a label."""
        files = ", ".join(answer["pending_files"][:_NAMED_FILES])
        more = ", ..." if answer["pending_file_count"] > _NAMED_FILES else ""
        warning = f"{relations_line(answer)}; this answer may miss changes in {files}{more}."
        last, shown_at = self._last_warning
        if last != answer["graph_freshness"] or time.monotonic() - shown_at > _REPEAT_SECONDS:
            self._last_warning = answer["graph_freshness"], time.monotonic()
            self.show(printable(f"{warning} {answer.get('recovery_hint', '')}".strip()))

    def _announce(self) -> None:
        for listener in self._listeners:
            listener()
