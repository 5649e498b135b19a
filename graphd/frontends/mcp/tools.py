"""The tools as an agent sees them. Every session pays for these words, so they stay under 8,000 characters.

Each tool is the socket method of the same name, and the daemon checks its arguments.
"""

from typing import Any

from mcp.types import Tool, ToolAnnotations

from graphd.protocol.limits import DEFAULT_DEPTH, DEFAULT_LIMIT, MAX_DEPTH
from graphd.render import formats_of

INSTRUCTIONS = (
    "graphd keeps a code graph of this repository in step with the files on disk. Prefer it to grep for finding who "
    "uses a symbol. Each answer starts with `relations: fresh`, `pending` or `failed`. Only fresh (`complete: true`) "
    "includes every edit so far. On pending, ask again with require_fresh; on failed, follow the hint. Never conclude "
    "that something is unused or safe from an answer that is not fresh."
)
LAGGING = " If it is not `fresh` (`complete: false`), the listed files are not counted yet: retry with require_fresh."

STRINGS = {"type": "array", "items": {"type": "string"}}
IDS = {"ids": {**STRINGS, "description": "Each is `path::Class.method`, a file's path, or a name that is unique."}}
PATHS = {"paths": {**STRINGS, "description": "Only these files or folders."}}
DIFF = {
    "scope": {
        "type": "string",
        "enum": ["all", "unstaged", "staged", "compare"],
        "description": "all (default): uncommitted changes. compare: this branch's commits since base_ref.",
    },
    "base_ref": {"type": "string"},
    **PATHS,
}
WALK = {
    "depth": {"type": "integer", "minimum": 1, "maximum": MAX_DEPTH, "default": DEFAULT_DEPTH},
    "offset": {"type": "integer", "description": "Entries to skip, for paging."},
    "summary_only": {"type": "boolean", "description": "Counts in place of the list of dependents."},
}
QUERY = {
    "limit": {"type": "integer", "default": DEFAULT_LIMIT},
    "require_fresh": {"type": "boolean", "description": "Wait up to 5 s for indexing; fail rather than lag."},
    "wait_deadline": {"type": "string", "description": "RFC 3339 time at which to stop waiting."},
}


def _tool(name: str, description: str, properties: dict[str, Any], required: tuple[str, ...] = ()) -> Tool:
    format = {"type": "string", "enum": list(formats_of(name)), "default": "text"}
    schema = {"type": "object", "properties": {**properties, "format": format}}
    return Tool(
        name=name,
        description=description,
        input_schema=schema | ({"required": list(required)} if required else {}),
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


TOOLS = [
    _tool(
        "explain_change_impact",
        "Call before you change, rename or delete a symbol. Lists its direct and indirect dependents with path:line, "
        "through imports, re-exports and inheritance, with a risk and the test files." + LAGGING,
        IDS | WALK | QUERY,
        required=("ids",),
    ),
    _tool(
        "detect_changes",
        "Call after editing and before you commit. From the git diff: callers left broken by a deletion or a new "
        "signature, the changed symbols, their dependents and the test files." + LAGGING,
        DIFF | WALK | QUERY,
    ),
    _tool(
        "affected_tests",
        "Call to choose which tests to run, for ids or else for the git diff. Likeliest first, with commands that "
        "run them." + LAGGING,
        IDS | DIFF | QUERY,
    ),
    _tool(
        "find_symbols",
        "Call to find where something is defined, or its id for the other tools, from part of its name." + LAGGING,
        {"query": {"type": "string"}} | QUERY,
        required=("query",),
    ),
    _tool(
        "dead_code",
        "Call when cleaning up. Lists symbols that nothing uses. Never delete one listed as undecided "
        "(`pending_unknown`): a file that is not indexed yet may use it." + LAGGING,
        PATHS | QUERY,
    ),
    _tool(
        "check_builds",
        "Call before you run or test built output. Says which builds declared in graphd.toml are stale or missing, "
        "and the command that rebuilds each. Builds nothing.",
        {},
    ),
    _tool("status", "Call when answers keep lagging. Shows indexing progress, a pause, and files that failed.", {}),
]
