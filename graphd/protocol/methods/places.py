"""The queries that editors ask, about places in the text."""

from typing import NotRequired, TypedDict

from graphd.protocol.declarations import Command, Parameter, Query
from graphd.protocol.parameters import DEPTH, FILE, IDS, LIMIT, OFFSET
from graphd.protocol.records import QueryAnswer, SymbolRecord, Unresolved


class NamePlace(TypedDict):
    """Columns count code points from 1, and `end_column` is just past the name."""

    file_path: str
    line: int
    column: int
    end_column: int


class PlacedSymbol(SymbolRecord, NamePlace):
    pass


class SiteRecord(NamePlace):
    source: str
    target: str
    edge: str
    text: str


class Sites(QueryAnswer):
    sites: list[SiteRecord]
    total: int
    symbols: list[PlacedSymbol]
    unresolved: list[Unresolved]
    truncated: bool


class References(Sites):
    possible_count: int
    mention_count: int
    """Files other than docs. Neither these nor the possible uses are among the sites."""


REFERENCES = Query(
    "references",
    parameters=(IDS, OFFSET, LIMIT),
    result=References,
    handler="graphd.queries.sites:references",
    text="graphd.render.views.places:draw_references",
    paged=("sites",),
    command=Command("references", "list every line that uses these symbols", ("graphd references Cart.total",)),
    tool="Call to list every line that uses a symbol, imports included, as for a rename.",
)

DEPENDENCIES = Query(
    "dependencies",
    parameters=(IDS, OFFSET, LIMIT),
    result=Sites,
    handler="graphd.queries.sites:dependencies",
    text="graphd.render.views.places:draw_sites",
    paged=("sites",),
    command=Command("dependencies", "list what these symbols use", ("graphd dependencies Cart.total",)),
    tool="Call to see what a symbol or a file uses, and where that is defined.",
)


class Step(SymbolRecord):
    """All but the last say how they use the next."""

    edge: NotRequired[str]
    line: NotRequired[int]
    text: NotRequired[str]


class Way(QueryAnswer):
    path: list[Step]
    unresolved: list[Unresolved]


EXPLAIN_PATH = Query(
    "explain_path",
    parameters=(
        Parameter("source", "id", help="the symbol that depends", required=True, spelling="positional"),
        Parameter("target", "id", help="the symbol that it depends on", required=True, spelling="positional"),
    ),
    result=Way,
    handler="graphd.queries.path:explain_path",
    text="graphd.render.views.places:draw_way",
    command=Command("path", "show how one symbol depends on another", ("graphd path test_checkout Cart.total",)),
    tool="Call to learn why `source` is affected by `target`: a shortest chain of uses, with their lines.",
)


class Counts(QueryAnswer):
    dependent_count: int
    total_affected: int
    test_count: int
    possible_count: int
    mention_count: int
    """Files other than docs."""
    exposed_count: int
    """Of the symbols asked about."""
    unresolved: list[Unresolved]


COUNT_IMPACT = Query(
    "count_impact",
    parameters=(IDS, DEPTH),
    result=Counts,
    handler="graphd.queries.counts:count_impact",
    text="graphd.render.views.places:draw_counts",
)


class FileSymbols(QueryAnswer):
    symbols: list[PlacedSymbol]


class SymbolsAt(FileSymbols):
    enclosing: PlacedSymbol | None


SYMBOL_AT = Query(
    "symbol_at",
    parameters=(
        FILE,
        Parameter("line", "number", required=True, least=1),
        Parameter("column", "number", required=True, least=1),
    ),
    result=SymbolsAt,
    handler="graphd.queries.position:symbol_at",
    text="graphd.render.views.places:draw_symbols_at",
)

FILE_SYMBOLS = Query(
    "file_symbols",
    parameters=(FILE,),
    result=FileSymbols,
    handler="graphd.queries.position:file_symbols",
    text="graphd.render.views.places:draw_file_symbols",
)
