"""What the last successful `graphd ensure` of a build read, and what it left."""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import Self

import msgspec

from graphd.protocol.locations import Locations, digest
from graphd.workspace.builds.files import Files
from graphd.workspace.config import Build
from graphd.workspace.disk import Signature, settled_signature, signature


class Source(msgspec.Struct, array_like=True):
    content: bytes
    """The SHA-256 of its bytes."""
    signature: Signature | None
    """None if the file was too young for its signature to prove anything."""

    @classmethod
    def read(cls, file: Path, status: os.stat_result) -> Self:
        settled = settled_signature(status)
        with contextlib.suppress(FileNotFoundError), file.open("rb") as stream:
            return cls(hashlib.file_digest(stream, "sha256").digest(), settled)
        return cls(b"", None)


class Record(msgspec.Struct):
    """Paths are bytes, as not every file name is UTF-8."""

    sources: dict[bytes, Source]
    outputs: dict[bytes, Signature]

    def built(self, root: Path, path: str, status: os.stat_result) -> bool:
        """Whether the source is byte for byte what that run read."""
        source = self.sources.get(os.fsencode(path))
        if source is None:
            return False
        return source.signature == signature(status) or source.content == Source.read(root / path, status).content


def read_sources(root: Path, sources: Files) -> dict[bytes, Source]:
    return {os.fsencode(path): Source.read(root / path, status) for path, status in sources.items()}


def signatures(outputs: Files) -> dict[bytes, Signature]:
    return {os.fsencode(path): signature(status) for path, status in outputs.items()}


def record_file(root: Path, build: Build) -> Path:
    return Locations(root).state / f"build-{digest(build.name)}"


def load_record(root: Path, build: Build) -> Record | None:
    """None when there is none or it is damaged: file times then decide."""
    try:
        return msgspec.msgpack.decode(record_file(root, build).read_bytes(), type=Record)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def save_record(root: Path, build: Build, record: Record) -> None:
    file = record_file(root, build)
    draft = file.with_suffix(".new")  # the build's lock keeps other writers away
    draft.write_bytes(msgspec.msgpack.encode(record))
    draft.replace(file)
