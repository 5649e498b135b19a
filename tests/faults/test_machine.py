"""A machine that lets the daemon down: its cache, git, clock, descriptors and installation."""

import os
import shutil
from pathlib import Path

import pytest

import graphd
from graphd.protocol.errors import GraphdError
from tests.daemon.orchard import AS_A_USER, BAKE, FILES, PEEL, caller
from tests.project import eventually, from_now


def test_a_read_only_cache_is_done_without_and_reported(project):
    live = project(FILES)
    live.stop()
    cache = live.locations.cache
    for path, mode in ((cache, 0o400), (cache.parent, 0o500)):
        path.chmod(mode)
    try:
        live.write({"juice.py": caller()})
        assert live.start(under=AS_A_USER).callers(PEEL) == {BAKE, "juice.py::juice"}
        assert str(cache) in eventually(lambda: live.call("status")["cache_problem"])
    finally:
        cache.parent.chmod(0o700)


def test_two_daemons_share_a_cache_that_is_ruined_under_them(project):
    first = project(FILES)
    second = project(FILES, start=False)
    second.env["GRAPHD_HOME"] = str(first.home)
    second.start()
    for number in range(4):
        for file in first.locations.cache.parent.glob("*.sqlite"):
            with file.open("r+b") as stream:
                stream.write(b"ruined" * 5000)
        for live in (first, second):
            live.write({"juice.py": caller(f"v{number}")})
        assert first.callers(PEEL) == second.callers(PEEL) == {BAKE, f"juice.py::v{number}"}


def test_git_that_goes_or_hangs_gives_a_label_and_ends_with_the_daemon(project, tmp_path):
    folder, pid_file = tmp_path / "bin", tmp_path / "pid"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    live = project(FILES, env={"PATH": str(folder)})
    (folder / "git").unlink()
    live.write({"juice.py": caller()})
    assert "git was not found" in eventually(lambda: live.impact(PEEL).get("recovery_hint"))
    with pytest.raises(GraphdError, match=r"^git: git was not found"):
        live.call("detect_changes")
    (folder / "git").symlink_to(shutil.which("git"))
    assert live.callers(PEEL) == {BAKE, "juice.py::juice"}

    (folder / "git").unlink()
    (folder / "git").write_text(f"#!/bin/sh\necho $$ >> '{pid_file}'\nexec {shutil.which('sleep')} 100\n")
    (folder / "git").chmod(0o755)
    live.write({"jam.py": caller()})
    assert live.impact(PEEL)["complete"] is False
    live.connect().send("detect_changes", wait_deadline=from_now(0))
    eventually(lambda: pid_file.exists() and len(pid_file.read_text().split()) == 2)
    live.stop()
    for pid in pid_file.read_text().split():
        eventually(lambda pid=pid: not os.path.exists(f"/proc/{pid}/cwd"))


def test_a_clock_that_jumps_hides_no_write_and_stretches_no_wait(injected, tmp_path):
    offset = tmp_path / "offset"
    offset.write_text("0")
    code = f"""
import pathlib, time
real = time.time_ns
time.time_ns = lambda: real() + int(pathlib.Path({str(offset)!r}).read_text() or 0) * 10**9
time.time = lambda: time.time_ns() / 1e9
"""
    live = injected(code, GRAPHD_WATCHER="scan").start()
    for number, jump in enumerate((86_400, -86_400, 0, -3, 3)):
        offset.write_text(str(jump))
        for name in (f"a{number}", f"b{number}"):
            live.write({"juice.py": caller(name)})
            os.utime(live.root / "juice.py", (1e9, 1e9))
            assert live.callers(PEEL) == {BAKE, f"juice.py::{name}"}
    live.call("pause")
    live.write({"juice.py": None})
    waiting = live.connect()
    waiting.send("explain_change_impact", ids=PEEL)
    offset.write_text("-86400")
    assert waiting.receive()[3]["pending_files"] == ["juice.py"]


def test_a_directory_that_fails_to_list_is_not_taken_for_an_empty_one(injected, tmp_path):
    fault = tmp_path / "fault"
    code = f"""
import errno, os
real = os.scandir
def scandir(where="."):
    if isinstance(where, int) and os.path.exists({str(fault)!r}):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
    return real(where)
os.scandir = scandir
"""
    live = injected(code).start()
    fault.touch()
    live.write({"new/juice.py": caller()})
    assert [failure["path"] for failure in live.settle()["failed"]] == ["new"]
    assert live.impact(PEEL)["graph_freshness"] == "failed"
    fault.unlink()
    assert live.callers(PEEL) == {BAKE, "new/juice.py::juice"}


def test_an_upgrade_under_the_daemon_fails_new_files_until_a_restart(project, tmp_path):
    installed = tmp_path / "site/graphd"
    shutil.copytree(Path(graphd.__file__).parent, installed)
    live = project({"notes.txt": ""}, env={"PYTHONPATH": str(installed.parent)})
    with (installed / "facts/packed.py").open("a") as file:
        file.write("# a later version\n")
    live.write(FILES)
    live.settle()
    assert "graphd stop" in live.impact(PEEL)["recovery_hint"]
    live.stop()
    assert live.start().callers(PEEL) == {BAKE}
