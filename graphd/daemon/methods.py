"""The table of methods."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio.to_thread

from graphd import render
from graphd.daemon import control, editing, params, queries
from graphd.daemon.state import Session
from graphd.protocol.errors import GraphdError
from graphd.protocol.messages import Answer

METHODS: dict[str, tuple[type[params.Params], Callable[[Session, Any], Awaitable[Answer]]]] = {
    "explain_change_impact": (params.Impact, queries.explain_change_impact),
    "detect_changes": (params.Changes, queries.detect_changes),
    "affected_tests": (params.Tests, queries.affected_tests),
    "find_symbols": (params.Find, queries.find_symbols),
    "dead_code": (params.DeadCode, queries.dead_code),
    "export_graph": (params.Query, queries.export_graph),
    "references": (params.Sites, queries.references),
    "dependencies": (params.Sites, queries.dependencies),
    "count_impact": (params.Counts, queries.count_impact),
    "symbol_at": (params.Position, queries.symbol_at),
    "file_symbols": (params.File, queries.file_symbols),
    "set_overlay": (params.Overlay, editing.set_overlay),
    "drop_overlay": (params.DropOverlay, editing.drop_overlay),
    "subscribe": (params.Params, editing.subscribe),
    "check_builds": (params.Params, control.check_builds),
    "ping": (params.Params, control.ping),
    "status": (params.Params, control.status),
    "reindex": (params.Reindex, control.reindex),
    "receipt_status": (params.ReceiptStatus, control.receipt_status),
    "pause": (params.Params, control.pause),
    "resume": (params.Params, control.resume),
    "shutdown": (params.Params, control.shutdown),
}


async def call(session: Session, method: str, arguments: object) -> Answer | str:
    if method not in METHODS:
        raise GraphdError("unknown_method", f"there is no `{method[:100]}`; the methods are {', '.join(METHODS)}")
    kind, handler = METHODS[method]
    given = params.parse(arguments, kind)
    if given.format not in (formats := render.formats_of(method)):
        raise GraphdError("bad_request", f"parameter `format`: for {method} it is one of {', '.join(formats)}")
    answer = await handler(session, given)
    if given.format == "json":
        return answer
    # In a thread, a long rendering shares the interpreter with the loop instead of stopping it.
    return await anyio.to_thread.run_sync(render.render, method, answer, given.format, abandon_on_cancel=True)
