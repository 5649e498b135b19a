"""Conversions, and the numbers of results, arguments and type arguments that code counts on."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

from graphd.facts.compression import decompress
from graphd.facts.definitions import SUPPLIED, TYPE_ALIAS
from graphd.facts.demands import Demand
from graphd.facts.expressions import Expr, Index, Member
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import declared, evaluate, locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import DemandRule, Fault, Reason
from graphd.graph.resolve.type_parameters import bound, type_parameters
from graphd.graph.resolve.values import Absent, ClassObject, Foreign, Found, Instance, Type, Unknown, Value, Variable
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.go.rules import reach
from graphd.languages.go.rules.identity import Difference, Header, between_headers, header_of, is_pointer
from graphd.languages.go.rules.interfaces import as_interface, methods_of, shortfalls
from graphd.languages.go.rules.uses import in_build
from graphd.languages.go.vocabulary import UNDERLYING
from graphd.strategies.rules.wording import counted, named

_REMEMBERED_FILES: Final = 128


class DemandsMet(DemandRule):
    def paths_in_doubt(self, before: Graph, earlier: Symbol | None, graph: Graph, symbol: Symbol) -> Iterable[str]:
        return reach.paths_in_doubt(before, earlier, graph, symbol)

    def demands(self, graph: Graph, file: SourceFile) -> Sequence[Demand]:
        facts = graph.facts(file)
        return () if facts.syntax_errors or not facts.text else _demands_in(facts.text)

    def check(self, graph: Graph, file: SourceFile, demand: Demand) -> list[Fault] | None:
        return _CHECKS.get(demand.kind, _Check.conversion)(_Check(graph, file, demand))


@lru_cache(_REMEMBERED_FILES)
def _demands_in(compressed_text: bytes) -> Sequence[Demand]:
    from graphd.languages.go.extractor import extract_demands  # the daemon needs no parser until now

    return extract_demands(decompress(compressed_text))


class _Check:
    """One demand, among one version's declarations. Each check gives None if too little is known."""

    def __init__(self, graph: Graph, file: SourceFile, demand: Demand) -> None:
        self.graph, self.file, self.demand = graph, file, demand

    def conversion(self) -> list[Fault] | None:
        graph, demand = self.graph, self.demand
        if (wanted := self._wanted()) is None:
            return None
        interface = as_interface(graph, wanted)
        header = None if interface else header_of(graph, wanted)
        if interface is None and header is None:
            return []
        if (value := self._value(demand.value)) is None:
            return None
        if interface is None:
            return None if header is None else self._as_function(value, wanted, header)
        if not isinstance(value, Instance) or value.symbol.file.is_library:
            return None
        if demand.kind == "assert" and as_interface(graph, value):  # only running it can tell
            return []
        is_plain = is_pointer(graph, self.file, demand.value) is False
        value = as_interface(graph, value) or value
        if value == interface or value.symbol.file.is_library:
            return []
        return shortfalls(graph, value, interface, is_plain, self.file.path)

    def _as_function(self, value: Value, wanted: Value, wanted_header: Header) -> list[Fault] | None:
        header = header_of(self.graph, value)
        if header is None or (header.symbol is not None and header.symbol.file.is_library):
            return None
        if not (difference := between_headers(self.graph, header, wanted_header)):
            return []
        is_ours = isinstance(wanted, Instance) and not wanted.symbol.file.is_library
        expecting = wanted.symbol if isinstance(wanted, Instance) and is_ours else self._target(self.demand.other)
        what = "This function" if header.symbol is None else named(header.symbol)
        detail = f"{what} does not have the signature that is expected here."
        return [Fault("signature", header.symbol or expecting, detail, difference == Difference.SURE)]

    def _wanted(self) -> Value | None:
        """An instance of the type that the value is converted to."""
        demand, other = self.demand, self._value(self.demand.other)
        if other is None or demand.kind in ("convert", "assert"):
            return other
        if demand.kind == "give":
            if fields := _fields_of(other):
                return _only(declared(self.graph, fields[demand.number])) if demand.number < len(fields) else None
            return self._value(Index(demand.other))
        if isinstance(other, ClassObject):
            return other.instance
        header = header_of(self.graph, other)
        if header is None or not (header.is_variadic or demand.number < len(header.parameters)):
            return None
        parameter = _only(header.parameters[min(demand.number, len(header.parameters) - 1)])
        if isinstance(parameter, Variable) and parameter.symbol.parent is header.symbol:
            return _only(bound(self.graph, parameter.symbol))
        return parameter

    def arguments(self) -> list[Fault] | None:
        return self._missing_method() or self._call(self.demand.value, self.demand.number)

    def _missing_method(self) -> list[Fault]:
        """A type that is declared as a library's has that type's fields, and none of its methods."""
        callee = self.demand.value
        receiver = self._value(callee.base) if isinstance(callee, Member) else None
        if not isinstance(receiver, Instance) or UNDERLYING not in receiver.symbol.members:
            return []
        places = locate(self.graph, self.file, callee)
        if not all(isinstance(place, Absent) and isinstance(place.receiver, Foreign) for place in places):
            return []
        is_no_interface = bool(methods_of(self.graph, receiver.symbol))
        detail = f"{named(receiver.symbol)} has no method `{self.demand.name}`."
        return [Fault("deleted", receiver.symbol, detail, is_no_interface)]

    def forwarded_results(self) -> list[Fault] | None:
        function, inner = self._value(self.demand.value), self._header(self.demand.value)
        if isinstance(function, ClassObject):  # a conversion
            return self._call(self.demand.other, 1)
        if isinstance(function, Foreign):  # a library's function most likely has one result
            faults = self._call(self.demand.other, 1)
            return faults and [fault._replace(is_sure=False) for fault in faults]
        if inner is None or inner.results is None:
            return None
        if not inner.results:
            target = self._target(self.demand.value)
            return [Fault("signature", target, f"{named(target)} returns nothing, and its result is passed on.")]
        return self._call(self.demand.other, len(inner.results))

    def _call(self, callee: Expr, count: int) -> list[Fault] | None:
        header = self._header(callee)
        if header is None or header.takes(count):
            return None if header is None else []
        target, least = self._target(callee), len(header.parameters) - header.is_variadic
        if self.demand.kind == "call" and header.symbol is not None and header.symbol.name == self.demand.name:
            return []  # the rule about calls by name has this one
        if header.symbol is not None and header.symbol.file.is_library:
            target = self._target(self.demand.value)
        taken = f"{'at least ' if header.is_variadic else ''}{counted(least, 'argument')}"
        return [Fault("signature", target, f"`{self.demand.name}` takes {taken}, and the call passes {count}.")]

    def spread(self) -> list[Fault] | None:
        if (header := self._header(self.demand.value)) is None or (header.symbol and header.symbol.file.is_library):
            return None
        if header.is_variadic and len(header.parameters) == self.demand.number:
            return []
        detail = f"`{self.demand.name}` has no variadic parameter where the call spreads a slice."
        return [Fault("signature", self._target(self.demand.value), detail)]

    def results(self) -> list[Fault] | None:
        header, taken = self._header(self.demand.value), self.demand.number
        if header is None or header.results is None:
            return None
        if len(header.results) == taken:
            return []
        detail = f"`{self.demand.name}` returns {counted(len(header.results), 'value')}, and this takes {taken}."
        return [Fault("signature", self._target(self.demand.value), detail)]

    def fields(self) -> list[Fault] | None:
        made, given = self._value(self.demand.value), self.demand.number
        if not isinstance(made, Instance) or not (count := len(_fields_of(made))):
            return None
        detail = f"{named(made.symbol)} has {counted(count, 'field')}, and this gives {given}."
        reason: Reason = "unimplemented" if given < count else "signature"
        return [] if given == count else [Fault(reason, made.symbol.owner, detail)]

    def type_arguments(self) -> list[Fault] | None:
        generic, given = self._definition(self.demand.value), self.demand.number
        if generic is None or not (generic.is_class or generic.flags & TYPE_ALIAS):
            return None
        count = len(type_parameters(self.graph, generic))
        detail = f"{named(generic)} takes {counted(count, 'type argument')}, and this gives {given}."
        return [] if given == count else [Fault("signature", generic, detail)]

    def _value(self, expression: Expr) -> Value | None:
        places = [in_build(self.graph, place, self.file.path) for place in locate(self.graph, self.file, expression)]
        return _only(values_at(self.graph, places))

    def _header(self, callee: Expr) -> Header | None:
        value = self._value(callee)
        return None if value is None or isinstance(value, ClassObject) else header_of(self.graph, value)

    def _definition(self, expression: Expr) -> Symbol | None:
        """The repository's definition that an expression names."""
        found = (place.symbols[0] for place in locate(self.graph, self.file, expression) if isinstance(place, Found))
        return next((symbol for symbol in found if not symbol.file.is_library), None)

    def _target(self, function: Expr) -> Symbol:
        """What declares a function's signature: its named type, what holds it, or else the code around the demand."""
        value = _only(evaluate(self.graph, self.file, function))
        if isinstance(value, Instance) and not value.symbol.file.is_library:
            return value.symbol.owner
        return (self._definition(function) or self.file.symbols[self.demand.holder]).owner


_CHECKS: Final = {
    "call": _Check.arguments,
    "forward": _Check.forwarded_results,
    "spread": _Check.spread,
    "unpack": _Check.results,
    "fill": _Check.fields,
    "instantiate": _Check.type_arguments,
}


def _only(type_: Type) -> Value | None:
    return type_[0] if len(type_) == 1 and not isinstance(type_[0], Unknown) else None


def _fields_of(struct: Value) -> list[Symbol]:
    is_ours = isinstance(struct, Instance) and not struct.symbol.file.is_library
    return struct.symbol.members_flagged(SUPPLIED) if isinstance(struct, Instance) and is_ours else []
