"""The checker's errors for each edit. They are kept as it gave them, so that scoring again needs no checker."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.breaks.checker import Language, Report
from benchmarks.breaks.edits import Edit
from benchmarks.daemons import BenchmarkError
from benchmarks.scratch import Scratch


class Verdict(Struct):
    edit: Edit
    report: Report
    """Without the errors that the code had before the edit."""


class Verdicts(Struct):
    language: str
    checker: str
    digest: str
    """Of the sources."""
    verdicts: list[Verdict] = []

    def save(self, file: Path) -> None:
        partial = file.with_name(f"{file.name}.partial")
        partial.write_bytes(msgspec.json.encode(self))
        partial.replace(file)

    def require_made_on(self, sources: Mapping[str, bytes]) -> None:
        if self.digest != digest_of(sources):
            raise BenchmarkError("the verdicts were recorded on other sources")


def load_verdicts(file: Path) -> Verdicts:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Verdicts)
    except (OSError, msgspec.DecodeError) as error:
        raise BenchmarkError(f"cannot read verdicts from {file}: {error}") from error


def sources_in(scratch: Scratch, language: Language) -> dict[str, bytes]:
    paths = [path for path in scratch.sources if path.endswith(language.suffixes)]
    if not paths:
        raise BenchmarkError(f"the folder holds no {language.name} file")
    return {path: (scratch.root / path).read_bytes() for path in paths}


def digest_of(sources: Mapping[str, bytes]) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(sources)).hexdigest()
