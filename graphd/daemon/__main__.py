"""`python -m graphd.daemon`. The lock comes before the slow imports, so that a second daemon exits at once."""

import argparse
import contextlib
import fcntl
import gc
import logging
import logging.handlers
import os
import resource
import sys

from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations
from graphd.protocol.root import find_root

IDLE_SECONDS = 4 * 3600.0
MAX_LOG_BYTES = 1024 * 1024
_OPEN_FILES = 4096


class _LogFile(logging.handlers.RotatingFileHandler):
    """Also takes the standard streams, so that a crash leaves its trace and no pipe is kept open."""

    def take_streams(self) -> None:
        assert self.stream is not None
        for descriptor in (1, 2):
            os.dup2(self.stream.fileno(), descriptor)

    def doRollover(self) -> None:
        super().doRollover()
        self.take_streams()


def main() -> int:
    gc.disable()  # `garbage` takes over, and loading modules leaves none
    parser = argparse.ArgumentParser(prog="python -m graphd.daemon")
    parser.add_argument("--root", required=True)
    parser.add_argument("--background", action="store_true", help="log to a file, and exit when unused")
    parser.add_argument("--idle-seconds", type=float, default=IDLE_SECONDS, help="how long that takes")
    parser.add_argument("--private", action="store_true", help="serve only the parent, through standard input")
    options = parser.parse_args()
    if options.private:
        return _serve_the_parent(Locations(options.root))
    try:
        locations = Locations(find_root(options.root))
        locations.prepare()
        os.chdir("/")
        # The descriptor is never closed: the lock ends with the process, however that ends.
        fcntl.flock(os.open(locations.lock, os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_EX | fcntl.LOCK_NB)
        return _serve(locations, options.background, options.idle_seconds)
    except BlockingIOError:
        print(f"a daemon already serves {options.root}", file=sys.stderr)
        return 0
    except GraphdError as error:
        print(error.message, file=sys.stderr)
    except OSError as error:
        print(f"the daemon cannot start: {error}; set GRAPHD_HOME to a folder that you can write to", file=sys.stderr)
    return 1


def _serve_the_parent(locations: Locations) -> int:
    """It takes no lock and keeps no log. Errors go to the parent's stderr."""
    import anyio

    from graphd.daemon.entrances import from_the_parent
    from graphd.daemon.lifetime import live
    from graphd.protocol.loop import PipeWokenLoop
    from graphd.workspace.config import ConfigError

    logging.basicConfig(level=logging.ERROR, format="graphd: %(message)s")
    options = {"loop_factory": PipeWokenLoop}
    try:
        anyio.run(live, locations, from_the_parent, IDLE_SECONDS, lambda: None, backend_options=options)
    except ConfigError as error:
        os.write(0, str(error).encode(errors="backslashreplace"))
        return 1
    return 0


def _serve(locations: Locations, background: bool, idle_seconds: float) -> int:
    import anyio

    from graphd.daemon.entrances import at_the_socket
    from graphd.daemon.lifetime import live
    from graphd.workspace.config import ConfigError

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, _OPEN_FILES if hard < 0 else min(hard, _OPEN_FILES)), hard)
        )

    def start_logging() -> None:
        handler: logging.Handler = logging.StreamHandler()
        if background:
            handler = _LogFile(locations.log, maxBytes=MAX_LOG_BYTES, backupCount=1, errors="backslashreplace")
            handler.take_streams()
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s", handlers=[handler])

    try:
        anyio.run(live, locations, at_the_socket, idle_seconds if background else None, start_logging)
    except ConfigError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    status = main()
    # Everything is saved by now. Freeing the index, or joining a thread that waits on git, would only delay `stop`.
    logging.shutdown()
    os._exit(status)
