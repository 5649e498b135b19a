"""The methods that are about the daemon, and read no graph."""

import os
from collections.abc import Sequence
from typing import cast

import anyio
import anyio.to_thread

from graphd import __version__
from graphd.daemon.state import Session
from graphd.languages.paths import upwards
from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import WAIT_MS
from graphd.protocol.methods.control import Builds, Paused, Ping, ReceiptRecord, Reindexed, Status, Stopping, Worktrees
from graphd.workspace import builds, repositories
from graphd.workspace.checkout import is_within
from graphd.workspace.git import GitError
from graphd.workspace.pacing import Pacer


async def ping(session: Session) -> Ping:
    indexer = session.daemon.indexer
    return {
        "version": __version__,
        "pid": os.getpid(),
        "started_at": session.daemon.started_at,
        "ready": indexer.intake.finished > 0,
        "indexed": indexer.is_indexed(),
        "files": indexer.graph.file_count,
        "pending": len(indexer.receipts.pending),
        "paused": indexer.paused,
    }


async def status(session: Session) -> Status:
    indexer, locations = session.daemon.indexer, session.daemon.locations
    intake = indexer.intake
    number = intake.flush()
    if intake.finished:
        with anyio.move_on_after(WAIT_MS / 1000 + 2 * intake.watcher.sweep_seconds):
            await intake.reach(number)
    failures = {path: receipt.failure for path, receipt in indexer.receipts.failed.items()}
    failures |= intake.obstacles(number)
    pending = indexer.receipts.pending
    return {
        **await ping(session),
        "root": str(locations.root),
        "socket": str(locations.socket),
        "generation": indexer.generation,
        "pending": len(pending) + sum(path not in pending for path in intake.unexamined(number)),
        "failed": [
            {"path": path, "error": failure.why, "remedy": failure.remedy}
            for path, failure in sorted(failures.items())
            if failure
        ],
        "problems": [{"path": path, "error": why} for path, why in indexer.graph.problems()],
        "watcher": intake.watcher.name,
        "watcher_problem": intake.watcher.problem,
        "scanned_directories": intake.watcher.scanned_directories,
        "cache_problem": indexer.store.problem,
    }


async def reindex(session: Session, paths: Sequence[str] | None) -> Reindexed:
    intake = session.daemon.indexer.intake
    session.daemon.diffs.forget_failures()
    named = set(paths or [""])
    for path in named:
        intake.look_again(path)
    await intake.reach(intake.flush())
    files = sorted(path for path in intake.held | intake.indexed.keys() if is_within(path, named))
    if paths is not None:
        covered = {ancestor for path in files for ancestor in upwards(path)}
        if unknown := [path for path in paths if path not in covered]:
            why = "it is missing, ignored, excluded or no source file"
            raise GraphdError("bad_request", f"`paths`: the graph does not hold {unknown[0]}; {why}")
    receipts: list[ReceiptRecord] = []
    pace = Pacer()
    for path in files:
        receipt = intake.requeue(path)
        receipts.append({"id": receipt.id, "path": path, "state": receipt.state.value})
        await pace()
    return {"receipts": receipts}


async def receipt_status(session: Session, number: int) -> ReceiptRecord:
    if record := session.daemon.indexer.receipts.look_up(number):
        return cast(ReceiptRecord, record)
    raise GraphdError("bad_request", f"`id`: receipt {number} is unknown or long settled; `reindex` gives new ones")


async def pause(session: Session) -> Paused:
    session.daemon.indexer.set_paused(True)
    return {"paused": True}


async def resume(session: Session) -> Paused:
    session.daemon.indexer.set_paused(False)
    return {"paused": False}


async def check_builds(session: Session) -> Builds:
    root = session.daemon.locations.root
    return {"builds": await anyio.to_thread.run_sync(builds.check_builds, root, abandon_on_cancel=True)}


async def changed_worktrees(session: Session) -> Worktrees:
    root = session.daemon.locations.root
    try:
        folders = await anyio.to_thread.run_sync(repositories.changed_worktrees, root, abandon_on_cancel=True)
    except GitError as error:
        raise GraphdError("git", str(error)) from None
    return {"worktrees": list(map(str, folders))}


async def shutdown(session: Session) -> Stopping:
    session.daemon.stopping.set()
    return {"stopping": True}
