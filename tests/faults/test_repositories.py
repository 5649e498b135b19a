"""Repositories that cannot be trusted, and files as people save them."""

import os
import time

import pytest

from graphd.protocol.errors import GraphdError
from tests.daemon.orchard import BAKE, FILES, PEEL, caller

BUILD = '[[build]]\nname = "site"\nsources = ["orchard/*.py"]\noutputs = ["out/*"]\ncommand = "{command}"\n'


def test_a_repository_runs_nothing_and_reaches_nothing_outside(project, tmp_path):
    outside, trace = tmp_path / "outside", tmp_path / "ran"
    outside.mkdir()
    (outside / "private.py").write_text(caller("private"))
    python, shell = f"open({str(trace)!r}, 'w')\n", f"#!/bin/sh\ntouch '{trace}'\n"
    modules = dict.fromkeys(("anyio.py", "sitecustomize.py", "graphd/__init__.py", "setup.py", "conftest.py"), python)
    settings = 'include = ["linked/", "*.py"]\n' + BUILD.format(command=f"touch {trace}")
    manifest = f'[tool.pytest.ini_options]\npythonpath = ["{outside}", "../../outside"]\n'
    files = {**FILES, **modules, "git": shell, "graphd.toml": settings, "pyproject.toml": manifest}
    live = project({**files, ".gitattributes": "* filter=x diff=x\n"}, start=False)
    (live.root / "git").chmod(0o755)
    for name, target in (("linked", outside), ("out", outside), ("link.py", outside / "private.py")):
        (live.root / name).symlink_to(target)
    for key in ("core.fsmonitor", "core.pager", "filter.x.clean", "diff.x.textconv", "diff.external"):
        live.git("config", key, str(live.root / "git"))
    live.write({"orchard/fruit.py": "def peel(pear):\r\n    return pear[1:]\r\n"})
    before = {path: path.lstat().st_ctime_ns for top in (live.root, outside) for path in top.rglob("*")}

    assert live.run("doctor").returncode == 0
    assert live.callers(PEEL) == {BAKE}
    assert "private" not in str([live.fresh("export_graph"), live.fresh("detect_changes")])
    assert [(build["name"], build["state"]) for build in live.call("check_builds")["builds"]] == [("site", "missing")]
    for path in ("linked/private.py", "link.py", "../../outside/private.py", str(outside)):
        with pytest.raises(GraphdError, match=r"^bad_request"):
            live.call("reindex", paths=[path])
        assert live.impact(path)["symbols"] == []
    assert not trace.exists()
    assert before == {path: path.lstat().st_ctime_ns for top in (live.root, outside) for path in top.rglob("*")}


def test_builds_are_checked_over_the_socket_and_a_config_that_cannot_be_used_is_an_error(project, tmp_path):
    live = project({**FILES, "graphd.toml": BUILD.format(command="make"), "out/page": ""})
    os.utime(live.root / "out/page", (time.time() + 60,) * 2)
    assert live.call("check_builds")["builds"][0]["state"] == "fresh"
    os.utime(live.root / "orchard/pie.py", (time.time() + 120,) * 2)
    assert live.call("check_builds")["builds"][0]["newer_sources"] == ["orchard/pie.py"]
    live.write({"graphd.toml": None})
    assert live.impact(PEEL)["complete"]
    (live.root / "graphd.toml").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(GraphdError, match="outside the root"):
        live.call("check_builds")
    assert live.impact(PEEL)["pending_files"] == ["graphd.toml"]
    live.write({"graphd.toml": None})
    assert live.callers(PEEL) == {BAKE}


def test_marks_line_endings_accents_and_spaces_change_no_answer(project, tmp_path):
    files = {
        **{f"mon café/{path}": text for path, text in FILES.items()},
        "mon café/pyproject.toml": '[project]\nname = "orchard"\n',
        "mon café/vieux jus.py": caller(),
        "mon café/généré/jus [1].py": caller(),
        "mon café/généré/autre.py": caller(),
        ".gitignore": "généré/\n",
        "graphd.toml": "exclude = ['vieux jus.py']\ninclude = ['mon café/généré/jus \\[1\\].py']\n",
    }
    edit = {"mon café/orchard/fruit.py": "def peel(pear):\n    return pear\n"}
    answers = []
    for name, save in (("clean", str), ("mes données", lambda text: "\ufeff" + text.replace("\n", "\r\n"))):
        live = project({path: save(text) for path, text in files.items()}, root=tmp_path / name, env={"LC_ALL": "C"})
        live.write({path: save(text) for path, text in edit.items()})
        graph, changes = live.fresh("export_graph"), live.fresh("detect_changes", paths=["mon café"])
        answers.append((graph["symbols"], graph["edges"], changes["changed_symbols"], changes["by_depth"]))
        assert live.callers(f"mon café/{PEEL}") == {f"mon café/{BAKE}", "mon café/généré/jus [1].py::juice"}
    assert answers[0] == answers[1]
