"""Which files are held, and that each way of changing that is noticed, under both watchers."""

import ctypes
import errno
import os
import random
import shutil
import time
from contextlib import asynccontextmanager

import anyio
import pytest

from graphd.freshness.receipts import Receipts
from graphd.workspace.disk import Disk
from graphd.workspace.git import Git
from graphd.workspace.intake import Intake
from graphd.workspace.watchers import inotify
from graphd.workspace.watchers.hinted import HintedWatcher
from tests.project import GIT_ENVIRONMENT

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["inotify", "scan", "few-watches"], autouse=True)
def watcher(request, monkeypatch, tmp_path):
    for name, value in {**GIT_ENVIRONMENT, "GRAPHD_WATCHER": request.param, "XDG_CONFIG_HOME": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    if request.param == "few-watches":
        add_watch = inotify.inotify_add_watch

        def add_some(descriptor, path, mask):
            if len(path) % 2:
                return add_watch(descriptor, path, mask)
            ctypes.set_errno(errno.ENOSPC)
            return -1

        monkeypatch.setattr(inotify, "inotify_add_watch", add_some)
    return request.param


class Watched:
    def __init__(self, root):
        self.receipts = Receipts()
        self.intake = Intake(root, self.receipts, lambda path: None)

    async def held(self):
        await self.intake.reach(self.intake.flush())
        return self.intake.held

    async def changed(self):
        """The paths that got a receipt since the last call, which then count as published."""
        await self.held()
        paths = set(self.receipts.pending)
        for path in paths:
            receipt = self.receipts.pending[path]
            if receipt.exists:
                receipt, version = self.intake.read(path)
                self.intake.indexed[path] = version.content
            else:
                del self.intake.indexed[path]
            self.receipts.publish(receipt)
        return paths


@asynccontextmanager
async def watching(root):
    watched = Watched(root)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(watched.intake.run)
        await watched.changed()
        yield watched
        tasks.cancel_scope.cancel()


def sources(*paths):
    return {path: f"# {path!a}\n" for path in paths}


async def test_git_decides_what_is_held(project):
    held = sources("a.py", "keep/kept.py", ":odd *[name].py", "größe.py")
    made = project({**held, ".gitignore": "build/\nkeep/*\n!keep/kept.py\n*_pb2.py\n"}, start=False)
    made.write(sources("build/forced.py", "build/out.py", "keep/no.py", "a_pb2.py", "new/deep/er.py", ":(top)x.py"))
    made.write({"notes.txt": "", "yarn.lock": "", "logo.png": "", "other/inner.py": ""})
    made.git("add", "-f", "build/forced.py")
    made.git("init", "-q", "other")
    made.git("worktree", "add", "-q", "tree")
    (made.root / "link.py").symlink_to("a.py")
    os.mkfifo(made.root / "pipe.py")
    async with watching(made.root) as watched:
        assert await watched.held() == {*held, "build/forced.py", "new/deep/er.py", ":(top)x.py", "notes.txt"}


async def test_outside_git_until_there_is_a_repository(project):
    files = sources("a.py", ".hidden/b.py", "node_modules/c.py", "env/lib/d.py", "out/e.py")
    made = project({**files, "env/pyvenv.cfg": "", ".gitignore": "out\nenv\n"}, git=False, start=False)
    async with watching(made.root) as watched:
        assert await watched.held() == {"a.py", "out/e.py"}
        made.write({"env/pyvenv.cfg": None})
        assert await watched.changed() == {"env/lib/d.py"}
        made.git("init", "-q")
        assert await watched.held() == {"a.py", ".hidden/b.py", "node_modules/c.py"}
        shutil.rmtree(made.root / ".git")
        assert await watched.held() == {"a.py", "out/e.py", "env/lib/d.py"}


@pytest.mark.parametrize(
    "file", [".gitignore", "app/.gitignore", "app/gen/.gitignore", ".git/info/exclude", "personal", "app/graphd.toml"]
)
async def test_every_source_of_ignore_rules_is_followed(project, file):
    made = project(sources("app/a.py"), start=False)
    made.write(sources("app/gen/deep/x.py"))
    async with watching(made.root / "app") as watched:
        made.git("config", "core.excludesFile", str(made.root / "personal"))
        assert await watched.changed() == set()
        for rule, held in (("deep", {"a.py"}), ("peed", {"a.py", "gen/deep/x.py"}), ("x.py", {"a.py"})):
            made.write({file: f'exclude = ["{rule}"]' if file.endswith(".toml") else rule})
            assert await watched.changed() == {"gen/deep/x.py"}
            assert await watched.held() == held


async def test_the_index_and_include_bring_ignored_files_in(project):
    made = project({".gitignore": "out/\n", **sources("out/a/x.py", "out/b/y.py", "out/b/z.py")}, start=False)
    async with watching(made.root) as watched:
        made.git("add", "-f", "out/a/x.py")
        made.write({"graphd.toml": 'include = ["out/b/y.py"]'})
        assert await watched.changed() == {"out/a/x.py", "out/b/y.py"}
        made.write(dict.fromkeys(["out/a/x.py", "out/a/new.py", "out/b/y.py", "out/b/z.py"], "x = 1"))
        assert await watched.changed() == {"out/a/x.py", "out/b/y.py"}
        made.git("rm", "-qf", "--cached", "out/a/x.py")
        assert await watched.held() == {"out/b/y.py"}


async def test_a_submodule_is_held_while_it_is_checked_out_and_by_its_own_rules(project):
    library = project({".gitignore": "junk.py\n", **sources("lib.py")}, start=False)
    made = project({".gitignore": "extra.py\n"}, start=False)
    async with watching(made.root) as watched:
        made.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor/lib")
        made.write(sources("vendor/lib/junk.py", "vendor/lib/extra.py"))
        assert await watched.held() == {"vendor/lib/lib.py", "vendor/lib/extra.py"}
        made.git("-C", "vendor/lib", "add", "-f", "junk.py")
        assert "vendor/lib/junk.py" in await watched.held()
        made.git("submodule", "deinit", "-f", "vendor/lib")
        assert await watched.held() == set()


async def test_a_directory_leaves_while_it_is_a_repository_of_its_own(project):
    made = project(start=False)
    made.write(sources("clone/sub/a.py"))
    async with watching(made.root) as watched:
        made.git("init", "-q", "clone")
        assert await watched.held() == set()
        shutil.rmtree(made.root / "clone/.git")
        assert await watched.held() == {"clone/sub/a.py"}


async def test_a_sparse_checkout_holds_what_is_on_disk(project):
    made = project(sources("in/a.py", "out/b.py"), start=False)
    async with watching(made.root) as watched:
        made.git("sparse-checkout", "set", "--sparse-index", "in")
        assert await watched.held() == {"in/a.py"}
        made.git("sparse-checkout", "disable")
        assert await watched.held() == {"in/a.py", "out/b.py"}


async def test_nothing_is_read_through_a_directory_that_became_a_link(project):
    outside = project(sources("a.py"), git=False, start=False)
    made = project(sources("pkg/a.py"), start=False)
    async with watching(made.root) as watched:
        shutil.rmtree(made.root / "pkg")
        (made.root / "pkg").symlink_to(outside.root)
        assert watched.intake.contents.read("pkg/a.py").content is None
        assert await watched.held() == set()


async def test_git_is_asked_only_about_new_files_and_a_commit_changes_nothing(project, watcher, monkeypatch):
    made = project(sources("a.py"), start=False)
    commands, run = [], Git.run
    monkeypatch.setattr(Git, "run", lambda git, *args, **more: commands.append(args[0]) or run(git, *args, **more))
    async with watching(made.root) as watched:
        commands.clear()
        for text in ("x = 1", "x = 2"):
            made.write({"a.py": text, "save.tmp": text})
            os.replace(made.root / "save.tmp", made.root / "b.py")
            assert await watched.changed() == {"a.py", "b.py"}
        if watcher == "inotify":
            assert commands == ["check-ignore"]
        else:  # a sweep asks again if a directory has changed since git last looked
            assert set(commands) == {"check-ignore"}
        made.commit()
        made.write({"a.py": "x = 2"})
        assert await watched.changed() == set()


async def test_a_broken_repository_is_an_obstacle_until_it_is_mended(project):
    made = project(sources("a.py"), start=False)
    index = (made.root / ".git/index").read_bytes()
    async with watching(made.root) as watched:
        made.write({".git/index": b"nonsense" * 10, "a.py": None, **sources("b.py")})
        await watched.held()
        assert "index" in watched.intake.obstacles(watched.intake.finished)[".git"].why
        made.write({".git/index": index})
        assert (await watched.changed(), watched.intake.obstacles(watched.intake.finished)) == ({"a.py", "b.py"}, {})


async def test_an_obstacle_that_has_passed_still_counts_for_earlier_rounds(project):
    made = project(sources("a.py"), start=False)
    async with watching(made.root) as watched:
        made.write({"graphd.toml": "nonsense"})
        await watched.held()
        earlier = watched.intake.finished
        made.write({"graphd.toml": None})
        await watched.held()
        assert list(watched.intake.obstacles(earlier)) == ["graphd.toml"]
        assert watched.intake.obstacles(watched.intake.finished) == {}


@pytest.mark.parametrize("path", ["a.py", "p"])
@pytest.mark.parametrize("stays", [True, False])
async def test_a_change_that_is_seen_in_mid_round_and_then_undone(project, tmp_path, monkeypatch, path, stays):
    made = project(sources("a.py", "p/b.py"), start=False)
    inside, outside = made.root / path, tmp_path / "away"
    if stays:
        inside.rename(outside)

    def move():
        if inside.exists():
            inside.rename(outside)
        else:
            outside.rename(inside)

    async with watching(made.root) as watched:
        changes = watched.intake.watcher.changes

        async def changes_and_then_another():
            found = await changes()
            move()
            return found

        move()
        with monkeypatch.context() as patch:
            patch.setattr(watched.intake.watcher, "changes", changes_and_then_another)
            await watched.changed()
        move()
        assert await watched.held() == {file for file in ("a.py", "p/b.py") if (made.root / file).exists()}


async def test_an_ignore_file_that_is_there_only_while_git_is_asked(project, monkeypatch):
    made = project(sources("p/a.py"), start=False)
    run = Git.run

    def run_with_other_rules(*args, **options):
        time.sleep(0.02)  # past the file system's tick
        made.write({"p/.gitignore": "b.py"})
        try:
            return run(*args, **options)
        finally:
            made.write({"p/.gitignore": None})

    async with watching(made.root) as watched:
        made.write(sources("p/b.py"))
        with monkeypatch.context() as patch:
            patch.setattr(Git, "run", run_with_other_rules)
            assert await watched.held() == {"p/a.py"}
        assert await watched.held() == {"p/a.py", "p/b.py"}


def shuffle_things(made, rng, attic):
    """One random change to files, directories, ignore rules or the index."""

    def directory():
        return made.root.joinpath(*rng.choices(["p", "q", "skip"], k=rng.randint(1, 2)))

    file = directory() / rng.choice(["a.py", "b.py"])

    def write(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def swap(one, other):
        for source, target in ((one, made.root / "aside"), (other, one), (made.root / "aside", other)):
            source.rename(target)

    steps = [
        *[lambda: write(file, f"x = {rng.randrange(3)}\n")] * 5,
        file.unlink,
        lambda: shutil.rmtree(directory()),
        lambda: directory().rename(directory()),
        lambda: directory().rename(attic / rng.choice("12")),
        lambda: (attic / rng.choice("12")).rename(directory()),
        lambda: swap(made.root / "p", made.root / "q"),
        lambda: write(rng.choice([made.root, directory()]) / ".gitignore", rng.choice(["skip/", "a.py", "!a.py", ""])),
        lambda: made.git("add", "-f", str(file)) if file.exists() else None,
        lambda: made.git("rm", "-rqf", "--cached", "--ignore-unmatch", str(directory())),
    ]
    try:
        rng.choice(steps)()
    except OSError:
        shutil.rmtree(made.root / "aside", ignore_errors=True)


@pytest.mark.parametrize("seed", range(2))
async def test_after_any_changes_it_holds_what_git_lists_as_it_is_on_disk(project, tmp_path, seed):
    rng, made = random.Random(seed), project(start=False)
    async with watching(made.root) as watched:
        for _ in range(60):
            for _ in range(rng.randint(1, 5)):
                shuffle_things(made, rng, tmp_path)
            await watched.changed()
            listed = made.git("ls-files", "-co", "--exclude-standard", "*.py").split()
            paths = sorted({path for path in listed if (made.root / path).is_file()})
            contents = made.git("hash-object", "--", *paths).split() if paths else []
            assert watched.intake.indexed == dict(zip(paths, contents, strict=True))


async def test_ignored_directories_are_not_watched(project, monkeypatch):
    made = project({".gitignore": "out/\n", **sources("src/a.py", "out/deep/b.py")}, start=False)
    watched, asked = Watched(made.root), []
    watch = watched.intake.watcher.watch
    monkeypatch.setattr(watched.intake.watcher, "watch", lambda path: asked.append(path) or watch(path))
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(watched.intake.run)
        await watched.held()
        tasks.cancel_scope.cancel()
    assert asked == ["", "src"]


async def test_the_platforms_events_wake_the_hinted_watcher(tmp_path):
    scanning = HintedWatcher(Disk(tmp_path), lambda path: path.endswith(".py"))
    scanning.watch("")
    try:
        (tmp_path / "a.py").write_text("")
        with anyio.fail_after(30):
            await scanning.wait_for_activity()
        assert await scanning.changes() == {"a.py"}
    finally:
        scanning.close()
