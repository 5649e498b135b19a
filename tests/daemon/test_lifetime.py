"""Starting, restarting and stopping."""

import json
import os
import shutil
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.daemon.orchard import BAKE, FILES, PEEL, caller
from tests.project import PATIENCE_SECONDS, dependents


def run_daemon(project):
    return subprocess.run(project.daemon_command, env=project.env, capture_output=True, text=True, timeout=60)


def test_a_second_daemon_leaves_the_first_alone(orchard):
    second = run_daemon(orchard)
    assert (second.returncode, "already serves" in second.stderr) == (0, True)
    assert orchard.connect().call("ping")["pid"] == orchard.process.pid


def test_a_broken_config_stops_the_start_with_one_line(project):
    done = run_daemon(project({"graphd.toml": "max_bytes = 1"}, start=False))
    assert (done.returncode, done.stderr.count("\n"), "`max_bytes`" in done.stderr) == (1, 1, True)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_restart_sees_what_changed_meanwhile_even_under_the_old_size_and_time(orchard, how):
    pie = orchard.root / "orchard/pie.py"
    before = pie.stat()
    orchard.stop(how)
    assert orchard.locations.socket.exists() == (how == signal.SIGKILL)
    orchard.write({"orchard/pie.py": pie.read_text().replace("bake", "stew"), "shed/broom.py": None, "j.py": caller()})
    os.utime(pie, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert orchard.start(settle=False).callers(PEEL) == {"orchard/pie.py::stew", "j.py::juice"}
    assert orchard.settle()["files"] == len(FILES)


def test_content_that_was_seen_before_is_not_parsed_again(orchard):
    orchard.stop()
    orchard.start()
    workers = Path(f"/proc/{orchard.process.pid}/task/{orchard.process.pid}/children").read_text().split()
    for worker in workers:
        os.kill(int(worker), signal.SIGSTOP)
    try:
        (orchard.root / "orchard/pie.py").rename(orchard.root / "orchard/tart.py")
        assert orchard.callers(PEEL) == {"orchard/tart.py::bake"}
        assert Path(f"/proc/{orchard.process.pid}/task/{orchard.process.pid}/children").read_text().split() == workers
    finally:
        for worker in workers:
            os.kill(int(worker), signal.SIGCONT)


def test_it_leaves_when_it_is_of_no_more_use(project):
    moved, unplugged, asked = (project(FILES) for _ in range(3))
    unused = project(FILES, start=False)
    unused.process = subprocess.Popen([*unused.daemon_command, "--background", "--idle-seconds=0"], env=unused.env)
    shutil.move(moved.root, moved.root.with_name("elsewhere"))
    unplugged.locations.socket.unlink()
    assert asked.callers(PEEL) == {BAKE}
    asked.call("shutdown")
    for each in (moved, unplugged, asked, unused):
        assert each.process.wait(PATIENCE_SECONDS) == 0
    assert "unused" in unused.locations.log.read_text()


def test_a_root_that_has_gone_is_not_an_empty_project(project):
    live = project(FILES, git=False)
    live.root.rename(live.root.with_name("elsewhere"))
    try:
        assert live.impact(PEEL)["graph_freshness"] == "failed"
    except ConnectionError:
        assert live.process.wait(PATIENCE_SECONDS) == 0


def test_a_new_folder_in_the_place_of_the_root_is_served_on(project):
    live = project(FILES)
    live.root.rename(live.root.with_name("elsewhere"))  # so the new one cannot have the same inode
    live.write({**FILES, "orchard/pie.py": caller("tart")})
    live.git("init", "-q")
    live.commit()
    pid = json.loads(live.run("start", "--format", "json").stdout)["pid"]
    time.sleep(2.2)  # past the daemon's next look at its root
    live.write({"juice.py": caller()})
    with closing(live.connect()) as connection:
        assert connection.call("ping")["pid"] == pid
        answer = connection.call("explain_change_impact", ids=[PEEL], require_fresh=True)
        assert dependents(answer) == {"orchard/pie.py::tart", "juice.py::juice"}
        assert connection.call("detect_changes", require_fresh=True)["changed_files"] == ["juice.py"]
