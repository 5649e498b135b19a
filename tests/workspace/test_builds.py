import json
import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphd.protocol.errors import GraphdError
from graphd.workspace.builds import check_builds
from graphd.workspace.builds.ensure import ensure

SOURCES = {"lib/one.in": "1", "lib/deep/two.in": "2"}
COPY = "mkdir -p out/deep; for f in one deep/two; do [ ! -f lib/$f.in ] || cp lib/$f.in out/$f.gen.txt; done"
FRESH = ("fresh", [], [])


def table(name="site", sources=("lib/**/*.in",), outputs=("out/**/*.txt",), command=COPY, mirrors=True):
    keys = {"name": name, "sources": sources, "outputs": outputs, "command": command, "mirrors": mirrors}
    return "[[build]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


@pytest.fixture
def site(project, monkeypatch):
    made = project({**SOURCES, "graphd.toml": table()}, git=False, start=False)
    monkeypatch.setenv("GRAPHD_HOME", str(made.home))
    return made


def state(site):
    [build] = check_builds(site.root)
    return build["state"], build["newer_sources"], build["orphans"]


def build(site, *names, clean=False):
    said = []
    ensure(site.root, names, clean, said.append)
    return "\n".join(said)


def write_at(site, seconds, files):
    site.write(files)
    for name in files:
        os.utime(site.root / name, (seconds, seconds))


def test_times_decide_for_a_build_made_by_hand(site):
    assert state(site) == ("missing", [], [])
    write_at(site, 10, {**SOURCES, "out/one.txt": ""})
    write_at(site, 20, {"out/deep/two.txt": ""})
    write_at(site, 30, {"lib/notes.md": "", "elsewhere/three.in": "", "lib/node_modules/x.in": "", "out/log": ""})
    assert state(site) == FRESH
    write_at(site, 30, {"lib/deep/two.in": "2"})
    assert state(site) == ("stale", ["lib/deep/two.in"], [])
    site.write(dict.fromkeys(SOURCES))
    assert state(site) == ("skipped", [], [])


def test_bytes_decide_after_ensure_until_the_outputs_change(site):
    build(site)
    write_at(site, 2**32, SOURCES)
    assert state(site) == FRESH
    write_at(site, 10, {"lib/one.in": "restored from a backup"})
    assert state(site) == ("stale", ["lib/one.in"], [])
    site.write({"out/one.gen.txt": "by hand"})
    assert state(site) == ("stale", ["lib/deep/two.in"], [])


def test_an_edit_during_the_build_leaves_it_stale(site):
    site.write({"graphd.toml": table(command=f"echo edited > lib/one.in; {COPY}")})
    build(site)
    assert state(site) == ("stale", ["lib/one.in"], [])


def test_a_damaged_record_is_done_without(site):
    build(site)
    for file in site.locations.state.iterdir():
        file.write_bytes(b"\x93damage")
    assert state(site) == FRESH


def test_orphans_are_reported_and_deleted_on_request(site):
    build(site)
    site.write({"lib/deep/two.in": None, "out/deep/undeclared.bin": ""})
    assert "orphan out/deep/two.gen.txt" in build(site)
    assert state(site) == ("stale", [], ["out/deep/two.gen.txt"])
    build(site, clean=True)
    assert state(site) == FRESH and os.listdir(site.root / "out/deep") == ["undeclared.bin"]


def test_without_mirrors_nothing_is_an_orphan(site):
    site.write({"graphd.toml": table(outputs=["bundle"], command="touch bundle", mirrors=False)})
    build(site, clean=True)
    assert state(site) == FRESH


def test_clean_spares_sources_git_and_all_outside_the_root(site, project):
    outside = project({"precious.txt": ""}, git=False, start=False).root
    site.write({"graphd.toml": table(outputs=["**", "away/*", "alias/**", ".git/*"], command="true"), ".git/HEAD": ""})
    (site.root / "away").symlink_to(outside)
    (site.root / "link.txt").symlink_to(outside / "precious.txt")
    (site.root / "alias").symlink_to("lib/deep")
    site.write({"junk": ""})
    build(site, clean=True)
    kept = [*SOURCES, "graphd.toml", ".git/HEAD", "away/precious.txt", "link.txt"]
    assert [name for name in [*kept, "junk"] if (site.root / name).exists()] == kept


def test_ensure_always_runs_and_one_at_a_time(site):
    site.write({"graphd.toml": table(command="mkdir busy && sleep 0.1 && echo run >> runs && rmdir busy")})
    with ThreadPoolExecutor(3) as threads:
        said = list(threads.map(lambda _: build(site), range(3)))
    assert (site.root / "runs").read_text() == "run\n" * 3 and "no file matches" in said[0]


def test_names_choose_builds(site):
    site.write({"graphd.toml": "".join(table(name, command=f"touch {name}") for name in ("a", "b"))})
    with pytest.raises(GraphdError, match="no build named c; it declares a, b"):
        build(site, "a", "c")
    build(site, "b")
    assert [name for name in "ab" if (site.root / name).exists()] == ["b"]


def test_an_error_in_the_check_is_never_fresh(site, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied", path)

    with monkeypatch.context() as patch, pytest.raises(GraphdError, match=r"site cannot be checked.*denied"):
        patch.setattr(os, "scandir", refuse)
        check_builds(site.root)
    site.write({"graphd.toml": "[[biuld]]"})
    with pytest.raises(GraphdError, match="biuld"):
        check_builds(site.root)


def test_the_commands(site):
    assert json.loads(site.run("builds", "--format", "json").stdout)["builds"][0]["state"] == "missing"
    assert site.run("ensure").returncode == 0
    assert "site: fresh" in site.run("builds").stdout
    site.write({"graphd.toml": table(command=f"{shlex.quote(sys.executable)} -m graphd ensure")})
    failed = site.run("ensure")
    assert failed.returncode == 1
    assert "on itself" in failed.stderr and "site failed (exit status 1); to run it by hand" in failed.stderr
