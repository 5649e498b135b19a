"""Git's blobs: the ids that files on disk would have, and the bytes behind an id."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Collection
from pathlib import Path

from graphd.workspace.git import Git

MAX_REMEMBERED = 100_000
_SETTLING_NS = 2_000_000_000
_CHUNK_BYTES = 1 << 20

Signature = tuple[int, ...]


def signature(path: Path | str, *, follow: bool = False) -> Signature:
    """What changes when a file does; empty when there is none."""
    try:
        status = os.stat(path, follow_symlinks=follow)
    except OSError:
        return ()
    return status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_settled(signature: Signature) -> bool:
    """File times are coarse, so a file that has just been written can change again and keep its signature."""
    return not signature or time.time_ns() - signature[-1] > _SETTLING_NS


class DiskBlobs:
    """Blob ids of files on disk. Git's index is never refreshed, so this remembers what it has hashed."""

    def __init__(self, root: Path, algorithm: str) -> None:
        self._root = root
        self._algorithm = algorithm
        self._known: dict[str, tuple[Signature, str, bool]] = {}

    def id_of(self, path: str) -> str | None:
        """The id of the bytes as they are; None if they cannot be read."""
        return self._hash(path)[0]

    def same_as(self, blobs: dict[str, str], git: Git) -> set[str]:
        """The paths that hold the given blob, as they are or as git would convert them."""
        same, convertible = set(), []
        for path, blob in blobs.items():
            raw, may_convert = self._hash(path)
            if raw == blob:
                same.add(path)
            elif may_convert:
                convertible.append(path)
        if convertible:
            # --stdin-paths starts from the top level, where the root may not be.
            lines = b"".join(_quoted(self._root / path) + b"\n" for path in convertible)
            # A file that goes meanwhile ends the output early, and the rest then count as changed.
            converted = git.run("hash-object", "--stdin-paths", input=lines, ok=(0, 128)).decode().split()
            same.update(path for path, blob in zip(convertible, converted, strict=False) if blob == blobs[path])
        return same

    def _hash(self, path: str) -> tuple[str | None, bool]:
        file = f"{self._root}/{path}"
        before = signature(file)
        if (known := self._known.get(path)) and known[0] == before:
            return known[1:]
        settled = is_settled(before)
        try:
            blob, may_convert = self._read(file, before)
        except OSError:
            return None, False
        if settled:
            if len(self._known) > MAX_REMEMBERED:
                self._known.clear()
            self._known[path] = before, blob, may_convert
        return blob, may_convert

    def _read(self, file: str, status: Signature) -> tuple[str, bool]:
        if status and stat.S_ISLNK(status[0]):
            target = os.fsencode(os.readlink(file))
            return hashlib.new(self._algorithm, b"blob %d\0%s" % (len(target), target)).hexdigest(), False
        with open(file, "rb", buffering=0, opener=open_plain) as stream:
            digest = hashlib.new(self._algorithm, b"blob %d\0" % os.fstat(stream.fileno()).st_size)
            may_convert = False
            while chunk := stream.read(_CHUNK_BYTES):
                digest.update(chunk)
                # Line endings, the ident attribute, and UTF-16.
                may_convert = may_convert or b"\r" in chunk or b"$Id" in chunk or b"\0" in chunk
        return digest.hexdigest(), may_convert


def open_plain(file: str, flags: int) -> int:
    """An opener for regular files alone: it follows no link and never waits on a pipe."""
    descriptor = os.open(file, flags | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{file} is not a regular file")
    return descriptor


def read_blobs(git: Git, ids: Collection[str], max_bytes: int) -> dict[str, bytes | None]:
    """The blobs that this repository has, with None for those over the size."""
    sizes = git.run("cat-file", "--batch-check", input=_lines(ids)).decode().splitlines()
    found = {fields[0]: int(fields[2]) for fields in map(str.split, sizes) if fields[1] == "blob"}
    blobs: dict[str, bytes | None] = dict.fromkeys(found)
    if wanted := [blob for blob, size in found.items() if size <= max_bytes]:
        output = git.run("cat-file", "--batch", input=_lines(wanted))
        end = -1
        for blob in wanted:
            start = output.index(b"\n", end + 1) + 1
            end = start + found[blob]
            blobs[blob] = output[start:end]
    return blobs


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in ids).encode()


def _quoted(file: Path) -> bytes:
    return b'"%s"' % re.sub(rb'["\\\r\n]', lambda match: b"\\%03o" % ord(match[0]), os.fsencode(file))
