"""What code takes for granted of a type: its number of parameters, its one abstract method, or its subclasses."""

from graphd.facts.arguments import accepts
from graphd.facts.definitions import ABSTRACT, SEALED, VARIANT
from graphd.facts.expressions import Call
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of, declared, evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import type_parameters
from graphd.graph.resolve.values import Found, Instance, Type
from graphd.graph.symbols import Symbol
from graphd.languages.java.names import PERMITTED
from graphd.strategies.rules.inheritance import unimplemented
from graphd.strategies.rules.wording import counted, listed, named


class TypeArgumentsCounted(UseRule):
    roles = frozenset({"read"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None or (symbol := _class_at(use)) is None:
            return None
        return miscounted(graph, symbol, use.shape.positional)


def miscounted(graph: Graph, symbol: Symbol, given: int) -> Fault | None:
    count = len(type_parameters(graph, symbol))
    detail = f"{named(symbol)} takes {counted(count, 'type argument')}, and is given {given}."
    return None if count == given else Fault("signature", symbol, detail)


class StillFunctional(UseRule):
    """The interface that a lambda stands for has one abstract method, with as many parameters."""

    roles = frozenset({"convert"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if (interface := _class_at(use)) is None:
            return None
        wanted = unimplemented(graph, interface)
        own = [method for method in wanted if method.parent is interface]
        if len(own) > 1 or len({method.name for method in wanted}) > 1:
            return Fault("unimplemented", wanted[-1].owner, f"{named(interface)} has more than one abstract method.")
        if wanted and not accepts(parameters := graph.detail(wanted[0]).parameters, use.shape):
            detail = f"{named(wanted[0])} has {counted(len(parameters), 'parameter')}, and this lambda does not."
            return Fault("signature", wanted[0].owner, detail)
        return None


class SubclassesCovered(UseRule):
    """A switch over a sealed type has a case for each of its subclasses. The use's one argument is the subject."""

    roles = frozenset({"cover"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None or not isinstance(use.expression, Call):
            return None
        subjects = _classes(evaluate(graph, use.file, use.expression.arguments[0]))
        if len(subjects) != 1 or not subjects[0].flags & SEALED:
            return None
        if not (missing := _uncovered(graph, subjects[0], set(use.shape.keywords))):
            return None
        # A generic type's arguments can rule out some of its subclasses.
        detail = f"The switch has no case for {listed([symbol.name for symbol in missing])}."
        return Fault("unimplemented", missing[0], detail, not type_parameters(graph, subjects[0]))


def _uncovered(graph: Graph, sealed: Symbol, cases: set[str]) -> list[Symbol]:
    classes, missing = [sealed], []
    for symbol in classes:
        if any(base.name in cases for base in lineage.of(graph, symbol).ancestors):
            continue
        if constants := symbol.members_flagged(VARIANT):
            missing += [constant for constant in constants if constant.name not in cases]
        elif symbol.flags & SEALED and symbol.flags & ABSTRACT:
            classes += [heir for heir in permitted(graph, symbol) if heir not in classes]
        else:
            missing.append(symbol)
    return missing


def permitted(graph: Graph, sealed: Symbol) -> list[Symbol]:
    """The subclasses that it lists or, if it lists none, those in its own file."""
    if PERMITTED in sealed.members:
        return _classes(declared(graph, sealed.members[PERMITTED][0]))
    named_classes = (symbol for symbol in sealed.file.symbols if symbol.kind in ("class", "interface"))
    return [symbol for symbol in named_classes if sealed in _classes(tuple(bases_of(graph, symbol)))]


def _classes(type_: Type) -> list[Symbol]:
    return [value.symbol for value in type_ if isinstance(value, Instance)]


def _class_at(use: Occurrence) -> Symbol | None:
    found = [place.symbols[0] for place in use.places if isinstance(place, Found)]
    return found[0] if len(found) == 1 and found[0].is_class else None
