import contextlib
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import msgpack
import pytest

from graphd import __version__
from graphd.client.connection import Connection
from graphd.frontends.hook import briefings
from graphd.frontends.hook.dialects import read_event
from graphd.frontends.hook.ledger import Ledger
from graphd.frontends.hook.memory import MAX_ENTRIES, MAX_RECORDS, Memory, Visit
from tests.frontends.bank import BANK, HIGHER_FEE, RENAMED_FEE
from tests.project import eventually


def hook(made, name, session="one", **fields):
    event = {"hook_event_name": name, "session_id": session, "cwd": str(made.root / "bank"), **fields}
    done = made.run("hook", stdin=json.dumps(event))
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def edited(made, path, **fields):
    return hook(made, "PostToolUse", **{"tool_name": "Edit", "tool_input": {"file_path": path}, **fields})


def in_time(ask):
    """On a busy machine the hook rightly gives up, so ask until the daemon was heard."""
    return eventually(lambda: not re.search(" in time|as of an earlier", briefing := ask()) and briefing)


def test_a_briefing_starts_with_what_the_edit_broke(project):
    bank = project(BANK)
    bank.write(RENAMED_FEE)
    bank.settle()
    lines = in_time(lambda: edited(bank, "fees.py")).splitlines()
    assert lines[0] == "relations: fresh (0 files)"
    assert lines[1] == "broken uses, to fix first" and lines[4].startswith("    bank/transfer.py:5 send  return ")


def test_stop_tells_of_dead_code_once_to_each_session(project):
    bank = project(BANK)
    bank.write({"bank/fees.py": HIGHER_FEE["bank/fees.py"] + "\n\ndef _unused():\n    pass\n"})
    bank.settle()
    assert hook(bank, "Stop", stop_hook_active=True) == ""
    sessions = []

    def in_a_new_session():
        sessions.append(f"../../{len(sessions)}")
        return hook(bank, "Stop", sessions[-1])

    for _ in range(2):
        assert "dead code: bank/fees.py::_unused" in in_time(in_a_new_session)
        assert hook(bank, "Stop", sessions[-1]) == ""


def test_a_file_that_has_gone_without_a_trace_gets_no_briefing(project):
    bank = project(BANK)
    assert eventually(lambda: edited(bank, "bank/scratch.py") == "")


def test_a_lagging_graph_gives_no_diagnostics(project):
    bank = project(BANK)
    bank.call("pause")
    bank.write(RENAMED_FEE)
    assert in_time(lambda: hook(bank, "Stop")) == "relations: pending (1 files)\nchanged files: bank/fees.py"


def test_a_frozen_daemon_is_mentioned_only_to_a_session_that_wrote(project):
    bank = project(BANK)
    bank.process.send_signal(signal.SIGSTOP)
    try:
        assert edited(bank, "fees.py", tool_name="Read") == edited(bank, "/elsewhere.py") == hook(bank, "Stop") == ""
        edited(bank, "fees.py")
        edited(bank, str(bank.root / "bank/transfer.py"))
        assert hook(bank, "Stop").endswith("bank/transfer.py, bank/fees.py")
    finally:
        bank.process.send_signal(signal.SIGCONT)


def test_a_missing_daemon_is_started_for_next_time(project):
    bank = project(BANK, start=False)
    assert edited(bank, "fees.py").startswith("relations: pending")
    assert eventually(lambda: json.loads(bank.run("status", "--format", "json").stdout)["running"])


def test_outside_git_it_is_silent_and_starts_nothing(project):
    bank = project(BANK, git=False, start=False)
    assert edited(bank, "fees.py") == "" and not bank.home.exists()


@pytest.mark.parametrize(
    "stdin",
    ["", "{", "[]", '{"hook_event_name": "Stop", "cwd": 5}', '{"hook_event_name": "PostToolUse", "tool_input": 1}'],
)
def test_bad_input_never_fails_the_agent(project, stdin):
    done = project(start=False).run("hook", stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "") and "Traceback" not in done.stderr


def test_neither_an_open_stdin_nor_a_wrong_flag_blocks_the_agent(project):
    bank = project(start=False)
    assert bank.run("hook", "--wrong").returncode == 0
    with subprocess.Popen([sys.executable, "-m", "graphd", "hook"], env=bank.env, stdin=subprocess.PIPE) as process:
        assert process.wait(20) == 0


def test_session_state_is_bounded_pruned_and_survives_damage(tmp_path):
    folder = tmp_path / "sessions"
    memory = Memory(folder / "mine", Visit)
    with memory.edit() as visit:
        visit.owed = [f"{number}.py" for number in range(MAX_ENTRIES + 5)]
    assert len(memory.read().owed) == MAX_ENTRIES and memory.read().owed[-1] == f"{MAX_ENTRIES + 4}.py"
    os.utime(folder / "mine", (0, 0))
    for number in range(MAX_RECORDS + 5):
        with Memory(folder / str(number), Visit).edit():
            pass
    assert len(list(folder.iterdir())) == MAX_RECORDS and memory.read().owed == []
    for damage in (b"\xff junk" * 99, b"[]", b'{"owed": 5}'):
        (folder / "mine").write_bytes(damage)
        with memory.edit() as visit:
            visit.owed.append("line\nbreak.py")
        assert memory.read().owed == ["line\nbreak.py"]


def test_a_slow_query_is_left_running_after_the_hook_has_gone(project):
    bank = project(BANK, start=False)
    bank.locations.prepare()
    with (
        socket.create_server(str(bank.locations.socket), family=socket.AF_UNIX) as server,
        ThreadPoolExecutor() as pool,
    ):
        server.settimeout(20)

        def was_asked():
            briefing = pool.submit(edited, bank, "fees.py", session=os.urandom(8).hex())
            with server.accept()[0] as peer, contextlib.suppress(ConnectionError):
                peer.recv(1024)
                peer.sendall(msgpack.packb([1, 1, None, {"version": __version__}]))
                asked = b"detect_changes" in peer.recv(1024)
                assert "could not check" in briefing.result()
                if asked:
                    assert select.select([peer], [], [], 0)[0] == []  # a closed line would be readable
                return asked
            return False

        eventually(was_asked)


def test_a_stop_names_what_a_command_changed_even_if_that_is_too_much_to_check(project, monkeypatch):
    bank = project(BANK)
    bank.write(RENAMED_FEE)
    bank.settle()
    monkeypatch.setenv("GRAPHD_HOME", str(bank.home))
    call, is_the_child = Connection.call, False

    def slow(connection, method, params, timeout):
        """Only the hook's child gets an answer, and only without dependents."""
        if method == "detect_changes" and not (is_the_child and params.get("dependents") is False):
            raise TimeoutError
        return call(connection, method, params, 60)

    def brief(name):
        event = read_event({"hook_event_name": name, "session_id": "one", "cwd": str(bank.root), "tool_name": "Bash"})
        return briefings.brief(Ledger(bank.root, event, 0), [], time.monotonic() + 60)

    children = []
    monkeypatch.setattr(Connection, "call", slow)
    monkeypatch.setattr(Connection, "listen", lambda connection, timeout: None)
    monkeypatch.setattr(briefings, "in_background", children.append)
    assert brief("PostToolUse") == ""
    is_the_child = True
    children.pop()()
    is_the_child = False
    assert brief("Stop").endswith("in a later hook: bank/fees.py")
