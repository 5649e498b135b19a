"""Wires the features to the editor, once it has said which folder it is in and which of them it wants."""

import asyncio
import inspect
import logging
import os
import sys
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from graphd import __version__
from graphd.frontends.lsp.diagnostics import Diagnostics
from graphd.frontends.lsp.editor import Editor
from graphd.frontends.lsp.lenses import SHOW_IMPACT, Lenses
from graphd.frontends.lsp.navigation import Navigation
from graphd.frontends.lsp.places import local_path
from graphd.frontends.lsp.progress import show_first_indexes
from graphd.frontends.lsp.reports import Reports
from graphd.frontends.lsp.status import StatusReporter
from graphd.protocol.errors import GraphdError
from graphd.protocol.root import find_root, git_top_level

FEATURES = ("callHierarchy", "codeLens", "definition", "diagnostics", "references", "workspaceSymbols")
REPORTS = "reports"
"""Off unless it is asked for: the messages beyond LSP, for an editor that has code to show them."""

log = logging.getLogger(__name__)


def serve(root: Path | None) -> bool:
    """Whether the editor asked it to shut down before it went."""
    logging.getLogger("pygls").setLevel(logging.ERROR)  # it warns of every notification that has no handler
    # Whole texts: the daemon needs them anyway, and pygls misplaces a partial change after a form feed.
    server = LanguageServer("graphd", __version__, types.TextDocumentSyncKind.Full)
    wiring = _Wiring(server, root)
    server.start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))  # pygls closes it
    return wiring.was_shut_down


class _Wiring:
    def __init__(self, server: LanguageServer, root: Path | None) -> None:
        self.was_shut_down = False
        self._server, self._root = server, root
        self._background_jobs: list[Callable[[], Coroutine[None, None, None]]] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._on(types.INITIALIZE, self._initialize)
        self._on(types.INITIALIZED, self._start)
        self._on(types.SHUTDOWN, self._stop)

    def _on(self, method: str, handler: Callable[[Any], Any]) -> None:
        """pygls sets attributes on a handler, which a bound method does not allow."""

        async def answer(params: Any) -> object:
            return await handler(params)

        self._server.feature(method)(answer if inspect.iscoroutinefunction(handler) else lambda params: handler(params))

    def _initialize(self, params: types.InitializeParams) -> None:
        wanted = _wanted(params.initialization_options)
        uri = params.workspace_folders[0].uri if params.workspace_folders else self._server.workspace.root_uri
        folder = local_path(uri) if uri else None
        try:
            if self._root or folder or git_top_level(Path.cwd()):  # else it could be any folder at all
                root = self._root or find_root(cwd=folder or ".")
                self._offer(Editor(self._server, root, folder or root), wanted)
            else:
                why = "the editor named no folder, and this one is not in git, so graphd is idle; pass --root"
                self._server.window_log_message(types.LogMessageParams(types.MessageType.Warning, why))
        except GraphdError as error:
            raise JsonRpcInvalidParams(f"graphd: {error.message}") from None

    def _offer(self, editor: Editor, wanted: set[str]) -> None:
        on, navigation = self._on, Navigation(editor)
        on(types.TEXT_DOCUMENT_DID_OPEN, partial(_open, editor))
        on(types.TEXT_DOCUMENT_DID_CHANGE, partial(_change, editor))
        on(types.TEXT_DOCUMENT_DID_CLOSE, lambda params: editor.close(params.text_document.uri))
        self._background_jobs = [editor.link.run, partial(show_first_indexes, editor)]
        if "definition" in wanted:
            on(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
        if "references" in wanted:
            on(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
        if "workspaceSymbols" in wanted:
            on(types.WORKSPACE_SYMBOL, navigation.workspace_symbols)
        if "callHierarchy" in wanted:
            on(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, navigation.prepare_calls)
            on(types.CALL_HIERARCHY_INCOMING_CALLS, navigation.incoming)
            on(types.CALL_HIERARCHY_OUTGOING_CALLS, navigation.outgoing)
        if "diagnostics" in wanted:
            self._background_jobs.append(Diagnostics(editor, StatusReporter(editor, REPORTS in wanted)).keep_fresh)
        if REPORTS in wanted:
            reports = Reports(editor, navigation)
            on("graphd/page", reports.page)
            on("graphd/tests", reports.tests)
        if "codeLens" in wanted:
            lenses = Lenses(editor)
            on(types.TEXT_DOCUMENT_CODE_LENS, lenses.of_document)
            on(types.CODE_LENS_RESOLVE, lenses.resolve)
            self._background_jobs.append(lenses.keep_fresh)
            if REPORTS not in wanted:  # else the editor has this command, and shows a page

                @self._server.command(SHOW_IMPACT)
                async def show_impact(symbol: str) -> None:
                    await lenses.show_impact(symbol)

    def _start(self, _: object) -> None:
        while self._background_jobs:
            self._tasks.append(asyncio.create_task(self._background_jobs.pop()()))
            self._tasks[-1].add_done_callback(_log_fault)

    def _stop(self, _: object) -> None:
        self.was_shut_down = True
        for task in self._tasks:
            task.cancel()


def _wanted(options: object) -> set[str]:
    options = options or {}
    known = (*FEATURES, REPORTS)
    advice = f"initialization options are true or false, for {', '.join(known)}"
    if not isinstance(options, dict):
        raise JsonRpcInvalidParams(f"graphd: {advice}")
    if wrong := [key for key, on in options.items() if key not in known or type(on) is not bool]:
        raise JsonRpcInvalidParams(f"graphd: cannot take the option {wrong[0]!r}; {advice}")
    return {feature for feature in known if options.get(feature, feature in FEATURES)}


def _open(editor: Editor, params: types.DidOpenTextDocumentParams) -> None:
    editor.set_text(params.text_document.uri, params.text_document.text)


def _change(editor: Editor, params: types.DidChangeTextDocumentParams) -> None:
    if params.content_changes:
        editor.set_text(params.text_document.uri, params.content_changes[-1].text)


def _log_fault(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        log.error("a part of the language server has stopped", exc_info=error)
