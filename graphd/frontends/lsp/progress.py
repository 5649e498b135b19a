"""A progress bar for as long as a daemon builds its first index."""

import asyncio
import uuid
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from graphd.frontends.lsp.editor import Editor
from graphd.protocol.errors import GraphdError
from graphd.protocol.methods.control import Ping

_POLL_SECONDS = 0.2


async def show_first_indexes(editor: Editor) -> None:
    window, changes = editor.server.client_capabilities.window, editor.changes()
    while window and window.work_done_progress:
        with suppress(GraphdError, JsonRpcException):
            if await _indexing(editor):
                await _follow(editor)
        await changes.wait()
        changes.clear()
        await asyncio.sleep(_POLL_SECONDS)


async def _indexing(editor: Editor) -> Ping | None:
    state: Ping = await editor.link.call("ping", start=False)
    return None if state["indexed"] else state


async def _follow(editor: Editor) -> None:
    progress, token, percentage = editor.server.work_done_progress, str(uuid.uuid4()), 0
    await progress.create_async(token)
    progress.begin(token, types.WorkDoneProgressBegin(title="Indexing", percentage=percentage))
    try:
        last = ""
        while state := await _indexing(editor):
            done, total = state["files"], state["files"] + state["pending"]
            if state["ready"]:  # until then the total grows
                percentage = max(percentage, 100 * done // max(total, 1))
            if (message := f"{done:,} of {total:,} files{', paused' if state['paused'] else ''}") != last:
                progress.report(token, types.WorkDoneProgressReport(message=message, percentage=percentage))
            last = message
            await asyncio.sleep(_POLL_SECONDS)
    finally:
        progress.end(token, types.WorkDoneProgressEnd())
