"""A diff is reused except where the journal or git's own files say otherwise. Here is each way to outdate one."""

import shutil

import pytest

from graphd.workspace.diff import Differ
from graphd.workspace.journal import Journal
from tests.project import GIT_ENVIRONMENT

POEM = "".join(f"line number {number}\n" for number in range(20))
FILES = {"a.py": "a = 1\n", "b.py": "b = 1\n", "lib/c.py": POEM}


class Reused:
    """A differ that has compared the repository once, and hears only of what the test reports."""

    def __init__(self, repo):
        self._root, self._journal = repo.root, Journal()
        self.differ = Differ(repo.root, self._journal.touched_since)
        self.report()
        self.look()

    def report(self, *paths, unwatched=()):
        self._journal.record(paths, frozenset(unwatched))

    def look(self, **options):
        self._last = self.differ.changes(**{"epoch": self._journal.epoch, **options})
        return self._last

    def assert_follows(self, **options):
        before, afresh = self._last, Differ(self._root).changes()
        assert afresh != before, "the scenario changes nothing"
        assert self.look(**options) == afresh


@pytest.fixture(autouse=True)
def no_personal_settings(monkeypatch):
    for name, value in GIT_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def repo(project):
    return project(FILES, start=False)


def add_submodule(repo, project):
    inner = project(FILES, start=False)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), "vendor/sub")
    repo.commit()


def test_a_change_of_settings(repo):
    (repo.root / "a.py").chmod(0o755)
    reused = Reused(repo)
    repo.git("config", "core.fileMode", "false")
    reused.assert_follows()


def test_a_change_of_the_index(repo):
    repo.write({"a.py": "a = 2\n"})
    reused = Reused(repo)
    repo.git("update-index", "--assume-unchanged", "a.py")
    reused.assert_follows()


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        (".git/info/exclude", "new.py\n"),
        (".gitignore", "new.py\n"),
        (".git/info/attributes", "*.py text\n"),
        (".gitattributes", "*.py text\n"),
    ],
)
def test_a_change_of_rules(repo, path, rule):
    repo.write({"new.py": "", "a.py": "a = 1\r\n"})
    reused = Reused(repo)
    repo.write({path: rule})
    reused.report(path)
    reused.assert_follows()


def test_a_tracked_file_that_no_watcher_sees_because_it_is_ignored(repo):
    repo.write({".git/info/exclude": "lib/\n"})
    reused = Reused(repo)
    repo.write({"lib/c.py": ""})
    reused.assert_follows()


def test_a_directory_that_the_watcher_cannot_see_into(repo):
    reused = Reused(repo)
    repo.write({"lib/c.py": ""})
    reused.report(unwatched=["lib"])
    reused.assert_follows()


def test_a_directory_that_is_reported_in_place_of_its_files(repo):
    repo.write({"new/d.py": ""})
    reused = Reused(repo)
    shutil.rmtree(repo.root / "new")
    reused.report("new")
    reused.assert_follows()


def test_a_directory_that_becomes_a_repository(repo):
    repo.write({"new/d.py": ""})
    reused = Reused(repo)
    repo.git("init", "-q", "new")
    reused.report("new/.git")
    reused.assert_follows()


@pytest.mark.parametrize("count", [100, 1000], ids=["for git's arguments", "for the journal"])
def test_too_many_paths(repo, count):
    reused = Reused(repo)
    repo.write({"a.py": ""})
    reused.report("a.py", *(f"gone{number}.py" for number in range(count)))
    reused.assert_follows()


def test_a_change_that_the_journal_has_forgotten(repo):
    reused = Reused(repo)
    repo.write({"a.py": ""})
    reused.report("a.py")
    for _ in range(1000):
        reused.report("b.py")
    reused.assert_follows()


def test_a_journal_that_is_not_up_to_date(repo):
    reused = Reused(repo)
    repo.write({"a.py": ""})
    reused.assert_follows(epoch=None)


def test_a_submodule_that_is_added_and_then_edited(repo, project):
    reused = Reused(repo)
    add_submodule(repo, project)
    reused.report("vendor", ".gitmodules")
    assert reused.look() == []
    repo.write({"vendor/sub/a.py": ""})
    reused.report("vendor/sub/a.py")
    reused.assert_follows()


def test_a_rename_that_stops_being_one(repo):
    repo.write({"lib/c.py": None, "lib/d.py": POEM})
    reused = Reused(repo)
    repo.write({"lib/d.py": "unlike = True\n"})
    reused.report("lib/d.py")
    reused.assert_follows()


def test_a_diff_of_some_paths_and_one_of_all_do_not_stand_in_for_each_other(repo):
    reused = Reused(repo)
    repo.write({"a.py": "", "b.py": ""})
    reused.report("")
    assert [change.path for change in reused.look(paths=["a.py"])] == ["a.py"]
    reused.assert_follows()
    assert [change.path for change in reused.look(paths=["a.py"])] == ["a.py"]
