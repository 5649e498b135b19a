"""The soak runs, and notices a daemon that lies."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from graphd.protocol.registry import METHODS, QUERIES
from tests.daemon.orchard import FILES

# The daemon takes no notice of any change after its first scan.
DEAF = """
import sys
if "graphd.daemon" in sys.orig_argv:
    from graphd.workspace.intake import Intake
    Intake._start_early = lambda self: self.reach(0)
    Intake.flush = lambda self: 1
"""


@pytest.mark.parametrize("fault", ["", DEAF], ids=["sound", "deaf"])
def test_a_short_soak(project, tmp_path, fault):
    made = project(FILES, git=False, start=False)
    (tmp_path / "sitecustomize.py").write_text(fault)
    options = ["--answers=100", "--clients=3", "--questions=10", f"--json={tmp_path / 'soak.json'}"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.soak", made.root, *options],
        env={**made.env, "PYTHONPATH": f"{tmp_path}:{Path(__file__).parents[2]}"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    record = json.loads((tmp_path / "soak.json").read_text())
    assert record["counts"]["compared"] >= 100
    assert record["methods"].keys() == QUERIES.keys(), "give each query its share in benchmarks/soak/questions.py"
    # A short run may drop no overlay.
    assert {*record["called"], "drop_overlay", "shutdown"} == METHODS.keys(), "call it in benchmarks/soak/actor.py"
    assert {each["kind"] for each in record["faults"]} == ({"wrong"} if fault else set()), done.stdout
    assert done.returncode == bool(fault)
