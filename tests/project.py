"""A real folder with real git, a private GRAPHD_HOME, and the daemon that serves it."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import msgpack

from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations

PATIENCE_SECONDS = 60

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Tester" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "tester@example.com" for who in ("AUTHOR", "COMMITTER")},
}


def from_now(seconds):
    """A value for `wait_deadline`."""
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def eventually(check):
    """Polls until `check` gives something true, and returns it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def _is_being_started(root):
    """A hook leaves a `graphd start` behind, which may not have come to the daemon yet."""
    wanted = b"\0start\0--root\0%s\0" % os.fsencode(os.path.realpath(root))
    for listing in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if wanted in listing.read_bytes():
                return True
    return False


def dependents(answer, depth=1):
    return {entry["id"] for entry in answer["by_depth"].get(str(depth), ())}


class Connection:
    """A bare MessagePack-RPC connection, which can have several requests under way."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE_SECONDS)
        try:
            self.socket.connect(str(path))
        except OSError:
            self.socket.close()
            raise
        self._messages = msgpack.Unpacker(max_buffer_size=0)
        self._last_id = 0

    def send(self, method, **params):
        self._last_id += 1
        self.socket.sendall(msgpack.packb([0, self._last_id, method, [params]]))
        return self._last_id

    def receive(self):
        """The next message, whole."""
        for message in self._messages:
            return message
        while chunk := self.socket.recv(1 << 20):
            self._messages.feed(chunk)
            for message in self._messages:
                return message
        raise ConnectionError("the daemon hung up")

    def call(self, method, **params):
        self.send(method, **params)
        _, _, error, result = self.receive()
        if error:
            raise GraphdError.parse(error)
        return result

    def close(self):
        self.socket.close()


class Project:
    def __init__(self, root, home, env=None):
        self.root, self.home = Path(root), Path(home)
        self.root.mkdir(parents=True, exist_ok=True)
        self.env = {**os.environ, **GIT_ENVIRONMENT, "GRAPHD_HOME": str(home), **(env or {})}
        self.process = None
        self._connections = []

    def write(self, files):
        """Writes {path: text or bytes}. None deletes the file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def git(self, *args):
        done = self._run(["git", *args])
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, message="Change things"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def run(self, *args, stdin=""):
        """Runs the `graphd` command in the root."""
        return self._run([sys.executable, "-P", "-m", "graphd", *args], stdin)

    def _run(self, command, stdin=""):
        return subprocess.run(
            command, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )

    @property
    def locations(self):
        with patch.dict(os.environ, self.env):
            return Locations(self.root)

    @property
    def daemon_command(self):
        return [sys.executable, "-P", "-m", "graphd.daemon", "--root", str(self.root)]

    def start(self, settle=True, under=()):
        """Starts the daemon as a child of the test, which then shows its log if it fails."""
        self.process = subprocess.Popen([*under, *self.daemon_command], env=self.env, cwd="/")

        def accepts():
            assert self.process.poll() is None, "the daemon exited"
            with suppress(OSError):
                return self.connect()

        eventually(accepts)
        if settle:
            self.settle()
        return self

    def connect(self):
        self._connections.append(Connection(self.locations.socket))
        return self._connections[-1]

    def call(self, method, **params):
        """Asks the running daemon, whoever started it."""
        connection = self._connections[0] if self._connections else self.connect()
        return connection.call(method, **params)

    def fresh(self, method, **params):
        return self.call(method, require_fresh=True, wait_deadline=from_now(PATIENCE_SECONDS / 2), **params)

    def impact(self, *ids, **params):
        return self.call("explain_change_impact", ids=list(ids), **params)

    def callers(self, symbol):
        return dependents(self.fresh("explain_change_impact", ids=[symbol], limit=1000))

    def settle(self):
        """Waits until nothing is pending, and returns the status."""

        def settled():
            status = self.call("status")
            return status if status["ready"] and not status["pending"] else None

        return eventually(settled)

    def stop(self, how=signal.SIGTERM):
        """Ends the daemon, also one that a command started."""
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE_SECONDS)
            self.process = None
        eventually(lambda: not _is_being_started(self.root))
        with suppress(OSError):
            connection = self.connect()
            connection.call("shutdown")
            connection.receive()
        while self._connections:
            self._connections.pop().close()
