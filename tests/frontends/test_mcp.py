import asyncio
import json
import os
import signal
import sys
import time

import pytest
from mcp import Client, StdioServerParameters

from graphd.frontends.mcp import staleness
from graphd.frontends.mcp.staleness import StalenessWarnings
from tests.frontends.bank import BANK, FEE

BUILD = {
    "graphd.toml": '[[build]]\nname = "site"\nsources = ["bank/*.py"]\noutputs = ["out/*"]\ncommand = "make site"\n'
}


def test_a_session_with_the_official_client(project):
    bank = project(BANK)
    server = StdioServerParameters(
        command=sys.executable, args=["-P", "-m", "graphd", "mcp"], env=bank.env, cwd=bank.root
    )

    async def session():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.is_error, result.content[-1].text

            tools = (await client.list_tools()).tools
            assert len(tools) == 10 and all(tool.annotations.read_only_hint for tool in tools)
            assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 10_000

            _, text = await call("explain_change_impact", ids=[f"{bank.root}/{FEE}"], depth=None)
            assert text.startswith("relations: fresh (0 files)\n") and "bank/transfer.py:5 send" in text
            for tool in tools:
                required = dict.fromkeys(tool.input_schema.get("required", ()), "fee")
                for format in tool.input_schema["properties"]["format"]["enum"]:
                    failed, text = await call(tool.name, format=format, **required)
                    assert not failed, text

            failed, text = await call("find_symbols", query="fee", limt=1)
            assert failed and "limt" in text
            assert (await call("shutdown"))[0]
            assert "check their spelling (1):\n  bnak\n" in (await call("dead_code", paths=["bank", "bnak"]))[1]

            bank.stop(signal.SIGKILL)
            assert FEE in (await call("find_symbols", query="fee"))[1]

            bank.write(BUILD)
            first, second = [(await client.call_tool("status")).content for _ in range(2)]
            assert "stale" in first[0].text and "make site" in first[0].text
            assert not any("make site" in block.text for block in second)

    asyncio.run(session())


@pytest.mark.parametrize("folder, warned", [("checkout", True), ("site-packages", False)])
def test_edits_to_graphd_itself_are_warned_of_once_in_a_checkout(project, tmp_path, monkeypatch, folder, warned):
    package = tmp_path / folder / "graphd"
    package.mkdir(parents=True)
    (package.parent / "pyproject.toml").touch()
    (package / "a.py").touch()
    bank = project(BANK)
    monkeypatch.setenv("GRAPHD_HOME", str(bank.home))
    monkeypatch.setattr(staleness, "PACKAGE", package)
    started_at = time.time()
    earlier, later = StalenessWarnings(bank.root, started_at), StalenessWarnings(bank.root, started_at + 10)
    assert earlier.take() == []
    os.utime(package / "a.py", (started_at + 5, started_at + 5))
    assert ["newer than this MCP server" in warning for warning in earlier.take()] == [True] * warned
    assert ["newer than the daemon" in warning for warning in later.take()] == [True] * warned
    assert earlier.take() == later.take() == []


def test_a_failing_check_is_swallowed_and_tried_again(project, tmp_path, monkeypatch):
    bank = project({**BANK, **BUILD}, start=False)
    monkeypatch.setenv("GRAPHD_HOME", str(bank.home))
    monkeypatch.setattr(staleness, "PACKAGE", tmp_path / "graphd")
    warnings = StalenessWarnings(bank.root, time.time())
    assert warnings.take() == []
    bank.start()
    assert "make site" in warnings.take()[0]
