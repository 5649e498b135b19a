"""Calls of a method that has come to throw, and values of a class that has lost a base."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

from graphd.facts.compression import decompress
from graphd.facts.demands import Demand
from graphd.facts.expressions import Call, Name, TupleOf
from graphd.graph import hierarchy, users
from graphd.graph.dependents import links_into
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.rules import DemandRule, Fault
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Function, Instance, Type
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.java.rules.calls import function_of, overloads_taking
from graphd.languages.java.rules.certainty import is_never_a
from graphd.languages.java.rules.exceptions import unhandled
from graphd.strategies.rules.wording import named

_REMEMBERED_FILES: Final = 128


class DemandsMet(DemandRule):
    def paths_in_doubt(self, before: Graph, earlier: Symbol | None, graph: Graph, symbol: Symbol) -> Iterable[str]:
        if earlier is None:
            return ()
        if symbol.kind == "method" and _thrown(graph, symbol) - _thrown(before, earlier):
            return {link.file.path for link, _ in links_into(graph, symbol)}
        if symbol.is_class and _our_bases(before, earlier) - _our_bases(graph, symbol):
            heirs = hierarchy.descendants(graph, symbol)
            return {symbol.path, *(link.file.path for heir in heirs for link in users.direct_links(graph, heir))}
        return ()

    def demands(self, graph: Graph, file: SourceFile) -> Sequence[Demand]:
        facts = graph.facts(file)
        return () if facts.syntax_errors or not facts.text else _demands_in(facts.text)

    def check(self, graph: Graph, file: SourceFile, demand: Demand) -> list[Fault] | None:
        if demand.kind == "convert":
            return _conversion(graph, evaluate(graph, file, demand.value), evaluate(graph, file, demand.other))
        if not (isinstance(demand.value, Call) and isinstance(demand.other, TupleOf)):
            return None
        callees = evaluate(graph, file, demand.value.callee)
        if len(callees) != 1 or (function := function_of(graph, callees[0])) is None:
            return None
        if not (taking := overloads_taking(graph, function, Arguments(graph, file, demand.value))):
            return _refusal(graph, function, demand.value)
        handled = [name.name for name in demand.other.items if isinstance(name, Name)]
        escaping = [[] if method.is_class else unhandled(graph, method, handled) for method in taking]
        method = taking[0].owner
        return [
            Fault("signature", method, f"{named(method)} throws `{name}`, which is neither caught nor declared here.")
            for name in escaping[0]
            if all(name in others for others in escaping)
        ]


@lru_cache(_REMEMBERED_FILES)
def _demands_in(compressed_text: bytes) -> Sequence[Demand]:
    from graphd.languages.java.extractor import extract_demands  # the daemon needs no parser until now

    return extract_demands(decompress(compressed_text))


def _thrown(graph: Graph, method: Symbol) -> set[tuple[int, str]]:
    """By each overload, in their order."""
    overloads = enumerate(method.definitions())
    return {(position, name) for position, overload in overloads for name in unhandled(graph, overload, ())}


def _our_bases(graph: Graph, symbol: Symbol) -> set[str]:
    return {base.id for base in lineage.of(graph, symbol).ancestors if not base.file.is_library} - {symbol.id}


def _conversion(graph: Graph, actual: Type, wanted: Type) -> list[Fault] | None:
    ours = [value.symbol for value in (*actual, *wanted) if isinstance(value, Instance)]
    if not len(actual) == len(wanted) == 1 or len(ours) != 2 or any(symbol.file.is_library for symbol in ours):
        return None
    detail = f"{named(ours[0])} is not a subtype of {named(ours[1])}, which is expected here."
    is_sure = not lineage.may_have_more(graph, ours[0])
    return [Fault("unimplemented", ours[0].owner, detail, is_sure)] if is_never_a(graph, actual, wanted) else []


def _refusal(graph: Graph, function: Function, call: Call) -> list[Fault] | None:
    """A wrong count, and an overload that a library may supply, are for the rule about calls by name."""
    owners = [] if function.receiver is None else classes_behind(graph, function.receiver)
    counts = [len(graph.detail(method).parameters) for method in function.overloads]
    if len(call.arguments) not in counts or any(lineage.may_have_more(graph, owner) for owner in owners):
        return None
    method = function.overloads[0].owner
    fault = Fault("signature", method, f"{named(method)} does not take arguments of these types.")
    return None if method.file.is_library else [fault]
