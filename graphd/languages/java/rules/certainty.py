"""What can be said for sure, although libraries are described only in part and types are not checked."""

from graphd.facts.definitions import ABSTRACT, GENERIC, STATIC
from graphd.facts.expressions import Import, Member, builtin
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import bases_of, evaluate
from graphd.graph.resolve.signatures import all_parameters
from graphd.graph.resolve.values import Foreign, Instance, Type, Value, is_known
from graphd.graph.symbols import Symbol
from graphd.strategies import subtyping


def may_be_a_librarys(graph: Graph, heir: Symbol, method: Symbol) -> bool:
    """Whether a base of the class that is not described may have a method with the same parameters."""
    if not lineage.may_have_more(graph, heir):
        return False
    found = lineage.of(graph, heir)
    bases = [base for ancestor in found.ancestors for base in bases_of(graph, ancestor)]
    # A library knows the repository's types only as type arguments.
    may_know_ours = found.has_unknown_base or any(map(_is_given_types, bases))
    return may_know_ours or not any(_is_ours(value) for type_ in all_parameters(graph, method).types for value in type_)


def has_unseen_superclass(graph: Graph, symbol: Symbol) -> bool:
    found = lineage.of(graph, symbol)
    for ancestor in (ancestor for ancestor in found.ancestors if ancestor.kind != "interface"):
        bases = graph.detail(ancestor).bases
        extends_one = bases and bases[-1] != builtin("Object")
        if lineage.is_described_in_part(ancestor) or (
            extends_one and not any(isinstance(base, Instance) for base in evaluate(graph, ancestor.file, bases[0]))
        ):
            return True
    return found.has_unknown_base


def is_never_a(graph: Graph, actual: Type, wanted: Type) -> bool:
    """Whether a value of the one type is surely refused where the other is wanted, even once it is boxed or unboxed."""
    if not is_known(wanted) or subtyping.fit(graph, wanted, actual):
        return False
    for value in actual:
        if isinstance(value, Foreign) and _may_be_one_of(value, wanted):
            return False
        if isinstance(value, Instance) and value.symbol.file.is_library and not all(map(_is_closed, wanted)):
            if not value.symbol.name.startswith("$") and not value.symbol.flags & STATIC:
                return False  # The library's classes have more bases than are described.
            if any(isinstance(option, Foreign) for option in wanted) and not _is_primitive(value):
                return False
        converted = members.converted(graph, value)
        if is_known(converted) and subtyping.fit(graph, wanted, converted):
            return False
    return True


def are_unlike_primitives(one: Type, other: Type) -> bool:
    """Whether they are two types, and either is primitive. The result of an override is neither widened nor boxed."""
    both = [value for value in (*one, *other) if isinstance(value, Instance)]
    return len(one) == len(other) == 1 and len(both) == 2 and one != other and any(map(_is_primitive, both))


def imported_from(graph: Graph, symbol: Symbol) -> str:
    """The package, if the definition is the import of a top-level class."""
    imported = graph.detail(symbol).value if symbol.kind == "alias" else None
    return imported.base.specifier if isinstance(imported, Member) and isinstance(imported.base, Import) else ""


def _may_be_one_of(value: Foreign, wanted: Type) -> bool:
    """A library's generic method returns whatever is wanted, and a generated or Kotlin class may extend ours."""
    classes = [option.symbol for option in wanted if isinstance(option, Instance)]
    return not value.name or any(symbol.flags & ABSTRACT or symbol.name in value.name for symbol in classes)


def _is_primitive(value: Instance) -> bool:
    return value.symbol.name.startswith("$") and not value.symbol.flags & GENERIC


def _is_closed(value: Value) -> bool:
    """Whether no class of a library can inherit from it."""
    return isinstance(value, Instance) and (_is_ours(value) or bool(value.symbol.flags & STATIC))


def _is_ours(value: Value) -> bool:
    return isinstance(value, Instance) and not value.symbol.file.is_library


def _is_given_types(base: Value) -> bool:
    if isinstance(base, Instance):
        return bool(base.arguments) and lineage.is_described_in_part(base.symbol)
    return isinstance(base, Foreign) and base.opaque
