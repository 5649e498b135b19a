"""`graphd/page` and `graphd/tests`: answers that LSP has no request for. They count the editor's unsaved text."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from graphd.frontends.lsp.editor import Editor
from graphd.frontends.lsp.navigation import Navigation
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.impact import AFFECTED_TESTS, DETECT_CHANGES, EXPLAIN_CHANGE_IMPACT
from graphd.render.formats import render
from graphd.render.words import as_unicode, command_gaps, first_of, relations_line, short_name


class Reports:
    def __init__(self, editor: Editor, navigation: Navigation) -> None:
        self._editor, self._navigation = editor, navigation

    async def page(self, params: Any) -> dict[str, object]:
        """Of the symbols `ids`, of the symbol at a `textDocument` and `position`, or else of the working diff."""
        ids = getattr(params, "ids", None)
        if hasattr(params, "position"):
            ids = await self._ids_at(params.textDocument.uri, params.position.line, params.position.character)
        query: Any = DETECT_CHANGES if ids is None else EXPLAIN_CHANGE_IMPACT
        asked = query.defaults_for("html") | query.switches_for("html") | ({} if ids is None else {"ids": ids})
        return {"html": render(query, await self._editor.ask(query, **asked), "html"), "ids": ids}

    async def tests(self, _: object) -> dict[str, object]:
        """Of the working diff. The editor also asks by itself, so a lag is a note and raises no message."""
        try:
            answer = await self._editor.link.ask(AFFECTED_TESTS)
        except GraphdError as error:
            raise JsonRpcException(f"graphd: {error}", types.LSPErrorCodes.RequestFailed) from None
        notes = [] if answer["complete"] else [f"{relations_line(answer)}; tests may be missing"]
        if unindexed := answer.get("unindexed_files"):
            notes.append(f"the graph does not hold {first_of(unindexed)}; tests may be missing")
        tests = [
            {
                "name": short_name(test["id"]),
                "reason": test["reason"],
                "uri": self._editor.files.uri(test["file_path"]),
                "line": test["start_line"] - 1,
            }
            for test in answer["tests"]
        ]
        return {
            "tests": tests,
            "total": answer["total"],
            "commands": answer["commands"],
            "notes": [as_unicode(note) for note in (*notes, *command_gaps(answer))],
        }

    async def _ids_at(self, uri: str, line: int, character: int) -> list[str]:
        """The symbol that is named there, else the one around it, else the whole file."""
        place = types.CallHierarchyPrepareParams(types.TextDocumentIdentifier(uri), types.Position(line, character))
        if items := await self._navigation.prepare_calls(place):
            return [str(item.data) for item in items]
        if (path := self._editor.files.path(uri)) is None:
            raise JsonRpcException(f"graphd: {uri} is outside the root", types.LSPErrorCodes.RequestFailed)
        return [path]
