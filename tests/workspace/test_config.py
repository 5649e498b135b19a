import os

import pytest

from graphd.workspace.config import MAX_CONFIG_BYTES, Config, ConfigError, load

BUILD = '[[build]]\nname = "app"\nsources = ["src/**"]\noutputs = ["out/**"]\ncommand = "make"\n'


def loaded(root, text):
    (root / "graphd.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(root)


def test_no_file_gives_the_defaults(tmp_path):
    assert load(tmp_path) == Config((), (), 8 << 20, ())


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    text = f'exclude = ["é è/"]\n{BUILD}'
    assert loaded(tmp_path, "\ufeff" + text.replace("\n", "\r\n")) == loaded(tmp_path, text) != Config()


@pytest.mark.parametrize(
    "text, words",
    [
        ("exlude = []", "`exlude`; did you mean `exclude`"),
        ("colour = 1", "the keys are include"),
        ('exclude = "x"', "`exclude`: Expected `array`"),
        ("max_file_bytes = 0", "max_file_bytes"),
        ("max_file_bytes = true", "max_file_bytes"),
        ("include = [", "graphd.toml"),
        ('include = ["a/../../b"]', "`include`.*leaves the root"),
        ('include = ["{a,..}/b"]', "leaves the root"),
        ('include = [""]', "empty"),
        (f'include = ["{"{a,b}" * 100}"]', "braces"),
        pytest.param(f"include = {['{a,b}' * 6] * 100}", "6,400 patterns", id="many"),
        (BUILD + "mirror = true", r"build\[0\].*did you mean `mirrors`"),
        (BUILD.replace('command = "make"', ""), "missing key `command`"),
        (BUILD.replace("out/", "/etc/"), "`outputs`.*leaves the root"),
        (BUILD.replace("[[build]]", "[build]"), "two brackets"),
        (BUILD * 2, "two builds"),
        ("a = 1".encode("utf-16"), "UTF-8"),
        pytest.param("a = " + "[" * 100_000, "nested", id="nested"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), "larger", id="large"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, text, words):
    with pytest.raises(ConfigError, match=words):
        loaded(tmp_path, text)


def test_a_link_is_followed_inside_the_root_alone(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    (root / "graphd.toml").symlink_to("real.toml")
    assert loaded(root, BUILD).builds
    (root / "real.toml").rename(tmp_path / "outside.toml")
    (root / "real.toml").symlink_to("../outside.toml")
    with pytest.raises(ConfigError, match="outside the root"):
        load(root)


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "graphd.toml")
    with pytest.raises(ConfigError, match="regular file"):
        load(tmp_path)


@pytest.mark.parametrize(
    "patterns, matched, unmatched",
    [
        ("gen", "gen gen/a.py x/gen/y/a.py", "general/a.py"),
        ("gen/", "gen/a.py x/gen/a.py", "gen"),
        ("/gen", "gen/a.py", "x/gen/a.py"),
        ("./a/*.py", "a/b.py a/.c.py", "a/b/c.py x/a/b.py"),
        ("a/**/t?.[cp]y", "a/t1.py a/b/c/t2.cy", "a/t.py a/t1.xy"),
        ("*.{ts,tsx}", "a.ts b/c.tsx", "a.t"),
        (r"\[id\].ts", "app/[id].ts", "app/i.ts"),
        ("gen !gen/keep.py", "gen/a.py", "gen/keep.py"),
        ("*a" * 40 + "b " + "**/" * 40 + "b", "b", "a" * 200 + " " + "a/" * 100 + "c"),
    ],
)
def test_patterns(patterns, matched, unmatched):
    config = Config(exclude=tuple(patterns.split()))
    assert [path for path in f"{matched} {unmatched}".split() if config.excludes(path)] == matched.split()


def test_directories_are_pruned_only_when_nothing_in_them_can_count():
    config = Config(include=("out/api/*.py",), exclude=("gen/**", "old", "!old/keep.py"))
    assert list(filter(config.may_include_under, ["", "out", "out/api", "out/web", "x"])) == ["", "out", "out/api"]
    assert list(filter(config.excludes_directory, ["", "gen", "gen/x", "old", "old/x"])) == ["gen", "gen/x", "old/x"]
