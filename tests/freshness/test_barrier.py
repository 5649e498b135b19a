"""Each step of the wait loop. The indexer runs in this process, so a test can act between two steps."""

import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import anyio
import pytest

from graphd.daemon.barrier import Barrier, Question
from graphd.daemon.indexer import Indexer
from graphd.facts.keys import USES
from graphd.workspace.cache import FactCache
from graphd.workspace.workers import WorkerPool
from tests.project import PATIENCE_SECONDS

pytestmark = pytest.mark.anyio

CALLS_F = "f()\n"


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Scene:
    """An indexed folder whose indexer is paused, and a query that lists the files that use `f`."""

    def __init__(self, project, indexer, tasks):
        self.write, self.indexer, self.tasks = project.write, indexer, tasks
        self.runs = 0
        self.during_first_run = lambda: None

    def users_of_f(self, graph, lags):
        self.runs += 1
        if self.runs == 1:
            self.during_first_run()
        return {"users": [path for path in graph.holding(USES, "f") if graph.body(path)]}

    def barrier(self, seconds=None):
        """With no `seconds`, it waits for as long as it takes."""
        deadline = datetime.now(UTC) + timedelta(seconds=2 * PATIENCE_SECONDS if seconds is None else seconds)
        return Barrier(self.indexer, self.indexer.graph, deadline, require_fresh=seconds is None)

    async def notice(self, files):
        """Writes the files, and returns once they have receipts."""
        self.write(files)
        await self.indexer.intake.reach(self.indexer.intake.flush())

    async def ask(self, seconds=None, **options):
        barrier = self.barrier(seconds)
        await barrier.flush()
        return await barrier.answer(Question(self.users_of_f, **options))

    def resume(self):
        self.indexer.set_paused(False)


@pytest.fixture
def scene_of(project, tmp_path):
    @asynccontextmanager
    async def make(files):
        folder = project(files, git=False, start=False)
        async with WorkerPool() as pool, anyio.create_task_group() as tasks:
            indexer = Indexer(folder.root, FactCache(tmp_path / "facts.db"), pool)
            tasks.start_soon(indexer.run)
            with anyio.fail_after(PATIENCE_SECONDS):
                await indexer.until_indexed()
                indexer.set_paused(True)
                yield Scene(folder, indexer, tasks)
            tasks.cancel_scope.cancel()

    return make


async def test_a_write_just_before_the_query_is_in_its_answer(scene_of):
    async with scene_of({}) as scene:
        scene.resume()
        scene.write({"a.py": CALLS_F})
        answer = await scene.ask()
        assert (answer["complete"], answer["users"]) == (True, ["a.py"])


async def test_a_flush_that_has_not_ended_vouches_for_no_answer_and_no_diff(scene_of):
    async with scene_of({}) as scene:
        scene.write({"a.py": CALLS_F})
        barrier = scene.barrier(seconds=0)
        assert barrier.epoch is None
        assert not (await barrier.answer(Question(scene.users_of_f)))["complete"]


async def test_a_new_file_is_scanned_even_for_a_query_that_will_not_wait(scene_of):
    async with scene_of({}) as scene:
        await scene.notice({"far.py": "x = 1\n"})
        assert (await scene.ask(seconds=0))["complete"]


async def test_a_file_that_the_query_is_sure_to_read_is_waited_for_before_the_first_run(scene_of):
    async with scene_of({"a.py": ""}) as scene:
        await scene.notice({"a.py": CALLS_F})
        scene.resume()
        answer = await scene.ask(paths=["a.py"])
        assert (answer["users"], scene.runs) == (["a.py"], 1)


async def test_a_change_that_comes_after_the_query_does_not_hold_it_up(scene_of):
    async with scene_of({"a.py": CALLS_F}) as scene:
        barrier = scene.barrier()
        await barrier.flush()
        await scene.notice({"a.py": ""})
        answer = await barrier.answer(Question(scene.users_of_f, paths=["a.py"]))
        assert (answer["complete"], answer["users"]) == (True, ["a.py"])


async def test_a_file_whose_names_are_lost_during_the_run_is_scanned_again(scene_of):
    async with scene_of({}) as scene:
        await scene.notice({"far.py": "x = 1\n"})
        scene.during_first_run = lambda: scene.indexer.intake.requeue("far.py")
        assert (await scene.ask())["complete"]


async def test_a_rewrite_that_stays_in_scope_does_not_end_the_wait(scene_of):
    async def rewrite_then_resume():
        scene.write({"a.py": CALLS_F * 2})
        receipt, _ = scene.indexer.intake.read("a.py")
        await scene.indexer.scan(receipt)
        scene.resume()

    async with scene_of({}) as scene:
        await scene.notice({"a.py": CALLS_F})
        scene.during_first_run = lambda: scene.tasks.start_soon(rewrite_then_resume)
        answer = await scene.ask()
        assert (answer["users"], scene.runs) == (["a.py"], 2)


async def test_deletions_that_empty_a_directory_together_are_waited_for_in_one_go(scene_of):
    def has_p(graph, lags):
        scene.runs += 1
        assert scene.runs <= 2
        scene.resume()
        return {"has_p": graph.is_directory("p")}

    async with scene_of({"p/a.py": "", "p/b.py": ""}) as scene:
        await scene.notice({"p/a.py": None, "p/b.py": None})
        assert not (await scene.barrier().answer(Question(has_p)))["has_p"]


async def test_what_was_published_before_time_ran_out_is_in_the_answer(scene_of):
    async with scene_of({"a.py": CALLS_F, "b.py": CALLS_F}) as scene:
        await scene.notice({"a.py": None, "b.py": None})
        scene.during_first_run = scene.resume
        scene.indexer.listeners.add(lambda path, failure: scene.indexer.set_paused(True))
        answer = await scene.ask(seconds=5)
        assert answer["users"] == answer["pending_files"] == list(scene.indexer.receipts.pending)


async def test_an_answer_that_read_the_whole_graph_says_so(scene_of):
    async with scene_of({}) as scene:
        await scene.notice({"far.py": ""})
        answer = await scene.barrier(seconds=0).answer(Question(lambda graph, lags: {"paths": graph.all_paths()}))
        assert answer["freshness_scope"] == "repository"


async def test_a_query_that_asks_for_the_lagging_files_is_told_of_them(scene_of):
    async with scene_of({}) as scene:
        await scene.notice({"a.py": CALLS_F})
        question = Question(lambda graph, lags: {"told": [lag.path for lag in lags]}, reads_lags=True)
        assert (await scene.barrier(seconds=0).answer(question))["told"] == ["a.py"]


async def test_publishing_is_held_for_a_query_that_keeps_being_restarted(scene_of):
    def outlast_every_edit(graph, lags):
        scene.runs += 1
        assert scene.runs <= 3
        graph.body("a.py")
        scene.write({"a.py": CALLS_F * scene.runs})
        scene.indexer.intake.read("a.py")
        while not any(scene.indexer.holds):
            time.sleep(0.001)  # a busy loop would slow the parser
            graph.checkpoint()
        return {}

    async with scene_of({"a.py": ""}) as scene:
        scene.resume()
        await scene.barrier(seconds=0).answer(Question(outlast_every_edit))
        assert (scene.runs, any(scene.indexer.holds)) == (3, False)


async def test_the_parsers_go_on_while_a_query_holds_publishes_back(scene_of):
    async with scene_of({}) as scene:
        indexer, count = scene.indexer, 2 * scene.indexer.pool.capacity
        with indexer.holds[0]:
            scene.resume()
            await scene.notice({f"m{number}.py": f"{CALLS_F}x = {number}\n" for number in range(count)})
            while len(indexer._put_by) < count:
                await anyio.sleep(0.01)
            assert not indexer.graph.file_count
        assert len((await scene.ask())["users"]) == count
