"""Edits that give a function a new caller, and what a tool answers after each."""

import math
import os
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import anyio
from mcp import Client
from mcp.types import TextContent

from benchmarks import usage
from benchmarks.daemons import BenchmarkError
from benchmarks.peers.tools import Tool
from benchmarks.scratch import Scratch, Symbol
from graphd.client import Client as GraphdClient

POLL_SECONDS = 0.05
PATIENCE_SECONDS = 20.0
QUIET_SECONDS = 1.0
QUIET_CPU_SECONDS = 0.05
_MOST_USES = 15  # so that no tool's list of callers is cut
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Trial:
    caller: Symbol
    callee: Symbol
    witness: str
    """A function in the caller's file that calls the callee already."""
    same_file: bool


@dataclass(frozen=True)
class Outcome:
    trial: Trial
    seconds: float
    """From the write to the first correct answer; infinite if none came."""
    first_answer: str
    """`correct`, `warned` or `silently stale`."""


def possible_trials(scratch: Scratch, graphd: GraphdClient, symbols: Sequence[Symbol]) -> Iterator[Trial]:
    """Calls that are easy to resolve: of a top-level function that its file already calls by a name of its own.

    They lie in the callee's file and in another by turns, and no file is edited twice.
    """
    definitions = Counter(symbol["name"] for symbol in symbols)
    # An underscore or a capital keeps a name apart from the words of an answer's prose.
    functions = {
        symbol["id"]: symbol
        for symbol in symbols
        if symbol["kind"] in ("function", "method")
        and definitions[symbol["name"]] == 1
        and re.search(".[_A-Z]", symbol["name"])
    }
    by_file: dict[str, list[Symbol]] = {}
    for function in functions.values():
        by_file.setdefault(function["file_path"], []).append(function)
    edited = set()

    def trials_of(callee: Symbol, same_file: bool) -> Iterator[Trial]:
        name = callee["name"]
        uses = graphd.call("references", ids=[callee["id"]], limit=_MOST_USES)
        if uses["truncated"] or any(use["edge"] == "imports" and "::" in use["source"] for use in uses["sites"]):
            return
        for use in uses["sites"]:
            path, witness = use["file_path"], functions.get(use["source"])
            if use["edge"] != "calls" or not witness or path in edited or same_file != (path == callee["file_path"]):
                continue
            lines = (scratch.root / path).read_text(errors="replace").split("\n")
            if re.search(rf"(?<![\w.:]){re.escape(name)}\(", lines[use["line"] - 1]):
                for caller in by_file[path]:
                    own_text = "\n".join(lines[caller["start_line"] - 1 : caller["end_line"]])
                    if name not in own_text and scratch.body_of(caller):
                        yield Trial(caller, callee, witness["name"], same_file)

    callees = [function for function in functions.values() if _is_top_level(function)]
    for same_file in cycle((False, True)):
        trial = next((trial for callee in callees for trial in trials_of(callee, same_file)), None)
        if not trial:
            return
        edited.add(trial.caller["file_path"])
        callees = [callee for callee in callees if callee is not trial.callee]
        yield trial


def _is_top_level(symbol: Symbol) -> bool:
    return bool(symbol["id"] == f"{symbol['file_path']}::{symbol['name']}")


def judge(tool: Tool, caller: str, answer: str) -> str:
    if caller in _WORD.findall(answer):
        return "correct"
    return "warned" if tool.warning.search(answer) else "silently stale"


async def attempt(tool: Tool, client: Client, scratch: Scratch, trial: Trial) -> Outcome | None:
    """None if the tool is wrong about this function before the write, which is no matter of freshness."""

    async def ask(caller: str = trial.caller["name"]) -> str:
        result = await client.call_tool(tool.callers, tool.arguments(scratch.root, trial.callee))
        answer = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
        if result.is_error:
            raise BenchmarkError(f"{tool.callers} failed: {answer[:300]}")
        return judge(tool, caller, answer)

    body = scratch.body_of(trial.caller)
    if not body or await ask(trial.witness) != "correct" or await ask() == "correct":
        return None
    await _wait_until_quiet()
    start = time.perf_counter()
    body.edit(trial.callee["name"])
    verdict = first = await ask()
    while verdict != "correct":
        if time.perf_counter() - start > PATIENCE_SECONDS:
            return Outcome(trial, math.inf, first)
        await anyio.sleep(POLL_SECONDS)
        verdict = await ask()
    return Outcome(trial, time.perf_counter() - start, first)


async def _wait_until_quiet() -> None:
    """Until the tool has finished what it was doing, so that it sees a lone save."""

    def used() -> float:
        return sum(map(usage.cpu_seconds, usage.descendants(os.getpid())))

    with anyio.move_on_after(PATIENCE_SECONDS):
        while True:
            before = used()
            await anyio.sleep(QUIET_SECONDS)
            if used() - before <= QUIET_CPU_SECONDS:
                return
