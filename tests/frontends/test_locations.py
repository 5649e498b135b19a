import os
import subprocess

import pytest

from graphd import GraphdError
from graphd.frontends.paths import root_id
from graphd.protocol import locations
from graphd.protocol.locations import Locations
from graphd.protocol.root import find_root


def test_the_root_is_what_git_calls_the_top_level(project, tmp_path):
    made = project({"a b/é/c.py": ""}, start=False)
    made.git("worktree", "add", "-q", str(tmp_path / "linked"))
    (tmp_path / "shortcut").symlink_to(made.root / "a b")
    (made.root / "a b/.git").mkdir()
    for folder in (made.root / "a b/é", tmp_path / "linked/a b", tmp_path / "shortcut"):
        top = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], cwd=folder, text=True)
        assert str(find_root(cwd=folder)) == top.strip()


def test_a_root_that_is_no_directory_is_named(tmp_path):
    with pytest.raises(GraphdError, match="nowhere is not a directory"):
        find_root(tmp_path / "nowhere")


def test_the_socket_is_the_same_in_a_trimmed_environment(tmp_path, monkeypatch):
    monkeypatch.delenv("GRAPHD_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    before = Locations(tmp_path).socket
    for name in ("TMPDIR", "XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    assert Locations(tmp_path).socket == before


@pytest.fixture
def long_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHD_HOME", str(tmp_path / ("long" * 40)))
    monkeypatch.setattr(locations, "SHORT_SOCKET_PARENT", tmp_path)
    return Locations(tmp_path)


def test_an_open_socket_folder_is_not_trusted_until_it_is_closed(long_home):
    long_home.socket.parent.mkdir()
    long_home.socket.parent.chmod(0o777)
    assert not long_home.socket_is_private()
    long_home.prepare()
    assert long_home.socket_is_private() and long_home.socket.parent.stat().st_mode & 0o777 == 0o700


def test_a_socket_folder_that_is_a_link_is_refused(long_home, tmp_path):
    long_home.socket.parent.symlink_to(tmp_path)
    with pytest.raises(GraphdError, match="not a directory that you own"):
        long_home.prepare()


def test_a_socket_folder_of_another_user_is_refused(long_home, monkeypatch):
    long_home.prepare()
    monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    with pytest.raises(GraphdError, match="not a directory that you own"):
        long_home.socket_is_private()


def test_ids_are_understood_from_any_folder(tmp_path):
    (tmp_path / "app/send").mkdir(parents=True)
    (tmp_path / "app/pay.py").touch()
    for typed in ("pay.py::f", "./pay.py::f", "../app/pay.py::f", "app/pay.py::f", f"{tmp_path}/app/pay.py::f"):
        assert root_id(typed, tmp_path, tmp_path / "app") == "app/pay.py::f"
    assert root_id("app/gone.py::f", tmp_path, tmp_path / "app") == "app/gone.py::f"
    assert root_id("send", tmp_path, tmp_path / "app") == "send"
    with pytest.raises(GraphdError, match="outside the root"):
        root_id("../../x.py::f", tmp_path, tmp_path / "app")
