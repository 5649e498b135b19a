"""Starting and stopping a root's daemon. Imported only when one of the two is needed."""

import contextlib
import fcntl
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from graphd.client.connection import Connection
from graphd.client.sandbox import Barred, barred_if_refused, try_a_socket
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import REFUSALS, Locations, graphd_home

PATIENCE_SECONDS = 30.0
POLL_SECONDS = 0.01


def python_command(module: str, *arguments: str) -> list[str]:
    """-P keeps the working directory, which may be an untrusted repository, off the import path."""
    return [sys.executable, "-P", "-m", module, *arguments]


def environment() -> dict[str, str]:
    """Ours, but safe to use from another working directory."""
    home = graphd_home()
    return {**os.environ, "GRAPHD_HOME": str(home)} if home else dict(os.environ)


def spawn(command: list[str], output: IO[bytes] | int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    """Run `command` in a session of its own, holding none of our pipes and not our working directory."""
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        cwd="/",
        env=environment(),
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # a long-lived caller must not collect zombies
    return process


def is_listening(locations: Locations) -> bool:
    try:
        Connection.open(locations, PATIENCE_SECONDS).close()
    except (ConnectionError, Barred):
        return False
    return True


def is_alive(locations: Locations) -> bool:
    """Whether a daemon holds the root's lock. This needs no socket and writes nothing."""
    try:
        with open(locations.lock, "rb") as file:
            return not _try_lock(file, fcntl.LOCK_SH)
    except (FileNotFoundError, PermissionError):
        return False


def start_in_background(root: Path) -> None:
    """Have another process start or replace the daemon, and do not wait for it."""
    spawn(python_command("graphd", "start", "--root", str(root)))


@contextlib.contextmanager
def turn_to_start(locations: Locations) -> Iterator[None]:
    """Lets one client at a time start or replace the daemon. The others then find it running. Raises Barred."""
    with barred_if_refused(f"{locations.state} cannot be written", locations):
        try:
            locations.prepare()
        except GraphdError as error:
            if isinstance(error.__cause__, OSError) and error.__cause__.errno in REFUSALS:
                raise error.__cause__ from None
            raise
        lock = open(locations.state / "start.lock", "ab")  # noqa: SIM115
    with lock:
        for _ in _polls(f"another command has been starting the daemon for too long; see {locations.log}"):
            if _try_lock(lock):
                break
        yield


def start(locations: Locations) -> Connection:
    """Start the daemon and connect to it. Call this within `turn_to_start`."""
    try_a_socket(locations)
    command = python_command("graphd.daemon", "--root", str(locations.root), "--background")
    process = None
    with open(locations.state / "start.log", "w+b") as output:
        for _ in _polls(f"the daemon did not open its socket in time; see {locations.log}"):
            with contextlib.suppress(ConnectionError):
                return Connection.open(locations, PATIENCE_SECONDS)
            if process and process.returncode:
                output.seek(0)
                last_line = output.read().decode(errors="replace").strip().rpartition("\n")[2]
                reason = last_line.removeprefix("graphd: ") or f"exit status {process.returncode}; see {locations.log}"
                raise GraphdError("unavailable", f"the daemon could not start: {reason}")
            # Status 0 means that another daemon held the lock; it may have been on its way out.
            if process is None or (process.returncode == 0 and not is_alive(locations)):
                process = spawn(command, output)
    raise AssertionError("the polls end by raising")


def stop(locations: Locations) -> bool:
    """Shut down the daemon, whatever its version, and wait until it has gone. False if none was running."""
    try:
        connection = Connection.open(locations, PATIENCE_SECONDS)
    except ConnectionError:
        return False
    pid = None
    with contextlib.closing(connection), contextlib.suppress(ConnectionError):
        try:
            with contextlib.suppress(GraphdError):
                pid = connection.call("ping", {}, PATIENCE_SECONDS)["pid"]
            connection.call("shutdown", {}, PATIENCE_SECONDS)
        except TimeoutError:
            raise GraphdError("timeout", f"the daemon does not answer; {_kill_advice(locations)}") from None
    for _ in _polls(f"the daemon did not exit; {_kill_advice(locations)}"):
        if not (_is_running(pid) if pid else is_alive(locations)):
            break
    return True


def _kill_advice(locations: Locations) -> str:
    return f"kill the process `graphd.daemon --root {locations.root}`"


def _polls(complaint: str) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(POLL_SECONDS)
    raise GraphdError("timeout", complaint)


def _try_lock(file: IO[bytes], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_running(pid: int) -> bool:
    """A zombie has gone: in a container, nobody may ever collect it."""
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    with contextlib.suppress(OSError):
        return not Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
    return True
