"""Paths as Symfony writes them. Laravel's router compiles its own to these."""

import re
from collections.abc import Mapping
from typing import Final

from graphd.facts.wires import Text
from graphd.frameworks.routing.styles import SEGMENT, Parameter, Piece, with_parameters

_PARAMETER: Final = r"\{!?(\w+)(?::[\w.]+)?(?:<([^<>]*)>)?(\?[^{}]*)?\}"

read_path: Final = with_parameters(_PARAMETER, lambda match: Parameter(match[1], match[2] or SEGMENT, bool(match[3])))


def below(prefix: str, path: str) -> Piece:
    """Without the first slash, which the way to it ends in."""
    piece = read_path("/" + "/".join(part for part in (prefix.strip("/"), path.lstrip("/")) if part))
    regex = piece.regex[1:] if piece.regex.startswith("/") else piece.regex.replace("(?:/", "(?:", 1)
    return Piece(regex, piece.shown[1:])


def constrained(path: Text, patterns: Mapping[str, str], optional: frozenset[str] = frozenset()) -> Text:
    """With what is said beside a path of its parameters written into it. Only the last can be left out."""

    def written(match: re.Match[str]) -> str:
        name, pattern = match[1], (match[2] or patterns.get(match[1], "")).removeprefix("^").removesuffix("$")
        may_be_left_out = match[3] or (name in optional and match.end() == len(match.string))
        return f"{{{name}{f'<{pattern}>' if pattern else ''}{'?' if may_be_left_out else ''}}}"

    return tuple([re.sub(_PARAMETER, written, piece) if isinstance(piece, str) else piece for piece in path])
