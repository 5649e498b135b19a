"""Where sockets or writes are refused, queries are answered all the same, and nothing is left running."""

import asyncio
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.daemon.orchard import AS_A_USER, BAKE, FILES, PEEL, caller
from tests.editors.session import EditorSession
from tests.faults import sandbox
from tests.project import PATIENCE_SECONDS, dependents, eventually

GRAPHD = [sys.executable, "-P", "-m", "graphd"]
IMPACT = [*GRAPHD, "impact", PEEL, "--format", "json"]
ALL_BUT_SOCKET = sandbox.CALLS[1:]  # as Codex does


def refusing(*calls):
    return [sys.executable, "-P", sandbox.__file__, ",".join(calls)]


def run(made, *command, stdin=""):
    return subprocess.run(
        command, cwd=made.root, env=made.env, input=stdin, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )


def processes(made):
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"GRAPHD_HOME={made.home}\0".encode() in file.read_bytes():
                found.append(file.parent.name)
    return found


@pytest.mark.parametrize("calls", [["connect"], ["socket"], ALL_BUT_SOCKET], ids="-".join)
def test_a_query_is_answered_without_a_daemon(project, calls):
    made = project(FILES, start=False, env={"CLAUDECODE": "1"})
    done = run(made, *refusing(*calls), *IMPACT)
    answer = json.loads(done.stdout)
    assert answer["complete"] and dependents(answer) == {BAKE}
    assert done.stderr.count("sandbox.network.allowAllUnixSockets") == 1 and "Traceback" not in done.stderr
    assert not processes(made)
    assert sqlite3.connect(made.locations.cache).execute("SELECT key FROM facts").fetchall()


def test_a_daemon_out_of_reach_is_not_called_absent_and_a_hook_does_not_wait(project):
    live = project(FILES)
    inside = [*refusing("connect"), *GRAPHD]
    status = json.loads(run(live, *inside, "status", "--format", "json").stdout)
    assert status["running"] and "Operation not permitted" in status["unreachable"]
    for command in ("stop", "pause"):
        done = run(live, *inside, command)
        assert done.returncode and "no daemon can be reached from here" in done.stderr
    assert not live.call("status")["paused"]
    live.stop()
    assert not json.loads(run(live, *inside, "status", "--format", "json").stdout)["running"]
    event = {"hook_event_name": "Stop", "session_id": "one", "cwd": str(live.root)}
    assert run(live, *inside, "hook", stdin=json.dumps(event)).returncode == 0
    eventually(lambda: not processes(live))


def test_a_read_only_cache_is_read_where_no_state_can_be_written(injected):
    made = injected(
        "import os, sys\nif os.getenv('NO_PARSING') and 'graphd.workspace.worker' in sys.orig_argv: os._exit(1)"
    )
    made.start().stop()
    shutil.rmtree(made.locations.state)  # or graphd would set its mode right again
    for path in (made.home, *made.home.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    made.env["NO_PARSING"] = "1"
    done = run(made, *AS_A_USER, *IMPACT)
    for path in (made.home, *made.home.rglob("*")):
        path.chmod(0o700)
    answer = json.loads(done.stdout)
    assert answer["complete"] and dependents(answer) == {BAKE}
    assert "cannot be written" in done.stderr and not processes(made)


def test_clients_share_one_server_that_follows_edits_and_goes_when_they_are_killed(project):
    made = project(FILES, start=False)
    script = f"""
import os, pathlib, graphd
with graphd.Client() as one, graphd.Client(start=False) as other:
    first = one.call("ping")["pid"]
    assert other.call("ping")["pid"] == first
    os.kill(first, 9)
    assert one.call("ping")["pid"] != first
    one.call("set_overlay", path="large.py", text="x = 1" + " " * 900_000)
    pathlib.Path("juice.py").write_text({caller()!r})
    print(other.call("explain_change_impact", ids=[{PEEL!r}], require_fresh=True, format="text"), flush=True)
    os.kill(os.getpid(), 9)
"""
    done = run(made, *refusing(*ALL_BUT_SOCKET), sys.executable, "-c", script)
    assert "juice.py" in done.stdout and len(done.stderr.splitlines()) == 1, done.stderr
    eventually(lambda: not processes(made))


def test_bad_settings_are_named(project):
    made = project({**FILES, "graphd.toml": "exclude = 3\n"}, start=False)
    done = run(made, *refusing("connect"), *IMPACT)
    assert done.returncode and "could not start: graphd.toml" in done.stderr and not processes(made)


def test_mcp_answers(project):
    made = project(FILES, start=False)
    command, *arguments = *refusing(*ALL_BUT_SOCKET), *GRAPHD, "mcp"

    async def session():
        async with Client(
            StdioServerParameters(command=command, args=arguments, env=made.env, cwd=made.root)
        ) as client:
            return (await client.call_tool("explain_change_impact", {"ids": [PEEL]})).content[-1].text

    assert "orchard/pie.py:4 bake" in asyncio.run(session())
    eventually(lambda: not processes(made))


@pytest.mark.asyncio
async def test_the_language_server_answers(project):
    made = project(FILES, start=False)
    editor = EditorSession(made)
    await editor.start(under=refusing("socket"))
    try:
        editor.type("juice.py", caller())
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (found := await editor.definition("juice.py", 3, 5)):
                await asyncio.sleep(0.05)
        assert found == [(editor.uri("orchard/fruit.py"), 0, 4, 8)]
    finally:
        await editor.stop()
    assert not processes(made)
