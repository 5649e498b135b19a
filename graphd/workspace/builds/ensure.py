"""Runs declared builds. This is the only code that runs a command from graphd.toml."""

import contextlib
import fcntl
import os
import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations, digest
from graphd.workspace.builds.check import declared_builds
from graphd.workspace.builds.files import BuildFiles
from graphd.workspace.builds.record import Record, read_sources, record_file, save_record, signatures
from graphd.workspace.config import FILE_NAME, Build

# The builds that this process runs inside of. Waiting for one of their locks would never end.
_ENCLOSING = "_GRAPHD_BUILDING"

Say = Callable[[str], None]


def ensure(root: Path, names: Sequence[str], clean: bool, say: Say) -> None:
    """Run the named builds, or all, in the order declared. The first failure raises GraphdError."""
    root = root.resolve()
    builds = declared_builds(root)
    known = [build.name for build in builds]
    if unknown := [name for name in names if name not in known]:
        advice = f"it declares {', '.join(known)}" if known else "add a [[build]] table to it"
        raise GraphdError("bad_request", f"{FILE_NAME} has no build named {unknown[0]}; {advice}")
    if not builds:
        say(f"No builds are declared. Add a [[build]] table to {FILE_NAME}.")
    for build in builds:
        if build.name in names or not names:
            with _locked(root, build, say) as lock:
                _build(root, build, lock, clean, say)


@contextlib.contextmanager
def _locked(root: Path, build: Build, say: Say) -> Iterator[int]:
    """Wait until no other run of this build is going on, and give the descriptor of its lock."""
    if _identity(root, build) in os.environ.get(_ENCLOSING, "").split():
        raise GraphdError("bad_request", f"the build {build.name} runs `graphd ensure` on itself; change its command")
    Locations(root).prepare()
    with record_file(root, build).with_suffix(".lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"{build.name}: waiting for another run of this build")
            fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield lock.fileno()
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # also for any server that the command has left running


def _build(root: Path, build: Build, lock: int, clean: bool, say: Say) -> None:
    sources = read_sources(root, BuildFiles(root, build).sources)
    say(f"{build.name}: running {build.command}")
    enclosing = f"{os.environ.get(_ENCLOSING, '')} {_identity(root, build)}"
    # The command shares the lock, so that killing graphd alone lets no second run start beside it.
    status = subprocess.call(
        build.command, shell=True, cwd=root, env={**os.environ, _ENCLOSING: enclosing}, pass_fds=[lock]
    )
    if status:
        how = f"exit status {status}" if status > 0 else f"signal {-status}"
        by_hand = f"cd {shlex.quote(str(root))} && {build.command}"
        raise GraphdError("bad_request", f"the build {build.name} failed ({how}); to run it by hand: {by_hand}")

    files = BuildFiles(root, build)
    orphans = files.orphans()
    for path in orphans:
        if clean:
            (root / path).unlink(missing_ok=True)
            say(f"{build.name}: deleted the orphan {path}")
        else:
            say(f"{build.name}: orphan {path}")
    if orphans and clean:
        files = BuildFiles(root, build)
    elif orphans:
        say(f"{build.name}: to delete orphans, run graphd ensure --clean {shlex.quote(build.name)}")
    sources |= read_sources(root, {path: files.sources[path] for path in files.generated_sources})
    save_record(root, build, Record(sources, signatures(files.outputs)))
    if files.outputs:
        say(f"{build.name}: built")
    else:
        say(f"{build.name}: built, but no file matches its `outputs` in {FILE_NAME}")


def _identity(root: Path, build: Build) -> str:
    return digest(f"{root}\0{build.name}")
