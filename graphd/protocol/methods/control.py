"""The methods that read no graph: those about one connection, and those about the daemon."""

from typing import NotRequired, TypedDict

from graphd.protocol.declarations import Command, Method, Parameter
from graphd.protocol.parameters import FILE, PATHS


class OverlayPath(TypedDict):
    path: str


class OverlayState(OverlayPath):
    state: str
    error: NotRequired[str]


SET_OVERLAY = Method(
    "set_overlay",
    parameters=(FILE, Parameter("text", "content", required=True)),
    result=OverlayState,
    handler="graphd.daemon.editing:set_overlay",
)

DROP_OVERLAY = Method(
    "drop_overlay", parameters=(FILE,), result=OverlayPath, handler="graphd.daemon.editing:drop_overlay"
)


class Subscribed(TypedDict):
    generation: int


SUBSCRIBE = Method("subscribe", result=Subscribed, handler="graphd.daemon.editing:subscribe")


class Cancelled(TypedDict):
    cancelled: bool


CANCEL = Method(
    "cancel",
    parameters=(Parameter("id", "number", required=True, keyword="number"),),
    result=Cancelled,
    handler="graphd.daemon.editing:cancel",
)


class BuildRecord(TypedDict):
    name: str
    state: str
    newer_sources: list[str]
    orphans: list[str]
    command: str


class Builds(TypedDict):
    builds: list[BuildRecord]


CHECK_BUILDS = Method(
    "check_builds",
    result=Builds,
    handler="graphd.daemon.control:check_builds",
    text="graphd.render.views.control:draw_builds",
    tool="Call before you run or test built output. Says which builds declared in graphd.toml are stale or missing, "
    "and the command that rebuilds each. Builds nothing.",
)


class Ping(TypedDict):
    version: str
    pid: int
    started_at: float
    ready: bool
    indexed: bool
    files: int
    pending: int
    paused: bool


PING = Method("ping", result=Ping, handler="graphd.daemon.control:ping")


class FileProblem(TypedDict):
    path: str
    error: str


class FailedFile(FileProblem):
    remedy: str


class Status(Ping):
    root: str
    socket: str
    generation: int
    failed: list[FailedFile]
    problems: list[FileProblem]
    watcher: str
    watcher_problem: str | None
    scanned_directories: int
    cache_problem: str | None


STATUS = Method(
    "status",
    result=Status,
    handler="graphd.daemon.control:status",
    text="graphd.render.views.control:draw_status",
    tool="Call when answers keep lagging. Shows indexing progress, a pause, and files that failed.",
)


class ReceiptRecord(TypedDict):
    id: int
    path: str
    state: str
    error: NotRequired[str]


class Reindexed(TypedDict):
    receipts: list[ReceiptRecord]


REINDEX = Method(
    "reindex",
    parameters=(PATHS._replace(spelling="positional", help="default: every file"),),
    result=Reindexed,
    handler="graphd.daemon.control:reindex",
    text="graphd.render.views.control:draw_reindexed",
    command=Command(
        "reindex", "read files again, failed ones included", examples=("graphd reindex", "graphd reindex shop/cart.py")
    ),
)

RECEIPT_STATUS = Method(
    "receipt_status",
    parameters=(Parameter("id", "number", required=True, keyword="number"),),
    result=ReceiptRecord,
    handler="graphd.daemon.control:receipt_status",
    text="graphd.render.views.control:draw_receipt",
)


class Paused(TypedDict):
    paused: bool


PAUSE = Method("pause", result=Paused, handler="graphd.daemon.control:pause")

RESUME = Method("resume", result=Paused, handler="graphd.daemon.control:resume")


class Worktrees(TypedDict):
    worktrees: list[str]


CHANGED_WORKTREES = Method("changed_worktrees", result=Worktrees, handler="graphd.daemon.control:changed_worktrees")


class Stopping(TypedDict):
    stopping: bool


SHUTDOWN = Method("shutdown", result=Stopping, handler="graphd.daemon.control:shutdown")
