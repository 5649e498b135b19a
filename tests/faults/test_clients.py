"""Clients that go past a limit, do not read, or leave."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import msgpack
import pytest

from graphd import Client
from graphd.daemon.__main__ import MAX_LOG_BYTES
from graphd.daemon.server import MAX_CONNECTIONS, MAX_IN_FLIGHT, MAX_UNSENT_BYTES
from graphd.frontends.lsp.channel import Channel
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


def test_requests_past_the_limit_are_refused_and_those_of_a_client_that_left_are_dropped(stuck):
    live, patient = stuck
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


@pytest.fixture
def stuck(project):
    """A daemon, and the parameters of a query that it never answers."""
    live = project(FILES)
    live.call("pause")
    live.write({"orchard/fruit.py": "def peel(): ...\n"})
    return live, {"ids": PEEL, "require_fresh": True, "wait_deadline": from_now(3600)}


def test_a_query_can_be_cancelled_by_its_own_connection_even_if_that_is_full(stuck):
    live, patient = stuck
    own = live.connect()
    numbers = [own.send("explain_change_impact", **patient) for _ in range(MAX_IN_FLIGHT)]
    assert live.call("cancel", id=numbers[-1]) == {"cancelled": False}
    cancelling = own.send("cancel", id=numbers[-1])
    assert {number: error or result for _, number, error, result in (own.receive(), own.receive())} == {
        cancelling: {"cancelled": True},
        numbers[-1]: "cancelled: the client cancelled this query",
    }
    assert own.call("cancel", id=numbers[-1]) == {"cancelled": False}
    live.call("resume")
    assert [own.receive()[2] for _ in numbers[:-1]] == [None] * (MAX_IN_FLIGHT - 1)


def test_the_language_server_passes_a_cancellation_on(stuck):
    live, patient = stuck

    async def main():
        channel = await Channel.open(live.locations, start=False)
        listening = asyncio.create_task(channel.listen(lambda: None))
        unwanted, wanted = (channel.send("explain_change_impact", **patient) for _ in range(2))
        unwanted.cancel()
        await channel.send("status")
        await channel.send("ping")
        found = [(await channel.send("cancel", id=number))["cancelled"] for number in (1, 2)]
        await asyncio.gather(wanted, return_exceptions=True)
        listening.cancel()
        return found

    assert asyncio.run(main()) == [False, True]


def test_mcp_passes_a_cancellation_on(stuck):
    live, patient = stuck
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [sys.executable, "-P", "-m", "graphd", "mcp", "--root", live.root]
    with subprocess.Popen(command, env=live.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(method, params, **number):
            print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **number}), file=server.stdin)
            server.stdin.flush()

        send("initialize", hello, id=1)
        server.stdout.readline()
        send("notifications/initialized", {})
        send("tools/call", {"name": "explain_change_impact", "arguments": patient}, id=2)
        eventually(lambda: open_sockets(live) == 3)
        send("notifications/cancelled", {"requestId": 2})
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
