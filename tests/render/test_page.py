"""The `html` format as markup. `test_page_in_browser.py` has what its script does."""

import json
import random
from html.parser import HTMLParser

import pytest

from graphd.frontends.mcp.tools import tool_of
from graphd.protocol.registry import METHODS
from graphd.render.words import printable
from tests.freshness.questions import BOUND
from tests.graphs import graph_of
from tests.render.answers import FRESH, LAGGING, changes, everything, impact, odd_text, render

MARKUP = "</script><!--<img src=//example.test onerror=alert(1)>'\""
CALLERS = "from money import price\n" + "".join(f"def user{n}(): return price()\n" for n in range(70))
TESTS = "from money import price\n" + "".join(f"def test_{n}(): assert price()\n" for n in range(60))
SHOP = {"money.py": "def price():\n    return 1\n", "shop/users.py": CALLERS, "test_money.py": TESTS}


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, name, attributes):
        self.elements.append((name, dict(attributes)))

    def handle_data(self, text):
        name, attributes = self.elements[-1] if self.elements else ("", {})
        if attributes.get("id") == "data":
            self.data = json.loads(text)
        elif name not in ("script", "style"):
            self.text += text

    @property
    def sections(self):
        return [attributes["id"] for name, attributes in self.elements if name == "section"]

    def column(self, depth):
        return self.data["columns"][depth]["nodes"]


def page_of(answer):
    markup = render("detect_changes" if "changed_files" in answer else "explain_change_impact", answer, "html")
    assert markup.startswith("<!doctype html>") and markup.isascii()
    return Page(markup)


def test_what_needs_work_comes_first_then_the_graph_then_tests():
    page = page_of(everything("fee", 2))
    assert page.sections[:4] == ["broken", "suspects", "dependents", "tests"]
    assert {"possible", "mentions", "exposed", "untested"} < set(page.sections)
    assert page.text.index("relations: fresh") < page.text.index("Risk: HIGH") < page.text.index("Broken uses")
    assert "may miss" not in page.text and "cut" not in page.text


def test_no_name_or_source_line_becomes_markup():
    plain, generator = page_of(everything("fee", 2)), random.Random(5)
    for text in (MARKUP, *(odd_text(generator) + MARKUP for _ in range(40))):
        page = page_of(everything(text, 2) | {"commands": []})
        assert [one for one in page.elements if one[0] not in ("code", "mark")] == [
            one for one in plain.elements if one[0] not in ("code", "mark")
        ]
        assert printable(text) in page.text and page.column(1)[0]["path"] == printable(f"{text}0.py")


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (changes(["a.py"], label=LAGGING), ["relations: failed (1 files)", "may miss changes", "raise max_file_bytes"]),
        (changes(["a.py"], total=9), ["Some lists are cut", "8 more cut by --limit", "The likeliest 1."]),
        (changes([]) | {"file_changes": [], "missing_paths": ["bnak"]}, ["check their spelling", "bnak"]),
        (changes([]) | {"file_changes": [], "changed_worktrees": ["/other"]}, ["other worktrees", "/other"]),
        (changes(["a.py"]) | {"unindexed_files": ["a.rb"], "syntax_errors": ["b.py"]}, ["a.rb", "syntax errors"]),
        (changes(["a.py"]) | {"without_command": [{"id": "a.py::t", "reason": "no runner"}]}, ["a.py::t: no runner"]),
        (impact([]) | {"unresolved": [{"id": "x", "candidates": ["a.py::x"]}]}, ["x did not resolve", "a.py::x"]),
    ],
)
def test_each_doubt_is_said(answer, said):
    text = page_of(answer).text
    assert [phrase for phrase in said if phrase not in text] == []


def test_a_low_risk_that_lags_does_not_look_safe():
    classes = [
        attributes.get("class") for _, attributes in page_of(impact([], label=LAGGING) | {"risk": "LOW"}).elements
    ]
    assert "risk warn" in classes and "risk good" not in classes


def test_the_page_has_a_limit_of_its_own_on_the_command_line_and_the_socket(project):
    shop = project(SHOP)
    on_socket = shop.connect().call("explain_change_impact", ids=["price"], format="html", require_fresh=True)
    for page in map(Page, (on_socket, shop.run("impact", "price", "--format", "html").stdout)):
        assert len(page.column(1)) == 130 and "Some lists are cut" not in page.text
        assert "The likeliest 50." in page.text and page.data["commands"][0].count("test_money.py::") == 50
    page = Page(shop.run("impact", "price", "--format", "html", "--limit", "3").stdout)
    assert len(page.column(1)) == 3 and "Some lists are cut" in page.text
    assert "130 symbols" in Page(shop.run("impact", "price", "--format", "html", "--summary-only").stdout).text

    shop.write({"money.py": "def cost():\n    return 1\n"})
    page = Page(shop.run("changes", "--require-fresh", "--format", "html").stdout)
    assert [(node["name"], node["note"]) for node in page.column(0)] == [("cost", "renamed from price")]
    assert {(node["parent"], node["faults"][0]["is_broken"]) for node in page.column(1)} == {(0, True)}


def test_code_beside_its_tests_is_not_taken_for_a_test():
    code = "pub fn fee() {}\npub fn pay() { fee() }\n#[test]\nfn checks() { fee() }\n"
    graph = graph_of({"Cargo.toml": '[package]\nname = "bank"\n', "src/lib.rs": code})
    page = page_of(FRESH | BOUND["explain_change_impact"].ask(graph, {"ids": ["fee"], "tests": True}))
    assert {node["name"]: "is_test" in node for node in page.column(1)} == {"pay": False, "checks": True}


def test_no_tool_offers_a_page():
    formats = tool_of(METHODS["detect_changes"]).input_schema["properties"]["format"]["enum"]
    assert "markdown" in formats and "html" not in formats
