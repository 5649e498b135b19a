"""Files that declare their encoding."""

import pytest

from graphd.languages import reader_for
from tests.graphs import export, graph_of, impact, tier

READER = reader_for("a.py")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("head", "encoding", "name"),
    [
        ("# -*- coding: latin-1 -*-", "latin-1", "größe"),
        ("#!/usr/bin/python\n# vim: set fileencoding=cp1251 :", "cp1251", "цена"),
        ("# coding=shift_jis", "shift_jis", "表示"),
        ("# © Müller, coding: cp1252", "cp1252", "größe"),
    ],
)
def test_a_coding_line_gives_the_result_of_the_same_text_in_utf_8(head, encoding, name, newline):
    text = f"{head}\ndef {name}(): ...\n".replace("\n", newline)
    saved = text.encode(encoding)
    graph = graph_of({"a.py": saved, "b.py": f"from a import {name}\ndef use(): {name}()\n"})
    assert tier(impact(graph, f"a.py::{name}")) == {"b.py::use"}
    assert name in READER.names(saved)
    assert READER.as_saved(text) == saved


@pytest.mark.parametrize("declared", ["nonsense", "hex", "utf-16", "idna", "utf-8"])
def test_a_coding_line_that_python_refuses_loses_no_symbol(declared):
    source = f"# coding: {declared}\n# \xe9\ndef price(): ...\n".encode("latin-1")
    assert "a.py::price" in {symbol["id"] for symbol in export(graph_of({"a.py": source}))["symbols"]}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("A.cs", "class A {\n  void Pay() { Größe(); }\n  void Größe() {}\n}\n"),
        ("a.cpp", "void price() {}\nvoid pay() { price(); }\n"),
        ("a.ts", "function price() {}\nfunction pay() { price() }\n"),
        ("a.py", "def price(): ...\ndef pay(): price()\n"),
    ],
)
def test_utf_16_with_its_mark_gives_the_result_of_utf_8(path, text, encoding):
    saved, clean = f"\ufeff{text}".replace("\n", "\r\n").encode(encoding), export(graph_of({path: text}))
    assert clean["edges"] and export(graph_of({path: saved})) == clean
    assert reader_for(path).names(saved) >= reader_for(path).names(text.encode())
