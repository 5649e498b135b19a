"""A small file system that holds the cache and the daemon's state, and is full now and then."""

import shutil
from contextlib import suppress
from pathlib import Path

_MAX_BYTES = 256 << 20
_BLOCK = bytes(1 << 16)


class SmallDisk:
    def __init__(self, folder: Path) -> None:
        if shutil.disk_usage(folder).total > _MAX_BYTES:
            raise SystemExit(f"{folder} would be filled, so its file system may have {_MAX_BYTES >> 20} MiB at most")
        self._ballast = folder / "ballast"

    def fill(self) -> None:
        with suppress(OSError), self._ballast.open("ab", buffering=0) as ballast:
            while True:
                ballast.write(_BLOCK)

    def free(self) -> None:
        self._ballast.unlink(missing_ok=True)
