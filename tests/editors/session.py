"""An editor, as far as a test needs one."""

import asyncio
import sys

import pytest_lsp
from lsprotocol import types

from tests.project import PATIENCE_SECONDS


async def soon(check):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not check():
            await asyncio.sleep(0.01)


def span(found):
    return found.start.line, found.start.character, found.end.character


class EditorSession:
    def __init__(self, project):
        self.project, self.folder = project, project.root
        self.refreshes = 0
        self._status = None
        self._versions = {}

    async def start(self, encoding="utf-16", options=None, folder=None, under=()):
        self.folder = folder or self.folder
        command = [*under, sys.executable, "-P", "-m", "graphd", "lsp"]
        self.client = await pytest_lsp.ClientServerConfig(command, server_env=self.project.env).start()

        @self.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)
        def refresh(_):
            self.refreshes += 1

        @self.client.feature("graphd/status")
        def status(params):
            self._status = params

        capabilities = pytest_lsp.client_capabilities("neovim")
        capabilities.general.position_encodings = [encoding]
        capabilities.workspace.code_lens = types.CodeLensWorkspaceClientCapabilities(refresh_support=True)
        params = types.InitializeParams(capabilities, root_uri=self.folder.as_uri(), initialization_options=options)
        self.offers = (await self.client.initialize_session(params)).capabilities

    async def stop(self):
        await asyncio.wait_for(self.client.shutdown_session(), PATIENCE_SECONDS)
        await self.client.stop()
        assert self.client._server.returncode == 0

    def status(self, *fields):
        return tuple(getattr(self._status, field, None) for field in fields)

    def uri(self, path):
        return (self.folder / path).as_uri()

    def document(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    def type(self, path, text):
        version = self._versions[path] = self._versions.get(path, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(self.uri(path), "", version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version=version, uri=self.uri(path))
            changes = [types.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))

    def close(self, path):
        del self._versions[path]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    async def definition(self, path, line, character):
        params = types.DefinitionParams(self.document(path), types.Position(line, character))
        return [
            (each.uri, *span(each.range)) for each in await self.client.text_document_definition_async(params) or ()
        ]

    async def references(self, path, line, character):
        context = types.ReferenceContext(include_declaration=False)
        params = types.ReferenceParams(context, self.document(path), types.Position(line, character))
        return [(each.uri, *span(each.range)) for each in await self.client.text_document_references_async(params)]

    async def item(self, path, line, character):
        params = types.CallHierarchyPrepareParams(self.document(path), types.Position(line, character))
        [item] = await self.client.text_document_prepare_call_hierarchy_async(params)
        return item

    async def incoming(self, item):
        return await self.client.call_hierarchy_incoming_calls_async(types.CallHierarchyIncomingCallsParams(item))

    async def outgoing(self, item):
        return await self.client.call_hierarchy_outgoing_calls_async(types.CallHierarchyOutgoingCallsParams(item))

    async def callers(self, item):
        return {call.from_.name for call in await self.incoming(item)}

    async def lenses(self, path):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(path)))

    async def title(self, lens):
        return (await self.client.code_lens_resolve_async(lens)).command.title

    def warnings(self, path):
        return [span(each.range) for each in self.client.diagnostics.get(self.uri(path), ())]
