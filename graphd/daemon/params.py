"""Each method's parameters, and their checking."""

import posixpath
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

from graphd.protocol.errors import GraphdError
from graphd.protocol.limits import DEFAULT_DEPTH, DEFAULT_LIMIT, MAX_DEPTH
from graphd.protocol.messages import unescape

MAX_LIST_ITEMS = 10_000
MAX_TEXT_LENGTH = 4096

_Text = Annotated[str, Meta(min_length=1, max_length=MAX_TEXT_LENGTH)]
_Texts = Annotated[list[_Text], Meta(max_length=MAX_LIST_ITEMS)]
_Count = Annotated[int, Meta(ge=0, le=2**53)]
_Ordinal = Annotated[int, Meta(ge=1, le=2**53)]
_Depth = Annotated[int, Meta(ge=1, le=MAX_DEPTH)]


class Params(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    format: str = "json"


class Query(Params, kw_only=True):
    wait_deadline: Annotated[datetime, Meta(tz=True)] | None = None
    require_fresh: bool = False


class Listing(Query, kw_only=True):
    limit: _Count = DEFAULT_LIMIT


class Walk(Listing, kw_only=True):
    depth: _Depth = DEFAULT_DEPTH
    offset: _Count = 0
    summary_only: bool = False


class Impact(Walk, kw_only=True):
    ids: _Texts | str


Scope = Literal["all", "unstaged", "staged", "compare"]


class Changes(Walk, kw_only=True):
    scope: Scope | None = None
    base_ref: _Text | None = None
    paths: _Texts | None = None
    dead_code: bool = False
    tests: bool = False
    dependents: bool = True


class Tests(Listing, kw_only=True):
    ids: _Texts | str | None = None
    scope: Scope | None = None
    base_ref: _Text | None = None
    paths: _Texts | None = None


class Find(Listing, kw_only=True):
    query: _Text


class DeadCode(Listing, kw_only=True):
    paths: _Texts | None = None


class Sites(Listing, kw_only=True):
    ids: _Texts | str
    offset: _Count = 0


class Counts(Query, kw_only=True):
    ids: _Texts | str
    depth: _Depth = DEFAULT_DEPTH


class File(Query, kw_only=True):
    path: _Text


class Position(File, kw_only=True):
    line: _Ordinal
    column: _Ordinal


class DropOverlay(Params, kw_only=True):
    path: _Text


class Overlay(DropOverlay, kw_only=True):
    text: str


class Reindex(Params, kw_only=True):
    paths: _Texts | None = None


class ReceiptStatus(Params, kw_only=True):
    id: int


P = TypeVar("P", bound=Params)


def parse(arguments: object, kind: type[P]) -> P:
    """The last part of a request as parameters of this kind."""
    if arguments in (None, [], [None], [[]]):  # Lua cannot tell an empty map from an empty array
        arguments = [{}]
    if not (isinstance(arguments, list) and len(arguments) == 1 and isinstance(given := arguments[0], dict)):
        raise GraphdError("bad_request", "the parameters must be one map, in an array: [0, id, method, [{...}]]")
    for key in given:
        if key not in kind.__struct_fields__:
            known = ", ".join(sorted(kind.__struct_fields__))
            raise GraphdError("bad_request", f"unknown parameter `{str(key)[:100]}`; this method takes {known}")
    try:
        return msgspec.convert(given, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        problem, _, place = str(error).partition(" - at `$.")
        problem = problem.replace("Object missing required field", "missing parameter")[:200]
        raise GraphdError("bad_request", f"parameter `{place}: {problem}" if place else problem) from None


def split_ids(ids: list[str] | str, root: Path) -> list[str]:
    parts = ids.split(",", MAX_LIST_ITEMS) if isinstance(ids, str) else ids
    wanted = [unescape(part.strip()).removeprefix(f"{root}/") for part in parts if part.strip()]
    if not 0 < len(wanted) <= MAX_LIST_ITEMS or any(len(each) > MAX_TEXT_LENGTH for each in wanted):
        raise GraphdError("bad_request", f"`ids` must be 1 to {MAX_LIST_ITEMS} symbol ids, names or paths")
    return wanted


def inside_root(paths: list[str] | None, root: Path) -> list[str] | None:
    """The paths as the graph spells them, or None if they cover the whole root."""
    relative = [file_in_root(path, root, "paths") for path in paths or ()]
    return relative if relative and "." not in relative else None


def file_in_root(path: str, root: Path, parameter: str = "path") -> str:
    normal = Path(posixpath.normpath(root / unescape(path)))
    if "\0" in path or not normal.is_relative_to(root):
        raise GraphdError("bad_request", f"`{parameter}`: {path[:200]!r} is not in {root}; give a path relative to it")
    return normal.relative_to(root).as_posix()
