"""From a request, in a test or a client, to the handler that serves it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Final, NamedTuple

from graphd.facts.expressions import Defined, Member, Name
from graphd.facts.sites import Edge
from graphd.facts.wires import REQUEST, Address, Argument, Client, Place, Request, Text, Wire
from graphd.frameworks.routing.handlers import VERBS, ToHandlers, targets_of
from graphd.frameworks.routing.matching import assumed_base, endpoints_for
from graphd.frameworks.routing.places import Value, traced, values_at
from graphd.frameworks.routing.table import Endpoint, table_of
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import HOLE, NAMED, offerings_in, strings

_MAX_WRAPPERS: Final = 4
_MAX_SHOWN: Final = 3
_LABEL: Final = re.compile(rf"(?:({'|'.join(VERBS)}) +)?(/\S*)", re.IGNORECASE)
_PARAMETER: Final = re.compile(r"\{[^{}]*\}|<[^<>]*>|\[+[^][]*\]+|(?<=/):\w+")
_ABSOLUTE: Final = re.compile(rf"\w+://|{NAMED}")


class _Asked(NamedTuple):
    url: str
    verb: str


class Requests(ToHandlers):
    kind = REQUEST
    edge: Edge = "requests"

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        tables = [one for one in table_of(graph, self.routing).seen_from(file.symbols[wire.holder]) if one.endpoints]
        found = []
        for url, verb in _asked_by(graph, file, wire.says) if tables and isinstance(wire.says, Request) else ():
            table = next((one for one in tables[:-1] if endpoints_for(one, url, "", file.path)), tables[-1])
            for endpoint in endpoints_for(table, url, verb, file.path):
                base = assumed_base(url, endpoint)
                found += [target._replace(assumes=base) for target in targets_of(graph, [endpoint], verb)]
                found += [Target(one, endpoint.label, is_shared=True) for one in endpoint.middleware]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """A middleware or a proxy may still take it there, so it is never sure."""
        return f"No route serves this request now. It got to `{lost.label}`.", False

    def exposure(self, graph: Graph, symbol: Symbol) -> str:
        labels = list(dict.fromkeys(endpoint.label for endpoint in self.endpoints_of(graph, symbol)))
        more = f" and {len(labels) - _MAX_SHOWN} more" if len(labels) > _MAX_SHOWN else ""
        return f"a route: {', '.join(labels[:_MAX_SHOWN])}{more}" if labels else ""

    def named(self, graph: Graph, text: str) -> Sequence[Target]:
        """Parameters may be written in any framework's way, or be given values."""
        if not (match := _LABEL.fullmatch(text)):
            return ()
        verb, path, table = (match[1] or "").upper(), _PARAMETER.sub("{}", match[2]), table_of(graph, self.routing)
        found: Sequence[Endpoint] = [one for one in table.endpoints if one.outline == path and one.takes(verb)]
        return targets_of(graph, found or endpoints_for(table, path, verb, ""), verb)

    def matching(self, graph: Graph, text: str) -> Sequence[Target]:
        if not (match := _LABEL.fullmatch(text)):
            return ()
        verb, part = (match[1] or "").upper(), _PARAMETER.sub("{}", match[2])
        found = [one for one in table_of(graph, self.routing).endpoints if part in one.outline and one.takes(verb)]
        return [*self.named(graph, text), *targets_of(graph, sorted(found, key=lambda one: len(one.outline)), verb)]


@memoised
def _asked_by(graph: Graph, file: SourceFile, request: Request) -> list[_Asked]:
    """This outlives an edit of the routes."""
    bases = list(_bases(graph, file, request.client, _MAX_WRAPPERS))
    bases = bases or ([] if request.needs_client else [_Asked(HOLE * request.has_base, "")])
    urls = strings(graph, file, _without_values(request.url)) if bases else []
    if len(request.url) == 2 and isinstance(request.url[1], Argument) and not isinstance(request.url[0], str):
        # What a test's helper adds to a whole URL is mostly a query.
        urls += [url[:-1] for url in urls if file.is_test_code and url.endswith(f"/{HOLE}")]
    verbs = [(base.url, request.verb or base.verb or request.usual_verb) for base in bases]
    return [_Asked(_joined(base, url), verb) for base, verb in verbs for url in urls]


def _bases(graph: Graph, file: SourceFile, place: Place, steps: int) -> Iterator[_Asked]:
    """What a client puts ahead of a URL, with those that it hands its requests to."""
    for value in values_at(graph, file, place) if steps and place is not None else ():
        known = traced(graph, value, lambda one: one in _clients_in(graph, one.file))
        for client in () if known is None else _clients_in(graph, known.file)[known]:
            assert known is not None
            unknown = [] if client.needs_client else [_Asked(HOLE * client.has_base, "")]
            for outer in list(_bases(graph, known.file, client.through, steps - 1)) or unknown:
                for base in strings(graph, known.file, client.base):
                    yield _Asked(_joined(outer.url, base), client.verb or outer.verb)


@memoised
def _clients_in(graph: Graph, file: SourceFile) -> dict[Value, list[Client]]:
    found: dict[Value, list[Client]] = {}
    for wire in offerings_in(graph, file):
        if isinstance(client := wire.says, Client):
            for value in values_at(graph, file, client.place):
                found.setdefault(value, []).append(client)
    return found


def _joined(base: str, url: str) -> str:
    if not (base and url) or _ABSOLUTE.match(url):
        return url or base
    return f"{base.removesuffix('/')}/{url.removeprefix('/')}" if not url.startswith(HOLE) else base + url


def _without_values(url: Text) -> Text:
    """Behind a slash, a field or a call gives a parameter's value. What it starts out as says nothing about that."""
    pieces = list(url)
    for position, (before, piece) in enumerate(pairwise(url), 1):
        is_constant = isinstance(piece, str | Name | Defined | Address) or (
            isinstance(piece, Member) and piece.name.isupper()
        )
        if isinstance(before, str) and (before.endswith("/") or "?" in before) and not is_constant:
            pieces[position] = None
    return tuple(pieces)
