import contextlib
import json
import os
import pty
import subprocess
import sys

import pytest

from graphd import __version__
from graphd.frontends.cli import progress
from graphd.frontends.cli.declared import DECLARED_COMMANDS
from graphd.frontends.cli.gate import objections
from graphd.frontends.cli.main import COMMANDS, run
from tests.frontends.bank import BANK, FEE, HIGHER_FEE, RENAMED_FEE
from tests.render.answers import LAGGING, changes

GRAPHD = [sys.executable, "-P", "-m", "graphd"]


def on_a_terminal(made, *arguments, **env):
    ours, theirs = pty.openpty()
    env = {**made.env, "TERM": "xterm", "NO_COLOR": "", **env}
    output = b""
    with subprocess.Popen([*GRAPHD, *arguments], cwd=made.root, env=env, stdout=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode()


@pytest.mark.parametrize("command", [*DECLARED_COMMANDS, *(name for group in COMMANDS.values() for name in group)])
def test_every_command_has_help_and_takes_a_root(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        run([command, "--help"])
    assert "--root" in capsys.readouterr().out


@pytest.mark.parametrize(
    "line, named",
    [
        ("impact", "ID"),
        ("impact f --depth 11", "--depth"),
        ("impact f --format markdown", "--format"),
        ("find f --wait-deadline soon", "--wait-deadline"),
        ("changes --fail-on scary", "--fail-on"),
        ("changes --scope staged --base-ref main", "--base-ref"),
        ("tests f --scope staged", "not both"),
        ("explain", "invalid choice"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_fault(line, named, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(line.split())
    assert named in capsys.readouterr().err.splitlines()[-1]


def test_a_daemons_life_from_the_command_line(project):
    bank = project({**BANK, "msgpack.py": "raise SystemExit('imported from the repository')"}, start=False)
    assert bank.run("--version").stdout == f"graphd {__version__}\n"
    assert bank.run("status").stdout.startswith("No daemon is running")
    assert bank.run("stop").stdout.startswith("No daemon was running")
    first = bank.run("impact", "fee")
    assert first.stdout.startswith("relations: fresh (0 files)\n") and "bank/transfer.py:5 send" in first.stdout
    assert "paused" in bank.run("pause").stdout
    assert "bank/fees.py  pending" in bank.run("reindex", "bank/fees.py").stdout
    assert json.loads(bank.run("resume", "--format", "json").stdout)["paused"] is False
    assert bank.run("stop").stdout.startswith("Stopped")
    assert json.loads(bank.run("status", "--format", "json").stdout)["running"] is False


def test_lag_is_an_answer_unless_freshness_is_required(project):
    bank = project(BANK)
    bank.call("pause")
    bank.write(HIGHER_FEE)
    lagging = bank.run("impact", FEE)
    assert (lagging.returncode, lagging.stdout.splitlines()[0]) == (0, "relations: pending (1 files)")
    refused = bank.run("impact", FEE, "--require-fresh", "--wait-deadline", "0.05")
    assert (refused.returncode, refused.stdout) == (3, "") and "bank/fees.py" in refused.stderr
    gated = bank.run("changes", "--fail-on", "critical")
    assert gated.returncode == 1 and "lags" in gated.stderr
    assert "tests may be missing" in bank.run("tests", "--command").stderr


def test_an_ambiguous_name_lists_candidates_and_a_git_failure_exits_1(project):
    bank = project({**BANK, "other.py": "def fee():\n    pass\n"})
    assert {f"  {FEE}", "  other.py::fee"} <= set(bank.run("impact", "fee").stdout.splitlines())
    failed = bank.run("changes", "--base-ref", "no-such-branch")
    assert (failed.returncode, failed.stdout) == (1, "") and "no-such-branch" in failed.stderr


def test_a_terminal_gets_colour_but_no_control_character_from_a_name(project):
    bank = project({**BANK, "bell\a.py": "from bank.fees import fee\n\nfee(1)\n"})
    assert "\x1b[" in on_a_terminal(bank, "impact", FEE)
    for format in ("text", "gcx"):
        output = on_a_terminal(bank, "impact", FEE, "--format", format, NO_COLOR="1")
        assert "bell\\x07.py" in output and "\x1b" not in output


def test_a_query_imports_nothing_heavy_and_minds_no_closed_pipe(project):
    bank = project(BANK)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-X", "importtime", *GRAPHD[1:], "impact", "fees.py"]
    done = subprocess.run(command, cwd=bank.root / "bank", env=bank.env, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    lines = done.stderr.decode().splitlines()
    assert done.returncode == 0 and all(line.startswith("import time:") for line in lines)
    heavy = {"anyio", "dataclasses", "mcp", "platformdirs", "subprocess", "toon_format", "tree_sitter"}
    assert not heavy & {line.split()[-1] for line in lines}


def test_the_gate_fails_a_half_done_rename_and_still_prints_the_report(project):
    bank = project(BANK)
    bank.write(HIGHER_FEE)
    assert bank.run("changes", "--fail-on", "broken", "--fail-on", "HIGH").returncode == 0
    bank.write(RENAMED_FEE)
    done = bank.run("changes", "--fail-on", "broken", "--format", "markdown")
    assert done.returncode == 1 and "broken use" in done.stderr
    assert "`send` at `bank/transfer.py:5`: `return " in done.stdout


def test_an_unknown_risk_is_never_passed_in_silence(project):
    bank = project(BANK)
    bank.write({"notes.txt": "hello"})
    passed = bank.run("changes", "--fail-on", "low")
    assert passed.returncode == 0 and "UNKNOWN" in passed.stderr
    assert bank.run("changes", "--fail-on", "unknown").returncode == 1


@pytest.mark.parametrize("condition, fails", [("medium", True), ("high", True), ("critical", False)])
def test_the_gate_fails_from_its_risk_upwards(condition, fails):
    assert bool(objections(changes(["a.py"]), [condition])) is fails
    assert objections(changes(["a.py"], label=LAGGING), [condition])


def test_the_test_command_is_all_that_stdout_holds(project):
    bank = project(BANK)
    bank.write(HIGHER_FEE)
    commands = bank.fresh("affected_tests")["commands"]
    assert commands and bank.run("tests", "--command").stdout.splitlines() == commands
    assert "tests/test_transfer.py:4 test_send" in bank.run("tests", "fee").stdout


def test_a_mistyped_path_does_not_look_like_a_clean_one(project):
    bank = project(BANK)
    for command in ("changes", "tests", "dead-code"):
        text = bank.run(command, "--paths", "tests", "bnak").stdout
        assert "check their spelling (1):\n  bnak\n" in text and "\nNo " not in text
    report = bank.run("changes", "bnak", "--format", "markdown").stdout
    assert "- `bnak`" in report and "No changes" not in report
    for arguments in (("changes", "--fail-on", "critical"), ("tests", "--command")):
        done = bank.run(*arguments, "--paths", "bnak")
        assert done.returncode == 1 and "spelling of bnak" in done.stderr


def test_changed_files_that_no_test_could_be_chosen_for_are_named(project):
    bank = project(BANK)
    bank.write({"rates.csv": "1", "schema.sql": ""})
    assert {"  rates.csv", "  schema.sql"} <= set(bank.run("tests").stdout.splitlines())
    assert "rates.csv and 1 other file," in bank.run("tests", "--command").stderr


def test_a_long_first_index_shows_progress_on_stderr(project, monkeypatch, capsys):
    bank = project({f"m{number}.py": f"x = {number}\n" for number in range(300)}, start=False)
    monkeypatch.setenv("GRAPHD_HOME", str(bank.home))
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run(["find", "x", "--root", str(bank.root)]) == 0
    stdout, stderr = capsys.readouterr()
    assert stdout.startswith("relations: fresh") and "files" in stderr and stderr.endswith(progress.CLEAR_LINE)
