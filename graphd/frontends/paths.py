"""Paths and ids as people type them, turned into the daemon's spelling."""

import os
from pathlib import Path

from graphd.protocol.errors import GraphdError
from graphd.protocol.records import is_package_id
from graphd.protocol.root import relative_to_root


def root_path(typed: str, root: Path, cwd: str | Path = ".") -> str:
    """`typed` may be absolute, or relative to `cwd` or to the root. Where both exist, `cwd` wins."""
    from_cwd = relative_to_root(typed, root, cwd)
    from_root = relative_to_root(typed, root, root)
    spellings = [path for path in (from_cwd, from_root) if path is not None]
    if not spellings:
        raise GraphdError("bad_request", f"{typed} is outside the root {root}; name a path inside it, or another root")
    existing = [path for path in spellings if os.path.lexists(root / path)]
    deleted = [path for path in spellings if os.path.isdir((root / path).parent)]
    return (existing or deleted or spellings)[0]


def root_id(typed: str, root: Path, cwd: str | Path = ".") -> str:
    """The same for the path in a symbol id. A bare name is left alone, even if a folder is so called."""
    path, separator, name = typed.partition("::")
    if path and not is_package_id(typed) and (separator or "/" in path or os.path.isfile(os.path.join(cwd, path))):
        return root_path(path, root, cwd) + separator + name
    return typed
