"""How a framework writes a route's path, and how it picks among the routes that fit a request."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple

from graphd.facts.wires import Route
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import HOLE

SEGMENT: Final = "[^/]+"
REST: Final = ".*"
"""Any number of segments."""
OR_UNKNOWN: Final = f"|[^/{HOLE}]*+{HOLE}[^/]*"
"""A part of a request that is not known fits any parameter."""

_MAX_LENGTH: Final = 1000
"""A longer path fits no request. The marks of parameters are sought from each of its characters."""
_NOTHING: Final = "(?!)"
_GROUP_NAME: Final = re.compile(r"\(\?P?<(\w+)>")
_REGEX_TOKEN: Final = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|.", re.DOTALL)
_ANCHOR: Final = re.compile(r"\A\^|(?<!\\)\$\Z|\\Z\Z")


class Piece(NamedTuple):
    """A path, or one of the prefixes that it is made of."""

    regex: str
    shown: str
    """With each parameter as `{name}`."""


class Parameter(NamedTuple):
    name: str
    regex: str = SEGMENT
    is_optional: bool = False
    """It may be left out, with the slash ahead of it."""


class Generated(NamedTuple):
    """One of the routes that a framework makes from a single `Route`."""

    piece: Piece
    verbs: tuple[str, ...]
    handlers: Sequence[Symbol]
    name: str
    method: str


@dataclass(frozen=True, kw_only=True)
class PathStyle:
    name: str
    read: Callable[[str], Piece]
    first_wins: bool = False
    """Routes are tried in the order of their definitions. Otherwise the most specific one wins."""
    has_conditions: bool = False
    """Headers or parameters choose among routes with one path, so a request may get to any of those."""
    adds_slashes: bool = False
    """It puts a slash between a prefix and a path that have none."""
    last_slash: Literal["strict", "appended", "ignored"] = "strict"
    """Whether a request still gets there, if only by a redirect, when it lacks the last slash or has one too many."""
    ignores_case: bool = False
    separator: str = ":"
    """Between a namespace and the name of a route."""
    family: str = ""
    """The name of the style whose routers its routes are in, if that is another."""
    takes_a_query: bool = False
    """Where a URL is made from a route's name, the keywords that its path does not take go into the query."""
    is_for_pages: bool = False
    """Its routes are pages for a browser, and no API."""
    hooks: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """The other methods of a handler's class that the framework runs, each with its verbs if it is not for all."""
    read_in: Callable[[Graph], Callable[[str], Piece]] | None = None
    """In the place of `read`, where a project can add its own kinds of parameter."""
    generate: "Callable[[Graph, SourceFile, Route, PathStyle | None], Iterable[Generated]] | None" = None
    """The routes that one stands for. It is also given the style of the router."""


def with_parameters(marker: str, parameter: Callable[[re.Match[str]], Parameter]) -> Callable[[str], Piece]:
    """Reads paths in which the regular expression `marker` finds the parameters, and all else is as it is written."""

    def read(path: str) -> Piece:
        if len(path) > _MAX_LENGTH:
            return _unread(path)
        regex, shown, at = "", "", 0
        for match in re.finditer(marker, path):
            before, found = path[at : match.start()], parameter(match)
            if found.is_optional and before.endswith("/"):
                regex += f"{_literal(before[:-1])}(?:/{_or_unknown(found.regex)})?"
            else:
                regex += _literal(before) + _or_unknown(found.regex) + "?" * found.is_optional
            shown, at = f"{shown}{before}{{{found.name}}}", match.end()
        return Piece(regex + _literal(path[at:]), (shown + path[at:]).replace(HOLE, "{?}"))

    return read


def as_regex(path: str) -> Piece:
    """Reads a path that is a regular expression. Each outermost group is a parameter."""
    if len(path) > _MAX_LENGTH:
        return _unread(path)
    regex, shown, group, depth = "", "", "", 0
    for token in _REGEX_TOKEN.findall(_ANCHOR.sub("", path)):
        if depth or token == "(":
            group += token
            depth += (token == "(") - (token == ")")
            if not depth:
                name = _GROUP_NAME.match(group)
                regex, shown, group = regex + _or_unknown(group), f"{shown}{{{name[1] if name else ''}}}", ""
        else:
            regex += REST if token == HOLE else token
            shown += "{?}" if token == HOLE else token[1:] if token[0] == "\\" and not token[1:].isalnum() else token
    return Piece(f"(?:{regex})" if "|" in shown else regex, shown)


def _unread(path: str) -> Piece:
    return Piece(_NOTHING, path[:_MAX_LENGTH].replace(HOLE, "{?}"))


def _literal(text: str) -> str:
    return REST.join(map(re.escape, text.split(HOLE)))


def _or_unknown(regex: str) -> str:
    return f"(?:{_GROUP_NAME.sub('(?:', regex)}{OR_UNKNOWN})"
