"""Work grows in line with the input. It is counted in calls, at two sizes."""

import cProfile
import pstats
import re

import pytest

from graphd.frameworks.routing.patterns import matcher
from graphd.queries.packages.declared import line_of
from tests.graphs import export, graph_of

LIBRARY = """
from django import template
register = template.Library()
@register.filter
def money(value): ...
"""


def filters(count):
    return {"shop/templatetags/shop.py": LIBRARY, "shop/templates/a.html": "{% load shop %}{{ a|money }}\n" * count}


def fragments(count):
    return {
        "templates/parts.html": "".join(f'<p th:fragment="part{number}">\n' for number in range(count)),
        "templates/a.html": "".join(f'<p th:replace="parts :: part{number}">\n' for number in range(count)),
    }


def routes(count):
    handlers = "".join(f'@app.get("/api/r{number}/<int:a>")\ndef r{number}(a): ...\n' for number in range(count))
    urls = ("/api/r%d/1", "${base}/r%d/1", "/api/${kind}/r%d")
    return {
        "app.py": f"from flask import Flask\napp = Flask(__name__)\n{handlers}",
        "web.js": "".join(f"fetch(`{url % number}`)\n" for number in range(count) for url in urls),
    }


def calls_to_export(files):
    matcher.cache_clear()
    re.purge()
    graph, profile = graph_of(files), cProfile.Profile()
    assert profile.runcall(lambda: export(graph))["edges"]
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("files", [filters, fragments, routes])
def test_wires_are_resolved_in_linear_time(files):
    calls_to_export(files(1))  # loads the modules
    assert calls_to_export(files(400)) < 5 * calls_to_export(files(100))


def test_the_lines_of_dependencies_are_found_without_a_search_each():
    class Unsearched(bytes):
        find = count = None

    text = Unsearched(b'{"dependencies": {\n"react-dom": "1",\n"react": "1"}}')
    assert [line_of(text, name) for name in ("react-dom", "react")] == [2, 3]
