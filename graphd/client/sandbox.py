"""Telling a sandbox that bars the way to the daemon from a daemon that is not running, and what to do about it."""

import errno
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import REFUSALS, Locations

# By the variable that each host sets for its commands.
_SETTINGS = {
    "CLAUDECODE": (
        "in Claude Code, add the folders to sandbox.filesystem.allowWrite, and "
        + (
            "the first to sandbox.network.allowUnixSockets"
            if sys.platform == "darwin"
            else "set sandbox.network.allowAllUnixSockets"
        )
    ),
    "CODEX_SANDBOX_NETWORK_DISABLED": (
        "in Codex, add the folders to sandbox_workspace_write.writable_roots, "
        "and set sandbox_workspace_write.network_access"
    ),
    "GEMINI_CLI": "in Gemini CLI, add the folders to tools.sandboxAllowedPaths, and set tools.sandboxNetworkAccess",
}


class Barred(GraphdError):
    """This process may not reach a daemon, or may not start one. One may be running all the same."""

    def __init__(self, obstacle: str, locations: Locations) -> None:
        self.obstacle = obstacle
        self._locations = locations
        super().__init__("unavailable", f"{obstacle}, so no daemon can be reached from here; queries work without one")

    @property
    def remedy(self) -> str:
        folders = f"{self._locations.state.parent.parent} and {self._locations.cache.parent}"
        settings = [text for variable, text in _SETTINGS.items() if variable in os.environ] or _SETTINGS.values()
        return f"allow Unix sockets and writes in {folders}: {'; '.join(settings)}"


@contextmanager
def barred_if_refused(what: str, locations: Locations) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in REFUSALS or error.errno == errno.EAFNOSUPPORT:  # as systemd refuses a kind of socket
            raise Barred(f"{what} ({error.strerror})", locations) from error
        raise


def try_a_socket(locations: Locations) -> None:
    """Raises Barred if a daemon started from here could not listen, or would run on out of our reach."""
    # Beside the real one and just as long, since a sandbox may go by the folder.
    path = locations.socket.with_name(f"_{locations.socket.name[1:]}")
    with barred_if_refused(f"{path.parent} cannot be written", locations):
        path.unlink(missing_ok=True)
    try:
        with (
            barred_if_refused("Unix sockets are refused", locations),
            socket.socket(socket.AF_UNIX) as listener,
            socket.socket(socket.AF_UNIX) as caller,
        ):
            listener.bind(str(path))
            listener.listen()
            caller.connect(str(path))
            listener.accept()[0].close()
    finally:
        with suppress(OSError):
            path.unlink()
