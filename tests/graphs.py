"""Graphs built in this process, by the real extractors."""

from contextlib import closing
from functools import lru_cache

from graphd.graph import LiveGraph
from graphd.graph.run import Run
from graphd.languages import LANGUAGES, any_reader_for
from graphd.queries.export import export_graph
from graphd.queries.impact import explain
from graphd.queries.page import Page


@lru_cache(maxsize=4096)
def facts_of(path, text):
    return any_reader_for(path).extract(text if isinstance(text, bytes) else text.encode())


def publish(graph, files):
    """Publish each file that graphd reads. None removes it."""
    for path, text in files.items():
        if any_reader_for(path):
            graph.publish(path, None if text is None else facts_of(path, text))
    return graph


def graph_of(files):
    return publish(LiveGraph(LANGUAGES), files)


def finished(graph, query, *arguments, **keywords):
    run = Run(graph, lambda graph: query(graph, *arguments, **keywords))
    assert run.advance()
    return run


def ask(graph, query, *arguments, **keywords):
    with closing(finished(graph, query, *arguments, **keywords)) as run:
        return run.result


def impact(graph, *ids, depth=3, limit=10_000, **page):
    return ask(graph, explain, list(ids), Page(depth=depth, limit=limit, **page))


def export(graph):
    return ask(graph, export_graph)


def tier(answer, depth=1):
    return {entry["id"] for entry in answer["by_depth"].get(str(depth), [])}


def positions(path, text):
    """By dotted name, for the symbols of one file."""
    graph = graph_of({path: text})
    return {symbol.dotted_name: graph.position(symbol) for symbol in graph.file(path).named_symbols()}
