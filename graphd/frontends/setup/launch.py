"""The words with which an agent starts graphd."""

import os
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from graphd.protocol.root import FROM_TOP, git_top_level, same_folder_in

_AS_MODULE = ["-P", "-m", "graphd"]


@dataclass(frozen=True)
class Launch:
    launcher: list[str]
    """The words before the subcommand, such as the script's path."""
    root: Path

    def words(self, subcommand: str, root_variable: str | None = None) -> list[str]:
        return [*self.launcher, subcommand, *(["--root", root_variable] if root_variable else self._root_flag())]

    def updated(self, arguments: list[str]) -> list[str]:
        """The user's arguments stay. A full path to this root goes, as it leads a worktree back to one checkout."""
        top = git_top_level(self.root)
        match arguments:
            case [subcommand, "--root", root, *rest] if top and os.path.isabs(root):
                if same_folder_in(top, Path(root)) == self.root:
                    arguments = [subcommand, *self._root_flag(), *rest]
        return [*self.launcher, *arguments]

    def _root_flag(self) -> list[str]:
        """In git it holds no full path, so the same settings serve every clone and worktree."""
        top = git_top_level(self.root)
        if top == self.root:
            return []
        return ["--root", FROM_TOP + self.root.relative_to(top).as_posix() if top else str(self.root)]


def own_launcher() -> list[str]:
    """By full path: graphd usually lives in a virtual environment that an agent's PATH lacks."""
    script = Path(sysconfig.get_path("scripts"), "graphd")
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, *_AS_MODULE]


def arguments_of(words: list[str], subcommand: str) -> list[str] | None:
    """What follows the launcher, if `graphd init` could have written these words."""
    if words[1:5] == [*_AS_MODULE, subcommand]:
        return words[4:]
    return words[1:] if words[1:2] == [subcommand] and os.path.basename(words[0]) == "graphd" else None
