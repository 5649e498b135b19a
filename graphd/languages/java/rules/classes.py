"""Whether a class keeps to its bases."""

from collections.abc import Iterator

from graphd.facts.definitions import (
    CONSTRUCTOR,
    IN_CLASS,
    IN_HEIRS,
    IN_PACKAGE,
    PER_CLASS,
    READ_ONLY,
    SEALED,
    VARIANT,
    WRAPPED,
)
from graphd.facts.expressions import builtin
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.conformance import can_override
from graphd.graph.resolve.evaluation import bases_of, declared, evaluate
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw, flaw_at
from graphd.graph.resolve.values import Instance, Variable
from graphd.graph.symbols import Symbol
from graphd.languages.java.rules.access import can_see
from graphd.languages.java.rules.certainty import (
    are_unlike_primitives,
    has_unseen_superclass,
    is_never_a,
    may_be_a_librarys,
)
from graphd.languages.java.rules.exceptions import name_of, unhandled
from graphd.languages.java.rules.types import miscounted, permitted
from graphd.strategies import most_specific, rules
from graphd.strategies.rules.inheritance import flaw_at_class
from graphd.strategies.rules.wording import named

_NARROWEST_FIRST = (IN_CLASS, IN_PACKAGE, IN_HEIRS)


class MethodsImplemented(rules.MembersImplemented):
    def may_inherit_unseen(self, graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
        """Only a superclass can supply a method, and only one that an interface asks for."""
        is_an_interfaces = wanted.parent is not None and wanted.parent.kind == "interface"
        may_be_supplied = is_an_interfaces and has_unseen_superclass(graph, symbol)
        return lineage.of(graph, symbol).has_unknown_base or (
            may_be_supplied and may_be_a_librarys(graph, symbol, wanted)
        )


class OverridesExist(rules.OverridesExist):
    def may_override_unseen(self, graph: Graph, symbol: Symbol, method: Symbol) -> bool:
        return may_be_a_librarys(graph, symbol, method)


class OverridesFit(ClassRule):
    """A method that has the name and the parameters of an inherited one can take its place."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        bases = [base for base in lineage.of(graph, symbol).ancestors if not (base is symbol or base.file.is_library)]
        for method in (member for namesakes in symbol.members.values() for member in namesakes if _is_a_method(member)):
            for base in (other for owner in bases for other in owner.members.get(method.name, ())):
                is_inherited = _is_a_method(base) and _is_inherited(graph, base, symbol)
                if is_inherited and can_override(graph, method, base) and (why := _clash(graph, symbol, method, base)):
                    detail = f"{named(method)} cannot override {named(base)}, which {why}."
                    yield flaw_at(graph, method, Fault("signature", base.owner, detail))
                    break


def _is_a_method(member: Symbol) -> bool:
    return member.kind == "method" and not member.flags & CONSTRUCTOR


def _is_inherited(graph: Graph, method: Symbol, heir: Symbol) -> bool:
    stays_in_its_interface = method.flags & PER_CLASS and method.parent and method.parent.kind == "interface"
    return not (method.flags & IN_CLASS or stays_in_its_interface) and can_see(graph, heir, method)


def _clash(graph: Graph, heir: Symbol, method: Symbol, base: Symbol) -> str:
    if base.flags & READ_ONLY:
        return "is final"
    if (base.flags ^ method.flags) & PER_CLASS:
        return "is static" if base.flags & PER_CLASS else "is not static"
    if _reach(method) < _reach(base):
        return "is more widely visible"
    if thrown := unhandled(graph, method, [name_of(allowed) for allowed in bases_of(graph, base)]):
        return f"does not throw `{thrown[0]}`"
    own, wanted = declared(graph, method), most_specific.erased(graph, declared(graph, base), Variable(heir), base)
    is_generated = graph.position(method).signature_hash == 0
    differs = bool(own) != bool(wanted)
    if own and wanted:
        differs = are_unlike_primitives(own, wanted) or is_never_a(graph, own, wanted)
    return "returns another type" if differs and not is_generated else ""


def _reach(method: Symbol) -> int:
    return next((rank for rank, flag in enumerate(_NARROWEST_FIRST) if method.flags & flag), len(_NARROWEST_FIRST))


class BasesOpen(ClassRule):
    """Each base is one that the class may inherit from, and is given as many type arguments as it takes."""

    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        for base in bases_of(graph, symbol):
            is_ours = isinstance(base, Instance) and not base.symbol.file.is_library
            if is_ours and isinstance(base, Instance) and (fault := _refusal(graph, symbol, base)):
                yield flaw_at_class(graph, symbol, fault)


def _refusal(graph: Graph, heir: Symbol, base: Instance) -> Fault | None:
    symbol = base.symbol
    if symbol.flags & READ_ONLY and not symbol.members_flagged(VARIANT):
        return Fault("signature", symbol, f"{named(symbol)} is final.")
    if not heir.flags & WRAPPED and heir.kind != "anonymous" and symbol.kind != _kind_expected(graph, heir, symbol):
        kind = "an interface" if symbol.kind == "interface" else "a class"
        return Fault("signature", symbol, f"{named(symbol)} is {kind}.")
    if symbol.flags & SEALED and all(other.id != heir.id for other in permitted(graph, symbol)):
        return Fault("signature", symbol, f"{named(symbol)} is sealed, and does not permit this class.")
    return miscounted(graph, symbol, len(base.arguments)) if base.arguments and heir.kind != "anonymous" else None


def _kind_expected(graph: Graph, heir: Symbol, base: Symbol) -> str:
    """A class that extends another lists that first, and does not list `Object`."""
    written = graph.detail(heir).bases
    extended = () if builtin("Object") in written else evaluate(graph, heir.file, written[0])
    return "class" if any(isinstance(value, Instance) and value.symbol is base for value in extended) else "interface"
