import gc
import weakref

import anyio
import msgpack

from graphd.daemon.diffs import Diffs
from graphd.daemon.indexer import Indexer
from graphd.daemon.server import serve
from graphd.daemon.state import Daemon
from graphd.workspace.cache import FactCache
from graphd.workspace.workers import WorkerPool
from tests.daemon.orchard import FILES
from tests.project import PATIENCE_SECONDS


def test_a_closed_connection_s_overlays_go_without_the_collector(project):
    live = project(FILES, start=False)
    locations = live.locations
    locations.prepare()

    async def main():
        async with WorkerPool() as pool, anyio.create_task_group() as tasks:
            indexer = Indexer(live.root, FactCache(locations.cache), pool)
            daemon = Daemon(locations, indexer, Diffs(live.root, indexer))
            async with await anyio.create_unix_listener(locations.socket) as listener:
                tasks.start_soon(indexer.run)
                tasks.start_soon(serve, listener, daemon)
                async with await anyio.connect_unix(locations.socket) as stream:
                    await stream.send(
                        msgpack.packb([0, 1, "set_overlay", [{"path": "shed/broom.py", "text": "x = 1"}]])
                    )
                    assert msgpack.unpackb(await stream.receive())[2] is None
                    [overlays] = [weakref.ref(session.overlays) for session in daemon.sessions]
                with anyio.move_on_after(PATIENCE_SECONDS):
                    while daemon.sessions:
                        await anyio.sleep(0.01)
                await anyio.wait_all_tasks_blocked()
                is_freed = overlays() is None
                tasks.cancel_scope.cancel()
        return is_freed

    gc.disable()
    try:
        assert anyio.run(main)
    finally:
        gc.enable()
