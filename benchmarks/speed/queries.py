"""Queries over the socket."""

import random
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import usage
from benchmarks.daemons import GRAPHD, BenchmarkError, awaited_answer, settle
from benchmarks.scratch import Body, Symbol
from benchmarks.speed.bench import Bench
from benchmarks.speed.figures import REPEATS, Row, median_time, spelled, timed
from graphd.client import Client

LIGHT_TARGET = 0.25
LIGHT_PAUSE = 0.01
SAMPLES = 5
PAUSE_SECONDS = 1.0
WRITES = 50
CLIENTS = 8
TURNS = 50
TURN_SECONDS = 0.1
FOOTPRINT_PROBES = 60
PROBE_WAIT = timedelta(milliseconds=50)


class _Timing(NamedTuple):
    seconds: float
    symbol_id: str


def random_symbols(bench: Bench) -> Iterator[Row]:
    """The p99 of one sample is its third slowest query, which depends much on the draw."""
    size, grep = len(bench.sample), bench.grep
    runs = []
    for number in reversed(range(min(len(bench.symbols) // size, SAMPLES))):
        bench.restart()
        sample = bench.symbols[number * size : (number + 1) * size]
        runs.append(sorted(_Timing(timed(bench.impact, symbol), symbol["id"]) for symbol in sample))

    def row(percent: int, target: float, remark: str = "") -> Row:
        times = [run[size * percent // 100].seconds for run in runs]
        measure = f"impact of {size} random symbols, each asked once: p{percent}"
        notes = f"{len(times)} samples, from {spelled(min(times))} to {spelled(max(times))}{remark}"
        return Row(measure, statistics.median(times), grep, target, notes=notes)

    slowest = max(chain.from_iterable(runs))
    yield row(50, target=0.06)
    yield row(99, target=1.5, remark=f"; slowest {spelled(slowest.seconds)}, `{slowest.symbol_id}`")


def after_a_pause(bench: Bench) -> Iterator[Row]:
    """As an agent finds the daemon, which resolves the commonest names when nobody asks."""
    bench.restart()
    daemon, used = bench.client.call("ping")["pid"], -1.0
    while used < (used := usage.cpu_seconds(daemon)):
        time.sleep(PAUSE_SECONDS)
    times = sorted(timed(bench.impact, symbol) for symbol in bench.sample)
    for percent in 50, 99:
        measure = f"the same for one sample, once the daemon has had a pause: p{percent}"
        yield Row(
            measure, times[len(times) * percent // 100], bench.grep, notes=f"the start took {spelled(used)} of CPU"
        )


def scope(bench: Bench) -> Iterator[Row]:
    scratch, rng = bench.scratch, random.Random(bench.options.seed)
    lags = []
    for symbol in bench.sample:
        file = scratch.root / (path := rng.choice(scratch.sources))
        with _held_back(bench, file):
            scratch.add_comment(path, "pending")
            lags.append(not _is_complete_soon(bench, symbol))
    yield Row("answers that lag behind a comment in one random file", 100 * statistics.mean(lags), target=5, unit="%")


@contextmanager
def _held_back(bench: Bench, file: Path) -> Iterator[None]:
    """An edit that is made meanwhile stays pending, and is then undone."""
    original = file.read_bytes()
    bench.client.call("pause")
    yield
    file.write_bytes(original)
    bench.client.call("resume")
    settle(bench.client)


def _is_complete_soon(bench: Bench, symbol: Symbol) -> bool:
    """With no wait at all, a file that has yet to be scanned for names is in every scope."""
    soon = (datetime.now(UTC) + PROBE_WAIT).isoformat()
    return bool(bench.client.call("explain_change_impact", ids=[symbol["id"]], wait_deadline=soon)["complete"])


def hub(bench: Bench) -> Iterator[Row]:
    symbol, grep = bench.hub, bench.grep
    first = timed(bench.impact, symbol)
    answer = bench.impact(symbol, limit=500)
    yield Row("hub, first asked", first, grep, notes=f"`{symbol['id']}`, {answer['total_affected']:,} affected")
    yield Row("hub, asked again", median_time(bench.impact, symbol), grep)
    inside = bench.some_bodies(chain.from_iterable(answer["by_depth"].values()), REPEATS)
    for where, bodies in ("outside", _outside_footprint(bench)), ("inside", inside):
        bench.impact(symbol)
        times = []
        for body in bodies:
            times.append(timed(bench.edit_and_ask, body, symbol))
            settle(bench.client)
        measure = f"hub, after an edit {where} its footprint"
        if times:
            notes = f"slowest of {len(times)} files {spelled(max(times))}"
            yield Row(measure, statistics.median(times), grep, target=1.0, notes=notes)
        else:
            yield Row(measure, None, notes="no such file was found")
        bench.undo_edits()


def _outside_footprint(bench: Bench) -> list[Body]:
    """Functions whose edit, held back by a pause, leaves the hub's answer complete."""

    def is_outside(body: Body) -> bool:
        with _held_back(bench, body.file):
            body.edit()
            return _is_complete_soon(bench, bench.hub)

    # Nearly every file of some size spells a name that a hub's walk has looked up.
    smallest_first = sorted(bench.symbols, key=lambda symbol: (bench.scratch.root / symbol["file_path"]).stat().st_size)
    probed = islice(bench.bodies(smallest_first), FOOTPRINT_PROBES)
    return list(islice(filter(is_outside, probed), REPEATS))


def write(bench: Bench) -> Iterator[Row]:
    times = []
    for body in bench.in_random_files(WRITES):
        start = time.perf_counter()
        answer = bench.edit_and_ask(body, body.symbol, depth=1)
        times.append(time.perf_counter() - start)
        if answer["symbols"][0]["end_line"] != body.symbol["end_line"] + 1:
            raise BenchmarkError(f"a complete answer does not show the line added to {body.symbol['id']}")
    notes = f"slowest of {len(times)} files {spelled(max(times))}"
    yield Row("write to a complete depth-1 answer: p50", statistics.median(times), bench.grep, target=0.1, notes=notes)


def changes(bench: Bench) -> Iterator[Row]:
    leaf, status = bench.leaf, bench.status

    def ask() -> None:
        changed = awaited_answer(bench.client, "detect_changes")["changed_symbols"]
        if leaf.symbol["id"] not in (symbol["id"] for symbol in changed):
            raise BenchmarkError(f"detect_changes does not list the edited {leaf.symbol['id']}")

    def edit_and_ask() -> None:
        leaf.edit()
        ask()

    yield Row("`detect_changes` for a one-function edit: first", timed(edit_and_ask), status)
    yield Row("`detect_changes`, asked again", median_time(ask), status, target=1.0)
    yield Row("`detect_changes`, after each further edit", median_time(edit_and_ask), status)


def busy(bench: Bench) -> Iterator[Row]:
    bodies = bench.in_random_files(CLIENTS)
    began = time.perf_counter()

    def work(number: int, body: Body) -> list[tuple[float, bool]]:
        outcomes = []
        with Client(bench.scratch.root) as client:
            for turn in range(TURNS):
                due = began + (turn + number / len(bodies)) * TURN_SECONDS  # the clients are spread over a turn
                time.sleep(max(0, due - time.perf_counter()))
                start = time.perf_counter()
                body.edit()
                answer = client.call("explain_change_impact", ids=[body.symbol["id"]])
                outcomes.append((time.perf_counter() - start, not answer["complete"]))
        return outcomes

    with ThreadPoolExecutor(len(bodies)) as pool:
        outcomes = list(chain.from_iterable(pool.map(work, range(len(bodies)), bodies)))
    times, lags = zip(*outcomes, strict=True)
    measure = f"answers that lag, with {len(bodies)} clients each writing and asking every 100 ms"
    notes = f"{len(times)} answers: p50 {spelled(statistics.median(times))}, slowest {spelled(max(times))}"
    notes += f"; the files hold {spelled(sum(len(body.original) for body in bodies) / 1024, 'KiB')}"
    yield Row(measure, 100 * statistics.mean(lags), target=1, unit="%", notes=notes)


def memory(bench: Bench) -> Iterator[Row]:
    daemon = bench.client.call("ping")["pid"]
    workers = usage.descendants(daemon)
    notes = f"{spelled(usage.memory_mib(*workers), 'MiB')} of it in workers ({len(workers)})"
    yield Row("memory of daemon and workers by now", usage.memory_mib(daemon), target=200, unit="MiB", notes=notes)


def heavy(bench: Bench) -> Iterator[Row]:
    """The heavy query runs in another process, as decoding its answer here would hold up the light one."""
    light = bench.leaf.symbol
    commands = {"the hub": ["impact", bench.hub["id"]], "`dead_code`": ["dead-code"], "`export_graph`": ["export"]}
    for name, command in commands.items():
        bench.restart()
        bench.impact(light)
        start, slowest = time.perf_counter(), 0.0
        arguments = [GRAPHD, *command, "--format", "json"]
        with subprocess.Popen(arguments, cwd=bench.scratch.root, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                slowest = max(slowest, timed(bench.impact, light))
                time.sleep(LIGHT_PAUSE)
        if process.returncode:
            raise BenchmarkError(f"graphd {command[0]} failed")
        seconds, used = time.perf_counter() - start, usage.memory_mib(bench.client.call("ping")["pid"])
        notes = f"the command took {spelled(seconds)}; {spelled(used, 'MiB')} after it"
        yield Row(f"slowest light query beside {name}", slowest, target=LIGHT_TARGET, notes=notes)
