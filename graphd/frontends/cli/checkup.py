"""The checks of `graphd doctor`. They change nothing, but start the daemon, which alone knows the failed files."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from graphd.client import Client, connect_to_daemon
from graphd.client.sandbox import Barred
from graphd.frontends.calls import call
from graphd.frontends.cli.progress import wait_for_first_index
from graphd.frontends.setup import AGENTS
from graphd.frontends.setup.agents import agent_states
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations
from graphd.protocol.methods.control import STATUS, Status
from graphd.workspace import config
from graphd.workspace.git import Git, GitError, find_repository

_OLDEST_GIT = (2, 31)
_FILES_SHOWN = 20
_CONNECT_SECONDS = 30.0
_LOW_DISK_BYTES = 100 << 20
# File systems that can change without this machine's kernel knowing.
_REMOTE = re.compile(r"nfs\d?|cifs|smb3|9p|ceph|vboxsf|virtiofs|fuse\.(sshfs|rclone|grpcfuse)")


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    """With a problem, some answers are failed or refused. With a warning, graphd is slower or does less."""
    check: str
    detail: str
    remedy: str | None = None


def examine(root: Path) -> Iterator[Finding]:
    locations = Locations(root)
    yield _git(root)
    try:
        config.load(root)
        with Client(root) as client:
            wait_for_first_index(client)
            status = call(client, STATUS)
    except config.ConfigError as error:
        yield Finding("problem", "config", str(error), "correct the file, and run `graphd doctor` again")
    except GraphdError as error:
        yield Finding("problem", "daemon", error.message, "run `graphd stop`, then `graphd serve` to watch it start")
    else:
        if barred := _barred(locations):
            yield Finding("warning", "daemon", f"{barred.obstacle}, so each command loads the graph", barred.remedy)
        elif status["paused"]:
            yield Finding("warning", "daemon", f"paused, with {status['pending']} files pending", "run `graphd resume`")
        else:
            yield Finding("ok", "daemon", f"graphd {status['version']}, pid {status['pid']}, log {locations.log}")
        yield _watcher(root, status)
        yield _cache(locations.cache, status["cache_problem"])
        yield from _files(status)
    yield from _agents(root)


def _barred(locations: Locations) -> Barred | None:
    try:
        connect_to_daemon(locations, True, _CONNECT_SECONDS).close()
    except Barred as barred:
        return barred
    return None


def _git(root: Path) -> Finding:
    try:
        if (repository := find_repository(root)) is None:
            return Finding("warning", "git", "no repository, so there are no changes to report", "run `git init`")
        version = Git(root).run("version").decode(errors="replace").strip()
    except GitError as error:
        return Finding("problem", "git", str(error), f"make `git status` work in {root}, then run `graphd stop`")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return Finding("problem", "git", f"{version} is too old", "install git {}.{} or later".format(*_OLDEST_GIT))
    return Finding("ok", "git", f"{version}, repository {repository.top}")


def _watcher(root: Path, status: Status) -> Finding:
    swept = f"each query sweeps {status['scanned_directories']} directories"
    if status["watcher_problem"]:
        setting = f"fs.inotify.{'max_user_instances' if status['watcher'] == 'scan' else 'max_user_watches'}"
        remedy = f"raise {setting} with sysctl, then run `graphd stop`"
        return Finding("warning", "watcher", f"{status['watcher_problem']}, so {swept}", remedy)
    if status["watcher"] == "scan":
        return Finding("ok", "watcher", f"scan: {swept}")
    if _REMOTE.fullmatch(kind := _file_system(root)):
        remedy = "set GRAPHD_WATCHER=scan wherever graphd is started, then run `graphd stop`"
        return Finding("warning", "watcher", f"inotify misses what other machines write to this {kind} mount", remedy)
    return Finding("ok", "watcher", "inotify watches every directory")


def _file_system(root: Path) -> str:
    kinds = {"/": ""}
    with suppress(OSError):
        for line in Path("/proc/self/mounts").read_text(errors="surrogateescape").splitlines():
            _, place, kind, *_ = line.split(" ")
            kinds[place.replace("\\040", " ")] = kind
    return kinds[max(filter(root.is_relative_to, kinds), key=len)]


def _cache(file: Path, problem: str | None) -> Finding:
    remedy = f"make {file.parent} writable and free some space there; until then each start parses again"
    if problem:
        return Finding("warning", "cache", problem, remedy)
    with suppress(OSError):
        if (free := shutil.disk_usage(file.parent).free) < _LOW_DISK_BYTES:
            return Finding("warning", "cache", f"its disk has {free >> 20} MiB free", remedy)
    size = sum(part.stat().st_size for part in file.parent.glob(f"{file.name}*"))
    return Finding("ok", "cache", f"{size / (1 << 20):.1f} MiB in {file}")


def _files(status: Status) -> Iterator[Finding]:
    failed = status["failed"]
    for failure in failed[:_FILES_SHOWN]:
        yield Finding("problem", "files", f"{failure['path']}: {failure['error']}", failure["remedy"])
    if len(failed) > _FILES_SHOWN:
        detail = f"{len(failed) - _FILES_SHOWN} more have failed"
        yield Finding("problem", "files", detail, "`graphd status --format json` lists them all")
    for problem in status["problems"][:_FILES_SHOWN]:
        remedy = "correct the manifest; until then imports are resolved without it"
        yield Finding("warning", "files", f"{problem['path']}: {problem['error']}", remedy)
    if status["files"]:
        yield Finding("ok", "files", f"{status['files']:,} indexed")
    elif not failed and not status["pending"]:
        remedy = f"check the root, the ignore files, and `exclude` in {config.FILE_NAME}"
        yield Finding("warning", "files", f"no source file in {status['root']}", remedy)


def _agents(root: Path) -> Iterator[Finding]:
    states = agent_states(root)
    for name, state in states.items():
        if state.problem:
            detail, _, remedy = state.problem.rpartition("; ")
            remedy = remedy if detail else f"correct the file, then run `graphd init {name}`"
            yield Finding("problem", "agents", f"{AGENTS[name]}: {detail or state.problem}", remedy)
        elif state.lacks_hooks:
            yield Finding("warning", "agents", f"{AGENTS[name]} lacks some hooks", f"run `graphd init {name}`")
        elif state.configured:
            yield Finding("ok", "agents", f"{AGENTS[name]} is set up")
    if not any(state.configured or state.problem for state in states.values()):
        yield Finding("warning", "agents", "none is set up in this root", "run `graphd init`, if you use one")
