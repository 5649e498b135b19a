import json
import random
import re

import pytest
import toon_format

from graphd import GraphdError
from tests.render.answers import FRESH, LAGGING, changes, impact, odd_text, render


def read_gcx(text):
    """{tool: rows}"""
    sections = {}
    for line in text.removesuffix("\n").split("\n"):
        if line.startswith("GCX1 "):
            header = dict(pair.split("=", 1) for pair in line.split(" ")[1:])
            rows = sections[header["tool"]] = []
        elif not line.startswith("#"):
            cells = [
                re.sub(r"\\(.)", lambda escape: {"t": "\t", "n": "\n"}.get(escape[1], escape[1]), cell)
                for cell in line.split("\t")
            ]
            rows.append(dict(zip(header["fields"].split(","), cells, strict=True)))
    return sections


@pytest.mark.parametrize("seed", range(5))
def test_odd_names_survive_a_round_trip(seed):
    generator = random.Random(seed)
    for _ in range(40):
        paths = [odd_text(generator) for _ in range(3)]
        answer = changes(paths, name=odd_text(generator))
        assert json.loads(render("detect_changes", answer, "json")) == answer
        assert toon_format.loads(render("detect_changes", answer, "toon")) == {"relations": "fresh (0 files)", **answer}
        sections = read_gcx(render("detect_changes", answer, "gcx"))
        assert [row["path"] for row in sections["detect_changes.test_files"]] == paths
        assert sections["detect_changes.by_depth"] == [
            {"depth": depth, **{field: str(value) for field, value in entry.items()}}
            for depth, tier in answer["by_depth"].items()
            for entry in tier
        ]


def test_the_label_comes_first():
    answer = impact(["a.py"], label=LAGGING)
    assert render("explain_change_impact", answer, "toon").startswith("relations: failed (1 files)\n")
    header, comment = render("explain_change_impact", answer, "gcx").split("\n")[:2]
    assert header.endswith(
        " barrier_wait_ms=0 complete=false freshness_scope=relations graph_freshness=failed pending_file_count=1"
    )
    assert comment == "# relations: failed (1 files)"


def test_gcx_keeps_single_values_counts_and_nested_lists():
    answer = impact(["a.py"], total=8) | {"unresolved": [{"id": "x", "candidates": ["a,b.py::x", "c.py::x"]}]}
    sections = read_gcx(render("explain_change_impact", answer, "gcx"))
    assert sections["explain_change_impact"][0].items() >= {"risk": "HIGH", "truncated": "true"}.items()
    assert sections["explain_change_impact.by_depth_counts"][0] == {"depth": "1", "count": "8"}
    assert json.loads(sections["explain_change_impact.unresolved"][0]["candidates"]) == ["a,b.py::x", "c.py::x"]


@pytest.mark.parametrize("format", ["text", "json", "toon", "gcx", "markdown", "html"])
def test_a_file_name_that_is_not_utf8_fails_no_format(format):
    assert b"caf" in render("detect_changes", changes(["caf\udce9.py"]), format).encode()


def test_markdown_is_refused_for_other_methods():
    with pytest.raises(GraphdError, match=r"^bad_request: format must be one of text, json, toon, gcx"):
        render("find_symbols", {**FRESH, "symbols": []}, "markdown")
