"""Where no daemon can be reached, a root is served by a child of this process, and for no longer than it lives.

The child's standard input is one of a pair of sockets, which have no address and which sandboxes allow. Each connection
is another pair, with one end handed over through the first.
"""

import atexit
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from graphd.client import lifecycle
from graphd.client.connection import Connection
from graphd.client.sandbox import Barred
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations

_EXIT_SECONDS = 10.0


class _Server:
    def __init__(self, root: Path) -> None:
        self._line, their_end = socket.socketpair()
        self._line.settimeout(lifecycle.PATIENCE_SECONDS)
        with their_end:
            self._process = subprocess.Popen(
                lifecycle.python_command("graphd.daemon", "--root", str(root), "--private"),
                stdin=their_end.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=lifecycle.environment(),
                start_new_session=True,  # Ctrl-C is for the client
            )

    def connect(self) -> Connection:
        """Raises ConnectionError if the child has gone, and GraphdError if it says why."""
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                with suppress(BrokenPipeError):  # its last words can still be read
                    socket.send_fds(self._line, [b"?"], [theirs.fileno()])
                reply = self._line.recv(1 << 16)
            if reply == b"\0":
                return Connection(ours)
            if reply:
                raise GraphdError("unavailable", f"the daemon could not start: {reply.decode(errors='replace')}")
            raise ConnectionResetError("the private server has gone")
        except BaseException:
            ours.close()
            raise

    def end(self) -> None:
        """Let it save what it has parsed, and see it gone."""
        self._line.close()
        self._process.terminate()  # a fork of this process may hold the line open
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


_servers: dict[Path, _Server] = {}
_lock = threading.Lock()
_has_explained = False


def connect_if_running(locations: Locations) -> Connection | None:
    with _lock, suppress(ConnectionError):
        if locations.root in _servers:
            return _connect(locations.root)
    return None


def connect(locations: Locations, barred: Barred) -> Connection:
    global _has_explained
    with _lock:
        if not _has_explained:
            _has_explained = True
            notice = f"graphd: {barred.obstacle}, so this runs without the daemon. For fast answers, {barred.remedy}\n"
            with suppress(OSError):
                os.write(2, notice.encode(sys.getfilesystemencoding(), "backslashreplace"))
        if locations.root not in _servers:
            _servers[locations.root] = _Server(locations.root)
        return _connect(locations.root)


def _connect(root: Path) -> Connection:
    try:
        return _servers[root].connect()
    except BaseException:
        _servers.pop(root).end()
        raise


@atexit.register
def _end_all() -> None:
    while _servers:
        _servers.popitem()[1].end()


os.register_at_fork(after_in_child=_servers.clear)  # they are the parent's
