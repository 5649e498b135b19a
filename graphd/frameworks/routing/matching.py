"""Which routes a request gets to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from graphd.frameworks.routing.patterns import matcher
from graphd.frameworks.routing.styles import SEGMENT
from graphd.frameworks.routing.table import Endpoint, Table
from graphd.freshness.paths import nearest_to
from graphd.graph.wires import HOLE, NAMED

_MAX_LENGTH: Final = 300
"""Routes' own regular expressions are run on a path, and some take long on a long one."""
_MAX_HOLES: Final = 6
_ORIGIN: Final = re.compile(r"(?:\w+:|\0:?)?//([^/]*)")
_OWN_HOST: Final = re.compile(r"(?:.*\0.*|[\w-]+|127\.0\.0\.1|0\.0\.0\.0|.*\.(?:test|local(?:host)?))(?::[\d\0]+)?")
"""A name with no dot is a test server's, or that of a service beside this one."""
_PLACEHOLDER: Final = re.compile(r"\{\w*\}|%[sdv]|(?<=/):[A-Za-z_]\w*")
_HOLES: Final = re.compile(f"{HOLE}+")
_FIRST_SEGMENT: Final = re.compile(r"/([\w~@-]*)(?:/|\Z)")
_WORD: Final = re.compile(r"[A-Za-z]")


class Url(NamedTuple):
    path: str
    has_base: bool
    """Something unknown stands ahead of it, which may end in a prefix."""
    has_unknown_host: bool = False


def parse(url: str) -> Url | None:
    """None if it is another site's, or says too little."""
    path = _HOLES.sub(HOLE, _PLACEHOLDER.sub(HOLE, re.split(r"[?#]", url, maxsplit=1)[0]))
    if origin := _ORIGIN.match(path):
        if not _OWN_HOST.fullmatch(origin[1]) or path[origin.start(1) :] == HOLE:
            return None
        path = path[origin.end() :] or "/"
    has_base = path.startswith(HOLE)
    if has_base:
        path = "/" + path[1:].removeprefix("/")
    is_vague = (has_base or HOLE in path) and not _WORD.search(path)
    if is_vague or not path.startswith("/") or len(path) > _MAX_LENGTH or path.count(HOLE) > _MAX_HOLES:
        return None
    return Url(path, has_base, origin is not None and origin[1].startswith(HOLE))


def endpoints_for(table: Table, url: str, verb: str, asker: str) -> Sequence[Endpoint]:
    """`asker` is the path of the requesting file. Of several applications, it means the nearest."""
    if url.count(NAMED) == 2:
        _, name, rest = url.split(NAMED)
        is_whole = rest[:1] in ("", "?", "#", HOLE)
        return [endpoint for endpoint in named(table, name, asker) if is_whole and endpoint.takes(verb)]
    if (parsed := parse(url)) is None:
        return ()
    for found, is_exact in _attempts(table, parsed):
        if taking := nearest(_likely([endpoint for endpoint in found if endpoint.takes(verb)], parsed), asker):
            if is_exact:
                return _winners(taking, parsed.path, verb)
            return taking if _lead_alike(taking) else ()
    return ()


def assumed_base(url: str, endpoint: Endpoint) -> str:
    """The prefix that an unknown base must end in, for the URL to get there."""
    parsed = parse(url)
    return _prefix_ahead_of(parsed.path, endpoint) if parsed and not endpoint.fits(parsed.path) else ""


def _likely(endpoints: list[Endpoint], url: Url) -> list[Endpoint]:
    """A base URL is an API's, and so leads to no page. A route that takes any path yields to another application's."""
    if url.has_base:
        return [one for one in endpoints if not one.style.is_for_pages and _WORD.search(one.outline)]
    if url.has_unknown_host and _WORD.search(url.path):
        return [one for one in endpoints if _WORD.search(one.outline)]
    roots = {one.way.root for one in endpoints if _WORD.search(one.outline)}
    return [one for one in endpoints if one.way.root in roots] or endpoints


def _lead_alike(endpoints: Sequence[Endpoint]) -> bool:
    """Whether all the paths have the same handlers, as the versions of an API may."""
    handlers: dict[str, set[object]] = {}
    for endpoint in endpoints:
        handlers.setdefault(endpoint.outline, set()).update(endpoint.handlers)
    return len(set(map(frozenset, handlers.values()))) == 1


def named(table: Table, name: str, asker: str) -> Sequence[Endpoint]:
    return [] if HOLE in name else nearest(table.by_name.get(name, []), asker)


def nearest(endpoints: list[Endpoint], asker: str) -> list[Endpoint]:
    roots = {endpoint.way.root for endpoint in endpoints}
    if len(roots) < 2:
        return endpoints
    roots = {asker} if asker in roots else set(nearest_to(asker, roots))  # a test may build its own
    return [endpoint for endpoint in endpoints if endpoint.way.root in roots]


def _attempts(table: Table, url: Url) -> Iterator[tuple[Iterable[Endpoint], bool]]:
    """The routes that fit in each of several ways, surest first. An inexact way must leave no choice."""
    path = url.path
    rooted = [one for one in table.fitting(path) if not table.is_adrift(one)]
    yield rooted, True
    if path.endswith(HOLE) and not path.endswith(f"/{HOLE}"):  # what is added is mostly a query
        path = path[:-1]
        yield (one for one in table.fitting(path) if not table.is_adrift(one)), True
    other, ways = (path[:-1], ("ignored",)) if path.endswith("/") else (f"{path}/", ("ignored", "appended"))
    forgiving = [one for one in table.fitting(other) if one.style.last_slash in ways]
    yield (one for one in forgiving if not table.is_adrift(one)), True
    if _likely(rooted, url) or not _WORD.search(path):
        return
    if url.has_base:
        alike = table.having([segment]) if (segment := _first_segment(path)) else ()
        behind = {one: prefix for one in alike if (prefix := _prefix_ahead_of(path, one))}
        yield behind, len(set(behind.values())) == 1
    if HOLE in path:
        spells = matcher("[^/]+".join(map(re.escape, path.split(HOLE))))
        alike = table.having(segment for segment in path.split("/") if HOLE not in segment)
        yield (one for one in alike if len(one.outline) <= _MAX_LENGTH and spells(one.outline)), False
    yield (one for one in (*table.fitting(path), *forgiving) if _WORD.search(one.outline)), False


def _first_segment(path: str) -> str:
    """Empty unless it is a plain word."""
    match = _FIRST_SEGMENT.match(path)
    return match[1] if match else ""


def _prefix_ahead_of(path: str, endpoint: Endpoint) -> str:
    """The path has to go on with a word of the route: behind an unknown prefix, a parameter would take anything."""
    segment, outline = _first_segment(path), endpoint.outline
    at = f"{outline}/".find(f"/{segment}/", 1) if segment else -1
    if at < 0:
        return ""
    prefix = outline[:at].replace("{}", HOLE)
    others = [path[:-1] if path.endswith("/") else f"{path}/"] if endpoint.style.last_slash == "ignored" else []
    return prefix if any(endpoint.fits(prefix + one) for one in (path, *others)) else ""


def _winners(endpoints: list[Endpoint], path: str, verb: str) -> list[Endpoint]:
    """The one that each application picks. Where the verb or a parameter's value would decide, all that it may."""
    found = []
    for root in dict.fromkeys(endpoint.way.root for endpoint in endpoints):
        own = sorted((endpoint for endpoint in endpoints if endpoint.way.root == root), key=_precedence)
        is_open = HOLE in path or not verb or own[0].style.has_conditions
        found += [one for one in own if one.outline == own[0].outline] if is_open else own[:1]
    return found


def _precedence(endpoint: Endpoint) -> tuple[object, ...]:
    if endpoint.style.first_wins:
        return 0, endpoint.way.order
    segments = endpoint.outline.split("/")
    looseness = [2 if segment == "{}" else int("{}" in segment) for segment in segments]
    regex = endpoint.way.piece.regex
    return 1, [*looseness, 3], ".*" in regex, regex.count(SEGMENT), not endpoint.verbs, endpoint.way.order
