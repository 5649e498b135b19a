"""What the hook remembers between events. Losing it costs a repeated briefing, or one on someone else's work."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Generic, TypeVar

from graphd.protocol.locations import Locations, digest, state_home

MAX_ENTRIES = 5_000  # in one list of a record
MAX_RECORDS = 200  # in one folder
MAX_AGE_SECONDS = 7 * 24 * 3600
_LOCK_TRIES = 25
_LOCK_PAUSE_SECONDS = 0.002

Versions = dict[str, str]
"""From a path to what `version_of` gave for it."""


# These are plain classes because the hook has no time to import dataclasses.
class Session:
    """Where one session works."""

    def __init__(self) -> None:
        self.started_ns = 0
        """Zero if no `SessionStart` was seen."""
        self.began_in = ""
        self.roots: dict[str, list[str]] = {}
        """By agent, the roots that it wrote in, latest first."""


class Visit:
    """What one session found, did and was told in one root."""

    def __init__(self) -> None:
        self.started_ns = 0
        self.is_surveyed = False
        """Whether `found` has been filled in."""
        self.found: Versions = {}
        self.written: dict[str, list[str]] = {}
        """The files that its tools named, oldest first, each with the agents that wrote it."""
        self.noticed: dict[str, list[str]] = {}
        """The same for files that changed without being named."""
        self.briefed: Versions = {}
        self.owed: list[str] = []
        """Files whose briefing was not ready in time."""
        self.owes_a_look = False
        """Whether a shell command ran whose changes were never listed."""
        self.late_briefing = ""
        self.late_covers: Versions = {}
        self.late_blames: Versions = {}
        """The files in which the late briefing reports faults."""
        self.told: list[str] = []
        """Digests of what it must not be told twice."""


class Writes:
    """What any session's tools wrote in one root."""

    def __init__(self) -> None:
        self.versions: Versions = {}


Record = TypeVar("Record", Session, Visit, Writes)


class Memory(Generic[Record]):
    """One record in a JSON file. It is locked while in use, because an agent runs hooks side by side."""

    def __init__(self, file: Path, kind: type[Record]) -> None:
        self._file = file
        self._kind: type[Record] = kind

    def read(self) -> Record:
        try:
            with open(self._file, "rb") as stream:
                _lock(stream)
                return self._parse(stream.read())
        except OSError:
            return self._kind()

    @contextlib.contextmanager
    def edit(self) -> Iterator[Record]:
        try:
            if not self._file.exists():
                _make_room(self._file.parent)
            descriptor = os.open(self._file, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError:  # a read-only state folder must not cost the briefing
            yield self._kind()
            return
        with open(descriptor, "r+b", buffering=0) as stream:
            _lock(stream)
            record = self._parse(stream.read())
            yield record
            data = json.dumps({name: _bounded(value) for name, value in vars(record).items()}).encode()
            with contextlib.suppress(OSError):
                os.pwrite(descriptor, data, 0)
                stream.truncate(len(data))

    def _parse(self, data: bytes) -> Record:
        record = self._kind()
        with contextlib.suppress(ValueError, AttributeError):  # new, or damaged
            stored = json.loads(data)
            for name, default in vars(record).items():
                if isinstance(stored.get(name), type(default)):
                    setattr(record, name, stored[name])
        return record


def session_memory(session: str) -> Memory[Session]:
    return Memory(state_home() / "sessions" / f"{digest(session)}.json", Session)


def visit_memory(locations: Locations, session: str) -> Memory[Visit]:
    return Memory(locations.state / "sessions" / f"{digest(session)}.json", Visit)


def writes_memory(locations: Locations) -> Memory[Writes]:
    return Memory(locations.state / "sessions" / "writes.json", Writes)


def _lock(stream: IO[bytes]) -> None:
    """Goes on without the lock rather than hold up the agent."""
    for _ in range(_LOCK_TRIES):
        with contextlib.suppress(OSError):
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        time.sleep(_LOCK_PAUSE_SECONDS)


def _bounded(value: object) -> object:
    if isinstance(value, dict) and len(value) > MAX_ENTRIES:
        return dict(list(value.items())[-MAX_ENTRIES:])
    return value[-MAX_ENTRIES:] if isinstance(value, list) else value


def _make_room(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    oldest_kept = time.time() - MAX_AGE_SECONDS
    with contextlib.suppress(FileNotFoundError):  # another hook is pruning too
        records = sorted(((file.stat().st_mtime, file) for file in folder.iterdir()), reverse=True)
        for rank, (modified, file) in enumerate(records, start=1):
            if rank >= MAX_RECORDS or modified < oldest_kept:
                file.unlink()
