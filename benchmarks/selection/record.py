"""Runs a project's tests under the recording plugin."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from benchmarks.daemons import BenchmarkError
from benchmarks.selection.scoring import Record

_PLUGIN = Path(__file__).with_name("graphd_recorder.py")
_RAN_TO_THE_END = (0, 1)  # a failing test still shows what it executes


def record(folder: Path, python: str, pytest_arguments: Sequence[str], destination: Path) -> None:
    """Write `{function id: [test ids]}` to `destination`. The tests run in a copy, since they may write files."""
    if not (interpreter := shutil.which(python)):
        raise BenchmarkError(f"{python} is not a program; give --python an interpreter that can run the tests")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        copy = shutil.copytree(folder, scratch / "project", symlinks=True, ignore=shutil.ignore_patterns(".*venv"))
        shutil.copy(_PLUGIN, scratch)
        written = scratch / "record.json"
        pytest = [os.path.abspath(interpreter), "-m", "pytest", "-q", "--tb=no", "-p", _PLUGIN.stem]
        status = subprocess.call(
            [*pytest, f"--record-to={written}", *pytest_arguments],
            cwd=copy,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [copy / "src", copy, scratch]))},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
        )
        if status not in _RAN_TO_THE_END or not written.exists():
            raise BenchmarkError(f"pytest exited with status {status}; install the tests' dependencies in {python}")
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(written, destination)


def read_record(file: Path) -> Record:
    try:
        return msgspec.json.decode(file.read_bytes(), type=dict[str, list[str]])
    except (OSError, msgspec.DecodeError) as error:
        advice = "make one with `python -m benchmarks.selection FOLDER --record FILE`"
        raise BenchmarkError(f"{file} is no record of a test run ({error}); {advice}") from error
