"""What the hook remembers of an agent's session. Losing it costs at most a repeated briefing."""

import contextlib
import os
import time
from pathlib import Path

from graphd.protocol.locations import Locations, digest

MAX_ENTRIES = 500  # in one journal
MAX_JOURNALS = 200  # for one root
MAX_AGE_SECONDS = 7 * 24 * 3600


class Session:
    def __init__(self, locations: Locations, session_id: str) -> None:
        folder = locations.state / "sessions"
        self.written = Journal(folder / f"{digest(session_id)}.written")
        self._told = Journal(folder / f"{digest(session_id)}.told")

    def is_news(self, briefing: str) -> bool:
        """True the first time that this session is given `briefing`."""
        return self._told.add(digest(briefing))


class Journal:
    """A bounded set of strings in a file. It is appended to, because an agent runs hooks side by side."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def entries(self) -> list[str]:
        """Oldest first. An entry follows a NUL and ends in one, so damage ahead of it is not mistaken for one."""
        try:
            return list(dict.fromkeys(filter(None, os.fsdecode(self._file.read_bytes()).split("\0")[1:-1])))
        except OSError:
            return []

    def add(self, entry: str) -> bool:
        """False if it was there already."""
        entries = self.entries()
        if entry in entries:
            return False
        with contextlib.suppress(OSError):
            if not entries:
                self._make_room()
            rewrite = len(entries) >= MAX_ENTRIES
            kept = entries[-MAX_ENTRIES // 2 :] if rewrite else []
            with open(self._file, "wb" if rewrite else "ab") as file:
                file.write(b"".join(b"\0" + os.fsencode(text) + b"\0" for text in (*kept, entry)))
        return True

    def _make_room(self) -> None:
        folder = self._file.parent
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        oldest_kept = time.time() - MAX_AGE_SECONDS
        with contextlib.suppress(FileNotFoundError):  # another hook is pruning too
            journals = sorted(((file.stat().st_mtime, file) for file in folder.iterdir()), reverse=True)
            for rank, (modified, file) in enumerate(journals, start=1):
                if rank >= MAX_JOURNALS or modified < oldest_kept:
                    file.unlink()
