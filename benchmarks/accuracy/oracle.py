"""Asks a language server where each call goes."""

import asyncio
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient
from pygls.uris import to_fs_path

from benchmarks.accuracy.languages import JDTLS, PYRIGHT, Server
from benchmarks.accuracy.outline import Outline, Position
from benchmarks.daemons import BenchmarkError

Destination = tuple[str | None, int, int]
"""A path in the folder (None if outside it), and a position."""
Answers = dict[str, list[list[Destination]]]
"""For each file, the destinations of each of its calls, in the order of their positions."""

_PATIENCE_SECONDS = 900
# Beside a build file that it may not import, jdtls makes no project and sees each file alone.
_NOT_COPIED = shutil.ignore_patterns(".git", "pom.xml", "*.gradle", "*.gradle.kts", ".project", ".classpath")
_IGNORED_NOTIFICATIONS = (
    types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
    types.WINDOW_LOG_MESSAGE,
    "language/eventNotification",
    "$/typescriptVersion",
)


def require(server: Server) -> None:
    if not shutil.which(server.command[0]):
        raise BenchmarkError(f"{server.command[0]} is not on PATH; install it with `{server.install}`")


def ask(server: Server, folder: Path, outlines: Mapping[str, Outline]) -> Answers:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        if server.writes:
            folder = shutil.copytree(folder, scratch / "project", symlinks=True, ignore=_NOT_COPIED)
        try:
            return asyncio.run(_Session(server, folder, outlines).run(scratch))
        except (TimeoutError, RuntimeError, JsonRpcException) as error:
            raise BenchmarkError(
                f"{server.command[0]} stopped answering ({error!r}); check that it runs (`{server.install}`)"
            ) from error


class _Client(LanguageClient):
    async def kill(self) -> None:
        """The server holds nothing worth saving, and jdtls can take minutes to leave when asked."""
        if self._server and self._server.returncode is None:
            self._server.kill()
        await self.stop()  # type: ignore[no-untyped-call]


class _Session:
    def __init__(self, server: Server, root: Path, outlines: Mapping[str, Outline]) -> None:
        self._server = server
        self._root = root
        self._outlines = outlines
        self._client = _Client("graphd-accuracy", "1")

    async def run(self, scratch: Path) -> Answers:
        ready = self._listen()
        await self._client.start_io(*(part.format(scratch=scratch) for part in self._server.command), cwd=scratch)
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._initialize()
                await ready.wait()
            return {path: await self._ask_file(path, outline) for path, outline in self._outlines.items()}
        finally:
            await self._client.kill()

    def _listen(self) -> asyncio.Event:
        """Take the server's notifications. The event is set once it has loaded the project."""
        ready = asyncio.Event()
        for method in _IGNORED_NOTIFICATIONS:
            self._client.feature(method)(lambda params: None)
        self._client.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: print(params.message, file=sys.stderr))
        sign = self._server.ready
        if sign is None:
            ready.set()
            return ready

        @self._client.feature(sign.method)
        def on_status(params: Any) -> None:
            if getattr(params, sign.field) == sign.value:
                ready.set()

        return ready

    async def _initialize(self) -> None:
        options = dict(self._server.options)
        if self._server is JDTLS:
            options["settings"] = _java_settings(self._outlines)
            options["triggerFiles"] = [(self._root / min(self._outlines)).as_uri()]
        await self._client.initialize_async(
            types.InitializeParams(
                capabilities=types.ClientCapabilities(experimental={"serverStatusNotification": True}),
                root_uri=self._root.as_uri(),
                workspace_folders=[types.WorkspaceFolder(self._root.as_uri(), self._root.name)],
                initialization_options=options,
            )
        )
        self._client.initialized(types.InitializedParams())
        if self._server is PYRIGHT:  # it answers nothing until it has been told of its settings
            self._client.workspace_did_change_configuration(types.DidChangeConfigurationParams({}))

    async def _ask_file(self, path: str, outline: Outline) -> list[list[Destination]]:
        if not outline.calls:
            return []
        document = types.TextDocumentIdentifier((self._root / path).as_uri())
        item = types.TextDocumentItem(document.uri, outline.syntax.language_id, 1, outline.text)
        self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        async with asyncio.timeout(_PATIENCE_SECONDS):
            answers = await asyncio.gather(*(self._ask_call(document, call) for call in sorted(outline.calls)))
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(document))
        return answers

    async def _ask_call(self, document: types.TextDocumentIdentifier, call: Position) -> list[Destination]:
        while True:
            try:
                params = types.DefinitionParams(document, types.Position(*call))
                answer = await self._client.text_document_definition_async(params)
                break
            except JsonRpcException as error:
                if error.code != types.LSPErrorCodes.ContentModified:
                    return []  # gopls, for one, says "not resolved" with an error
        locations = [answer] if isinstance(answer, types.Location) else answer or []
        return [self._destination(location) for location in locations if isinstance(location, types.Location)]

    def _destination(self, location: types.Location) -> Destination:
        file = Path(to_fs_path(location.uri) or "/")
        path = file.relative_to(self._root).as_posix() if file.is_relative_to(self._root) else None
        return path, location.range.start.line, location.range.start.character


def _java_settings(outlines: Mapping[str, Outline]) -> dict[str, Any]:
    """One plain project of all source folders: importing a build would download its plugins and dependencies."""
    source_folders: set[str] = set()
    for path, outline in outlines.items():
        package = re.search(r"^package\s+([\w.]+)", outline.text, re.MULTILINE)
        depth = package[1].count(".") + 1 if package else 0
        folders_above = Path(path).parents
        if depth < len(folders_above):
            source_folders.add(str(folders_above[depth]))
    off = {"enabled": False}
    return {
        "java": {
            "import": {"maven": off, "gradle": off},
            "autobuild": off,
            "project": {"sourcePaths": sorted(source_folders)},
        }
    }
