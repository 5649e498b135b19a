import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgpack
import pytest

from graphd import Client, GraphdError, __version__
from graphd.client.connection import Connection
from tests.frontends.bank import BANK
from tests.project import eventually


@pytest.fixture
def bank(project, monkeypatch):
    made = project(BANK, start=False)
    monkeypatch.setenv("GRAPHD_HOME", str(made.home))
    return made


def pid_of(root):
    with Client(root) as client:
        return client.call("status")["pid"]


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import graphd; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["graphd"]


def test_racing_clients_start_one_daemon(bank):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(pid_of, [bank.root] * 8))) == 1


def test_a_client_outlives_its_daemon_and_damaged_state(bank):
    with Client(bank.root) as client:
        first = client.call("status")["pid"]
        os.kill(first, signal.SIGKILL)
        eventually(lambda: subprocess.run(["ps", "-p", str(first)], capture_output=True).returncode)
        bank.locations.socket.unlink()
        for file in (bank.locations.socket, *bank.locations.state.iterdir()):
            file.write_bytes(b"\xff junk")
        assert client.call("status")["pid"] != first


def test_a_daemon_of_another_version_is_replaced_and_never_asked(bank):
    older = "import graphd, runpy; graphd.__version__ = '0.0.1'; runpy.run_module('graphd.daemon', run_name='__main__')"
    with subprocess.Popen([sys.executable, "-c", older, "--root", str(bank.root)]) as old:
        try:
            eventually(bank.locations.socket.exists)
            with pytest.raises(GraphdError, match=r"^unavailable: .*graphd start"):
                Client(bank.root, start=False).call("status")
            with Client(bank.root) as client:
                assert client.call("status")["version"] == __version__
            assert old.wait(10) == 0
        finally:
            old.kill()


def test_a_daemon_that_cannot_start_gives_its_reason(bank):
    bank.write({"graphd.toml": "exclde = []\n"})
    with pytest.raises(GraphdError, match=r"^unavailable: .*graphd\.toml.*exclde"):
        pid_of(bank.root)


def test_errors_and_timeouts_leave_the_client_usable(bank):
    pid = bank.start().process.pid
    with Client(bank.root, timeout=1) as client:
        for params in ({"ids": object()}, {"ids": "x" * (17 << 20)}, {"idz": []}):
            with pytest.raises(GraphdError, match=r"^bad_request: "):
                client.call("explain_change_impact", **params)
        os.kill(pid, signal.SIGSTOP)
        try:
            with pytest.raises(GraphdError, match=r"^timeout: "):
                client.call("status")
        finally:
            os.kill(pid, signal.SIGCONT)
        assert client.call("status")["pid"] == pid


def test_notifications_are_handed_on_during_and_between_calls(bank):
    bank.locations.prepare()
    heard = []
    with socket.create_server(str(bank.locations.socket), family=socket.AF_UNIX) as server:
        connection = Connection.open(bank.locations, 5)
        with closing(connection), server.accept()[0] as peer:
            connection.on_notification = lambda method, params: heard.append(method)
            peer.sendall(b"".join(map(msgpack.packb, ([2, "during", []], [1, 1, None, "done"], [2, "after", []]))))
            assert connection.call("ping", {}, 5) == "done"
            connection.listen(5)
    assert heard == ["during", "after"]


def test_a_client_sends_its_overlays_to_the_next_daemon(bank):
    with Client(bank.root) as client:
        for name in ("kept", "dropped"):
            client.call("set_overlay", path=f"{name}.py", text=f"def unsaved_{name}(): ...\n")
        client.call("drop_overlay", path="./dropped.py")
        assert bank.run("stop").returncode == 0
        found = client.call("find_symbols", query="unsaved", require_fresh=True)["symbols"]
    assert [each["id"] for each in found] == ["kept.py::unsaved_kept"]
