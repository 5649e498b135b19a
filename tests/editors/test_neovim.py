import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors.bakery import FILES
from tests.project import PATIENCE_SECONDS

SCRIPT = Path(__file__).with_name("keystrokes.lua")


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim 0.11 or later on the PATH")
def test_neovim_sees_a_typed_caller_and_the_shell_does_not(project):
    bakery = project(FILES)
    done = subprocess.run(
        ["nvim", "--clean", "--headless", "-l", SCRIPT, "oven.py", "heat", "1", sys.executable, "-P", "-m", "graphd"],
        cwd=bakery.root,
        env=bakery.env | {"XDG_STATE_HOME": str(bakery.home)},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert set(report["editor"]) == set(report["socket_with_overlay"]) == {"bake", "loaf", "typedxx"}
    assert set(report["shell"]) == set(report["socket"]) == {"bake", "loaf"}
    assert report["lens"] == "3 dependents, 1 test"
