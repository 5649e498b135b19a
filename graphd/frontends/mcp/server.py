"""An MCP session on stdio. It holds no graph: each call goes to the root's shared daemon."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from graphd import __version__
from graphd.client.cancellation import CancellableClient, Cancellation
from graphd.frontends.first_index import complete_answer, first_index_progress
from graphd.frontends.mcp.roots import Roots
from graphd.frontends.mcp.staleness import StalenessWarnings
from graphd.frontends.mcp.tools import INSTRUCTIONS, TOOL_METHODS, tool_of
from graphd.frontends.paths import root_id, root_path
from graphd.frontends.worktrees import with_changed_worktrees
from graphd.protocol.declarations import Query
from graphd.protocol.errors import GraphdError
from graphd.protocol.loop import PipeWokenLoop
from graphd.render.formats import render
from graphd.render.words import as_unicode, printable

FIRST_INDEX_SECONDS = 10.0  # after this, a lagging answer serves the agent better than more silence


def serve(roots: Roots, started_at: float) -> None:
    """Returns when the client goes."""
    staleness = cache(partial(StalenessWarnings, started_at=started_at))

    def answer(call: CallToolRequestParams, offered: list[str], cancellation: Cancellation) -> CallToolResult:
        root = None
        try:
            root, is_in_doubt = roots.of_call(call.arguments or {}, offered)
            text, failed = _ask(root, call.name, call.arguments or {}, is_in_doubt, cancellation), False
        except GraphdError as error:
            text, failed = str(error), True
        blocks = map(as_unicode, (*(staleness(root).take() if root else ()), text))
        return CallToolResult(content=[TextContent(text=block) for block in blocks], is_error=failed)

    async def list_tools(_: ServerRequestContext[Any], page: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=[tool_of(method) for method in TOOL_METHODS.values()])

    async def call_tool(context: ServerRequestContext[Any], call: CallToolRequestParams) -> CallToolResult:
        offered, cancellation = await roots.offered(context), Cancellation()
        try:
            return await anyio.to_thread.run_sync(answer, call, offered, cancellation, abandon_on_cancel=True)
        finally:
            cancellation.cancel()

    async def run() -> None:
        server = Server(
            "graphd", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run, backend_options={"loop_factory": PipeWokenLoop})


def _ask(root: Path, tool: str, arguments: dict[str, Any], names_the_root: bool, cancellation: Cancellation) -> str:
    if (method := TOOL_METHODS.get(tool)) is None:
        raise GraphdError("unknown_method", f"there is no tool {tool!r}; the tools are {', '.join(TOOL_METHODS)}")
    params = {name: value for name, value in arguments.items() if value is not None and name != "root"}
    format = params.pop("format", "text")
    if format not in method.tool_formats:
        raise GraphdError("bad_request", f"format must be one of {', '.join(method.tool_formats)} for {tool}")
    params |= method.switches_for(format)
    for parameter in method.parameters:
        if parameter.kind in ("id", "ids", "paths") and parameter.name in params:
            params[parameter.name] = _respelled(params[parameter.name], parameter.kind, root)
    with CancellableClient(root, cancellation) as client:
        may_wait = isinstance(method, Query) and "wait_deadline" not in params
        is_indexing = may_wait and next(first_index_progress(client), None) is not None
        answer = complete_answer(client, tool, params, FIRST_INDEX_SECONDS) if is_indexing else None
        answer = with_changed_worktrees(client, answer or client.call(tool, **params))
    if names_the_root and format == "text":
        return f"{render(method, answer, format)}root: {printable(str(root))}\n"
    return render(method, {"root": str(root), **answer} if names_the_root else answer, format)


def _respelled(value: object, kind: str, root: Path) -> object:
    """Agents often give absolute paths. The daemon says what is wrong with a value of another type."""
    if isinstance(value, list) and kind != "id":
        spell = root_id if kind == "ids" else root_path
        return [spell(item, root, root) if isinstance(item, str) else item for item in value]
    return root_id(value, root, root) if isinstance(value, str) and kind == "id" else value
