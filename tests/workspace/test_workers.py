import asyncio
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from graphd.languages import reader_for
from graphd.workspace import worker
from graphd.workspace.workers import ExtractionFailed, Limits, WorkerPool
from tests.project import PATIENCE_SECONDS, eventually

PYTHON = reader_for("a.py")
FAULTY = (sys.executable, str(Path(__file__).with_name("faulty_worker.py")))
PATIENT = Limits(cpu_seconds=PATIENCE_SECONDS * 2)


def with_pool(scenario, size=1, limits=PATIENT, command=FAULTY):
    async def run():
        async with asyncio.timeout(PATIENCE_SECONDS), WorkerPool(size, limits, command) as pool:
            return await scenario(pool)

    return asyncio.run(run())


def start(pool, data, urgent=False):
    return asyncio.ensure_future(pool.extract(PYTHON.name, data, urgent))


async def until(check):
    while not check():
        await asyncio.sleep(0.01)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state) and "Z" not in state


def test_the_real_parser_gives_facts_and_is_stopped_when_it_hangs():
    source = b"def f():\n    return g()\n"

    async def scenario(pool):
        pool.warm()
        with pytest.raises(ExtractionFailed, match="CPU time"):
            await start(pool, b"x = 1\n" + b"# remark\n" * 100_000)
        return await start(pool, source)

    command = (sys.executable, "-P", "-m", worker.__name__)
    assert with_pool(scenario, limits=Limits(0.7, 0), command=command) == PYTHON.extract(source)


def test_a_worker_with_other_code_than_the_daemon_refuses():
    with pytest.raises(worker.Outdated, match="graphd stop"):
        worker.extract(PYTHON.name, "an older version", b"")


def test_jobs_of_all_sizes_get_their_own_answers_from_all_workers():
    jobs = [b"%d" % number * (300_000 if number % 97 == 0 else number) for number in range(400)]
    answers = with_pool(lambda pool: asyncio.gather(*(start(pool, data) for data in jobs)), size=2)
    assert [facts.uses for facts in answers] == jobs
    assert len({facts.keys for facts in answers}) >= 2


@pytest.mark.parametrize(
    "fault, words",
    [
        (b"crash", "crashed"),
        (b"raise", "ValueError: no such luck"),
        (b"swell", "out of memory"),
        (b"hang", "CPU time"),
        (b"be killed", "killed twice"),
    ],
)
def test_a_fault_fails_its_own_job_alone(fault, words):
    def scenario(pool):
        return asyncio.gather(*(start(pool, data) for data in (b"before", fault, b"after")), return_exceptions=True)

    before, failure, after = with_pool(scenario, limits=Limits(cpu_seconds=0.2))
    assert (before.uses, after.uses) == (b"before", b"after")
    assert isinstance(failure, ExtractionFailed) and words in str(failure)


def test_hanging_files_block_nothing_and_end_when_abandoned():
    async def scenario(pool):
        hanging = [start(pool, b"hang"), start(pool, b"hang")]
        healthy = int((await start(pool, b"behind them")).keys)
        stuck = set(pool.pids) - {healthy}
        assert len(stuck) == 2
        for job in hanging:
            job.cancel()
        await until(lambda: not any(map(is_running, stuck)))

    with_pool(scenario)


def test_an_urgent_job_passes_the_queue():
    async def scenario(pool):
        finished = []
        jobs = [*(start(pool, b"ordinary") for _ in range(500)), start(pool, b"urgent", urgent=True)]
        for job in jobs:
            job.add_done_callback(lambda done: finished.append(done.result().uses))
        await asyncio.wait(jobs)
        return finished.index(b"urgent")

    assert with_pool(scenario) < 50


@pytest.mark.parametrize("interference", [signal.SIGKILL, signal.SIGSTOP])
def test_a_job_survives_interference_with_its_worker(interference):
    async def scenario(pool):
        pid = int((await start(pool, b"first")).keys)
        os.kill(pid, interference)
        return (await start(pool, b"second")).uses

    assert with_pool(scenario, limits=Limits(cpu_seconds=0.03)) == b"second"


def test_idle_workers_leave_and_the_last_one_later():
    async def scenario(pool):
        await asyncio.gather(*(start(pool, b"x") for _ in range(200)))
        await until(lambda: len(pool.pids) == 1)
        await until(lambda: not pool.pids)
        pool.warm()
        [pid] = pool.pids
        return pid

    assert not is_running(with_pool(scenario, size=2, limits=Limits(idle_seconds=0.05, last_idle_seconds=0.5)))


def test_a_worker_that_cannot_start_is_a_clear_failure():
    with pytest.raises(ExtractionFailed, match="could be started"):
        with_pool(lambda pool: start(pool, b"x"), command=("/no/such/python",))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the CPU limit ends it")
def test_a_busy_worker_dies_with_its_parent():
    script = f"""
import asyncio
from graphd.workspace.workers import Limits, WorkerPool

async def main():
    pool = WorkerPool(1, Limits(cpu_seconds=100), {FAULTY})
    ready, hanging = (asyncio.ensure_future(pool.extract({PYTHON.name!r}, data)) for data in (b"", b"hang"))
    print((await ready).keys, flush=True)
    await hanging

asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert is_running(pid)
        parent.kill()
    eventually(lambda: not is_running(pid))


def test_an_ordinary_job_gets_through_an_endless_stream_of_urgent_ones():
    async def scenario(pool):
        async def stream():
            while True:
                await start(pool, b"u" * 100_000, urgent=True)

        streams = [asyncio.ensure_future(stream()) for _ in range(8)]
        await start(pool, b"first", urgent=True)
        facts = await start(pool, b"ordinary")
        for task in streams:
            task.cancel()
        return facts.uses

    assert with_pool(scenario) == b"ordinary"


def test_a_worker_stands_by_after_a_query_and_one_that_worked_in_bulk_is_replaced():
    async def scenario(pool):
        pool.stand_by()
        [first] = pool.pids
        await asyncio.gather(*(start(pool, b"x") for _ in range(300)))
        lowered = os.getpriority(os.PRIO_PROCESS, first)
        await until(lambda: pool.pids != [first])
        [second] = pool.pids
        await asyncio.sleep(0.2)
        assert int((await start(pool, b"x")).keys) == second
        return lowered, os.getpriority(os.PRIO_PROCESS, second)

    lowered, fresh = with_pool(scenario, limits=Limits(idle_seconds=0.02, last_idle_seconds=0.02))
    assert fresh == os.nice(0) and lowered == min(fresh + 5, 19)
