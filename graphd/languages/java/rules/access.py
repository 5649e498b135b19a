"""From where a member may be used: its visibility, whether it needs an instance, and whether it is final."""

from collections.abc import Sequence

from graphd.facts.definitions import CONSTRUCTOR, IN_CLASS, IN_HEIRS, IN_PACKAGE, PER_CLASS, READ_ONLY, WRAPPED
from graphd.facts.expressions import Name
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import ClassObject, Found, Value, Variable
from graphd.graph.symbols import Symbol
from graphd.languages.java.layout import notes_from
from graphd.strategies.rules.wording import named


class NamesUsable(UseRule):
    """For calls, the arguments first choose which method is meant."""

    roles = frozenset({"read", "write", "match", "import", "implement", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        found = [place for place in use.places if isinstance(place, Found)]
        meant = [symbol for place in found for symbol in place.symbols]
        if not any(can_see(graph, use.holder, symbol) for symbol in meant):
            return hidden(meant[0])
        if use.role == "write" and meant[0].flags & READ_ONLY and not _initialises(use.holder, meant[0]):
            return Fault("signature", meant[0], f"{named(meant[0])} is final, and cannot be assigned to.")
        if meant[0].kind == "field" or use.role == "import":
            return lacks_an_instance(graph, use.holder, use.expression, found[0].receiver, meant)
        return None


def can_see(graph: Graph, user: Symbol, symbol: Symbol) -> bool:
    if symbol.file.is_library or not symbol.flags & (IN_CLASS | IN_HEIRS | IN_PACKAGE) or _is_rewritten(symbol):
        return True
    if symbol.flags & IN_CLASS:
        return user.path == symbol.path and (not user.index or _outermost(user).name == _outermost(symbol).name)
    if are_in_one_package(user, symbol):
        return True
    if not symbol.flags & IN_HEIRS or symbol.parent is None:
        return False
    lineages = [lineage.of(graph, outer) for outer in (user, *user.ancestors()) if outer.is_class]
    bases = {base.id for found in lineages for base in found.ancestors}
    return symbol.parent.id in bases or any(found.has_unknown_base for found in lineages)


def are_in_one_package(one: Symbol, other: Symbol) -> bool:
    return notes_from(one.file.notes).package == notes_from(other.file.notes).package


def hidden(symbol: Symbol) -> Fault:
    if symbol.flags & IN_CLASS:
        return Fault("hidden", symbol.owner, f"{named(symbol)} is private.")
    if symbol.flags & IN_HEIRS:
        return Fault("hidden", symbol.owner, f"{named(symbol)} is protected.")
    return Fault("hidden", symbol.owner, f"{named(symbol)} is not visible outside its package.")


def lacks_an_instance(
    graph: Graph, user: Symbol, written: object, receiver: Value | None, options: Sequence[Symbol]
) -> Fault | None:
    """A fault if all the options need an instance, and the use has none."""
    if any(option.flags & PER_CLASS or option.is_class or _is_rewritten(option) for option in options):
        return None
    member, around = options[0], [user, *user.ancestors()]
    if isinstance(receiver, ClassObject):
        bases = (base for outer in around if outer.is_class for base in lineage.of(graph, outer).ancestors)
        # `Interface.super.method()` reads as if the method were static.
        has_none = not any(base is member.parent and base.kind == "interface" for base in bases)
    elif isinstance(written, Name) and isinstance(receiver, Variable) and receiver.symbol in around:
        has_none = any(outer.flags & PER_CLASS for outer in around[: around.index(receiver.symbol)])
    else:
        has_none = False
    detail = f"{named(member)} is not static, and there is no instance here."
    return Fault("signature", member.owner, detail) if has_none else None


def _is_rewritten(member: Symbol) -> bool:
    """Whether Lombok may have changed its modifiers."""
    return member.parent is not None and bool(member.parent.flags & WRAPPED)


def _outermost(symbol: Symbol) -> Symbol:
    return [symbol, *symbol.ancestors()][-2]


def _initialises(user: Symbol, field: Symbol) -> bool:
    """Whether the code is a constructor or an initialiser of the field's class."""
    is_constructor = user.flags & CONSTRUCTOR and not field.flags & PER_CLASS
    initialised = user.parent if is_constructor else user
    return initialised is not None and field.parent is not None and initialised.id == field.parent.id
