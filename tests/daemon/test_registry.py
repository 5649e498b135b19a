"""One declaration gives a query its socket method, its command and its tool."""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec
import pytest

from graphd.daemon.methods import route_to
from graphd.frontends.cli.declared import add_declared_command
from graphd.frontends.mcp.tools import tool_of
from graphd.graph import Graph
from graphd.protocol.declarations import Command, Parameter, Query
from graphd.protocol.errors import GraphdError
from graphd.protocol.parameters import IDS, LIMIT
from graphd.protocol.records import QueryAnswer, SymbolRecord, Unresolved
from graphd.protocol.registry import METHODS
from graphd.protocol.signatures import DeclarationError
from graphd.queries.binding import BoundQuery
from graphd.queries.ids import resolve_ids
from graphd.queries.records import record_of
from graphd.render.formats import render
from graphd.render.sheet import Sheet
from graphd.render.views.shared import draw_unresolved, kind_row
from tests.frontends.bank import BANK, FEE, RENAMED_FEE
from tests.graphs import ask, graph_of
from tests.render.answers import FRESH


class Definitions(QueryAnswer):
    symbols: list[SymbolRecord]
    total: int
    unresolved: list[Unresolved]


def definitions(graph: Graph, ids: Sequence[str], limit: int) -> Definitions:
    symbols, unresolved = resolve_ids(graph, ids)
    records = [record_of(graph, symbol) for symbol in symbols[:limit]]
    return {"symbols": records, "total": len(symbols), "unresolved": unresolved}


def draw_definitions(sheet: Sheet, answer: Definitions) -> None:
    draw_unresolved(sheet, answer["unresolved"])
    sheet.section("definitions", answer["symbols"], kind_row, total=answer["total"], most=None)


def declare(**differences):
    """The example in docs/architecture.md."""
    declaration = {
        "parameters": (IDS, LIMIT),
        "result": Definitions,
        "handler": f"{__name__}:definitions",
        "text": f"{__name__}:draw_definitions",
        "paged": ("symbols",),
        "command": Command("where", "show where symbols are defined"),
        "tool": "Call to find the lines of a definition.",
    }
    return Query("definitions", **declaration | differences)


def test_a_declaration_checks_a_request_answers_it_and_draws_the_answer():
    query, root = declare(), Path("/bank")
    reader = route_to(query).parameters
    answer = ask(graph_of(BANK), BoundQuery(query).ask, reader.read([{"ids": f"/bank/{FEE}"}], root))
    text = render(query, {**answer, **FRESH}, "text")
    assert text == "relations: fresh (0 files)\n\ndefinitions (1):\n  bank/fees.py:1 fee  function\n"
    with pytest.raises(GraphdError, match="parameter `limit`"):
        reader.read([{"ids": [FEE], "limit": -1}], root)


def test_a_declaration_gives_a_command_and_a_tool():
    parser = argparse.ArgumentParser()
    add_declared_command(parser.add_subparsers(), declare())
    typed = parser.parse_args(["where", "fee", "--limit", "3", "--require-fresh", "--format", "toon"])
    assert (typed.positional_ids, typed.limit, typed.require_fresh, typed.format) == (["fee"], 3, True, "toon")
    schema = tool_of(declare()).input_schema
    assert list(schema["properties"]) == ["ids", "limit", "require_fresh", "wait_deadline", "root", "format"]
    assert schema["required"] == ["ids"]


@pytest.mark.parametrize(
    "mistake, named",
    [
        ({"handler": f"{__name__}:misspelt"}, "misspelt cannot be loaded"),
        ({"handler": "graphd.queries.export:export_graph"}, "must return Definitions"),
        ({"text": "graphd.render.views.listings:draw_export"}, "must take `answer: Definitions`"),
        ({"parameters": (IDS,)}, "no parameter gives .* its `limit`"),
        ({"parameters": (IDS, LIMIT, Parameter("deep", "switch", default=False))}, "must take `deep"),
        ({"parameters": (IDS._replace(required=False), LIMIT)}, "must take `ids: .*None"),
        ({"paged": ()}, "`paged` must name"),
        ({"paged": ("sites",)}, "which Definitions lacks"),
    ],
)
def test_a_declaration_that_does_not_fit_its_functions_is_refused(mistake, named):
    with pytest.raises(DeclarationError, match=named):
        route_to(declare(**mistake))


def test_every_answer_has_the_fields_and_types_that_its_method_declares(project):
    bank = project(BANK)
    receipt = bank.call("reindex")["receipts"][0]["id"]
    bank.write(RENAMED_FEE)
    bank.settle()
    values = {"ids": ["send", "nothing"], "query": "se", "path": "bank/transfer.py", "text": "", "id": receipt}
    values |= {"source": "test_send", "target": "send", "line": 4, "column": 5, "tests": True, "dead_code": True}
    for name, method in METHODS.items():
        answer = bank.connect().call(name, **{key: value for key, value in values.items() if method.takes(key)})
        # Converting fails on a missing field or a wrong type, and drops a field that is not declared.
        assert msgspec.convert(answer, method.result) == answer, name


def test_the_hook_loads_no_declaration(project):
    bank = project(BANK)
    event = json.dumps({"hook_event_name": "Stop", "cwd": str(bank.root)})
    command = [sys.executable, "-P", "-X", "importtime", "-m", "graphd", "hook"]
    imports = subprocess.run(command, input=event, env=bank.env, capture_output=True, text=True).stderr
    assert "graphd.render.briefing" in imports
    assert "graphd.protocol.declarations" not in imports


def test_every_method_fits_its_declaration():
    assert [route_to(method).method for method in METHODS.values()] == list(METHODS.values())
