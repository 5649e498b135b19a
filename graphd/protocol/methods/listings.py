"""The queries that go through the whole graph."""

from typing import TypedDict

from graphd.protocol.declarations import Command, Parameter, Query
from graphd.protocol.parameters import LIMIT, PATHS
from graphd.protocol.records import QueryAnswer, SymbolRecord


class FoundSymbols(QueryAnswer):
    symbols: list[SymbolRecord]
    total: int
    truncated: bool


FIND_SYMBOLS = Query(
    "find_symbols",
    parameters=(Parameter("query", "text", help="a name, or part of one", required=True, spelling="positional"), LIMIT),
    result=FoundSymbols,
    handler="graphd.queries.find:find_symbols",
    reads_everything=True,
    text="graphd.render.views.listings:draw_found_symbols",
    paged=("symbols",),
    command=Command("find", "look symbols up by name", examples=("graphd find Cart.tot",)),
    tool="Call to find where something is defined, or its id for the other tools, from part of its name.",
)


class DeadCode(QueryAnswer):
    dead_code: list[SymbolRecord]
    total: int
    pending_unknown: list[str]
    truncated: bool


DEAD_CODE = Query(
    "dead_code",
    parameters=(PATHS._replace(spelling="both"), LIMIT),
    result=DeadCode,
    handler="graphd.queries.dead_code:dead_code",
    reads_everything=True,
    text="graphd.render.views.listings:draw_dead_code",
    paged=("dead_code",),
    command=Command(
        "dead-code",
        "list symbols that nothing uses",
        examples=("graphd dead-code", "graphd dead-code shop/ --limit 200"),
    ),
    tool="Call when cleaning up. Lists symbols that nothing uses. Never delete one listed as undecided "
    "(`pending_unknown`): a file that is not indexed yet may use it.",
)


class EdgeRecord(TypedDict):
    source: str
    target: str
    kind: str
    line: int


class ExportedGraph(QueryAnswer):
    symbols: list[SymbolRecord]
    edges: list[EdgeRecord]


EXPORT_GRAPH = Query(
    "export_graph",
    result=ExportedGraph,
    handler="graphd.queries.export:export_graph",
    reads_everything=True,
    text="graphd.render.views.listings:draw_export",
    command=Command("export", "print every symbol and edge", examples=("graphd export --format json > graph.json",)),
)
