"""Which folder a daemon serves. Runs no git process: every command starts here."""

import os
from pathlib import Path

from graphd.protocol.errors import GraphdError
from graphd.protocol.spelling import real_path

FROM_TOP = ":/"
"""As in git, it starts a path from the top of the checkout. Such a root is right in every clone and worktree."""


def find_root(explicit: str | os.PathLike[str] | None = None, cwd: str | os.PathLike[str] = ".") -> Path:
    """`explicit` if given, else the git top level of `cwd`, else `cwd`; free of symlinks, and spelled as listed."""
    try:
        if isinstance(explicit, str) and explicit.startswith(FROM_TOP):
            explicit = _from_top(explicit.removeprefix(FROM_TOP), Path(os.path.realpath(cwd)))
        folder = Path(real_path(cwd if explicit is None else explicit))
    except FileNotFoundError:
        raise GraphdError("bad_request", "the working directory no longer exists; change to one that does") from None
    if not os.path.isdir(folder):
        raise GraphdError("bad_request", f"the root {folder} is not a directory; name the project's folder")
    if explicit is not None:
        return folder
    root = git_top_level(folder) or folder
    if root == root.parent or root == Path(real_path(os.path.expanduser("~"))):
        what = "the whole disk" if root == root.parent else "your home directory"
        raise GraphdError("bad_request", f"{root} is {what}; change to a project, or name the folder with --root")
    return root


def _from_top(path: str, cwd: Path) -> Path:
    """`cwd` may be in a submodule, so this takes the nearest checkout that has the folder."""
    for top in filter(is_checkout, (cwd, *cwd.parents)):
        if os.path.isdir(top / path):
            return top / path
    raise GraphdError("bad_request", f"no git checkout at or above {cwd} has the folder {path}; correct --root")


def git_top_level(folder: Path) -> Path | None:
    """The nearest checkout at or above `folder`. In a linked worktree or a submodule, `.git` is a file."""
    return next(filter(is_checkout, (folder, *folder.parents)), None)


def is_checkout(folder: Path) -> bool:
    return os.path.isfile(folder / ".git") or os.path.lexists(folder / ".git/HEAD")


def is_submodule(top: Path) -> bool:
    """Git keeps a submodule's repository in `modules`, and a linked worktree's in `worktrees`."""
    kept_in = _linked_directory(top)
    return kept_in is not None and kept_in.parent.name != "worktrees" and "modules" in kept_in.parts


def has_other_worktrees(root: Path) -> bool:
    top = git_top_level(root)
    kept_in = top and (_linked_directory(top) or top / ".git")
    return kept_in is not None and (kept_in.parent.name == "worktrees" or os.path.isdir(kept_in / "worktrees"))


def same_folder_in(top: Path, folder: Path) -> Path | None:
    """Where the checkout at `top` has `folder`, if the two are worktrees of one repository."""
    own = git_top_level(folder)
    if own is None or _shared_directory(own) != _shared_directory(top):
        return None
    return top / folder.relative_to(own)


def _shared_directory(top: Path) -> Path:
    kept_in = Path(os.path.realpath(_linked_directory(top) or top / ".git"))
    return kept_in.parent.parent if kept_in.parent.name == "worktrees" and kept_in.name != ".git" else kept_in


def _linked_directory(top: Path) -> Path | None:
    try:
        return top / os.fsdecode((top / ".git").read_bytes()).removeprefix("gitdir:").strip()
    except OSError:  # it is a directory
        return None


def relative_to_root(path: str | os.PathLike[str], root: Path, cwd: str | os.PathLike[str] = ".") -> str | None:
    """`path`, absolute or relative to `cwd`, as the daemon spells it; None if it lies outside `root`."""
    real = Path(real_path(os.path.join(cwd, path)))
    return real.relative_to(root).as_posix() if real.is_relative_to(root) else None
