"""Answers given while the first index is still being built."""

import asyncio
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.daemon.orchard import BAKE, FILES, HANGS_THE_PARSER, PEEL, caller
from tests.project import dependents, eventually


@pytest.fixture
def unfinished(project):
    """More files than are parsed at once, and a few that keep the index from ending."""
    bulk = {f"bulk/part{number}.py": f"size = {number}\n" for number in range(900)}
    stuck = {f"zz/stuck{number}.py": f"n = {number}\n{HANGS_THE_PARSER}" for number in range(4)}
    return project({**FILES, **bulk, **stuck, "bulk/juice.py": caller()}, start=False).start(settle=False)


def test_an_answer_is_complete_once_its_own_files_are_in(unfinished):
    answer = eventually(lambda: (found := unfinished.impact(PEEL))["complete"] and found)
    assert dependents(answer) == {BAKE, "bulk/juice.py::juice"}
    assert dependents(answer, 2) == {"orchard/table.py::serve"}
    assert not unfinished.call("ping")["indexed"]


def test_an_agent_gets_that_answer_too(unfinished):
    arguments = ["-P", "-m", "graphd", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=unfinished.env, cwd=unfinished.root)

    async def ask():
        async with Client(server) as client:
            return (await client.call_tool("explain_change_impact", {"ids": [PEEL]})).content[-1].text

    text = asyncio.run(ask())
    assert text.startswith("relations: fresh (0 files)\n") and "bulk/juice.py:4 juice" in text
    assert not unfinished.call("ping")["indexed"]
