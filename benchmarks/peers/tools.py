"""For each tool: how it indexes, how it is served to an agent, and how it is asked for a function's callers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.daemons import GRAPHD
from benchmarks.scratch import Symbol

OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}


@dataclass(frozen=True)
class Tool:
    name: str
    program: str
    install: str
    index: tuple[str, ...]
    """Arguments that return once the working directory is indexed."""
    serve: tuple[str, ...]
    """Arguments for an MCP server on stdio that keeps the index up to date."""
    callers: str
    arguments: Callable[[Path, Symbol], dict[str, Any]]
    """From the root and the function."""
    warning: re.Pattern[str]
    """Any hint in an answer that it may be out of date."""
    environment: Mapping[str, str] = field(default_factory=dict)


TOOLS = (
    Tool(
        "graphd",
        GRAPHD,
        "pip install .",
        index=("find", "anything"),
        serve=("mcp",),
        callers="explain_change_impact",
        arguments=lambda _, callee: {"ids": [callee["id"]], "depth": 1},
        warning=re.compile("^relations: (pending|failed)", re.MULTILINE),
    ),
    Tool(
        "codegraph",
        "codegraph",
        "npm install -g @colbymchenry/codegraph",
        index=("init", "--yes"),
        serve=("serve", "--mcp"),
        callers="codegraph_callers",
        arguments=lambda _, callee: {"symbol": callee["name"], "limit": 50},
        warning=re.compile("⚠|pending (index )?sync", re.IGNORECASE),
        environment={"CODEGRAPH_MCP_TOOLS": "callers"},
    ),
    Tool(
        "code-review-graph",
        "code-review-graph",
        "pipx install code-review-graph",
        index=("build",),
        serve=("serve", "--auto-watch"),
        callers="query_graph_tool",
        arguments=lambda root, callee: {"pattern": "callers_of", "target": f"{root}/{callee['id']}"},
        warning=re.compile(r'\bstale\b|"head_matches_build": ?false', re.IGNORECASE),
    ),
)
