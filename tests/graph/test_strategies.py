"""Strategies in combinations that no language has yet, and languages that share a family."""

import random
from dataclasses import replace

import pytest
from msgspec.structs import replace as changed

from graphd import strategies
from graphd.facts.expressions import Call, InstanceOf, Member, Name, builtin
from graphd.facts.packed import pack_parts
from graphd.graph import LiveGraph
from graphd.graph.resolve.calls import locate_callee
from graphd.graph.resolve.evaluation import Arguments
from graphd.languages import LANGUAGES, reader_for
from graphd.languages.java import JAVA
from tests.cases import CASES
from tests.graphs import ask, export, facts_of, graph_of, impact, tier

SHELF = {
    "names": [strategies.Lexical(), strategies.ImplicitReceiver(), strategies.IsolatedNamespaces()],
    "wildcards": [strategies.LastWildcardWins(), strategies.EqualWildcards(), strategies.OverloadingWildcards()],
    "member_order": [strategies.Linearised(), strategies.ShallowestFirst()],
    "overloads": [strategies.FirstFit(), strategies.MostSpecific()],
    "dispatch": [strategies.VirtualMethods(), strategies.CooperativeSuper(), strategies.ThroughEmbeddedInterfaces()],
    "types": [strategies.DynamicTypes(), strategies.StaticTypes(), strategies.ErasedTypes()],
    "extensions": [strategies.OwnTypeExtensions(), strategies.Traits()],
    "unions": [strategies.Intersections()],
}


def graph_with(language, files, **chosen):
    """A graph in which the language has other strategies."""
    variant = replace(language)
    vars(variant)["semantics"] = replace(language.semantics, **chosen)
    graph = LiveGraph([variant if other is language else other for other in LANGUAGES])
    for path, text in files.items():
        if reader_for(path):
            graph.publish(path, facts_of(path, text))
    return graph


def calls(graph):
    return {(edge["source"], edge["target"]) for edge in export(graph)["edges"] if edge["kind"] == "calls"}


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_under_any_strategies_every_edge_is_found_from_its_target(language):
    rng = random.Random(language.name)
    cases, found = [case for case in CASES if case.language == language.name], 0
    for case in cases:
        graph = graph_with(language, case.files, **{question: rng.choice(shelf) for question, shelf in SHELF.items()})
        for source, target in calls(graph):
            assert source == target or source in tier(impact(graph, target, depth=1)), case
            found += 1
    assert found >= len(cases) > 0


def test_extensions_leave_the_choice_among_overloads_as_it_was():
    for case in (case for case in CASES if case.language == "java"):
        assert export(graph_with(JAVA, case.files, extensions=strategies.Traits())) == export(graph_of(case.files)), (
            case
        )


def test_the_most_specific_overload_is_found_with_defaults_and_keywords():
    """Java's declarations, with defaults added, and calls with keywords, which its extractor cannot read."""
    source = """
        class Item {} class Book extends Item {}
        class Base { void add(Book item) {} void drop(Item item) {} }
        class Cart extends Base { void add(Item item, int count) {} void drop(Item item, int count) {} }
    """
    facts = JAVA.extract(source.encode(), "")
    file = graph_of({"Cart.java": source}).file("Cart.java")
    details = [graph_of({"Cart.java": source}).detail(symbol) for symbol in file.symbols]
    for detail in details:
        detail.parameters = tuple(changed(given, optional=given.name == "count") for given in detail.parameters)
    graph = LiveGraph(LANGUAGES)
    graph.publish("Cart.java", changed(facts, details=pack_parts(details)))

    def chosen(graph, method, arguments, keywords=()):
        call = Call(Member(InstanceOf(Name("Cart")), method), arguments, keywords)
        [place] = locate_callee(graph, Arguments(graph, graph.file("Cart.java"), call))
        return [symbol.dotted_name for symbol in place.symbols]

    item, book, count = InstanceOf(Name("Item")), InstanceOf(Name("Book")), builtin("int")
    assert ask(graph, chosen, "add", (book,)) == ["Base.add"]
    assert ask(graph, chosen, "add", (item,)) == ["Cart.add"]
    assert ask(graph, chosen, "add", (count, book), ("count", "item")) == ["Cart.add"]
    assert ask(graph, chosen, "drop", (item,)) == ["Base.drop"]


def test_languages_of_one_family_use_each_others_symbols():
    def twin_graph(family):
        twin = replace(
            JAVA, name="twin", family=family, syntax=replace(JAVA.syntax, suffixes=(".twin",)), manifests=None
        )
        graph = LiveGraph([JAVA, twin])
        graph.publish("Cart.java", JAVA.extract(b"class Cart { void add() {} }", ""))
        graph.publish(
            "Big.twin", twin.extract(b"class Big extends Cart { void add() {} void fill(Cart c) { c.add(); } }", "")
        )
        return graph

    graph = twin_graph(JAVA.family)
    assert tier(impact(graph, "Cart.java::Cart.add")) == {"Big.twin::Big.add", "Big.twin::Big.fill"}
    assert tier(impact(graph, "Big.twin::Big.add")) == {"Big.twin::Big.fill"}
    assert not tier(impact(twin_graph("another"), "Cart.java::Cart.add"))
