"""Facts by content, and each root's file stamps, in one SQLite file that any number of daemons share.

Nothing here is needed for a right answer. A damaged or foreign file is replaced, a damaged row is a miss, and when
the file is full, locked or read-only the caller goes without.
"""

import contextlib
import hashlib
import logging
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import msgspec

from graphd.facts.packed import PackedFacts, pack, unpack
from graphd.workspace.disk import Signature

MAX_CACHE_BYTES = 512 * 1024 * 1024
MAX_ROOTS = 64

_LOCK_WAIT_SECONDS = 0.25
_BATCH = 500
# Row ids give the order of use in `facts` and `roots`, so eviction needs no clock.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (key TEXT NOT NULL UNIQUE, checksum INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS roots (root BLOB NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS stamps (root BLOB, path BLOB, checksum INTEGER, data BLOB, PRIMARY KEY (root, path))
    WITHOUT ROWID;
"""
# Kept in SQLite's `user_version`, which is a signed 32-bit number.
_FORMAT = zlib.crc32(f"{_SCHEMA}{PackedFacts.__struct_fields__}".encode()) >> 1
_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
# Replacing the file would not mend these.
_NOT_DAMAGE = {
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
}

log = logging.getLogger(__name__)

Key = tuple[str, str]
"""A content id and a reader's version."""


class Stamp(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a file looked like from outside when its content was last hashed."""

    inode: int
    size: int
    mtime_ns: int
    ctime_ns: int
    recorded_ns: int
    content_id: str

    @property
    def signature(self) -> Signature:
        return self.inode, self.size, self.mtime_ns, self.ctime_ns


_unpack_stamp = msgspec.msgpack.Decoder(Stamp).decode


def content_id(data: bytes) -> str:
    """Git's id for a blob of these bytes, so that a blob of the history can hit the cache unread."""
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


class FactCache:
    """Safe to use from several threads. No method raises: `problem` holds the last error, until a write succeeds."""

    def __init__(self, file: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self.file = file
        self.problem: str | None = None
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._closed = False

    def get_many(self, keys: Iterable[Key]) -> dict[Key, PackedFacts]:
        wanted = {" ".join(key): key for key in keys}
        names = list(wanted)
        found: dict[Key, PackedFacts] = {}
        ageing: list[Key] = []

        def read(database: sqlite3.Connection) -> None:
            horizon = self._eviction_horizon(database)
            for start in range(0, len(names), _BATCH):
                batch = names[start : start + _BATCH]
                query = f"SELECT rowid, key, checksum, data FROM facts WHERE key IN ({','.join('?' * len(batch))})"
                for row, name, checksum, data in database.execute(query, batch):
                    if name in wanted and _intact(name.encode(), data, checksum):
                        found[wanted[name]] = unpack(data)
                        if row < horizon:
                            ageing.append(wanted[name])

        self._attempt(read)
        self.put_many({key: found[key] for key in ageing})  # a row that is written again becomes the newest
        return found

    def put_many(self, entries: Mapping[Key, PackedFacts]) -> None:
        def rows() -> Iterable[tuple[str, int, bytes]]:
            for key, facts in entries.items():
                name, data = " ".join(key), pack(facts)
                yield name, _checksum(name.encode(), data), data

        def write(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", rows())
            self._evict(database)

        if entries:
            self._attempt(write)

    def load_stamps(self, root: Path) -> dict[str, Stamp]:
        stamps: dict[str, Stamp] = {}
        owner = _root_key(root)

        def read(database: sqlite3.Connection) -> None:
            for path, checksum, data in database.execute(
                "SELECT path, checksum, data FROM stamps WHERE root = ?", [owner]
            ):
                if isinstance(path, bytes) and _intact(path, data, checksum):
                    stamps[os.fsdecode(path)] = _unpack_stamp(data)

        self._attempt(read)
        return stamps

    def save_stamps(self, root: Path, changed: Mapping[str, Stamp | None]) -> None:
        """Record these stamps; None forgets one."""
        owner = _root_key(root)
        kept = [(os.fsencode(path), pack(stamp)) for path, stamp in changed.items() if stamp is not None]
        gone = [(owner, os.fsencode(path)) for path, stamp in changed.items() if stamp is None]

        def write(database: sqlite3.Connection) -> None:
            database.execute("INSERT OR REPLACE INTO roots VALUES (?)", [owner])
            database.executemany("DELETE FROM stamps WHERE root = ? AND path = ?", gone)
            rows = ((owner, path, _checksum(path, data), data) for path, data in kept)
            database.executemany("INSERT OR REPLACE INTO stamps VALUES (?, ?, ?, ?)", rows)
            _keep_roots(database, MAX_ROOTS)
            self._evict(database)

        if changed:
            self._attempt(write)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._disconnect()

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """Do the work in one transaction; once more if the file was locked, or in a new file if it was damaged."""
        with self._lock:
            if self._closed:
                return
            for is_retry in (False, True):
                try:
                    with self._connect() as database:
                        work(database)
                        wrote = database.in_transaction
                except (sqlite3.Error, OSError, ValueError, msgspec.DecodeError) as error:
                    if self.problem != (problem := f"{self.file}: {error}"):
                        log.warning("cache: %s", problem)
                    self.problem = problem
                    self._disconnect()
                    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the low byte is the primary code
                    if code == sqlite3.SQLITE_BUSY:
                        time.sleep(0.02)  # SQLite does not itself wait for another daemon that is making the file
                    elif isinstance(error, OSError) or code in _NOT_DAMAGE:
                        return
                    else:
                        self._discard()
                else:
                    if wrote or is_retry:
                        self.problem = None
                    return

    def _connect(self) -> sqlite3.Connection:
        if self._database is not None and self._inode == self._inode_on_disk():
            return self._database
        self._disconnect()  # another daemon, or the user, has replaced the file
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            return self._open("mode=rwc")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _CANNOT_WRITE or self._inode is None:
                raise
        # Even to read, SQLite makes files beside this one, unless told that it cannot change. If it does change, the
        # checksums turn a torn row into a miss.
        self._disconnect()
        return self._open("immutable=1")

    def _open(self, options: str) -> sqlite3.Connection:
        address = f"{self.file.absolute().as_uri()}?{options}"
        try:
            database = sqlite3.connect(address, timeout=_LOCK_WAIT_SECONDS, check_same_thread=False, uri=True)
        finally:
            self._inode = self._inode_on_disk()
        self._database = database
        # Without syncs a power cut may damage the file, which costs one cold start.
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_size_limit = 8388608;")
        [(version, tables)] = database.execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        )
        if not tables:
            database.executescript(
                f"PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;"
                f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {_FORMAT}; COMMIT;"
            )
        elif version != _FORMAT:
            raise sqlite3.DatabaseError("it was written by another version of graphd")
        return database

    def _inode_on_disk(self) -> int | None:
        try:
            return self.file.stat().st_ino
        except OSError:
            return None

    def _disconnect(self) -> None:
        if self._database is not None:
            with contextlib.suppress(sqlite3.Error):
                self._database.close()
            self._database = None

    def _discard(self) -> None:
        if self._inode == self._inode_on_disk():
            for suffix in ("-wal", "-shm", "-journal", ""):
                with contextlib.suppress(OSError):
                    os.unlink(f"{self.file}{suffix}")

    def _eviction_horizon(self, database: sqlite3.Connection) -> int:
        """The row id below which rows will soon be evicted: the older half, once the cache is half full."""
        if _used_bytes(database) < self._max_bytes // 2:
            return 0
        [(first, last)] = database.execute("SELECT (SELECT min(rowid) FROM facts), (SELECT max(rowid) FROM facts)")
        return 0 if first is None else int(first + last) // 2

    def _evict(self, database: sqlite3.Connection) -> None:
        """Drop the oldest eighth of the facts until the rest fit. With no facts left, drop other roots' stamps."""
        while _used_bytes(database) > self._max_bytes:
            oldest = "SELECT rowid FROM facts ORDER BY rowid LIMIT (SELECT count(*) / 8 + 1 FROM facts)"
            if not database.execute(f"DELETE FROM facts WHERE rowid IN ({oldest})").rowcount:
                _keep_roots(database, 1)
                return


def _keep_roots(database: sqlite3.Connection, count: int) -> None:
    unused = database.execute("SELECT root FROM roots ORDER BY rowid DESC LIMIT -1 OFFSET ?", [count]).fetchall()
    database.executemany("DELETE FROM stamps WHERE root = ?", unused)
    database.executemany("DELETE FROM roots WHERE root = ?", unused)


def _used_bytes(database: sqlite3.Connection) -> int:
    def pragma(name: str) -> int:
        [(value,)] = database.execute(f"PRAGMA {name}")
        return int(value)

    return (pragma("page_count") - pragma("freelist_count")) * pragma("page_size")


def _root_key(root: Path) -> bytes:
    return hashlib.blake2b(os.fsencode(root), digest_size=8).digest()


def _checksum(key: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key))


def _intact(key: bytes, data: object, checksum: object) -> bool:
    return isinstance(data, bytes) and _checksum(key, data) == checksum
