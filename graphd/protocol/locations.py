"""Where graphd keeps its state: never under the root, and for its owner's eyes only."""

import contextlib
import errno
import hashlib
import os
import stat
import sys
from pathlib import Path

from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import MAX_SOCKET_PATH_BYTES

# Agents start their tools with a trimmed environment. So that they find the daemon that a shell started, the
# socket's path depends on GRAPHD_HOME and the home directory alone: not on TMPDIR or any XDG variable.
STATE_HOME = "~/Library/Application Support/graphd" if sys.platform == "darwin" else "~/.local/state/graphd"
SHORT_SOCKET_PARENT = Path("/tmp")
REFUSALS = (errno.EPERM, errno.EACCES, errno.EROFS)
"""How a sandbox or a read-only disk says no."""


def graphd_home() -> Path | None:
    """The folder that GRAPHD_HOME names, if it is set."""
    home = os.environ.get("GRAPHD_HOME")
    return _resolve(home) if home else None


def state_home() -> Path:
    return graphd_home() or _resolve(STATE_HOME)


class Locations:
    """The state files of the daemon that serves `root`."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(os.path.realpath(root))
        self._home = graphd_home()
        self.state = state_home() / "roots" / digest(self.root)
        self.lock = self.state / "daemon.lock"
        self.log = self.state / "daemon.log"
        self.socket = self.state / "socket"
        if len(os.fsencode(self.socket)) > MAX_SOCKET_PATH_BYTES:
            self.socket = SHORT_SOCKET_PARENT / f"graphd-{os.getuid()}" / digest(self.state)

    @property
    def cache(self) -> Path:
        """The fact cache's file, which all roots share."""
        if self._home:
            return self._home / "cache" / "facts.sqlite"
        import platformdirs  # slow to import, and only the daemon comes here

        return platformdirs.user_cache_path("graphd") / "facts.sqlite"

    def prepare(self) -> None:
        """Make the folders, owner-only."""
        try:
            for folder in (self.state, self.socket.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if _own_folder_mode(folder) != 0o700:
                    folder.chmod(0o700)
        except OSError as error:
            raise GraphdError(
                "unavailable",
                f"cannot make {error.filename} ({error.strerror}); set GRAPHD_HOME to a folder that you can write to",
            ) from error
        with contextlib.suppress(OSError):  # the daemon can go without a cache
            self.cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    def socket_is_private(self) -> bool:
        """Whether the socket's folder exists and is closed to others. Raises if it is someone else's."""
        try:
            return not _own_folder_mode(self.socket.parent) & 0o022
        except OSError:
            return False


def digest(name: str | os.PathLike[str]) -> str:
    """A short file name that stands for `name`."""
    return hashlib.sha256(os.fspath(name).encode(errors="surrogatepass")).hexdigest()[:16]


def _resolve(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _own_folder_mode(folder: Path) -> int:
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid():
        raise GraphdError(
            "unavailable",
            f"{folder} is not a directory that you own; remove it, or set GRAPHD_HOME to a short path of your own",
        )
    return stat.S_IMODE(status.st_mode)
