"""What a computed import may load is neither dead nor free of risk."""

import pytest

from graphd.queries.dead_code import dead_code
from tests.graphs import ask, graph_of, impact, publish

PROJECTS = {
    "typescript": {
        "package.json": '{"private": true}',
        "app/main.ts": "await import(`./payers/${process.argv[2]}.ts`)",
        "app/payers/card.ts": "export function pay() {}",
        "app/drafts/cash.ts": "export function count() {}",
    },
    "python": {
        "app/main.py": 'import importlib, sys\nimportlib.import_module(f"app.payers.{sys.argv[1]}")',
        "app/payers/card.py": "def pay(): ...",
        "app/drafts/cash.py": "def count(): ...",
    },
}


def dead_names(graph):
    return {symbol["name"] for symbol in ask(graph, dead_code, None, 100, [])["dead_code"]}


@pytest.mark.parametrize("language", PROJECTS)
def test_an_export_is_in_use_for_as_long_as_an_import_may_load_it(language):
    files = PROJECTS[language]
    *_, main, card, _ = files
    graph = graph_of(files)
    assert dead_names(graph) == {"count"}
    for target in (card, f"{card}::pay"):
        answer = impact(graph, target)
        assert answer["risk"] != "NONE"
        assert {site["file_path"] for name in answer["possible"] for site in name["sites"]} == {main}
    publish(graph, {main: files[main].replace("payers", "drafts")})
    assert dead_names(graph) == {"pay"}
    assert not impact(graph, f"{card}::pay")["possible"]
