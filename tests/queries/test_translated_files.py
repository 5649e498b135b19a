"""A class that is rewritten in another language of its platform."""

import pytest

from graphd.facts.diff import ChangedFile
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.graphs import ask, facts_of, graph_of


@pytest.mark.parametrize(("added", "listed_as"), [("a/Cart.kt", "suspects"), ("a/Other.kt", "broken")])
def test_the_users_of_a_java_class_that_is_now_kotlin_are_only_suspects(added, listed_as):
    graph = graph_of({"b/Use.java": "package b;\nimport a.Cart;\nclass Use {}\n"})
    before = facts_of("a/Cart.java", "package a; public class Cart {}")
    diff = [
        ChangedFile("a/Cart.java", "deleted", before=before, on_disk=True),
        ChangedFile(added, "added", indexed=False),
    ]
    answer = ask(graph, detect, diff, Page(limit=10))
    assert {key: len(answer[key]) for key in ("broken", "suspects") if answer[key]} == {listed_as: 1}
