"""Writes a project, runs the commands that graphd gives for it, and tells which tests ran.

Each test of a project appends its own mark to the file that `$RAN` names, so no runner's output is parsed.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from graphd.queries.changes import affected_tests
from tests.graphs import ask, graph_of


def needs(program):
    return pytest.mark.skipif(shutil.which(program) is None, reason=f"{program} is not on the PATH")


def selected(files, target):
    return ask(graph_of(files), affected_tests, [target], None, 50)


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
        if text.startswith("#!/"):
            (root / path).chmod(0o755)


def ran(root, files, target, **variables):
    """The sorted marks, with one for each time that a test ran."""
    write(root, files)
    commands = selected(files, target)["commands"]
    log = root / "ran.log"
    log.touch()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST_", "VIRTUAL_ENV"))}
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**inherited, "PATH": path, "RAN": str(log), **variables}
    done = subprocess.run(
        ["sh", "-ec", "\n".join(commands)],
        cwd=root,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, f"{commands}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return sorted(log.read_text(encoding="utf-8").split())


def gaps(files, target):
    """For each listed test that has no command, by its name, the reason."""
    return {gap["id"].rpartition("::")[2]: gap["reason"] for gap in selected(files, target).get("without_command", ())}
