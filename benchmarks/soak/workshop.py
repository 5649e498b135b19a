"""A scratch copy of a repository, and the things that people do to one."""

import os
import random
import re
import shutil
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from benchmarks.soak import packages
from graphd.languages import any_reader_for, lists_dependencies, reader_for

PRIVATE = "soak_private"
"""A directory that nothing but its clients' own writes touches."""

_BRANCHES = ("main", "left", "right")
_INNER_WORKTREE = "soak_worktree"
# Edits are drawn from a fixed stock, so that a cache which goes on growing is a fault.
_VARIANTS = 4
_CALLED_NAME = re.compile(rb"\b[A-Za-z_]\w{3,}(?=\()")
_GIT_SETTINGS = {"user.name": "Soak", "user.email": "soak@example.com", "gc.auto": "0", "core.fsync": "none"}


class Workshop:
    """Its methods may be called from any thread. An action that loses a race with another is dropped."""

    def __init__(self, source: Path, root: Path, rng: random.Random) -> None:
        self.root = root
        self.done: Counter[str] = Counter()
        self._git_turn = threading.Lock()
        shutil.copytree(source, root, symlinks=True, ignore=shutil.ignore_patterns(".git", "__pycache__"))
        self._git("init", "-b", "main")
        for key, value in _GIT_SETTINGS.items():
            self._git("config", key, value)
        # Nothing is written through a link, which may lead out of the copy.
        edited = filter(any_reader_for, self.listed())
        self._originals = {path: (root / path).read_bytes() for path in edited if self.is_plain(path)}
        if not any(map(reader_for, self._originals)):
            raise SystemExit(f"{source} holds no source file")
        self._paths = sorted(self._originals)
        self._manifests = list(filter(lists_dependencies, self._paths))
        self._directories = sorted({os.path.dirname(path) for path in self._paths} - {""})
        (root / ".gitignore").unlink(missing_ok=True)
        self._make_branches(rng)
        (root / PRIVATE).mkdir()

    def listed(self) -> list[str]:
        """What git tracks or would offer to."""
        return sorted(set(os.fsdecode(self._git("ls-files", "-co", "--exclude-standard", "-z")).split("\0")[:-1]))

    def is_plain(self, path: str) -> bool:
        return not (self.root / path).is_symlink() and (self.root / path).is_file()

    def blob(self, name: str) -> bytes:
        return self._git("cat-file", "blob", name)

    def act(self, rng: random.Random) -> None:
        weights: dict[Callable[[random.Random], None], int] = {
            self.edit: 30,
            self.save_by_rename: 20,
            self.recreate: 6,
            self.delete: 3,
            self.flicker: 4,
            self.move_directory: 5,
            self.move_there_and_back: 3,
            self.change_ignores: 2,
            self.switch_branch: 4,
            self.stash: 2,
            self.rebase: 2,
            self.stage: 1,
            self.reformat: 1,
            self.install_packages: 2,
            self.add_or_remove_worktree: 1,
        }
        [action] = rng.choices(list(weights), list(weights.values()))
        with suppress(OSError, subprocess.CalledProcessError):
            action(rng)
            self.done[action.__name__] += 1

    def edit(self, rng: random.Random) -> None:
        file, data = self._new_version(rng)
        file.write_bytes(data)

    def save_by_rename(self, rng: random.Random) -> None:
        file, data = self._new_version(rng)
        save_by_rename(file, data)

    def recreate(self, rng: random.Random) -> None:
        file, data = self._new_version(rng)
        file.unlink(missing_ok=True)
        file.write_bytes(data)

    def delete(self, rng: random.Random) -> None:
        (self.root / rng.choice(self._paths)).unlink()

    def flicker(self, rng: random.Random) -> None:
        """The file comes and goes faster than a watcher follows, as in a long rebase."""
        file, data = self._new_version(rng)
        for _ in range(rng.randint(5, 20)):
            file.unlink() if file.exists() else file.write_bytes(data)
            time.sleep(rng.random() / 500)

    def move_directory(self, rng: random.Random) -> None:
        here, there = self._two_places(rng)
        here.rename(there) if here.exists() else there.rename(here)

    def move_there_and_back(self, rng: random.Random) -> None:
        here, there = self._two_places(rng)
        here.rename(there)
        time.sleep(rng.random() / 100)
        there.rename(here)

    def change_ignores(self, rng: random.Random) -> None:
        patterns = rng.choice([b"", b"*_moved/\n", b"*_moved/[a-m]*\n"]) + rng.choice([b"", *[b"node_modules/\n"] * 3])
        (self.root / rng.choice([".gitignore", ".git/info/exclude"])).write_bytes(patterns)

    def switch_branch(self, rng: random.Random) -> None:
        self._in_turn(("checkout", "-f", rng.choice(_BRANCHES)), ("clean", "-fdx", "-e", PRIVATE))

    def stash(self, _: random.Random) -> None:
        self._in_turn(("stash", "clear"), ("stash",), ("stash", "pop"))

    def rebase(self, rng: random.Random) -> None:
        """One that stops halfway stays so until the next."""
        shutil.rmtree(self.root / ".git/rebase-merge", ignore_errors=True)
        branch, onto = rng.sample(_BRANCHES[1:], 2)
        self._in_turn(("checkout", "-f", "--detach", branch), ("rebase", "--autostash", onto))

    def stage(self, _: random.Random) -> None:
        self._in_turn(("add", "-A", "--", ".", f":!{PRIVATE}", f":!{_INNER_WORKTREE}"))

    def reformat(self, rng: random.Random) -> None:
        """Every file is rewritten, with its original text in one of three styles."""
        old, new = rng.choice([(b"\n", b"\n"), (b"\n", b"\r\n"), (b"\n\n", b"\n\n\n")])
        save = rng.choice([save_by_rename, Path.write_bytes])
        for path, data in self._originals.items():
            if self.is_plain(path):
                with suppress(OSError):
                    save(self.root / path, data.replace(old, new))

    def install_packages(self, rng: random.Random) -> None:
        manifest = rng.choice(self._manifests or [""])
        packages.install((self.root / manifest).parent if manifest else self.root, rng)
        if manifest:
            save_by_rename(self.root / manifest, packages.bumped(self._originals[manifest], rng.randrange(_VARIANTS)))

    def add_or_remove_worktree(self, rng: random.Random) -> None:
        folder = rng.choice([self.root / _INNER_WORKTREE, self.root.with_name("beside")])
        if folder.exists():
            self._in_turn(("worktree", "remove", "--force", str(folder)))
        else:
            self._in_turn(("worktree", "add", "--force", "--detach", str(folder), rng.choice(_BRANCHES)))

    def unsaved_version(self, rng: random.Random) -> tuple[str, bytes]:
        """A source file's path, and a text for it that is not written."""
        path = rng.choice(list(filter(reader_for, self._paths)))
        return path, self._variant(path, rng.randrange(_VARIANTS))

    def _new_version(self, rng: random.Random) -> tuple[Path, bytes]:
        path = rng.choice(self._paths)
        home, moved = self.root / path, self.root / f"{os.path.dirname(path)}_moved" / os.path.basename(path)
        return home if home.parent.exists() else moved, self._variant(path, rng.randrange(_VARIANTS))

    def _variant(self, path: str, number: int) -> bytes:
        """The file with a name swapped for another throughout, or with some lines gone. The first is the original."""
        data, rng = self._originals[path], random.Random(f"{path} {number}")
        words, others = _CALLED_NAME.findall(data), _CALLED_NAME.findall(self._originals[rng.choice(self._paths)])
        if number % 2 and words and others:
            for _ in range(3):
                data = re.sub(rb"\b%s\b" % rng.choice(words), rng.choice(others), data)
        elif number:
            blocks = data.split(b"\n\n")
            del blocks[rng.randrange(len(blocks))]
            data = b"\n\n".join(blocks)
        return data

    def _two_places(self, rng: random.Random) -> tuple[Path, Path]:
        directory = rng.choice(self._directories or ["none"])
        return self.root / directory, self.root / f"{directory}_moved"

    def _make_branches(self, rng: random.Random) -> None:
        self._commit()
        for branch in _BRANCHES[1:]:
            self._git("checkout", "-b", branch, "main")
            for action in (*[self.edit] * 4, self.delete):
                with suppress(OSError):
                    action(rng)
                self._commit()
        self._git("checkout", "main")

    def _commit(self) -> None:
        self._git("add", "-A")
        self._git("commit", "--allow-empty", "-m", "Change things")

    def _in_turn(self, *commands: tuple[str, ...]) -> None:
        """Git allows one writer. The other clients go on editing meanwhile."""
        if not self._git_turn.acquire(blocking=False):
            raise BlockingIOError
        try:
            for command in commands:
                self._git(*command)
        finally:
            self._git_turn.release()

    def _git(self, *arguments: str) -> bytes:
        return subprocess.run(["git", "-C", self.root, *arguments], capture_output=True, check=True).stdout


def save_by_rename(file: Path, data: bytes) -> None:
    temporary = file.with_name(f".{threading.get_ident()}.tmp")
    temporary.write_bytes(data)
    temporary.replace(file)
