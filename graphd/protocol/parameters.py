"""The parameters that several methods take."""

from graphd.protocol.declarations import Parameter
from graphd.protocol.limits import DEFAULT_DEPTH, DEFAULT_LIMIT, MAX_DEPTH

IDS = Parameter(
    "ids",
    "ids",
    help="path::Name, a path for all of its symbols, a name that only one symbol has, or package:NAME for a dependency",
    tool_help="Each is `path::Class.method`, a file's path, a unique name, or `package:NAME`.",
    required=True,
    spelling="positional",
)
FILE = Parameter("path", "file", help="a file", required=True, spelling="positional")
PATHS = Parameter("paths", "paths", help="only these files and folders", tool_help="Only these files or folders.")

SCOPE = Parameter(
    "scope",
    "choice",
    help="all uncommitted changes (default), one side of the index, or this branch's commits",
    tool_help="all (default): uncommitted changes. compare: this branch's commits since base_ref.",
    choices=("all", "unstaged", "staged", "compare"),
)
BASE_REF = Parameter("base_ref", "text", help="the branch to compare with; implies --scope compare", metavar="REF")
DIFF = (SCOPE, BASE_REF, PATHS)
"""They choose a git diff. A query that takes them is handed that diff in their place."""

LIMIT = Parameter("limit", "number", help="entries in each list", default=DEFAULT_LIMIT, least=0)
OFFSET = Parameter(
    "offset",
    "number",
    help="entries to skip in each list",
    tool_help="Entries to skip, for paging.",
    default=0,
    least=0,
)
DEPTH = Parameter("depth", "number", help="steps to follow", default=DEFAULT_DEPTH, least=1, most=MAX_DEPTH)
SUMMARY_ONLY = Parameter(
    "summary_only",
    "switch",
    help="count the dependents, but do not list them",
    tool_help="Counts in place of the list of dependents.",
    default=False,
)
WALK = (DEPTH, OFFSET, SUMMARY_ONLY, LIMIT)
"""How far to follow dependents, and which of them to list."""
