"""Which checkout a tool call is about. An agent may move into a worktree while its server stays where it began."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

import anyio
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.types import ListRootsRequest, ListRootsResult

from graphd.protocol.errors import GraphdError
from graphd.protocol.root import find_root, git_top_level, has_other_worktrees, is_submodule
from graphd.protocol.spelling import real_path

_ROOTS_SECONDS = 2.0
_PATH_ARGUMENTS = ("ids", "paths", "source", "target")


class Roots:
    def __init__(self, explicit: str | None) -> None:
        self._explicit = explicit and os.path.abspath(explicit)
        self._started_in = os.getcwd()
        self._client_answers = True

    async def offered(self, context: ServerRequestContext[Any]) -> list[str]:
        """The client's own folders. They are asked for at each call, as not every client says when they change."""
        session = context.session
        offers = session.client_capabilities is not None and session.client_capabilities.roots is not None
        if self._explicit is not None or not (offers and session.can_send_request and self._client_answers):
            return []
        try:
            with anyio.fail_after(_ROOTS_SECONDS):
                listed = await session.send_request(ListRootsRequest(), ListRootsResult)
        except (MCPError, TimeoutError):
            self._client_answers = False
            return []
        uris = (urlparse(str(root.uri)) for root in listed.roots)
        return [folder for uri in uris if uri.scheme == "file" and os.path.isdir(folder := url2pathname(uri.path))]

    def usual(self, offered: Iterable[str] = ()) -> Path:
        """The root of a call that names none: the client's first folder, unless the server began in one of them."""
        folders, started_in = list(offered), Path(self._started_in).resolve()
        is_inside = any(git_top_level(started_in) == git_top_level(Path(one).resolve()) is not None for one in folders)
        return find_root(self._explicit, folders[0] if folders and not is_inside else self._started_in)

    def of_call(self, arguments: Mapping[str, Any], offered: Iterable[str]) -> tuple[Path, bool]:
        """The root, and whether an agent could take the answer for another's."""
        named = arguments.get("root")
        if named is not None and not (isinstance(named, str) and named and "\0" not in named):
            raise GraphdError("bad_request", "parameter `root`: give a path inside the checkout")
        try:
            usual = self.usual(offered)
        except GraphdError:
            if named is None:
                raise
            return _checkout_of(Path(self._started_in, named), None), True
        if named is not None:
            root = _checkout_of(usual / os.path.expanduser(named), usual)
        else:
            root = next(filter(None, (_worktree_of(path, usual) for path in _absolute_paths(arguments))), usual)
        return root, root != usual or has_other_worktrees(root)


def _checkout_of(path: Path, usual: Path | None) -> Path:
    if not os.path.exists(path):
        raise GraphdError("bad_request", f"parameter `root`: {path} does not exist")
    path = Path(real_path(path))
    folder = path if path.is_dir() else path.parent
    return usual if usual is not None and _holds(usual, folder) else find_root(cwd=folder)


def _holds(root: Path, folder: Path) -> bool:
    """Whether the root's graph has the folder: not if that is in a worktree or a repository that only lies there."""
    top = git_top_level(folder)
    while top is not None and top.is_relative_to(root) and top != root and is_submodule(top):
        top = git_top_level(top.parent)
    return folder.is_relative_to(root) and git_top_level(root) in (top, None)


def _absolute_paths(arguments: Mapping[str, Any]) -> list[Path]:
    given = (arguments.get(name) for name in _PATH_ARGUMENTS)
    texts = (text for value in given for text in (value if isinstance(value, list) else [value]))
    return [Path(text.partition("::")[0]) for text in texts if isinstance(text, str) and text.startswith("/")]


def _worktree_of(path: Path, usual: Path) -> Path | None:
    """An absolute path into a linked worktree says which checkout is meant as plainly as `root` does."""
    top = git_top_level(Path(real_path(path)))
    is_linked = top is not None and os.path.isfile(top / ".git") and not is_submodule(top)
    return top if top is not None and is_linked and not _holds(usual, top) and not usual.is_relative_to(top) else None
