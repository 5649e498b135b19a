"""A path that names nothing is told apart from one with nothing to report."""

import pytest

FILES = {"src/a.py": "print(1)\n", "old/b.py": "print(2)\n", "notes.txt": "", ".gitignore": "*.log\n"}


@pytest.mark.parametrize("method", ["detect_changes", "affected_tests", "dead_code"])
def test_only_what_is_nowhere_is_missing(project, method):
    made = project(FILES)
    made.write({"run.log": ""})
    made.call("set_overlay", path="draft/c.py", text="print(3)\n")
    present = ["src", "src/a.py", "notes.txt", "run.log", "draft", "draft/c.py"]
    assert "missing_paths" not in made.fresh(method, paths=present)
    assert made.fresh(method, paths=["src/a", *present, "sr"])["missing_paths"] == ["sr", "src/a"]


def test_the_risk_of_a_missing_path_is_unknown(project):
    made = project(FILES)
    assert made.fresh("detect_changes", paths=["src"])["risk"] == "NONE"
    assert made.fresh("detect_changes", paths=["scr"])["risk"] == "UNKNOWN"


def test_a_path_on_a_side_of_the_diff_need_not_be_on_disk(project):
    made = project(FILES)
    (made.root / "old/b.py").unlink()
    (made.root / "old").rmdir()
    for diff in ({"scope": "all"}, {"scope": "unstaged"}, {"scope": "staged"}, {"base_ref": "HEAD"}):
        assert made.fresh("detect_changes", paths=["old", "old/b.py", "new"], **diff)["missing_paths"] == ["new"]
    made.commit()
    assert made.fresh("detect_changes", paths=["old"])["missing_paths"] == ["old"]
    assert "missing_paths" not in made.fresh("detect_changes", paths=["old"], base_ref="HEAD~")
