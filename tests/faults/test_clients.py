"""Clients that go past a limit, do not read, or leave."""

import os
import re
import socket
from pathlib import Path

import msgpack
import pytest

from graphd import Client
from graphd.daemon.__main__ import MAX_LOG_BYTES
from graphd.daemon.server import MAX_CONNECTIONS, MAX_IN_FLIGHT, MAX_UNSENT_BYTES
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import MAX_REQUEST_BYTES
from tests.daemon.orchard import BAKE, FILES, PEEL
from tests.project import eventually, from_now

REQUESTS = 4 * MAX_IN_FLIGHT


def open_sockets(project):
    return len(re.findall(re.escape(str(project.locations.socket)), Path("/proc/net/unix").read_text()))


def test_a_connection_too_many_is_told_why_and_does_not_replace_the_daemon(project, monkeypatch):
    live = project(FILES)
    monkeypatch.setenv("GRAPHD_HOME", str(live.home))
    others = [live.connect() for _ in range(MAX_CONNECTIONS - 1)]
    others[-1].call("ping")
    with Client(live.root) as client:
        with pytest.raises(GraphdError, match=f"limit of {MAX_CONNECTIONS} connections"):
            client.call("status")
        for other in others:
            other.close()
        eventually(lambda: open_sockets(live) == 2)
        assert client.call("ping")["pid"] == live.process.pid


def test_requests_past_the_limit_are_refused_and_those_of_a_client_that_left_are_dropped(project):
    live = project(FILES)
    live.call("pause")
    live.write({"orchard/fruit.py": "def peel(): ...\n"})
    patient = {"ids": PEEL, "require_fresh": True, "wait_deadline": from_now(3600)}
    leaving, greedy = live.connect(), live.connect()
    leaving.send("explain_change_impact", **patient)
    leaving.socket.shutdown(socket.SHUT_WR)
    numbers = [greedy.send("explain_change_impact", **patient) for _ in range(MAX_IN_FLIGHT + 3)]
    for number in numbers[MAX_IN_FLIGHT:]:
        _, answered, error, _ = greedy.receive()
        assert (answered, f"limit of {MAX_IN_FLIGHT} requests" in error) == (number, True)
    leaving.close()
    greedy.close()
    eventually(lambda: open_sockets(live) == 2)


def test_a_client_that_never_reads_is_dropped_and_one_that_reads_late_is_not(project):
    name = "x" * 100_000
    live = project({**FILES, "wordy.py": "".join(f"def {name}{number}(): ...\n" for number in range(20))})
    late, deaf = live.connect(), live.connect()
    late.socket.sendall(msgpack.packb([0, 1, "ping", [{"format": "json"}]]) * REQUESTS)
    for _ in range(MAX_UNSENT_BYTES // (40 * len(name)) + 4):
        deaf.send("export_graph")
    eventually(lambda: open_sockets(live) == 3)
    assert [late.receive()[2] for _ in range(REQUESTS)] == [None] * REQUESTS
    assert live.callers(PEEL) == {BAKE}


def test_a_small_request_cannot_take_much_memory(project):
    live = project(FILES)
    rows = MAX_REQUEST_BYTES // 1100
    connection = live.connect()
    connection.socket.sendall(
        b"\x94\x00\x01\xa4ping" + msgpack.Packer().pack_array_header(rows) + msgpack.packb([[]] * 1000) * rows
    )
    with pytest.raises(ConnectionError):
        connection.receive()
    peak_kib = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{live.process.pid}/status").read_text())[1])
    assert peak_kib < 300 * 1024


def test_the_log_is_rotated(project):
    live = project(FILES, start=False)
    live.locations.prepare()
    log = live.locations.log
    log.write_text("." * (MAX_LOG_BYTES - 1000))
    log.with_suffix(".log.1").write_text("older")
    assert live.run("start").returncode == 0
    for _ in range(30):
        connection = live.connect()
        connection.socket.sendall(b"hello\n")
        with pytest.raises(ConnectionError):
            connection.receive()
    assert sorted(file.name for file in log.parent.glob("daemon.log*")) == ["daemon.log", "daemon.log.1"]
    assert log.stat().st_size < MAX_LOG_BYTES - 1000 < log.with_suffix(".log.1").stat().st_size <= MAX_LOG_BYTES
    # A crash is reported on standard error, which must follow the log.
    assert os.readlink(f"/proc/{live.connect().call('ping')['pid']}/fd/2") == str(log)
