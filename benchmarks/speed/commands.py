"""Whole processes, as an agent starts them."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from benchmarks.daemons import GRAPHD
from benchmarks.scratch import Body
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import REPEATS, Row, median_time, spelled

HOOK_BUDGET = 0.3
SECONDS_BETWEEN_EDITS = 0.5
BRIEFED_EDITS = 100
_REAL = ("fresh with dependents", "fresh without dependents")


def command(bench: Bench) -> Iterator[Row]:
    arguments = [GRAPHD, "impact", bench.leaf.symbol["id"]]
    seconds = median_time(subprocess.run, arguments, cwd=bench.scratch.root, stdout=subprocess.DEVNULL, check=True)
    yield Row("a warm `graphd impact`, whole process", seconds, bench.python, target=7.0)


def hook(bench: Bench) -> Iterator[Row]:
    for name, body in ("leaf", bench.leaf), ("hub", bench.hook_hub):
        bench.restart()
        seconds, briefing = _edit_and_hook(bench, body)
        yield Row(f"hook for a {name} edit: first", seconds, target=HOOK_BUDGET, notes=briefing)
        times, briefings = zip(*(_edit_and_hook(bench, body) for _ in range(REPEATS)), strict=True)
        tally = "; ".join(f"{count} {briefing}" for briefing, count in Counter(briefings).items())
        notes = f"`{body.symbol['id']}`: {tally}"
        yield Row(f"hook for a {name} edit: repeated", statistics.median(times), target=HOOK_BUDGET, notes=notes)
        bench.undo_edits()


def briefings(bench: Bench) -> Iterator[Row]:
    bodies = bench.in_random_files(BRIEFED_EDITS)
    for machine, cores, target in (
        ("on an idle machine", 0, 1),
        ("with all cores busy", len(os.sched_getaffinity(0)), 10),
    ):
        bench.restart()
        with _keeping_busy(cores):
            outcomes = [_edit_and_hook(bench, body) for body in bodies]
        times, qualities = zip(*outcomes, strict=True)
        missed = Counter(one for one in qualities if one not in _REAL)
        notes = f"{len(times)} edits: p50 {spelled(statistics.median(times))}, slowest {spelled(max(times))}"
        notes += "".join(f"; {count} {one}" for one, count in missed.items())
        share = 100 * missed.total() / len(times)
        yield Row(f"hooks with no real briefing, {machine}", share, target=target, unit="%", notes=notes)
        bench.undo_edits()


@contextmanager
def _keeping_busy(cores: int) -> Iterator[None]:
    """As a test suite does."""
    with ExitStack() as stack:
        for _ in range(cores):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        yield


def _edit_and_hook(bench: Bench, body: Body) -> tuple[float, str]:
    event = {
        "hook_event_name": "PostToolUse",
        "session_id": "speed",
        "cwd": str(bench.scratch.root),
        "tool_name": "Edit",
        "tool_input": {"file_path": str(body.file)},
    }
    time.sleep(SECONDS_BETWEEN_EDITS)
    body.edit()
    start = time.perf_counter()
    output = subprocess.run([GRAPHD, "hook"], input=json.dumps(event).encode(), stdout=subprocess.PIPE).stdout
    seconds = time.perf_counter() - start
    return seconds, quality(json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else "")


def quality(briefing: str) -> str:
    if not briefing.startswith("relations: fresh"):
        return "not fresh" if briefing else "no briefing"
    if "not traced in time" in briefing:
        return "not traced in time"
    return "fresh with dependents" if " -> " in briefing else "fresh without dependents"
