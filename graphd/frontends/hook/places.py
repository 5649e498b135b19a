"""Which roots an event is about. An agent may move into a worktree, or edit one from outside it."""

import os
from collections import deque
from pathlib import Path

from graphd.protocol.errors import GraphdError
from graphd.protocol.root import find_root, git_top_level, is_checkout, is_submodule, same_folder_in

_MAX_SEARCHED_FOLDERS = 200


def root_of_cwd(cwd: str, explicit: str | None, began_in: Path | None) -> Path | None:
    """None where there is no diff to brief on, as in a home directory."""
    folder = Path(os.path.realpath(cwd))
    if explicit is not None:
        named = find_root(explicit, cwd)
        root = root_holding(folder, named) or named
    elif began_in and (held := root_holding(folder, began_in)):
        root = held  # a `cd` into one of several repositories must not hide the others
    else:
        try:
            root = find_root(None, cwd)
        except GraphdError:
            return None
    return root if git_top_level(root) or _holds_repositories(root) else None


def root_holding(path: Path, root: Path) -> Path | None:
    """`root`, or the same project in another worktree, whichever has `path` in its graph."""
    own, top = git_top_level(root), git_top_level(path)
    while top is not None and top != own and is_submodule(top):
        top = git_top_level(top.parent)
    if top is not None and top != own:
        if own is not None:
            other = same_folder_in(top, root)
            return other if other and path.is_relative_to(other) else None
        is_one_of_its_repositories = top.is_relative_to(root) and git_top_level(top.parent) is None
        if not is_one_of_its_repositories:
            return top if os.path.isfile(top / ".git") else None
    return root if path.is_relative_to(root) else None


def _holds_repositories(root: Path) -> bool:
    """Nearest folders first, and only so many: this runs in every hook."""
    waiting = deque([root])
    for _ in range(_MAX_SEARCHED_FOLDERS):
        if not waiting:
            break
        folder = waiting.popleft()
        if is_checkout(folder):
            return True
        _, names, _ = next(os.walk(folder), ("", [], []))
        waiting += (folder / name for name in sorted(names) if name[0] != "." and name != "node_modules")
    return False
