"""Every resolution case, run several ways."""

import random
from collections import defaultdict

import pytest

from graphd.graph import LiveGraph
from graphd.graph.delegations import uses_through
from graphd.graph.hierarchy import dispatched
from graphd.graph.holders import calls_of_instances
from graphd.graph.users import direct_links
from graphd.languages import LANGUAGES
from graphd.queries.ids import resolve_ids
from tests.cases import CASES
from tests.graphs import ask, export, graph_of, impact, publish, tier

each_case = pytest.mark.parametrize("case", CASES, ids=str)


def dispatch_sites(graph, symbol_id):
    [symbol] = [symbol for symbol in resolve_ids(graph, [symbol_id])[0] if symbol.kind != "field"]
    links = [link for each in symbol.definitions() for link in dispatched(graph, each)]
    links += [link for link in direct_links(graph, symbol) if link.is_alternative]
    links += [*calls_of_instances(graph, symbol), *uses_through(graph, symbol)]
    return [(source.path, line) for link in links for source, line in link.lines(graph)]


def findings(graph):
    whole = export(graph)
    found = defaultdict(set)
    for edge in whole["edges"]:
        found[edge["source"].partition("::")[0], edge["line"]].add((edge["kind"], edge["target"]))
    for symbol in whole["symbols"]:
        if symbol["kind"] == "method":
            for site in ask(graph, dispatch_sites, symbol["id"]):
                found[site].add(("dispatch", symbol["id"]))
        if symbol["kind"] != "file":
            for site in (site for name in impact(graph, symbol["id"], depth=1)["possible"] for site in name["sites"]):
                found[site["file_path"], site["line"]].add(("possible", symbol["id"]))
    return found


@each_case
def test_each_line_leads_where_it_says(case):
    graph = graph_of(case.files)
    found, expected = findings(graph), case.expectations()
    fields = {symbol["id"] for symbol in export(graph)["symbols"] if symbol["kind"] == "field"}
    assert expected
    for place, wanted in expected.items():
        lists_imports = any(kind == "imports" for kind, _ in wanted)
        actual = {each for each in found[place] if lists_imports or each[0] != "imports"}
        if not any(target in fields for _, target in wanted):
            actual = {(kind, target) for kind, target in actual if target not in fields}
        if case.language == "frameworks" and not any(kind == "possible" for kind, _ in wanted):
            actual = {(kind, target) for kind, target in actual if kind != "possible"}
        assert actual == wanted, f"{place[0]}:{place[1]}: {case.files[place[0]].splitlines()[place[1] - 1].strip()}"


@each_case
def test_every_edge_is_found_from_its_target(case):
    whole = export(graph_of(case.files))
    for target in {edge["target"] for edge in whole["edges"] if "::" in edge["target"]}:
        answer = impact(graph_of(case.files), target, depth=1)
        edges = [edge for edge in whole["edges"] if edge["target"] == target]
        assert tier(answer) >= {edge["source"] for edge in edges if edge["kind"] != "imports"} - {target}, target
        assert set(answer["importers"]) == {e["source"].partition("::")[0] for e in edges if e["kind"] == "imports"}


@each_case
def test_the_order_of_publishing_and_asking_does_not_matter(case):
    graph = LiveGraph(LANGUAGES)
    for path in random.Random(case.name).sample(sorted(case.files), len(case.files)):
        findings(publish(graph, {path: case.files[path]}))
    assert findings(graph) == findings(graph_of(case.files))


@each_case
def test_a_byte_order_mark_and_crlf_change_nothing(case):
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in case.files.items()}
    assert export(graph_of(saved)) == export(graph_of(case.files))
