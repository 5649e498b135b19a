"""Disks that ignore case or normalisation.

Most tests need such a disk: the temporary folder on a Mac, or the folder that GRAPHD_TEST_FOLDING_DISK names.
"""

import json
import os
import random
import shutil
import tempfile
import unicodedata
from pathlib import Path

import anyio
import pytest

from graphd.protocol.root import find_root, relative_to_root
from graphd.workspace.cache import content_id
from graphd.workspace.diff import Differ
from graphd.workspace.disk import Disk
from graphd.workspace.watchers import hinted, open_watcher
from tests.daemon.orchard import BAKE, FILES, PEEL
from tests.project import GIT_ENVIRONMENT
from tests.workspace.test_diff import diff, summary
from tests.workspace.test_intake import sources, watching

NFC, NFD = (unicodedata.normalize(form, "café/menú.py") for form in ("NFC", "NFD"))


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def no_personal_settings(monkeypatch):
    for name, value in GIT_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=["inotify", "scan"])
def watcher(request, monkeypatch):
    monkeypatch.setenv("GRAPHD_WATCHER", request.param)


@pytest.fixture
def folding(tmp_path):
    """An empty folder on a disk that ignores case."""
    folder = Path(tempfile.mkdtemp("a", dir=os.environ.get("GRAPHD_TEST_FOLDING_DISK", tmp_path)))
    if not folder.with_name(folder.name.upper()).exists():
        pytest.skip("no disk here ignores case")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def folding_status(monkeypatch):
    """On any disk, `lstat` finds a file under every case of its path."""
    lstat = os.lstat

    def folding_lstat(path, **options):
        found = "/"
        for name in filter(None, os.path.abspath(path).split("/")):
            names = os.listdir(found) if os.path.isdir(found) else []
            found = os.path.join(found, next((one for one in names if one.lower() == name.lower()), name))
        return lstat(found, **options)

    monkeypatch.setattr(os, "lstat", folding_lstat)


@pytest.mark.anyio
async def test_an_old_spelling_that_still_has_a_status_is_not_held(project, watcher, folding_status):
    made = project(sources("a.py", "lib/b.py"), start=False)
    async with watching(made.root) as watched:
        (made.root / "a.py").rename(made.root / "A.py")
        (made.root / "lib").rename(made.root / "Lib")
        assert await watched.held() == {"A.py", "Lib/b.py"}
        assert not watched.intake.tree.unreadable


def test_a_disk_that_ignores_case_is_swept(tmp_path, folding_status, monkeypatch):
    monkeypatch.delenv("GRAPHD_WATCHER", raising=False)
    (tmp_path / "a.py").write_text("")
    assert open_watcher(Disk(tmp_path), lambda path: True).name == "scan"


def test_typed_paths_take_the_listed_spelling(project, folding_status):
    made = project(sources("Lib/b.py"), start=False)
    assert find_root(made.root.with_name("ROOT")) == made.root
    assert relative_to_root("lib/B.PY", made.root, made.root) == "Lib/b.py"
    assert relative_to_root("lib/New.py", made.root, made.root) == "Lib/New.py"


def test_two_files_that_differ_in_case_stay_two(project):
    made = project(sources("a.py", "A.PY"), start=False)
    assert [relative_to_root(name, made.root, made.root) for name in ("a.py", "A.PY")] == ["a.py", "A.PY"]


def test_a_name_that_git_composes_is_diffed_as_the_disk_lists_it(project):
    made = project({NFC: "price = 1\n"}, start=False)
    made.git("config", "core.precomposeunicode", "true")
    made.write({NFC: "price = 2\n"})
    made.git("add", "-A")
    shutil.rmtree((made.root / NFC).parent)
    made.write({NFD: "price = 2\n"})
    assert diff(made, "unstaged") == {}
    assert diff(made) == diff(made, "staged") == diff(made, paths=[NFD]) == {NFD: "modified"}
    made.write({NFD: None})
    assert diff(made) == {f"{NFD.split('/')[0]}/{NFC.split('/')[1]}": "deleted"}


def test_a_buffer_of_a_decomposed_file_is_compared_with_its_version_in_git(project):
    made = project({NFC: "def price(): pass\n"}, start=False)
    made.git("config", "core.precomposeunicode", "true")
    shutil.rmtree((made.root / NFC).parent)
    made.write({NFD: "def price(): pass\n"})
    made.start().call("set_overlay", path=NFD, text="def price(item): pass\n")
    assert [symbol["id"] for symbol in made.fresh("detect_changes")["changed_symbols"]] == [f"{NFD}::price"]


@pytest.mark.anyio
async def test_a_tracked_file_is_held_though_ignored_and_decomposed(project):
    made = project(sources(NFC), start=False)
    made.git("config", "core.precomposeunicode", "true")
    shutil.rmtree((made.root / NFC).parent)
    made.write({**sources(NFD), ".git/info/exclude": "*.py\n"})
    async with watching(made.root) as watched:
        assert await watched.held() == {NFD}


@pytest.mark.anyio
async def test_hints_come_again_after_their_thread_has_died(tmp_path, monkeypatch):
    monkeypatch.setattr(hinted, "CHECK_SECONDS", 0.01)
    scanning = hinted.HintedWatcher(Disk(tmp_path), lambda path: True)
    scanning.watch("")
    try:
        with anyio.fail_after(30):
            for emitter in scanning._observer.emitters:
                emitter.stop()
                emitter.join()
            (tmp_path / "a.py").write_text("")
            await scanning.wait_for_activity()
            assert await scanning.changes() == {"a.py"}
            (tmp_path / "b.py").write_text("")
            await scanning.wait_for_activity()
    finally:
        scanning.close()


@pytest.mark.parametrize("ignore_case", ["true", "false"])
def test_a_change_of_case_is_a_rename(project, folding, ignore_case):
    made = project(sources("a.py", "lib/b.py", "größe.py"), root=folding, start=False)
    made.git("config", "core.ignorecase", ignore_case)
    for old, new in (("a.py", "A.py"), ("lib", "Lib"), ("größe.py", "grÖße.py")):
        (folding / old).rename(folding / new)
    renames = {"A.py": "a.py", "Lib/b.py": "lib/b.py", "grÖße.py": "größe.py"}
    assert diff(made) == diff(made, "unstaged") == renames
    for new, old in renames.items():
        assert diff(made, paths=[new]) == diff(made, paths=[old]) == {new: old}
    (folding / "A.py").rename(folding / "a.py")
    made.git("-c", "core.ignorecase=true", "mv", "a.py", "A.py")
    assert diff(made, paths=["A.py"]) == diff(made, "staged") == {"A.py": "a.py"}
    (folding / "A.py").rename(folding / "a.py")
    assert diff(made, paths=["a.py"]) == {}


@pytest.mark.anyio
async def test_seeded_changes_in_any_case_leave_what_a_new_start_finds(project, folding, watcher):
    made = project(sources("a.py", "b.py", "lib/c.py", "lib/d.py"), root=folding, start=False)
    chance = random.Random(1)

    def any_case(name):
        stem, dot, suffix = name.partition(".")
        return chance.choice((str.upper, str.lower))(stem) + dot + suffix

    async with watching(folding) as watched:
        journal = watched.intake.journal
        differ = Differ(folding, journal.touched_since)
        for step in range(60):
            [lib] = (path for path in folding.iterdir() if path.name.lower() == "lib")
            file = chance.choice([folding / "a.py", folding / "b.py", lib / "c.py", lib / "d.py"])
            file = file.with_name(any_case(file.name))
            listed = [path for path in file.parent.iterdir() if path.name.lower() == file.name.lower()]
            match chance.choice(["write", "write", "rename", "rename", "folder", "delete"]):
                case "write":
                    file.write_text(f"step = {step}\n")
                case "rename" if listed:
                    listed[0].rename(file)
                case "folder":
                    lib.rename(folding / any_case("lib"))
                case "delete":
                    file.unlink(missing_ok=True)
            await watched.changed()
            on_disk = {path.relative_to(folding).as_posix() for path in folding.rglob("*.py")}
            assert watched.intake.indexed == {path: content_id((folding / path).read_bytes()) for path in on_disk}, step
            changes = differ.changes(epoch=watched.intake.epoch)
            assert summary(changes) == diff(made), step
            gone = {change.previous_path or change.path for change in changes if change.kind in ("deleted", "renamed")}
            came = {change.path for change in changes if change.kind in ("added", "renamed")}
            assert {"a.py", "b.py", "lib/c.py", "lib/d.py"} - gone | came == on_disk, step


def test_a_change_of_case_breaks_imports_under_any_spelling_of_the_root(project, folding, watcher):
    live = project(FILES, root=folding / "Farm")
    status = json.loads(live.run("status", "--root", str(folding / "fARM"), "--format", "json").stdout)
    assert status["pid"] == live.process.pid
    assert live.callers("Orchard/FRUIT.py::peel") == {BAKE}
    (live.root / "orchard/fruit.py").rename(live.root / "orchard/Fruit.py")
    found = live.fresh("find_symbols", query="peel")["symbols"]
    assert [symbol["id"] for symbol in found] == [PEEL.replace("fruit", "Fruit")]
    assert {site["file_path"] for site in live.fresh("detect_changes")["broken"]} == {"orchard/pie.py"}
    live.stop()
