"""What a query waits for, and what it says when it could not."""

import contextlib
import os
import random
import shutil
import signal
import threading
from pathlib import Path

import pytest

from graphd.protocol.errors import GraphdError
from tests.daemon.orchard import AS_A_USER, BAKE, FILES, HANGS_THE_PARSER, PEEL, SWEEP, caller
from tests.project import dependents, eventually, from_now


def lag(project, symbol=PEEL):
    project.call("status")
    return project.impact(symbol, wait_deadline=from_now(0)).get("pending_files", [])


def test_only_changes_that_can_alter_the_answer_label_it(project, watcher_env):
    live = project({**FILES, ".gitignore": "made/\n", "made/juice.py": caller()}, env=watcher_env)
    live.call("pause")
    live.write(
        {"shed/rake.py": "def rake(peeler): ...\n", "peel.txt": "peeler", "orchard/pie.py": FILES["orchard/pie.py"]}
    )
    live.commit()
    assert lag(live) == []
    live.write({"orchard/table.py": None, ".gitignore": ""})
    assert (lag(live), lag(live, SWEEP)) == (["made/juice.py", "orchard/table.py"], [])
    live.write({"orchard/table.py": FILES["orchard/table.py"], ".gitignore": "made/\n"})
    assert (lag(live), live.call("status")["pending"]) == ([], 1)


def test_a_pause_holds_back_only_the_words_of_a_large_file(orchard):
    orchard.call("pause")
    orchard.write({"small.txt": "peel"})
    answer = orchard.impact(PEEL)
    assert answer["complete"] and answer["mentions"][0]["sites"][0]["file_path"] == "small.txt"
    orchard.write({"large.txt": "peel " * 20_000})
    assert (lag(orchard), lag(orchard, SWEEP)) == (["large.txt"], [])


def test_a_lagging_answer_waits_is_labelled_and_is_never_riskless(orchard):
    assert orchard.impact(SWEEP)["risk"] == "NONE"
    orchard.call("pause")
    orchard.write({"chore.py": "from shed.broom import sweep\nsweep()\n"})
    answer = orchard.impact(SWEEP)
    assert (answer["complete"], answer["graph_freshness"], answer["risk"]) == (False, "pending", "LOW")
    assert answer["barrier_wait_ms"] >= 200
    assert orchard.call("export_graph", wait_deadline=from_now(0))["freshness_scope"] == "repository"
    with pytest.raises(GraphdError, match=r"require_fresh: relations: pending \(1 files\) after \d+ ms: chore.py"):
        orchard.impact(SWEEP, require_fresh=True, wait_deadline=from_now(0.05))


def test_a_waiting_query_is_overtaken_on_its_connection_and_ends_with_the_publish(orchard):
    orchard.call("pause")
    orchard.write({"juice.py": caller()})
    connection = orchard.connect()
    waiting = connection.send("explain_change_impact", ids=PEEL, require_fresh=True, wait_deadline=from_now(50))
    assert connection.call("explain_change_impact", ids=SWEEP)["symbols"][0]["id"] == SWEEP
    orchard.call("resume")
    _, number, _, answer = connection.receive()
    assert (number, answer["complete"], dependents(answer)) == (waiting, True, {BAKE, "juice.py::juice"})


def test_deletions_that_matter_only_together_are_waited_for_without_holding_up_others(project):
    files = {"use.py": "from spare import go\ngo()\n", "src/spare.py": "def go(): ...\n"}
    live = project({**files, "spare/a.py": "", "spare/b.py": ""})
    live.call("pause")
    shutil.rmtree(live.root / "spare")
    assert lag(live, "src/spare.py::go") == ["spare/a.py", "spare/b.py"]
    connection = live.connect()
    connection.send("explain_change_impact", ids="src/spare.py::go", require_fresh=True, wait_deadline=from_now(50))
    assert connection.call("status")["pending"] == 2
    live.call("resume")
    assert connection.receive()[3]["complete"]


def test_a_bulk_of_unrelated_changes_is_scanned_and_then_ignored(orchard):
    orchard.call("pause")
    orchard.write({f"shed/tool{number}.py": f"size = {number}\n" for number in range(300)})
    assert orchard.callers(PEEL) == {BAKE}
    assert orchard.call("status")["pending"] == 300


def test_a_file_that_is_rewritten_without_end_starves_nobody_and_is_never_behind(project, watcher_env):
    live = project(FILES, env=watcher_env)
    padding, written, stop = "x = [1, 2, 3]\n" * 3000, [-1], threading.Event()

    def rewrite():
        while not stop.wait(0.001):
            live.write({"save.tmp": caller(f"v{written[0] + 1}") + padding})
            os.replace(live.root / "save.tmp", live.root / "busy.py")
            written[0] += 1

    writer = threading.Thread(target=rewrite)
    writer.start()
    try:
        eventually(lambda: written[0] >= 0)
        for _ in range(5):
            before = written[0]
            [found] = live.callers(PEEL) - {BAKE}
            assert int(found.removeprefix("busy.py::v")) >= before
    finally:
        stop.set()
        writer.join()


def test_a_file_that_hangs_its_parser_blocks_only_its_own_scope_and_only_until_it_changes(orchard):
    orchard.write({"juice.py": caller() + HANGS_THE_PARSER, "shed/broom.py": "def sweep():\n    return 1\n"})
    assert (lag(orchard), orchard.callers(SWEEP)) == (["juice.py"], set())
    orchard.write({"juice.py": caller()})
    assert orchard.callers(PEEL) == {BAKE, "juice.py::juice"}


def test_an_oversize_file_fails_until_the_limit_is_raised(project):
    live = project({**FILES, "graphd.toml": "max_file_bytes = 500", "big.py": caller() + "#" * 500})
    answer = live.impact(PEEL)
    assert (answer["graph_freshness"], answer["pending_files"], lag(live, SWEEP)) == ("failed", ["big.py"], [])
    assert "max_file_bytes" in answer["recovery_hint"]
    [receipt] = live.call("reindex", paths=["big.py"])["receipts"]
    live.settle()
    assert "500" in live.call("receipt_status", id=receipt["id"])["error"]
    live.write({"graphd.toml": None})
    assert live.callers(PEEL) == {BAKE, "big.py::juice"}


@pytest.mark.parametrize("path", ["shed/broom.py", "shed"])
def test_what_cannot_be_read_fails_every_answer_until_it_can(project, watcher_env, path):
    live = project(FILES, start=False, env=watcher_env).start(under=AS_A_USER)
    (live.root / path).chmod(0)
    try:
        assert [row["path"] for row in live.settle()["failed"]] == [path]
        answer = live.impact(PEEL)
        assert (answer["pending_files"], "make it readable" in answer["recovery_hint"]) == ([path], True)
    finally:
        (live.root / path).chmod(0o755)
    assert live.callers(PEEL) == {BAKE}


def test_events_that_the_kernel_dropped_are_made_up_for(orchard):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    orchard.process.send_signal(signal.SIGSTOP)
    try:
        for number in range(room + 1):
            os.utime(orchard.root / ("orchard/pie.py", "shed/broom.py")[number % 2])
        orchard.write({"new/juice.py": caller(), "orchard/pie.py": None})
    finally:
        orchard.process.send_signal(signal.SIGCONT)
    assert orchard.callers(PEEL) == {"new/juice.py::juice"}


def test_a_broken_config_fails_every_answer_and_names_the_key(orchard):
    orchard.write({"graphd.toml": "exclued = []"})
    answer = orchard.impact(SWEEP)
    assert (answer["graph_freshness"], answer["pending_files"]) == ("failed", ["graphd.toml"])
    assert "exclued" in answer["recovery_hint"]
    assert [row["path"] for row in orchard.call("status")["failed"]] == ["graphd.toml"]
    orchard.write({"graphd.toml": 'exclude = ["pie.py"]'})
    assert orchard.callers(PEEL) == set()


def test_reindex_takes_directories_and_refuses_what_is_not_held(orchard):
    before = orchard.call("status")["generation"]
    receipts = orchard.call("reindex", paths=[str(orchard.root / "shed")])["receipts"]
    assert [(each["path"], each["state"]) for each in receipts] == [("shed/broom.py", "pending")]
    assert orchard.settle()["generation"] == before + 1
    assert orchard.call("receipt_status", id=receipts[0]["id"])["state"] == "published"
    assert len(orchard.call("reindex")["receipts"]) == len(FILES)
    with pytest.raises(GraphdError, match=r"bad_request: .*shed/none.py"):
        orchard.call("reindex", paths=["shed", "shed/none.py"])


def test_a_diff_follows_files_of_every_kind_wherever_they_are(project, watcher_env):
    live = project(
        {**FILES, "graphd.toml": 'exclude = ["attic/"]', "attic/old.py": "", "notes.txt": ""}, env=watcher_env
    )
    expected = []
    for path in ("notes.txt", "attic/old.py", "new/deep/file.txt", "new/deep/more.py", "orchard/fruit.py"):
        assert live.fresh("detect_changes")["changed_files"] == sorted(expected)
        live.write({path: "x = 1\n"})
        expected.append(path)
    answer = live.fresh("detect_changes")
    assert answer["unindexed_files"] == ["attic/old.py", "new/deep/file.txt", "notes.txt"]
    assert dependents(answer) >= {BAKE}
    live.write({".git/info/exclude": "new/\n"})
    assert live.fresh("detect_changes")["changed_files"] == ["attic/old.py", "notes.txt", "orchard/fruit.py"]


def test_a_side_of_the_diff_that_has_no_facts_fails_the_answer(project):
    live = project({"graphd.toml": "max_file_bytes = 100", "a.py": "def gone(): ...\n" + "#" * 100})
    live.write({"a.py": ""})
    live.settle()
    answer = live.call("detect_changes")
    assert (answer["graph_freshness"], answer["pending_files"]) == ("failed", ["a.py"])


def test_random_changes_leave_the_daemon_equal_to_a_new_one(project, tmp_path, watcher_env):
    rng, live = random.Random(7), project(env=watcher_env)
    folders, modules, names = ["p", "q", "p/r"], ["a", "b", "__init__"], ["f", "g", "h"]

    def source():
        origin = f"{rng.choice(folders)}.{rng.choice(modules[:2])}".replace("/", ".")
        own, used = rng.sample(names, 2)
        return f"from {origin} import {rng.choice([used, '*'])}\n\ndef {own}():\n    {used}()\n"

    def folder():
        return live.root / rng.choice(folders)

    steps = [
        *[lambda: live.write({f"{rng.choice(folders)}/{rng.choice(modules)}.py": source()})] * 8,
        lambda: (folder() / f"{rng.choice(modules)}.py").unlink(),
        lambda: folder().rename(rng.choice([folder(), tmp_path / "away"])),
        lambda: (tmp_path / "away").rename(folder()),
        lambda: shutil.rmtree(live.root / "p/r"),
        lambda: live.write({".gitignore": rng.choice(["", "", "r/", "b.py"])}),
        lambda: live.call(rng.choice(["pause", "resume"])),
        live.commit,
        lambda: live.git("reset", "-q", "--hard"),
    ]
    for _ in range(3):
        for _ in range(50):
            with contextlib.suppress(OSError):
                rng.choice(steps)()
            if rng.random() < 0.3:
                live.impact(rng.choice(names), wait_deadline=from_now(0))
        live.call("resume")
        new = project(root=live.root, git=False)
        ours, theirs = live.fresh("export_graph"), new.fresh("export_graph")
        assert ours["symbols"] and (ours["symbols"], ours["edges"]) == (theirs["symbols"], theirs["edges"])
        assert live.fresh("detect_changes")["changed_symbols"] == new.fresh("detect_changes")["changed_symbols"]
        new.stop()


def test_a_follow_up_is_about_the_moment_of_the_last_query(project):
    live = project(FILES, env={"GRAPHD_WATCHER": "scan"})
    live.write({"orchard/juice.py": caller()})
    connection = live.connect()

    def changed(**params):
        answer = connection.call("detect_changes", require_fresh=True, **params)
        return answer["changed_files"]

    assert changed(follow_up=True) == ["orchard/juice.py"]  # with no query before it, it is like any other
    live.write({"orchard/jam.py": caller()})
    assert changed(follow_up=True) == ["orchard/juice.py"]
    assert changed(follow_up=True, scope="staged") == []
    assert changed() == changed(follow_up=True) == ["orchard/jam.py", "orchard/juice.py"]
