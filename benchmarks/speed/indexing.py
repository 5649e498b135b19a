"""Cold and warm starts, branch switches, and an idle daemon."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from benchmarks import usage
from benchmarks.daemons import awaited_answer, empty_home, is_settled, served, settle, stop
from benchmarks.scratch import Scratch
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import Base, Row, parse_base, spelled, timed
from benchmarks.speed.queries import LIGHT_PAUSE, LIGHT_TARGET
from graphd.client import Client

COLD_STARTS = 7
COLD_STARTS_OF_COPIES = 3
PATIENCE = timedelta(hours=1)
WARM_STARTS = 3
SWITCHED_FILES = 1000
IDLE_PATIENCE = 75.0
IDLE_WATCH = 4.0


def first_answer(client: Client, symbol_id: str) -> float:
    """From before the daemon's process exists, for a client that will take only a complete answer."""
    deadline = (datetime.now(UTC) + PATIENCE).isoformat()
    return timed(client.call, "explain_change_impact", ids=[symbol_id], require_fresh=True, wait_deadline=deadline)


def slowest_until_indexed(client: Client, symbol_id: str) -> float:
    """Of a light query that is asked over and over."""
    client.call("ping")
    slowest = timed(client.call, "explain_change_impact", ids=[symbol_id])
    while not is_settled(client):
        time.sleep(LIGHT_PAUSE)
        slowest = max(slowest, timed(client.call, "explain_change_impact", ids=[symbol_id]))
    return slowest


def cold(bench: Bench) -> Iterator[Row]:
    leaf = bench.leaf.symbol["id"]
    ids = [symbol["id"] for symbol in bench.sample[:COLD_STARTS]]
    parse = bench.parse
    stop(bench.client)
    yield _cold_answers("cold start to the first complete answer", bench.scratch, ids, parse)
    with empty_home(), served(bench.scratch.root) as client:
        seconds = timed(settle, client)
        notes = f"{spelled(_memory(client), 'MiB')} by then"
    yield Row("cold start until all is indexed", seconds, parse, target=2.0, notes=notes)
    with empty_home(), served(bench.scratch.root) as client:
        yield Row("slowest light query during the cold index", slowest_until_indexed(client, leaf), target=LIGHT_TARGET)


def polled(bench: Bench) -> Iterator[Row]:
    hub, parse = bench.hub["id"], bench.parse
    stop(bench.client)
    with empty_home(), served(bench.scratch.root) as client:
        start = time.perf_counter()
        while not is_settled(client):
            client.call("explain_change_impact", ids=[hub])
        yield Row("cold start until all is indexed, with the hub asked throughout", time.perf_counter() - start, parse)


def _cold_answers(measure: str, scratch: Scratch, ids: list[str], parse: Base) -> Row:
    """What a first answer must wait for differs much from symbol to symbol."""
    times = []
    for symbol_id in ids:
        with empty_home(), served(scratch.root) as client:
            times.append(first_answer(client, symbol_id))
    notes = f"{len(times)} symbols, from {spelled(min(times))} to {spelled(max(times))}"
    return Row(measure, statistics.median(times), parse, notes=notes)


def warm(bench: Bench) -> Iterator[Row]:
    seconds = _warm_answer(bench.client, bench.leaf.symbol["id"])
    yield Row("warm start to the first complete answer", seconds, bench.parse, target=0.35)


def _warm_answer(client: Client, symbol_id: str) -> float:
    times = []
    for _ in range(WARM_STARTS):
        stop(client)
        times.append(first_answer(client, symbol_id))
    return statistics.median(times)


def _memory(client: Client) -> float:
    return usage.memory_mib(client.call("ping")["pid"])


def copies(bench: Bench) -> Iterator[Row]:
    options, leaf = bench.options, f"copy0/{bench.leaf.symbol['id']}"
    asked = [f"copy0/{symbol['id']}" for symbol in (*bench.sample, bench.hub)]
    stop(bench.client)
    scratch = Scratch.copy(options.folder, bench.scratch.root.with_name("copies"), options.copies)
    parse, name = parse_base(scratch), f"{options.copies} copies"
    measure = f"{name}: cold start to the first complete answer"
    yield _cold_answers(measure, scratch, asked[:COLD_STARTS_OF_COPIES], parse)
    with empty_home(), served(scratch.root) as client:
        seconds = timed(settle, client)
        notes = f"{len(scratch.sources):,} files; parse is {spelled(parse.seconds)}"
        notes += f"; {spelled(_memory(client), 'MiB')} by then"
        yield Row(f"{name}: cold start until all is indexed", seconds, parse, target=2.0, notes=notes)
        yield Row(f"{name}: warm start to the first complete answer", _warm_answer(client, leaf), parse, target=0.1)
        for symbol_id in asked:
            awaited_answer(client, "explain_change_impact", ids=[symbol_id])
        yield Row(f"{name}: memory after the random symbols and the hub", _memory(client), target=800, unit="MiB")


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
        seconds = first_answer(client, leaf)
        workers = sum(map(usage.cpu_seconds, usage.descendants(client.call("ping")["pid"])))
    yield Row("new worktree to the first complete answer", seconds, parse, notes=f"workers' CPU {spelled(workers)}")


def leave_idle(bench: Bench) -> Iterator[Row]:
    """The last worker lingers for a minute, which passes while other things are measured."""
    scratch = bench.scratch.add_worktree("idle")
    client = bench.cleanup.enter_context(served(scratch.root))
    settle(client)
    scratch.add_comment(scratch.sources[0], "work for a worker")
    settle(client)
    bench.idle_daemon = client.call("ping")["pid"]
    yield from ()


def idle(bench: Bench) -> Iterator[Row]:
    deadline = time.monotonic() + IDLE_PATIENCE
    while usage.descendants(bench.idle_daemon) and time.monotonic() < deadline:
        time.sleep(0.2)
    yield Row("idle: workers left", len(usage.descendants(bench.idle_daemon)), target=0, unit="processes")
    before = usage.cpu_seconds(bench.idle_daemon)
    time.sleep(IDLE_WATCH)
    used = usage.cpu_seconds(bench.idle_daemon) - before
    yield Row(f"idle: CPU in {IDLE_WATCH:g} s", round(used, 2), target=0.01, notes="the kernel counts in 10 ms")


def _workers_clock(client: Client) -> Callable[[], float]:
    """Gives the CPU time that the daemon's workers have used since this call."""
    daemon = client.call("ping")["pid"]
    before = {pid: usage.cpu_seconds(pid) for pid in usage.descendants(daemon)}
    return lambda: sum(max(0, usage.cpu_seconds(pid) - before.get(pid, 0)) for pid in usage.descendants(daemon))
