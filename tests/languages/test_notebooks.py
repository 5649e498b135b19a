"""Notebooks: which cells are code, where their uses stand on disk, and what magics come to."""

import json

import pytest

from graphd.languages import reader_for
from graphd.queries.changes import detect
from graphd.queries.page import Page
from tests.break_cases import BreakCase
from tests.cases import Case
from tests.graphs import ask, export, facts_of, graph_of, impact, positions, tier

LIBRARY = {"clean.py": "def tidy(rows): ...\ndef größe(): ...\n"}


def notebook(*cells, language="python", indent=1, outputs=()):
    listed = [{"cell_type": "code", "outputs": list(outputs), "source": cell.splitlines(True)} for cell in cells]
    prose = {"cell_type": "markdown", "source": ["Call tidy(rows) first"]}
    document = {"cells": [prose, *listed], "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
    return json.dumps(document, indent=indent)


def calls(text):
    edges = export(graph_of({**LIBRARY, "study.ipynb": text}))["edges"]
    return [(edge["target"], edge["line"]) for edge in edges if edge["kind"] == "calls"]


def line_of(text, piece):
    return text.count("\n", 0, text.index(piece)) + 1


def changes(before, after):
    return ask(graph_of(after), detect, BreakCase(before, Case("python", "", after), {}).diff(), Page(limit=100))


@pytest.mark.parametrize(
    "cell",
    [
        "tidy(1)",
        "%time tidy(1)",
        "rows = %timeit -n 3 -r1 -o tidy(1)",
        "%%time\ntidy(1)",
        "%%capture out\ntidy(1)",
        "for name in names:\n    !cp {name} \\\n  it's\n    tidy(1)",
        "files = !ls\ntidy?\n?tidy\ntidy(1)",
        "pip install pandas\ncd ..\ntidy(1)",
        "x = (5\n% tidy(1))",
        "text = '''\n!not a magic'''\ntidy(1)",
        "  x = 1\n  await tidy(1)",
        "cat = 1\ncat and tidy(1)",
    ],
)
@pytest.mark.parametrize("indent", [1, None])
def test_a_call_is_found_on_its_line_of_the_file(cell, indent):
    text = notebook("from clean import tidy", cell, indent=indent, outputs=[{"text": ["a\n", "]\n"]}])
    assert calls(text) == [("clean.py::tidy", line_of(text, "tidy(1)"))]
    assert not facts_of("study.ipynb", text).syntax_errors


@pytest.mark.parametrize(
    "text",
    [
        notebook("from clean import tidy\ntidy(1)", language="R"),
        notebook("%%bash\npython -c 'tidy(1)'"),
        notebook("!python -c 'clean.tidy(1)'"),
        notebook("from clean import tidy\ntidy(1) if"),
        "<<<<<<< ours\n" + notebook("clean.tidy(1)"),
    ],
)
def test_what_is_not_read_as_python_is_a_mention(text):
    answer = impact(graph_of({**LIBRARY, "study.ipynb": text}), "clean.py::tidy")
    assert not tier(answer)
    assert line_of(text, "tidy(1)") in [site["line"] for site in answer["mentions"][0]["sites"]]
    assert answer["risk"] != "NONE"


def test_a_cell_with_an_error_spoils_no_other():
    text = notebook("from clean import tidy", "x = '''(", "tidy(1)")
    assert calls(text) == [("clean.py::tidy", line_of(text, "tidy(1)"))]
    assert facts_of("study.ipynb", text).syntax_errors


def test_a_script_that_is_run_leaves_its_names():
    assert [target for target, _ in calls(notebook("%run ./clean.py", "tidy(1)"))] == ["clean.py::tidy"]


def test_a_name_in_escapes_is_found_and_is_among_the_files_names():
    text = notebook("import clean\nclean.größe()")
    assert "größe" not in text
    assert [target for target, _ in calls(text)] == ["clean.py::größe"]
    assert "größe" in reader_for("study.ipynb").names(text.encode())


@pytest.mark.parametrize("source", ["import clean\r\nclean.tidy(1)", ["import clean", "clean.tidy(1)"]])
def test_the_third_format_and_a_source_in_one_string(source):
    text = json.dumps({"worksheets": [{"cells": [{"input": source, "cell_type": "code"}]}], "nbformat": 3})
    assert calls(text) == [("clean.py::tidy", 1)]


def test_a_definition_has_the_lines_and_the_column_of_the_file():
    text = notebook('say("é")\ndef report():\n    return 1')
    position = positions("study.ipynb", text)["report"]
    assert (position.start_line, position.end_line) == (line_of(text, "def report"), line_of(text, "return 1"))
    assert text.split("\n")[position.name_line - 1][position.name_column :].startswith("report")


def test_outputs_are_not_kept_and_a_new_one_changes_nothing():
    plain, run = notebook("x = 1"), notebook("x = 1", outputs=[{"data": {"image/png": "QUJD" * 1000}}])
    assert b"QUJD" not in facts_of("study.ipynb", run).source()
    assert not changes({"study.ipynb": plain}, {"study.ipynb": run})["changed_symbols"]


def test_a_changed_type_is_judged_by_the_code_around_its_use():
    text = notebook("from clean import tidy", 'print("é"); tidy("a")', outputs=[{"text": ["a\n"]}])
    before, after = ({"clean.py": f"def tidy(rows: {type_}): ...", "a.ipynb": text} for type_ in ("str", "int"))
    assert [entry["line"] for entry in changes(before, after)["suspects"]] == [line_of(text, "print")]


def test_a_notebook_may_be_larger_than_a_source_file(project):
    text = notebook("from clean import tidy\ntidy(1)", outputs=[{"text": ["x" * 5000]}])
    client = project({**LIBRARY, "study.ipynb": text, "graphd.toml": "max_file_bytes = 2000\n"}).connect()
    answer = client.call("explain_change_impact", ids=["clean.py::tidy"])
    assert answer["complete"] and tier(answer) == {"study.ipynb"}
