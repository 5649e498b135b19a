"""Starts, branch switches and rest."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks import usage
from benchmarks.daemons import awaited_answer, empty_home, is_settled, served, settle, stop
from benchmarks.scratch import Scratch
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import Row, parse_base, spelled, timed
from benchmarks.speed.queries import LIGHT_PAUSE, LIGHT_TARGET
from graphd.client import Client

COLD_STARTS = 7
WARM_STARTS = 3
SWITCHED_FILES = 1000
IDLE_PATIENCE = 75.0
IDLE_WATCH = 4.0


class Start(NamedTuple):
    answered: float
    indexed: float
    slowest_query: float


def start(client: Client, symbol_id: str, to_the_end: bool = True) -> Start:
    """From before the daemon's process exists, with a light query asked over and over."""
    began, answered, slowest = time.perf_counter(), 0.0, 0.0
    client.call("ping")
    while True:
        asked = time.perf_counter()
        answer = client.call("explain_change_impact", ids=[symbol_id])
        slowest = max(slowest, time.perf_counter() - asked)
        if answer.get("graph_freshness") == "failed":
            awaited_answer(client, "explain_change_impact", ids=[symbol_id])
        if answer["complete"]:
            answered = answered or time.perf_counter() - began
            if not to_the_end or is_settled(client):
                return Start(answered, time.perf_counter() - began, slowest)
            time.sleep(5 * LIGHT_PAUSE)


def cold(bench: Bench) -> Iterator[Row]:
    leaf, parse, sample = bench.leaf.symbol["id"], bench.parse, bench.sample
    stop(bench.client)
    answered = []
    for symbol in sample[:COLD_STARTS]:  # what a first answer must wait for differs much from symbol to symbol
        with empty_home(), served(bench.scratch.root) as client:
            answered.append(start(client, symbol["id"], to_the_end=False).answered)
    with empty_home(), served(bench.scratch.root) as client:
        undisturbed = timed(settle, client)
        memory = usage.memory_mib(client.call("ping")["pid"])
    with empty_home(), served(bench.scratch.root) as client:
        times = start(client, leaf)
    notes = f"{len(answered)} symbols, from {spelled(min(answered))} to {spelled(max(answered))}"
    yield Row("cold start to the first complete answer", statistics.median(answered), parse, 2.0, notes=notes)
    notes = f"{spelled(memory, 'MiB')} by then; {spelled(times.indexed)} with light queries throughout"
    yield Row("cold start until all is indexed", undisturbed, parse, notes=notes)
    yield Row("slowest light query during the cold index", times.slowest_query, target=LIGHT_TARGET)


def warm(bench: Bench) -> Iterator[Row]:
    leaf, times = bench.leaf.symbol["id"], []
    for _ in range(WARM_STARTS):
        stop(bench.client)
        times.append(start(bench.client, leaf).answered)
    yield Row("warm start to the first complete answer", statistics.median(times), bench.parse, 0.5)


def copies(bench: Bench) -> Iterator[Row]:
    options, leaf = bench.options, f"copy0/{bench.leaf.symbol['id']}"
    asked = [f"copy0/{symbol['id']}" for symbol in (*bench.sample, bench.hub)]
    stop(bench.client)
    scratch = Scratch.copy(options.folder, bench.scratch.root.with_name("copies"), options.copies)
    parse, name = parse_base(scratch), f"{options.copies} copies"
    with empty_home(), served(scratch.root) as client:
        times = start(client, leaf)
        notes = f"{len(scratch.sources):,} files; parse is {spelled(parse.seconds)}"
        yield Row(f"{name}: cold start to the first complete answer", times.answered, parse, 2.4, notes=notes)
        yield Row(f"{name}: cold start until all is indexed, with light queries", times.indexed, parse)
        yield Row(f"{name}: slowest light query meanwhile", times.slowest_query, target=LIGHT_TARGET)
        yield Row(f"{name}: memory by then", usage.memory_mib(client.call("ping")["pid"]), target=1000, unit="MiB")
        stop(client)
        yield Row(f"{name}: warm start to the first complete answer", start(client, leaf).answered, parse, 0.25)
        for symbol_id in asked:
            awaited_answer(client, "explain_change_impact", ids=[symbol_id])
        memory = usage.memory_mib(client.call("ping")["pid"])
        yield Row(f"{name}: memory after that, the random symbols and the hub", memory, target=1000, unit="MiB")


def switch(bench: Bench) -> Iterator[Row]:
    scratch, parse = bench.scratch, bench.parse
    paths = random.Random(bench.options.seed).sample(scratch.sources, min(SWITCHED_FILES, len(scratch.sources)))
    stop(bench.client)  # it must not see the other branch being made
    scratch.git("switch", "--create", "other")
    for path in paths:
        scratch.add_comment(path, "other")
    scratch.commit()
    scratch.git("switch", "main")
    settle(bench.client)
    for branch, measure in ("other", "to new content"), ("main", "back"), ("other", "there again"):
        workers = _workers_clock(bench.client)
        in_git = timed(scratch.git, "switch", branch)
        seconds = in_git + timed(settle, bench.client)
        notes = f"git took {spelled(in_git)}; workers' CPU {spelled(workers())}"
        yield Row(f"branch switch of {len(paths):,} files: {measure}", seconds, parse, notes=notes)
    scratch.git("switch", "main")


def worktree(bench: Bench) -> Iterator[Row]:
    leaf, parse = bench.leaf.symbol["id"], bench.parse
    stop(bench.client)  # so that all it knows is in the cache
    with served(bench.scratch.add_worktree("worktree").root) as client:
        seconds = start(client, leaf).answered
        workers = sum(map(usage.cpu_seconds, usage.descendants(client.call("ping")["pid"])))
    yield Row("new worktree to the first complete answer", seconds, parse, notes=f"workers' CPU {spelled(workers)}")


def leave_idle(bench: Bench) -> Iterator[Row]:
    """The last worker lingers for a minute, which passes while other things are measured."""
    scratch = bench.scratch.add_worktree("idle")
    client = bench.cleanup.enter_context(served(scratch.root))
    settle(client)
    scratch.add_comment(scratch.sources[0], "work for a worker")
    settle(client)
    bench.idler = client.call("ping")["pid"]
    yield from ()


def idle(bench: Bench) -> Iterator[Row]:
    deadline = time.monotonic() + IDLE_PATIENCE
    while usage.descendants(bench.idler) and time.monotonic() < deadline:
        time.sleep(0.2)
    yield Row("idle: workers left", len(usage.descendants(bench.idler)), target=0, unit="processes")
    before = usage.cpu_seconds(bench.idler)
    time.sleep(IDLE_WATCH)
    used = usage.cpu_seconds(bench.idler) - before
    yield Row(f"idle: CPU in {IDLE_WATCH:g} s", round(used, 2), target=0.01, notes="the kernel counts in 10 ms")


def _workers_clock(client: Client) -> Callable[[], float]:
    """Gives the CPU time that the daemon's workers have used since this call."""
    daemon = client.call("ping")["pid"]
    before = {pid: usage.cpu_seconds(pid) for pid in usage.descendants(daemon)}
    return lambda: sum(max(0, usage.cpu_seconds(pid) - before.get(pid, 0)) for pid in usage.descendants(daemon))
