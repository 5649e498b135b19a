"""Commands that a coding agent runs."""

import argparse
import time

from graphd.frontends.cli.options import Subparsers, add_command
from graphd.frontends.cli.output import EXIT_OK
from graphd.protocol.errors import GraphdError
from graphd.protocol.locations import Locations
from graphd.protocol.root import find_root, git_top_level


def add_parsers(subparsers: Subparsers) -> None:
    add_command(subparsers, "mcp", serve_mcp, "serve the queries as MCP tools on stdio")
    add_command(
        subparsers,
        "hook",
        brief,
        "brief an agent on its edits; reads one hook event as JSON on stdin",
        examples=("""echo '{"hook_event_name": "Stop", "session_id": "me", "cwd": "."}' | graphd hook""",),
    )


def serve_mcp(arguments: argparse.Namespace) -> int:
    from graphd.client import lifecycle  # not at the top, where `graphd hook --root` would pay for it

    started_at = time.time()
    try:
        root = find_root(arguments.root)
    except GraphdError:
        if arguments.root is not None:
            raise
        root = None  # Editors also launch us in folders that are no project. A call may still name one.
    # The index is built while the SDK loads.
    if root and git_top_level(root) and not lifecycle.is_listening(Locations(root)):
        lifecycle.start_in_background(root)
    from graphd.frontends.mcp.roots import Roots
    from graphd.frontends.mcp.server import serve

    serve(Roots(arguments.root and str(root)), started_at)
    return EXIT_OK


def brief(arguments: argparse.Namespace) -> int:
    from graphd.frontends.hook import run_hook

    return run_hook(arguments.root)
