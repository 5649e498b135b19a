"""Compares graphd's routes with a framework's own table, and its request edges with a trace of a test suite.

Both are JSON lists, whose handlers and callers are graphd's ids. A class stands for its methods.

    table  [{"verb": "GET", "path": "/items/{id}", "handler": "api/items.py::read"}]    an empty verb is any
    trace  [{"callers": ["tests/test_items.py::test_read"], "handler": "api/items.py::read"}]    one for each request
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from graphd.frameworks import CONVENTIONS, ROUTING
from graphd.frameworks.routing.table import table_of
from graphd.graph import Graph, LiveGraph
from graphd.graph.conventions import links_in
from graphd.graph.run import Run
from graphd.languages import LANGUAGES, any_reader_for

_PARAMETER = re.compile(r"\{[^{}]*\}|<[^<>]*>|(?<=/):\w+")


class Row(NamedTuple):
    verb: str
    path: str
    handler: str


class Score(NamedTuple):
    expected: int
    missed: list[str]
    given: int
    wrong: list[str]


def index(root: Path) -> LiveGraph:
    graph = LiveGraph(LANGUAGES)
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=root, capture_output=True, text=True, check=True)
    for path in filter(None, listed.stdout.split("\0")):
        if (reader := any_reader_for(path)) and (root / path).is_file():
            graph.publish(path, reader.extract((root / path).read_bytes()))
    return graph


def score_routes(graph: Graph, table: Iterable[dict[str, str]]) -> Score:
    """Only the languages of the table's handlers are judged."""
    true = {Row(row["verb"], _PARAMETER.sub("{}", row["path"]), row["handler"]) for row in table}
    suffixes = {Path(row.handler.partition("::")[0]).suffix for row in true}
    ours = {
        Row(verb, endpoint.outline, handler.id)
        for endpoint in table_of(graph, ROUTING).endpoints
        for verb in endpoint.verbs or ("",)
        for handler in endpoint.handlers[:1]
        if Path(handler.path).suffix in suffixes
    }

    def lacking(rows: set[Row], others: set[Row]) -> list[str]:
        verbs: dict[tuple[str, str], set[str]] = {}
        for verb, path, handler in others:
            verbs.setdefault((path, handler), set()).add(verb)
        there = ((row, verbs.get((row.path, row.handler), set())) for row in rows)
        return sorted(" ".join(row) for row, own in there if not (own & {row.verb, ""} if row.verb else own))

    return Score(len(true), lacking(true, ours), len(ours), lacking(ours, true))


def score_requests(graph: Graph, trace: Iterable[dict[str, Any]]) -> Score:
    """A request is found if any of its callers has the edge. Only the edges of callers in the trace are judged."""
    requests = next(convention for convention in CONVENTIONS if convention.edge == "requests")
    ours = {
        (holder.owner.id, link.target.id)
        for file in requests.askers(graph)
        for link in links_in(graph, requests, file)
        for holder in link.holders()
        if link.target is not None and link.target.kind != "method"
    }
    made = {(tuple(row["callers"]), row["handler"]) for row in trace}
    true = {(caller, handler) for callers, handler in made for caller in callers}
    traced = {caller for caller, _ in true}
    judged = {edge for edge in ours if edge[0] in traced}
    missed = [f"{callers[-1]} -> {to}" for callers, to in made if ours.isdisjoint((one, to) for one in callers)]
    return Score(len(made), sorted(missed), len(judged), sorted(map(" -> ".join, judged - true)))


def _report(title: str, score: Score) -> None:
    found = score.expected - len(score.missed)
    print(f"{title}: {found} of {score.expected} found, {len(score.wrong)} of {score.given} wrong")
    for word, lines in ("missed", score.missed), ("wrong", score.wrong):
        for line in lines:
            print(f"  {word} {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a git repository")
    parser.add_argument("table", type=Path)
    parser.add_argument("--trace", type=Path)
    arguments = parser.parse_args()

    def compare(graph: Graph) -> None:
        _report("routes", score_routes(graph, json.loads(arguments.table.read_bytes())))
        if arguments.trace:
            _report("requests", score_requests(graph, json.loads(arguments.trace.read_bytes())))

    Run(index(arguments.folder), compare).advance()


if __name__ == "__main__":
    main()
