"""Git's blobs: the ids that files on disk would have, and the bytes behind an id."""

import hashlib
import os
import re
import stat
from collections.abc import Collection
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from graphd.workspace.disk import Disk, Signature, settled_signature, signature
from graphd.workspace.git import Git

MAX_REMEMBERED = 100_000
_CHUNK_BYTES = 1 << 16
_MAX_POINTER_BYTES = 1024
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\noid sha256:(?P<id>[0-9a-f]{64})\nsize (?P<size>\d+)\n")


class _Hashed(NamedTuple):
    signature: Signature | None
    """None if the file was too young for its signature to rule out a later change."""
    id: str
    may_convert: bool = False
    """Whether git might store other bytes for it than those on disk."""


class DiskBlobs:
    """Blob ids of files on disk. Git's index is never refreshed, so this remembers what it has hashed."""

    def __init__(self, root: Path, algorithm: str) -> None:
        self._disk = Disk(root)
        self._algorithm = algorithm
        self._blobs: dict[str, _Hashed] = {}
        self._lfs_objects: dict[str, _Hashed] = {}

    def id_of(self, path: str) -> str | None:
        """The id of the bytes as they are; None if they cannot be read."""
        hashed = self._hash(path)
        return hashed.id if hashed else None

    def same_as(self, blobs: dict[str, str], git: Git) -> set[str]:
        """The paths that hold the given blob, as they are or as git would convert them."""
        same, convertible = set(), []
        for path, blob in blobs.items():
            if (hashed := self._hash(path)) is None:
                continue
            if hashed.id == blob:
                same.add(path)
            elif hashed.may_convert:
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
        same = set()
        for path, blob in blobs.items():
            pointer = _LFS_POINTER.fullmatch(pointers.get(blob) or b"")
            if pointer and self._lfs_id(path, int(pointer["size"])) == pointer["id"].decode():
                same.add(path)
        return same

    def _lfs_id(self, path: str, size: int) -> str | None:
        """None if the file cannot be read, or has another size and so is not worth hashing."""
        with suppress(OSError), self._disk.open(path) as (file, status):
            if status.st_size != size:
                return None
            if (known := self._lfs_objects.get(path)) and known.signature == signature(status):
                return known.id
            hashed = _Hashed(settled_signature(status), hashlib.file_digest(file, "sha256").hexdigest())
            if hashed.signature:
                self._lfs_objects[path] = hashed
            return hashed.id
        return None

    def _hash(self, path: str) -> _Hashed | None:
        if (status := self._disk.status(path)) is None:
            return None
        if (known := self._blobs.get(path)) and known.signature == signature(status):
            return known
        settled = settled_signature(status)  # judged before the read, which may be long
        try:
            blob, may_convert = self._hash_link(path) if stat.S_ISLNK(status.st_mode) else self._hash_file(path)
        except OSError:
            return None
        hashed = _Hashed(settled, blob, may_convert)
        if settled:
            if len(self._blobs) > MAX_REMEMBERED:
                self._blobs.clear()
            self._blobs[path] = hashed
        return hashed

    def _hash_link(self, path: str) -> tuple[str, bool]:
        target = os.fsencode(os.readlink(self._disk.absolute(path)))
        return hashlib.new(self._algorithm, b"blob %d\0%s" % (len(target), target)).hexdigest(), False

    def _hash_file(self, path: str) -> tuple[str, bool]:
        with self._disk.open(path) as (file, status):
            digest = hashlib.new(self._algorithm, b"blob %d\0" % status.st_size)
            may_convert = False
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
                # Git can convert line endings, the ident attribute's $Id$, and UTF-16.
                may_convert = may_convert or b"\r" in chunk or b"$Id" in chunk or b"\0" in chunk
        return digest.hexdigest(), may_convert


def read_blobs(git: Git, ids: Collection[str], max_bytes: int) -> dict[str, bytes | None]:
    """The blobs that this repository has, with None for those over the size."""
    sizes = {}
    for line in git.run("cat-file", "--batch-check", input=_lines(ids)).decode().splitlines():
        match line.split():
            case [blob, "blob", size]:
                sizes[blob] = int(size)
    blobs: dict[str, bytes | None] = dict.fromkeys(sizes)
    if wanted := [blob for blob, size in sizes.items() if size <= max_bytes]:
        output = BytesIO(git.run("cat-file", "--batch", input=_lines(wanted)))
        for blob in wanted:
            output.readline()  # its header
            blobs[blob] = output.read(sizes[blob])
            output.readline()  # the newline that git adds
    return blobs


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in ids).encode()


def _quoted(file: str) -> bytes:
    """In git's C-style quotes, so that any file name fits on one line."""
    return b'"%s"' % re.sub(rb'["\\\r\n]', lambda match: b"\\%03o" % ord(match[0]), os.fsencode(file))
