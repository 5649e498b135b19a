"""The servers' answers for a folder, kept in a file."""

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path

import msgspec

from benchmarks.accuracy import oracle
from benchmarks.accuracy.languages import SERVERS
from benchmarks.accuracy.outline import Outline, served_by
from benchmarks.daemons import BenchmarkError


class _Kept(msgspec.Struct):
    digest: str
    answers: oracle.Answers


def verdicts(folder: Path, outlines: Mapping[str, Outline], file: Path | None) -> oracle.Answers:
    """Read `file` if it exists; otherwise ask the servers, one at a time, and write it."""
    asked = [(path, outline.text, sorted(outline.calls)) for path, outline in outlines.items()]
    digest = hashlib.sha256(msgspec.json.encode(asked)).hexdigest()
    if file and file.exists():
        try:
            kept = msgspec.json.decode(file.read_bytes(), type=_Kept)
        except msgspec.DecodeError as error:
            raise BenchmarkError(f"{file} holds no verdicts ({error}); name another file") from error
        if kept.digest != digest:
            raise BenchmarkError(f"{file} was made from other sources or languages; delete it to ask the servers again")
        return kept.answers
    needed = [server for server in SERVERS if served_by(server, outlines)]
    for server in needed:
        oracle.require(server)
    answers: oracle.Answers = {}
    for server in needed:
        own = served_by(server, outlines)
        calls = sum(len(outline.calls) for outline in own.values())
        print(f"asking {server.command[0]} about {calls} calls in {len(own)} files", file=sys.stderr)
        answers |= oracle.ask(server, folder, own)
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.encode(_Kept(digest, answers)))
    return answers
