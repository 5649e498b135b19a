import hashlib
import os
import random
import shutil
import subprocess

import pytest

from graphd.workspace.cache import content_id
from graphd.workspace.diff import Differ
from graphd.workspace.git import Git, GitError, find_repository
from graphd.workspace.repositories import changed_worktrees
from tests.project import GIT_ENVIRONMENT

POEM = "".join(f"line number {number}\n" for number in range(20))
FILES = {"a.py": "a = 1\n", "b.py": "b = 1\n", "lib/c.py": POEM}


@pytest.fixture(autouse=True)
def no_personal_settings(monkeypatch):
    for name, value in GIT_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def repo(project):
    return project(FILES, start=False)


@pytest.fixture
def parent(project):
    """A repository with FILES checked out as the submodule `vendor/sub`."""
    inner, outer = project(FILES, start=False), project({"top.py": ""}, start=False)
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "vendor/sub")
    outer.commit()
    return outer


def summary(changes):
    return {change.path: change.previous_path or change.kind for change in changes}


def diff(repo, scope="all", base_ref=None, paths=None):
    return summary(Differ(repo.root).changes(scope, base_ref, paths))


def touch(file):
    os.utime(file, (1, 1))


def test_each_scope_has_its_own_sides(repo):
    repo.git("switch", "-qc", "side")
    repo.write({"lib/c.py": "c = 2\n"})
    repo.commit()
    repo.write({"a.py": "a = 2\n"})
    repo.git("add", "a.py")
    repo.write({"b.py": None, "new.txt": "x"})
    assert diff(repo, "compare") == {"lib/c.py": "modified"}
    assert diff(repo, "staged") == {"a.py": "modified"}
    assert diff(repo, "unstaged") == {"b.py": "deleted", "new.txt": "added"}
    assert diff(repo) == {"a.py": "modified", "b.py": "deleted", "new.txt": "added"}


def test_blobs_are_named_as_the_cache_names_them(repo):
    repo.write({"a.py": "a = 22\n"})
    repo.git("add", "a.py")
    differ = Differ(repo.root)
    [staged], [loose] = differ.changes("staged"), differ.changes("all")
    assert (staged.old_blob, staged.on_disk, loose.new_blob, loose.on_disk) == (
        content_id(b"a = 1\n"),
        False,
        None,
        True,
    )
    ids = [staged.old_blob, staged.new_blob]
    assert differ.read_blobs(ids) == dict(zip(ids, [b"a = 1\n", b"a = 22\n"], strict=True))
    assert list(differ.read_blobs(ids, max_bytes=6)) == ids[:1]
    with pytest.raises(GitError, match="does not have"):
        differ.read_blobs(["1" * 40])


def test_compare_starts_at_the_fork(repo):
    repo.git("branch", "side")
    repo.write({"a.py": "later on main\n"})
    repo.commit()
    repo.git("switch", "-q", "side")
    assert diff(repo, "compare", "main") == {}


@pytest.mark.parametrize("ref", ["nowhere", "--output=made", "", "HEAD:a.py", "main..main", "^main", "a\0b"])
def test_a_bad_ref_is_an_error(repo, ref):
    with pytest.raises(GitError):
        diff(repo, "compare", ref)
    assert diff(repo) == {}


def test_paths_are_literal(repo):
    repo.write({"[ab].py": "", "a.py": "", "lib/c.py": "", "library.py": "", ":odd": ""})
    assert diff(repo, paths=["[ab].py", ":odd", "*.py"]) == {"[ab].py": "added", ":odd": "added"}
    assert diff(repo, paths=["lib"]) == {"lib/c.py": "modified"}


@pytest.mark.parametrize("text", [POEM, POEM + "one more\n"])
@pytest.mark.parametrize("scope", ["all", "unstaged", "staged"])
def test_renames(repo, scope, text):
    repo.write({"lib/c.py": None, "lib/d.py": text, "a.py": None, "z.py": "unlike\n"})
    if scope == "staged":
        repo.git("add", "-A")
    assert diff(repo, scope) == {"lib/d.py": "lib/c.py", "a.py": "deleted", "z.py": "added"}


def test_identical_files_follow_their_directory(project):
    repo = project({"old/x/__init__.py": "", "old/y/__init__.py": ""}, start=False)
    (repo.root / "old").rename(repo.root / "new")
    assert diff(repo) == {f"new/{name}/__init__.py": f"old/{name}/__init__.py" for name in "xy"}


def test_what_only_looks_changed_is_not(repo):
    touch(repo.root / "a.py")
    repo.git("rm", "-q", "--cached", "b.py")
    repo.write({"lib/c.py": "staged\n"})
    repo.git("add", "lib")
    repo.write({"lib/c.py": POEM})
    assert diff(repo) == {}


def test_a_large_file_is_compared_with_its_lfs_pointer(repo):
    oid = hashlib.sha256(POEM.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(POEM)}\n"
    repo.write({"same.bin": pointer, "other.bin": pointer})
    repo.commit()
    repo.write({".git/lfs/tmp": "", "same.bin": POEM, "other.bin": POEM.upper()})
    assert diff(repo) == {"other.bin": "modified"}


def test_line_endings_count_as_git_counts_them(repo):
    odd = 'say "hi"\n.py'
    repo.write({odd: "x\n"})
    repo.commit()
    repo.write({"a.py": "a = 1\r\n", odd: "x\r\n"})
    assert diff(repo) == {"a.py": "modified", odd: "modified"}
    repo.git("config", "core.autocrlf", "true")
    assert diff(repo) == {}


def test_links_modes_pipes_and_odd_names(repo):
    latin = os.fsdecode(b"caf\xe9.py")
    repo.write({latin: "", "b.py": None})
    (repo.root / "a.py").chmod(0o755)
    (repo.root / "link.py").symlink_to("a.py")
    os.mkfifo(repo.root / "pipe.py")
    repo.git("init", "-q", "nested")
    repo.write({"nested/x.py": ""})
    assert diff(repo) == {latin: "added", "a.py": "modified", "b.py": "deleted", "link.py": "added"}
    assert diff(repo, paths=["nested/x.py"]) == {}


def test_intent_to_add_is_not_staged(repo):
    repo.write({"new.py": "x\n"})
    repo.git("add", "-N", "new.py")
    assert (diff(repo, "staged"), diff(repo, "unstaged"), diff(repo)) == ({}, {"new.py": "added"}, {"new.py": "added"})


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_no_repository_then_no_commit(project, hashing):
    repo = project({"a.py": "x\n"}, git=False, start=False)
    differ = Differ(repo.root)
    assert find_repository(repo.root) is None
    with pytest.raises(GitError, match="git init"):
        differ.changes()
    repo.git("init", "-q", f"--object-format={hashing}")
    assert (summary(differ.changes()), differ.changes("staged")) == ({"a.py": "added"}, [])
    repo.commit()
    touch(repo.root / "a.py")
    assert differ.changes() == []


def test_a_root_below_the_top_level(repo):
    differ = Differ(repo.root / "lib", lambda epoch: ())
    assert find_repository(repo.root / "lib").prefix == "lib/"
    repo.git("switch", "-qc", "side")
    repo.write({"a.py": "", "lib/c.py": "", "lib/new.py": "x", "outer.py": ""})
    expected = {"c.py": "modified", "new.py": "added"}
    assert summary(differ.changes(epoch=0)) == expected
    repo.write({".gitignore": "new.py\n"})
    assert summary(differ.changes(epoch=0)) == {"c.py": "modified"}
    repo.git("add", "-f", "lib")
    repo.commit()
    assert summary(differ.changes("compare")) == summary(differ.changes("compare", paths=expected)) == expected


def test_a_root_that_the_repository_ignores_is_an_error(repo):
    repo.write({".gitignore": "scratch/\n", "scratch/x.py": ""})
    with pytest.raises(GitError, match="ignores"):
        Differ(repo.root / "scratch").changes()


def test_a_linked_worktree(repo):
    repo.git("worktree", "add", "-q", "side")
    repo.write({"side/a.py": ""})
    assert (summary(Differ(repo.root / "side").changes()), diff(repo)) == ({"a.py": "modified"}, {})


def test_a_worktree_that_git_cannot_read_is_named_and_hides_no_other(repo):
    for name in ("clean", "edited", "spoiled"):
        repo.git("worktree", "add", "-q", name)
    repo.write({"edited/a.py": "", "spoiled/.git": "gitdir: /nowhere\n"})
    assert sorted(folder.name for folder in changed_worktrees(repo.root)) == ["edited", "spoiled"]


def test_a_conflict_is_a_modification_in_every_scope(repo):
    for branch in ("one", "two"):
        repo.git("switch", "-qc", branch, "main")
        repo.write({"a.py": f"{branch}\n"})
        repo.commit()
    subprocess.run(["git", "merge", "one"], cwd=repo.root, capture_output=True)
    for scope in ("all", "staged", "unstaged"):
        [change] = Differ(repo.root).changes(scope)
        assert (change.kind, change.old_blob, change.on_disk) == ("modified", content_id(b"two\n"), True)


def test_files_outside_a_sparse_checkout_are_not_deleted(repo):
    repo.git("sparse-checkout", "set", "--sparse-index", "elsewhere")
    assert not (repo.root / "lib").exists()
    assert diff(repo) == diff(repo, "unstaged") == diff(repo, "staged") == {}


def test_changes_inside_a_submodule(parent):
    parent.git("config", "diff.ignoreSubmodules", "all")
    parent.git("switch", "-qc", "side")
    differ = Differ(parent.root, lambda epoch: None if epoch == 0 else ())
    assert differ.changes(epoch=0) == []
    parent.write({"vendor/sub/a.py": "", "vendor/sub/new.py": "x"})
    expected = {"vendor/sub/a.py": "modified", "vendor/sub/new.py": "added"}
    assert summary(changes := differ.changes(epoch=1)) == expected
    assert list(differ.read_blobs([changes[0].old_blob]).values()) == [b"a = 1\n"]
    parent.git("-C", "vendor/sub", "add", "-A")
    parent.git("-C", "vendor/sub", "commit", "-qm", "Inside")
    assert (summary(differ.changes(epoch=1)), diff(parent, "unstaged"), diff(parent, "staged")) == (
        expected,
        expected,
        {},
    )
    parent.git("add", "vendor/sub")
    assert (diff(parent, "staged"), diff(parent, "unstaged")) == (expected, {})
    assert diff(parent, paths=["vendor/sub/a.py"]) == {"vendor/sub/a.py": "modified"}
    assert diff(parent, paths=["top.py"]) == {}
    parent.commit()
    assert diff(parent, "compare") == expected
    parent.git("submodule", "deinit", "-q", "-f", "vendor/sub")
    assert (diff(parent), diff(parent, "compare")) == ({}, {"vendor/sub": "modified"})


def test_settings_run_no_program_and_nothing_is_written(parent, tmp_path):
    ran = tmp_path / "ran"
    for folder in (".", "vendor/sub"):
        parent.write({f"{folder}/.gitattributes": "a.py filter=x=y diff=x\ntop.py filter=z\nb.py filter=z\n"})
        for key in ("core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x=y.clean", "filter.z.process"):
            parent.git("-C", folder, "config", key, f"touch {ran}")
        parent.git("-C", folder, "config", "filter.z.required", "true")
        os.utime(parent.root / parent.git("-C", folder, "rev-parse", "--git-path", "index").strip(), (5, 5))
    parent.write({"top.py": "\r\n", "vendor/sub/a.py": "a = 1\r", "vendor/sub/b.py": "b = 1\n"})

    def everything():
        return {file: file.lstat().st_mtime_ns for file in parent.root.rglob("*")}

    before = everything()
    for scope in ("all", "unstaged"):
        assert diff(parent, scope).keys() == {
            ".gitattributes",
            "top.py",
            "vendor/sub/.gitattributes",
            "vendor/sub/a.py",
        }
    Git(parent.root).run("ls-files", "--modified", "top.py")
    assert not ran.exists() and everything() == before


def test_a_partial_clone_fetches_nothing(repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--no-checkout", "--filter=blob:none", f"file://{repo.root}", str(tmp_path / "clone"))
    with pytest.raises(GitError):
        Differ(tmp_path / "clone").read_blobs([content_id(b"a = 1\n")])


def test_inherited_variables_do_not_mislead(repo, project, monkeypatch):
    other = project({"other.py": ""}, start=False)
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))
    assert diff(repo) == {}


def test_a_working_tree_set_elsewhere_is_refused(repo, project):
    repo.git("config", "core.worktree", str(project({"private.py": ""}, git=False, start=False).root))
    with pytest.raises(GitError, match="elsewhere"):
        diff(repo)


def test_git_missing_or_slow(repo, tmp_path, monkeypatch):
    sleep = shutil.which("sleep")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitError, match="install it"):
        diff(repo)
    (tmp_path / "git").write_text(f"#!/bin/sh\n{sleep} 60\n")
    (tmp_path / "git").chmod(0o755)
    with pytest.raises(GitError, match="no answer"):
        Git(repo.root, timeout=0.1).run("rev-parse")


@pytest.mark.parametrize("seed", range(3))
def test_a_reused_diff_equals_a_new_one(project, seed):
    """The watcher here, like the real one, says nothing of .git or of ignored directories."""
    dice = random.Random(seed)
    names = ["a.py", "b.py", "lib/c.py", "lib/d.py", "out/kept.py", "out/loose.py"]
    repo = project({**FILES, "out/kept.py": "k\n"}, start=False)
    repo.write({".gitignore": "out/\n"})
    repo.commit()
    repo.commit()
    events = []
    differ = Differ(repo.root, lambda epoch: events[epoch:] if seed or epoch == len(events) else None)

    def write():
        name = dice.choice(names)
        gone = (repo.root / name).exists() and dice.random() < 0.3
        repo.write({name: None if gone else dice.choice([POEM, "a = 1\n", "b = 1\n"])})
        events.extend([] if name.startswith("out/") else [name])

    def move_directory():
        if (repo.root / "lib").exists():
            shutil.rmtree(repo.root / "moved", ignore_errors=True)
            (repo.root / "lib").rename(repo.root / "moved")
            events.extend(["lib", "moved"])

    def ignore():
        repo.write({".gitignore": f"out/\n{dice.choice(names)}\n"})
        events.append(".gitignore")

    def exclude():
        repo.write({".git/info/exclude": dice.choice(names)})

    def move_head():
        repo.git("update-ref", "HEAD", dice.choice(repo.git("rev-list", "--reflog").split()))

    steps = [*[write] * 8, move_directory, ignore, exclude, move_head, repo.commit, lambda: repo.git("add", "-A")]
    for _ in range(30):
        dice.choice(steps)()
        scope = dice.choice(["all", "all", "all", "unstaged", "staged"])
        assert differ.changes(scope, epoch=len(events)) == Differ(repo.root).changes(scope)
