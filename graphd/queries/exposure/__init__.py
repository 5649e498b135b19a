"""What is reached from outside the repository, and how.

Each module asks one question about one symbol, and goes backwards from it, so an answer reads little more than it did.
`exports` asks whether a published package offers it, `markers` whether a decorator or the like registers it, and
`members` whether a library calls or reads it through its class. `conventions` knows which routes it serves.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

from graphd.facts.definitions import CONSTRUCTOR, ENTRY, FIXTURE, INJECTED, TEST
from graphd.graph import Graph
from graphd.graph.dependents import split_dependents
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.queries.exposure import exports, markers, members
from graphd.queries.exposure.conventions import served_among
from graphd.queries.exposure.found import Exposure

__all__ = ["Exposure", "exposed_among", "exposure_of", "is_used_outside_tests", "signs_of"]

_SYMBOLS_PER_CHECKPOINT = 64


def exposed_among(graph: Graph, origins: Iterable[Symbol], affected: Iterable[Symbol]) -> list[Exposure]:
    origins, affected = list(origins), list(affected)
    served = served_among(graph, [symbol for symbol in origins if not _serves_tests(symbol)], affected)
    found = []
    for symbol in origins:
        graph.checkpoint()
        found.append(served.get(symbol) or exposure_of(graph, symbol, is_origin=True))
    for count, symbol in enumerate(affected):
        if not count % _SYMBOLS_PER_CHECKPOINT:
            graph.checkpoint()
        found.append(served.get(symbol) or exposure_of(graph, symbol, is_origin=False))
    return [exposure for exposure in found if exposure is not None]


def exposure_of(graph: Graph, symbol: Symbol, is_origin: bool = True) -> Exposure | None:
    """A doubtful sign counts only where no use in the repository explains the symbol, or a library may read it too."""
    for sign in signs_of(graph, symbol, is_origin):
        is_read_too = symbol.kind == "field" and sign in members.readers(graph, symbol)
        if sign.is_sure or is_read_too or not is_used_outside_tests(graph, symbol):
            return sign
    return None


def signs_of(graph: Graph, symbol: Symbol, is_origin: bool = True) -> Iterator[Exposure]:
    """The surest first. The faintest are sought only for an origin: a symbol that was asked about, or has changed."""
    if _serves_tests(symbol):
        return
    if (how := symbol.file.language.publishing.entry_point(graph, symbol)) or (how := _way_in(graph, symbol)):
        yield Exposure(symbol, how)
    marked = markers.registration(graph, symbol)
    if marked is not None and marked.is_sure:
        yield marked
    if (symbol.index or is_origin) and (exported := exports.export(graph, symbol, with_doubts=is_origin)):
        yield exported
    if symbol.kind == "field":
        yield from members.readers(graph, symbol)
    elif symbol.kind == "method":
        yield from members.callers(graph, symbol, with_heirs=is_origin)
    if marked is not None and not marked.is_sure:
        yield marked
    if not is_origin:
        return
    if any(own.flags & ENTRY and not own.flags & CONSTRUCTOR for own in symbol.definitions()):
        yield Exposure(symbol, "the runtime or a library may use it without naming it", is_sure=False)
    if exports.may_be_handed_out(graph, symbol):
        yield Exposure(symbol, "a published package may hand out its class", is_sure=False)


def _way_in(graph: Graph, symbol: Symbol) -> str:
    return next(filter(None, (phrase(graph, symbol) for phrase in semantics_of(symbol.file).entry_points)), "")


def _serves_tests(symbol: Symbol) -> bool:
    return symbol.file.is_test_code or bool(symbol.flags & (TEST | FIXTURE | INJECTED) and symbol.file.may_hold_tests)


def is_used_outside_tests(graph: Graph, symbol: Symbol) -> bool:
    own, shared = split_dependents(graph, symbol, in_passing=True)
    callers = (holder.owner for calls in shared for link in calls.links for holder in link.holders())
    users = chain((step.symbol for step in own if step.edge != "overrides"), callers)
    return any(user is not symbol and not _serves_tests(user) for user in users)
