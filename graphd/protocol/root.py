"""Which folder a daemon serves. Runs no git process: every command starts here."""

import os
from pathlib import Path

from graphd.protocol.errors import GraphdError


def find_root(explicit: str | os.PathLike[str] | None = None, cwd: str | os.PathLike[str] = ".") -> Path:
    """`explicit` if given, else the git top level of `cwd`, else `cwd`; absolute and free of symlinks."""
    try:
        folder = Path(os.path.realpath(cwd if explicit is None else explicit))
    except FileNotFoundError:
        raise GraphdError("bad_request", "the working directory no longer exists; change to one that does") from None
    if not os.path.isdir(folder):
        raise GraphdError("bad_request", f"the root {folder} is not a directory; name the project's folder")
    return folder if explicit is not None else git_top_level(folder) or folder


def git_top_level(folder: Path) -> Path | None:
    """The nearest checkout at or above `folder`. In a linked worktree or a submodule, `.git` is a file."""
    for candidate in (folder, *folder.parents):
        marker = candidate / ".git"
        if os.path.isfile(marker) or os.path.lexists(marker / "HEAD"):
            return candidate
    return None


def relative_to_root(path: str | os.PathLike[str], root: Path, cwd: str | os.PathLike[str] = ".") -> str | None:
    """`path`, absolute or relative to `cwd`, as the daemon spells it; None if it lies outside `root`."""
    real = Path(os.path.realpath(os.path.join(cwd, path)))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None
