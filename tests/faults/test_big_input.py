"""Work grows in line with the input. It is counted in calls, at two sizes."""

import cProfile
import pstats

import pytest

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


def calls_to_export(files):
    graph, profile = graph_of(files), cProfile.Profile()
    assert profile.runcall(lambda: export(graph))["edges"]
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("files", [filters, fragments])
def test_a_huge_template_is_resolved_in_linear_time(files):
    calls_to_export(files(1))  # loads the modules
    assert calls_to_export(files(800)) < 5 * calls_to_export(files(200))
