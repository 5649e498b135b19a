"""A code lens over each function and class. Its figures are worked out only when the editor shows it."""

import asyncio
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from graphd.frontends.lsp.editor import Editor
from graphd.protocol.declarations import Query, QueryAnswerT
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.places import COUNT_IMPACT, FILE_SYMBOLS, Counts
from graphd.render.words import counted, relations_line

SHOW_IMPACT = "graphd.showImpact"

_KINDS = ("function", "method", "class", "interface", "type")
_REFRESH_SECONDS = 0.3
_RETRY_SECONDS = 2.0
_SHOWN_DEPENDENTS = 10
_COUNTS_AT_ONCE = 2
"""An editor may resolve hundreds together. In a queue here, they can be cancelled and crowd out nothing."""


class Lenses:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._changes = editor.changes()
        self._turns = asyncio.Semaphore(_COUNTS_AT_ONCE)
        self._lagged = False

    async def of_document(self, params: types.CodeLensParams) -> list[types.CodeLens] | None:
        if (path := self._editor.files.path(params.text_document.uri)) is None:
            return None
        places, answer = self._editor.places(), await self._ask(FILE_SYMBOLS, path=path)
        symbols = [] if answer is None else answer["symbols"]
        return [
            types.CodeLens(places.range(symbol), data=symbol["id"]) for symbol in symbols if symbol["kind"] in _KINDS
        ]

    async def resolve(self, lens: types.CodeLens) -> types.CodeLens:
        async with self._turns:
            answer = await self._ask(COUNT_IMPACT, ids=[lens.data])
        title = "graphd has no answer" if answer is None else _title(answer)
        return types.CodeLens(lens.range, types.Command(title, SHOW_IMPACT, arguments=[lens.data]), lens.data)

    async def show_impact(self, symbol: str) -> None:
        text = await self._editor.link.call(
            "explain_change_impact", ids=[symbol], limit=_SHOWN_DEPENDENTS, format="text"
        )
        self._editor.show(text.rstrip(), types.MessageType.Info)

    async def keep_fresh(self) -> None:
        workspace = self._editor.server.client_capabilities.workspace
        while workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            try:
                await asyncio.wait_for(self._changes.wait(), _RETRY_SECONDS)
            except TimeoutError:  # a lag can end with no publish, as when an edit is undone
                if not (self._lagged and self._editor.link.is_connected):
                    continue
            await asyncio.sleep(_REFRESH_SECONDS)
            self._changes.clear()
            self._lagged = False
            with suppress(JsonRpcException, TimeoutError):
                await asyncio.wait_for(self._editor.server.workspace_code_lens_refresh_async(None), _RETRY_SECONDS)

    async def _ask(self, query: Query[QueryAnswerT], /, **params: object) -> QueryAnswerT | None:
        """The editor asks by itself, so an error goes to the log and not to the user."""
        try:
            answer = await self._editor.link.ask(query, **params)
        except GraphdError as error:
            self._editor.log(f"no code lens: {error}")
            return None
        self._lagged |= not answer["complete"]
        return answer


def _title(answer: Counts) -> str:
    parts = [counted(answer["dependent_count"], "dependent"), counted(answer["test_count"], "test")]
    if answer["possible_count"]:
        parts.append(counted(answer["possible_count"], "possible use"))
    if answer["mention_count"]:
        parts.append(f"mentioned in {counted(answer['mention_count'], 'file')}")
    if answer["exposed_count"]:
        parts.append("exposed")
    title = "not in the graph" if answer["unresolved"] else ", ".join(parts)
    return title if answer["complete"] else f"{title}; {relations_line(answer)}"
