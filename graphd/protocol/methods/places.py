"""The queries that editors ask, about places in the text."""

from typing import TypedDict

from graphd.protocol.declarations import Parameter, Query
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


class Sites(QueryAnswer):
    sites: list[SiteRecord]
    total: int
    symbols: list[PlacedSymbol]
    unresolved: list[Unresolved]
    truncated: bool


REFERENCES = Query(
    "references",
    parameters=(IDS, OFFSET, LIMIT),
    result=Sites,
    handler="graphd.queries.sites:references",
    text="graphd.render.views.places:draw_sites",
    paged=("sites",),
)

DEPENDENCIES = Query(
    "dependencies",
    parameters=(IDS, OFFSET, LIMIT),
    result=Sites,
    handler="graphd.queries.sites:dependencies",
    text="graphd.render.views.places:draw_sites",
    paged=("sites",),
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
