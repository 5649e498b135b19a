"""An MCP session on stdio. It holds no graph: each call goes to the root's shared daemon."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import anyio
import anyio.to_thread
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, PaginatedRequestParams, TextContent

from graphd import __version__
from graphd.client import Client
from graphd.frontends.first_index import first_index_progress
from graphd.frontends.mcp.staleness import StalenessWarnings
from graphd.frontends.mcp.tools import INSTRUCTIONS, TOOL_METHODS, tool_of
from graphd.frontends.paths import root_id, root_path
from graphd.protocol.declarations import Query
from graphd.protocol.errors import GraphdError
from graphd.render.formats import render
from graphd.render.words import as_unicode

FIRST_INDEX_SECONDS = 10.0  # after this, a lagging answer serves the agent better than more silence


def serve(root: Path, started_at: float) -> None:
    """Returns when the client goes."""
    staleness = StalenessWarnings(root, started_at)

    def answer(call: CallToolRequestParams) -> CallToolResult:
        try:
            text, failed = _ask(root, call.name, call.arguments or {}), False
        except GraphdError as error:
            text, failed = str(error), True
        blocks = map(as_unicode, (*staleness.take(), text))
        return CallToolResult(content=[TextContent(text=block) for block in blocks], is_error=failed)

    async def list_tools(_: ServerRequestContext[Any], page: PaginatedRequestParams | None) -> ListToolsResult:
        return ListToolsResult(tools=[tool_of(method) for method in TOOL_METHODS.values()])

    async def call_tool(_: ServerRequestContext[Any], call: CallToolRequestParams) -> CallToolResult:
        return await anyio.to_thread.run_sync(answer, call, abandon_on_cancel=True)

    async def run() -> None:
        server = Server(
            "graphd", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _ask(root: Path, tool: str, arguments: dict[str, Any]) -> str:
    if (method := TOOL_METHODS.get(tool)) is None:
        raise GraphdError("unknown_method", f"there is no tool {tool!r}; the tools are {', '.join(TOOL_METHODS)}")
    params = {name: value for name, value in arguments.items() if value is not None}
    format = params.pop("format", "text")
    params |= method.switches_for(format)
    for parameter in method.parameters:  # agents often give absolute paths
        if parameter.kind in ("ids", "paths") and isinstance(values := params.get(parameter.name), list):
            spell = root_id if parameter.kind == "ids" else root_path
            params[parameter.name] = [spell(value, root, root) if isinstance(value, str) else value for value in values]
    with Client(root) as client:
        may_wait = isinstance(method, Query) and "wait_deadline" not in params
        answer = _during_first_index(client, tool, params) if may_wait else None
        return render(method, answer or client.call(tool, **params), format)


def _during_first_index(client: Client, method: str, params: dict[str, Any]) -> Any:
    """A complete answer, which seldom needs the whole index. None if that is built, or no such answer comes in time."""
    if next(first_index_progress(client), None) is None:
        return None
    deadline = datetime.now(UTC) + timedelta(seconds=FIRST_INDEX_SECONDS)
    try:
        return client.call(method, **params | {"require_fresh": True, "wait_deadline": deadline.isoformat()})
    except GraphdError as error:
        if error.code != "require_fresh":
            raise
        return None
