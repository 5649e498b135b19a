"""The language that docs/adding-a-language.md builds does what the page says."""

import importlib
import re
from pathlib import Path

import pytest

from graphd.facts.diff import ChangedFile
from graphd.graph import LiveGraph
from graphd.queries.changes import affected_tests, detect
from graphd.queries.page import Page
from tests.graphs import ask, export, impact, tier

PAGE = (Path(__file__).parents[2] / "docs" / "adding-a-language.md").read_text()
FILES = {path: text for text, path in re.findall(r"```lua\n(-- (\S+)\n.*?)```", PAGE, re.DOTALL)}


@pytest.fixture(scope="module")
def lua(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "example_lua"
    folder.mkdir()
    for name, code in re.findall(r"`graphd/languages/lua/(\S+)`:\n\n```python\n(.*?)```", PAGE, re.DOTALL):
        (folder / name).write_text(code)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder.parent)
        yield importlib.import_module(folder.name).LUA


def graph_of(lua, files):
    graph = LiveGraph([lua])
    for path, text in files.items():
        graph.publish(path, lua.extract(text.encode(), ""))
    return graph


def test_a_call_through_an_import_is_an_edge(lua):
    edges = {(edge["source"], edge["kind"], edge["target"]) for edge in export(graph_of(lua, FILES))["edges"]}
    assert edges == {("cart.lua", "imports", "shop/prices.lua"), ("cart.lua::total", "calls", "shop/prices.lua::net")}


def test_a_new_parameter_breaks_the_caller(lua):
    path = "shop/prices.lua"
    graph = graph_of(lua, {**FILES, path: FILES[path].replace("rate)", "rate, tax)")})
    diff = [ChangedFile(path, "modified", before=lua.extract(FILES[path].encode(), ""), on_disk=True)]
    assert [(use["id"], use["reason"]) for use in ask(graph, detect, diff, Page())["broken"]] == [
        ("cart.lua::total", "signature")
    ]


def test_a_test_that_reaches_the_change_is_selected(lua):
    test = 'local cart = require("cart")\nfunction test_total() return cart.total(1) end\n'
    graph = graph_of(lua, {**FILES, "cart_test.lua": test})
    assert tier(impact(graph, "shop/prices.lua::net"), 2) == {"cart_test.lua::test_total"}
    assert ask(graph, affected_tests, ["shop/prices.lua::net"], None, 10)["commands"] == [
        "lua cart_test.lua test_total"
    ]
