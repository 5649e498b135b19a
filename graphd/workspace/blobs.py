"""Git's blobs: the ids that files on disk would have, and the bytes behind an id."""

import hashlib
import os
import re
import stat
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from graphd.workspace.disk import Disk, Signature, is_racy, signature
from graphd.workspace.git import Git

MAX_REMEMBERED = 100_000
_CHUNK_BYTES = 1 << 16
_MAX_POINTER_BYTES = 1024
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n")


def is_settled(status: os.stat_result) -> bool:
    return not is_racy(status.st_mtime_ns, status.st_ctime_ns, time.time_ns())


class DiskBlobs:
    """Blob ids of files on disk. Git's index is never refreshed, so this remembers what it has hashed."""

    def __init__(self, root: Path, algorithm: str) -> None:
        self._disk = Disk(root)
        self._algorithm = algorithm
        self._known: dict[str, tuple[Signature, str, bool]] = {}
        self._large: dict[str, tuple[Signature, str]] = {}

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
            lines = b"".join(_quoted(self._disk.absolute(path)) + b"\n" for path in convertible)
            # A file that goes meanwhile ends the output early, and the rest then count as changed.
            converted = git.run("hash-object", "--stdin-paths", input=lines, ok=(0, 128)).decode().split()
            same.update(path for path, blob in zip(convertible, converted, strict=False) if blob == blobs[path])
        return same

    def same_as_pointers(self, blobs: dict[str, str], git: Git) -> set[str]:
        """The paths that hold what the given Git LFS pointer stands for. Git's filter, which would tell, is off."""
        pointers = read_blobs(git, set(blobs.values()), _MAX_POINTER_BYTES) if blobs else {}
        matches = {path: _LFS_POINTER.fullmatch(pointers.get(blob) or b"") for path, blob in blobs.items()}
        return {path for path, each in matches.items() if each and self._lfs_id(path, int(each[2])) == each[1].decode()}

    def _lfs_id(self, path: str, size: int) -> str | None:
        with suppress(OSError), self._disk.open(path) as (file, status):
            if status.st_size != size:
                return None
            if (known := self._large.get(path)) and known[0] == signature(status):
                return known[1]
            settled = is_settled(status)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            if settled:
                self._large[path] = signature(status), digest
            return digest
        return None

    def _hash(self, path: str) -> tuple[str | None, bool]:
        if (status := self._disk.status(path)) is None:
            return None, False
        if (known := self._known.get(path)) and known[0] == signature(status):
            return known[1:]
        settled = is_settled(status)
        try:
            blob, may_convert = self._hash_link(path) if stat.S_ISLNK(status.st_mode) else self._hash_file(path)
        except OSError:
            return None, False
        if settled:
            if len(self._known) > MAX_REMEMBERED:
                self._known.clear()
            self._known[path] = signature(status), blob, may_convert
        return blob, may_convert

    def _hash_link(self, path: str) -> tuple[str, bool]:
        target = os.fsencode(os.readlink(self._disk.absolute(path)))
        return hashlib.new(self._algorithm, b"blob %d\0%s" % (len(target), target)).hexdigest(), False

    def _hash_file(self, path: str) -> tuple[str, bool]:
        with self._disk.open(path) as (file, status):
            digest = hashlib.new(self._algorithm, b"blob %d\0" % status.st_size)
            may_convert = False
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
                # Line endings, the ident attribute, and UTF-16.
                may_convert = may_convert or b"\r" in chunk or b"$Id" in chunk or b"\0" in chunk
        return digest.hexdigest(), may_convert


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


def _quoted(file: str) -> bytes:
    return b'"%s"' % re.sub(rb'["\\\r\n]', lambda match: b"\\%03o" % ord(match[0]), os.fsencode(file))
