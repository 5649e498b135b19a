"""`graphd doctor` finds each kind of trouble, and says what to do."""

import json
from typing import NamedTuple

from tests.daemon.orchard import FILES


class Trouble(NamedTuple):
    level: str
    check: str
    text: str


def troubles(project):
    done = project.run("doctor", "--format", "json")
    findings = [finding for finding in json.loads(done.stdout)["findings"] if finding["level"] != "ok"]
    assert all(finding["remedy"] for finding in findings)
    assert done.returncode == any(finding["level"] == "problem" for finding in findings)
    return [
        Trouble(finding["level"], finding["check"], f"{finding['detail']}; {finding['remedy']}") for finding in findings
    ]


def assert_troubles(project, *expected):
    found = troubles(project)
    assert len(found) == len(expected), found
    for trouble, (level, check, words) in zip(found, expected, strict=True):
        assert (trouble.level, trouble.check) == (level, check)
        assert words in trouble.text


def test_a_healthy_project_and_then_one_with_bad_files(project):
    live = project(FILES)
    assert live.run("init").returncode == 0
    assert troubles(live) == []
    live.write(
        {"graphd.toml": "max_file_bytes = 200", "big\x1b[2J.py": "#" * 201, "pyproject.toml": "[", ".mcp.json": "{"}
    )
    live.settle()
    live.call("pause")
    assert_troubles(
        live,
        ("warning", "daemon", "graphd resume"),
        ("problem", "files", "raise `max_file_bytes`"),
        ("warning", "files", "pyproject.toml"),
        ("problem", "agents", ".mcp.json"),
    )
    text = live.run("doctor").stdout
    assert ("fix: raise `max_file_bytes`" in text, "\x1b" in text) == (True, False)


def test_what_keeps_the_daemon_from_starting(project):
    broken = project({"graphd.toml": "exlude = []"}, start=False)
    broken.env["PATH"] = "/nowhere"
    assert_troubles(
        broken, ("problem", "git", "not found"), ("problem", "config", "`exlude`"), ("warning", "agents", "graphd init")
    )


def test_the_inotify_limit_and_a_cache_that_cannot_be_made(injected):
    live = injected("""
import ctypes, errno, sys
if "graphd.daemon" in sys.orig_argv:
    from watchdog.observers import inotify_c
    inotify_c.inotify_add_watch = lambda *_: (ctypes.set_errno(errno.ENOSPC), -1)[1]
""")
    live.home.mkdir()
    (live.home / "cache").touch()
    assert_troubles(
        live,
        ("warning", "watcher", "max_user_watches"),
        ("warning", "cache", "writable"),
        ("warning", "agents", "graphd init"),
    )
