"""Whether a type satisfies an interface."""

from collections.abc import Iterator
from typing import cast

from graphd.facts.definitions import STRUCTURAL
from graphd.facts.expressions import Pointer
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Found, Function, Instance, Value
from graphd.graph.symbols import Symbol
from graphd.languages.go import packages
from graphd.languages.go.rules.identity import Difference, between_headers, header_of
from graphd.languages.go.vocabulary import UNDERLYING
from graphd.strategies.rules.wording import named


def as_interface(graph: Graph, value: Value) -> Instance | None:
    """The interface that a value's type is, or is declared as."""
    if isinstance(value, Instance) and UNDERLYING in value.symbol.members and value.symbol.kind == "type":
        value = next(iter(declared(graph, value.symbol.members[UNDERLYING][0])), value)
    return value if isinstance(value, Instance) and value.symbol.flags & STRUCTURAL else None


def methods_of(graph: Graph, symbol: Symbol) -> dict[str, Symbol]:
    """With those that it embeds."""
    found: dict[str, Symbol] = {}
    for ancestor in lineage.of(graph, symbol).ancestors:
        for name, (member, *_) in ancestor.members.items():
            found.setdefault(name, member)
    return {name: member for name, member in found.items() if member.kind == "method"}


def shortfalls(graph: Graph, value: Instance, interface: Instance, is_plain: bool, path: str) -> list[Fault]:
    """A fault for each method that the file at `path` cannot call on the value. A plain value is not a pointer."""
    home = value.symbol.path
    is_built_alike = packages.constraint_of(graph, path) == packages.constraint_of(graph, home) == ""
    return _remembered_shortfalls(graph, value, interface, is_plain, home if is_built_alike else path)


@memoised
def _remembered_shortfalls(
    graph: Graph, value: Instance, interface: Instance, is_plain: bool, path: str
) -> list[Fault]:
    return list(_shortfalls(graph, value, interface, is_plain, path))


def _shortfalls(graph: Graph, value: Instance, interface: Instance, is_plain: bool, path: str) -> Iterator[Fault]:
    own = value.symbol
    for name, wanted in methods_of(graph, interface.symbol).items():
        target = own if wanted.file.is_library else wanted
        start = f"{named(own)} does not implement {named(interface.symbol)}:"
        found = next((place for place in members.member(graph, value, name) if isinstance(place, Found)), None)
        if found is None or found.symbols[0].kind != "method":
            is_sure = found is not None or not _may_have_unseen(graph, own, wanted)
            yield Fault("unimplemented", target, f"{start} it has no method `{name}`.", is_sure)
            continue
        methods = _in_build(graph, found.symbols[0], path)
        ours = [header_of(graph, Function((method,), found.receiver)) for method in methods]
        theirs = [header_of(graph, Function((method,), interface)) for method in _in_build(graph, wanted, path)]
        difference = min(between_headers(graph, one, other) for one in ours if one for other in theirs if other)
        if difference:
            # A library's type that is embedded less deeply may bring the right method.
            is_promoted = lineage.class_of(graph, methods[0].parent) is not own
            is_sure = difference == Difference.SURE and not (is_promoted and _may_have_unseen(graph, own, wanted))
            yield Fault("unimplemented", target, f"{start} its `{name}` has another signature.", is_sure)
        elif is_plain and all(_needs_a_pointer(graph, own, method) for method in methods):
            yield Fault("unimplemented", target, f"{start} its `{name}` has a pointer receiver.")


def has_pointer_receiver(graph: Graph, method: Symbol) -> bool:
    return any(isinstance(receiver.type, Pointer) for receiver in graph.detail(method).parameters[:1])


def _in_build(graph: Graph, method: Symbol, path: str) -> list[Symbol]:
    variants = () if method.file.is_library else packages.variants(graph, method, path)
    return cast(list[Symbol], variants) or [method]


def _may_have_unseen(graph: Graph, own: Symbol, wanted: Symbol) -> bool:
    if UNDERLYING in own.members:  # it may be declared as a library's interface, unless it has methods of its own
        return not methods_of(graph, own)
    return semantics_of(own.file).types.may_inherit_unseen(graph, own, wanted)


def _needs_a_pointer(graph: Graph, own: Symbol, method: Symbol) -> bool:
    """Whether only a pointer to the type has the method. An embedded pointer gives it to the plain value too."""
    ancestors = lineage.of(graph, own).ancestors
    if not has_pointer_receiver(graph, method) or method.parent not in ancestors:
        return False
    return not any(
        isinstance(graph.detail(field).value, Pointer)
        for embedded in ancestors
        if embedded.is_class and method.parent in lineage.of(graph, embedded).ancestors
        for outer in ancestors
        for field in outer.members.get(embedded.name, ())
        if field.kind == "field"
    )
