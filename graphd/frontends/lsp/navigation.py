"""Definition, references, the call hierarchy and workspace symbols."""

from collections.abc import Iterator
from typing import Any, Literal

from lsprotocol import types

from graphd.frontends.lsp.editor import Editor
from graphd.frontends.lsp.places import Places
from graphd.protocol.declarations import Query
from graphd.protocol.methods.listings import FIND_SYMBOLS
from graphd.protocol.methods.places import (
    DEPENDENCIES,
    REFERENCES,
    SYMBOL_AT,
    NamePlace,
    PlacedSymbol,
    Sites,
    SymbolsAt,
)
from graphd.protocol.records import QueryAnswer
from graphd.render.words import dotted_name, relations_line

MAX_SITES = 10_000
MAX_SYMBOLS = 100

_End = Literal["source", "target"]
_CALLS = ("calls", "dispatch")
_KINDS = {
    "function": types.SymbolKind.Function,
    "method": types.SymbolKind.Method,
    "class": types.SymbolKind.Class,
    "interface": types.SymbolKind.Interface,
    "type": types.SymbolKind.Struct,
    "variable": types.SymbolKind.Variable,
    "field": types.SymbolKind.Field,
    "file": types.SymbolKind.File,
}


class Navigation:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    async def definition(self, params: types.DefinitionParams) -> list[types.Location] | None:
        places = self._editor.places()
        found = await self._symbol_at(places, params.text_document, params.position)
        return [places.location(record) for record in found["symbols"]] or None

    async def references(self, params: types.ReferenceParams) -> list[types.Location] | None:
        places = self._editor.places()
        symbols = (await self._symbol_at(places, params.text_document, params.position))["symbols"]
        if not symbols:
            return None
        answer = await self._sites(REFERENCES, [record["id"] for record in symbols])
        found: list[NamePlace] = [*(symbols if params.context.include_declaration else ()), *answer["sites"]]
        distinct = {(place["file_path"], place["line"], place["column"]): place for place in found}
        return [places.location(place) for place in distinct.values()]

    async def prepare_calls(self, params: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
        places = self._editor.places()
        found = await self._symbol_at(places, params.text_document, params.position)
        around = [found["enclosing"]] if found["enclosing"] and found["enclosing"]["kind"] != "file" else []
        return [self._item(places, record, found) for record in found["symbols"] or around] or None

    async def incoming(self, params: types.CallHierarchyIncomingCallsParams) -> list[types.CallHierarchyIncomingCall]:
        places, answer = self._editor.places(), await self._sites(REFERENCES, [params.item.data])
        return [types.CallHierarchyIncomingCall(*call) for call in self._calls(places, answer, "source")]

    async def outgoing(self, params: types.CallHierarchyOutgoingCallsParams) -> list[types.CallHierarchyOutgoingCall]:
        places, answer = self._editor.places(), await self._sites(DEPENDENCIES, [params.item.data])
        return [types.CallHierarchyOutgoingCall(*call) for call in self._calls(places, answer, "target")]

    async def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        if not params.query.strip():
            return []
        places, answer = (
            self._editor.places(),
            await self._editor.ask(FIND_SYMBOLS, query=params.query, limit=MAX_SYMBOLS),
        )
        return [
            types.SymbolInformation(
                location=places.location(
                    places.find(record["file_path"], [record["name"]], record["start_line"], record["end_line"])
                ),
                name=record["name"],
                kind=_KINDS[record["kind"]],
                container_name=dotted_name(record["id"]).rpartition(".")[0] or None,
            )
            for record in answer["symbols"]
        ]

    async def _symbol_at(
        self, places: Places, document: types.TextDocumentIdentifier, position: types.Position
    ) -> SymbolsAt:
        if (path := self._editor.files.path(document.uri)) is None:
            return {"symbols": [], "enclosing": None}
        return await self._editor.ask(
            SYMBOL_AT, path=path, line=position.line + 1, column=places.column(path, position)
        )

    async def _sites(self, query: Query[Any], ids: list[object]) -> Sites:
        """An item's id is resolved anew. A file's id stands for all its symbols, and only its top level is meant."""
        answer: Sites = await self._editor.ask(query, ids=ids, limit=MAX_SITES)
        if answer["truncated"]:
            self._editor.show(f"showing the first {MAX_SITES:,} of {answer['total']:,} uses")
        own_end: _End = "target" if query is REFERENCES else "source"
        return answer | {"sites": [site for site in answer["sites"] if site[own_end] in ids]}

    def _calls(
        self, places: Places, answer: Sites, end: _End
    ) -> Iterator[tuple[types.CallHierarchyItem, list[types.Range]]]:
        records = {record["id"]: record for record in answer["symbols"]}
        ranges: dict[str, list[types.Range]] = {}
        for site in answer["sites"]:
            if site["edge"] in _CALLS:
                ranges.setdefault(site[end], []).append(places.range(site))
        return ((self._item(places, records[other], answer), found) for other, found in ranges.items())

    def _item(self, places: Places, record: PlacedSymbol, answer: QueryAnswer) -> types.CallHierarchyItem:
        return types.CallHierarchyItem(
            name=record["name"],
            kind=_KINDS[record["kind"]],
            uri=self._editor.files.uri(record["file_path"]),
            range=places.extent(record),
            selection_range=places.range(record),
            detail=record["id"] + ("" if answer["complete"] else f" [{relations_line(answer)}]"),
            data=record["id"],
        )
