"""Tells whether each declared build's output still reflects its sources. It runs nothing."""

from pathlib import Path

from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.control import BuildRecord
from graphd.workspace import config
from graphd.workspace.builds.files import BuildFiles
from graphd.workspace.builds.record import load_record, signatures
from graphd.workspace.config import Build


def declared_builds(root: Path) -> tuple[Build, ...]:
    try:
        return config.load(root).builds
    except config.ConfigError as error:
        raise GraphdError("bad_request", str(error)) from None


def check_builds(root: Path) -> list[BuildRecord]:
    """Blocking. A build that cannot be checked raises GraphdError: it is never called fresh."""
    root = root.resolve()
    checked = []
    for build in declared_builds(root):
        try:
            checked.append(_check(root, build))
        except OSError as error:
            reason = f"{error.filename}: {error.strerror}"
            advice = f"make it readable, or narrow the patterns in {config.FILE_NAME}"
            raise GraphdError("internal", f"the build {build.name} cannot be checked ({reason}); {advice}") from None
    return checked


def _check(root: Path, build: Build) -> BuildRecord:
    files = BuildFiles(root, build)
    newer, orphans = _newer_sources(root, build, files), files.orphans()
    if not files.sources:
        state = "skipped"
    elif not files.outputs:
        state = "missing"
    elif newer or orphans:
        state = "stale"
    else:
        state = "fresh"
    return {"name": build.name, "state": state, "newer_sources": newer, "orphans": orphans, "command": build.command}


def _newer_sources(root: Path, build: Build, files: BuildFiles) -> list[str]:
    if not files.outputs:
        return []
    record = load_record(root, build)
    if record is not None and record.outputs == signatures(files.outputs):
        # Compare content and not times, or an edit made while the build ran would be hidden by the later output.
        return sorted(path for path, status in files.sources.items() if not record.built(root, path, status))
    built_at = max(status.st_mtime_ns for status in files.outputs.values())
    return sorted(path for path, status in files.sources.items() if status.st_mtime_ns > built_at)
