"""The parts that several answers share. They are plain dicts at run time, as on the socket."""

from typing import Final, Literal, NotRequired, TypedDict

PACKAGE_PREFIX: Final = "package:"


def is_package_id(text: str) -> bool:
    """Whether an id is that of an outside dependency."""
    return text.startswith(PACKAGE_PREFIX) and "::" not in text


class QueryAnswer(TypedDict, total=False):
    """What the daemon adds to a query's own fields. It always sends the first three."""

    complete: bool
    barrier_wait_ms: int
    generation: int
    graph_freshness: Literal["pending", "failed"]
    freshness_scope: Literal["relations", "repository"]
    pending_files: list[str]
    pending_file_count: int
    recovery_hint: str
    missing_paths: list[str]


class SymbolRecord(TypedDict):
    id: str
    name: str
    kind: str
    file_path: str
    start_line: int
    end_line: int


class Unresolved(TypedDict):
    """An id that names no symbol, or several."""

    id: str
    candidates: list[str]
    reason: NotRequired[str]
    """For a package."""


class Use(TypedDict):
    """A line in the symbol `id`."""

    id: str
    file_path: str
    line: int
