import pytest

from benchmarks.daemons import indexed
from benchmarks.peers.tools import TOOLS
from benchmarks.peers.trials import judge, possible_trials
from benchmarks.scratch import Scratch, parser_for
from benchmarks.speed.bench import shuffled_symbols
from benchmarks.speed.figures import Base, Row

SOURCES = {
    "a.py": "@cached\ndef work():\n    if ready:\n        return 1\n",
    "b.ts": "export const work = () => {\n  return 1;\n};\n",
    "c.go": "package c\n\nfunc work() int {\n\treturn 1\n}\n",
    "d.rs": "fn work() -> i32 {\n    1\n}\n",
    "E.java": "class E {\n    int work() {\n        return 1;\n    }\n}\n",
    "f.cc": "int work() {\n  return 1;\n}\n",
    "g.php": "<?php\nfunction work() {\n    return 1;\n}\n",
    "h.rb": "def work\n  1\nend\n",
    "i.kt": "fun work(): Int {\n    return 1\n}\n",
    "J.cs": "class J {\n    int work() {\n        return 1;\n    }\n}\n",
}


@pytest.fixture
def copy(tmp_path):
    def make(files, copies=1):
        (tmp_path / "source").mkdir()
        for name, text in files.items():
            (tmp_path / "source" / name).write_text(text)
        return Scratch.copy(tmp_path / "source", tmp_path / "root", copies)

    return make


def test_an_edit_modifies_one_function_in_every_language(copy):
    scratch = copy(SOURCES)
    with indexed(scratch.root) as client:
        functions = [symbol for symbol in shuffled_symbols(client, scratch.sources, 0) if symbol["name"] == "work"]
        for function in functions:
            body = scratch.body_of(function)
            body.edit()
            assert not parser_for(body.file.suffix).parse(body.file.read_bytes()).root_node.has_error
        changed = client.call("detect_changes", require_fresh=True)["changed_symbols"]
    assert len(functions) == len(SOURCES)
    assert {symbol["id"] for symbol in changed} == {symbol["id"] for symbol in functions}


def test_copies_share_no_source_file(copy):
    scratch = copy(SOURCES, copies=3)
    assert len({(scratch.root / path).read_bytes() for path in scratch.sources}) == 3 * len(SOURCES)
    assert scratch.git("status", "--porcelain") == b""


def test_a_trial_gives_the_function_a_new_caller(copy):
    users = "def old_{0}():\n    add_tax()\n\ndef new_{0}():\n    pass\n"
    scratch = copy(
        {
            "tax.py": "def add_tax():\n    pass\n\n" + users.format("near"),
            "cart.py": "from tax import add_tax\n\n" + users.format("far"),
        }
    )
    with indexed(scratch.root) as client:
        [trial] = possible_trials(scratch, client, shuffled_symbols(client, scratch.sources, 0))
        scratch.body_of(trial.caller).edit("add_tax")
        answer = client.call("explain_change_impact", ids=[trial.callee["id"]], format="text", require_fresh=True)
    assert (trial.caller["id"], trial.witness, trial.same_file) == ("cart.py::new_far", "old_far", False)
    assert judge(TOOLS[0], "new_far", answer) == "correct"
    assert judge(TOOLS[0], "new_near", answer) == "silently stale"
    assert judge(TOOLS[0], "new_near", answer.replace("fresh", "pending")) == "warned"


def test_a_row_is_judged_by_its_ratio_or_else_its_figure():
    assert str(Row("a", 0.2, Base("grep", 0.1), 1.0)) == "| a | 200 ms | 2 x grep | 1 x | **no** |  |"
    assert str(Row("b", 150, target=200, unit="MiB")) == "| b | 150 MiB |  | 200 MiB | yes |  |"
