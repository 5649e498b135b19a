"""Subclasses, overriding, and the calls that reach a method without naming it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Final

from graphd.facts.definitions import CONSTRUCTOR, STATIC, STRUCTURAL
from graphd.facts.expressions import ANY_SPACE
from graphd.facts.keys import DECLARES, PASSES_ON, REQUIRES
from graphd.facts.language import Language
from graphd.graph import links, users
from graphd.graph.graph import Graph
from graphd.graph.links import Dispatch, Link, Near
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.conformance import can_override, implements, required_members
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol

_COMMON_NAME_FILES: Final = 12
"""A name is common if so many files declare it."""
_MANY_STRUCTURAL_TYPES: Final = 16


@memoised
def descendants(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """The class and all that inherit from it, nearest first."""
    found, seen = [symbol], {symbol}
    for parent in found:
        graph.checkpoint()
        fresh = [child for child in _children(graph, parent) if child not in seen]
        seen.update(fresh)
        found += fresh
    return tuple(found)


def overridden(graph: Graph, method: Symbol) -> list[Symbol]:
    """The nearest methods that one definition overrides or implements, the library's among them."""
    owner = lineage.class_of(graph, method.parent)
    if owner is None or method.kind != "method" or method.flags & STATIC:
        return []
    semantics = semantics_of(method.file)
    if method.flags & CONSTRUCTOR and not semantics.vocabulary.constructors:
        return []
    ancestors = lineage.of(graph, owner).ancestors
    found: list[Symbol] = []
    hidden: set[Symbol] = set()
    for ancestor in ancestors:
        if method.name not in ancestor.members or ancestor in hidden or lineage.class_of(graph, ancestor) is owner:
            continue
        for base in ancestor.members[method.name] if semantics.dispatch.is_overridable(ancestor) else ():
            if base.kind == "method" and not base.flags & STATIC and can_override(graph, method, base):
                found.append(base)
                hidden.update(lineage.of(graph, ancestor).ancestors)
                break
    if semantics.vocabulary.has_structural_types and owner.kind != "interface" and not method.flags & CONSTRUCTOR:
        for base in _structural_candidates(graph, owner, method):
            interface = base.parent
            if (
                interface is not None
                and interface not in ancestors
                and _implements_with(graph, owner, method, interface)
            ):
                found.append(base)
    return found


def overriders(graph: Graph, method: Symbol) -> list[Symbol]:
    """The methods that directly override a symbol."""
    owner = lineage.class_of(graph, method.parent) if method.kind == "method" else None
    final = STATIC if semantics_of(method.file).vocabulary.constructors else STATIC | CONSTRUCTOR
    if owner is None or all(own.flags & final or not _can_be_overridden(own.parent) for own in method.definitions()):
        return []
    # A base such as a test case has thousands of heirs, and most of its methods have few namesakes.
    may_be_rare = not method.flags & CONSTRUCTOR and graph.is_held_by(PASSES_ON, owner.name, 1)
    if (may_be_rare and not graph.is_held_by(DECLARES, method.name, _COMMON_NAME_FILES)) or owner.flags & STRUCTURAL:
        found = _overriders_named(graph, method.file.language, method.name).get(method, [])
    else:
        heirs = descendants(graph, owner)[1:]
        namesakes = (semantics_of(heir.file).extensions.own_members(graph, heir, method.name) for heir in heirs)
        found = [own for named in namesakes for own in named if method in _owners_overridden(graph, own)]
    return [other for other in found if other.parent is not method.parent]


@memoised
def _overriders_named(graph: Graph, language: Language, name: str) -> dict[Symbol, list[Symbol]]:
    found: dict[Symbol, list[Symbol]] = {}
    for method in methods_named(graph, language, name):
        graph.checkpoint()
        for base in _owners_overridden(graph, method):
            found.setdefault(base, []).append(method)
    return found


def _owners_overridden(graph: Graph, method: Symbol) -> set[Symbol]:
    return {base.owner for base in overridden(graph, method)}


def _can_be_overridden(body: Symbol | None) -> bool:
    return body is not None and bool(body.flags & STRUCTURAL or semantics_of(body.file).dispatch.is_overridable(body))


@memoised
def methods_named(graph: Graph, language: Language, name: str) -> tuple[Symbol, ...]:
    found: list[Symbol] = []
    for path in graph.holding(DECLARES, name, language.family):
        graph.checkpoint()
        if (file := graph.file(path)) is not None:
            found += [symbol for symbol in file.named(name) if symbol.kind == "method"]
    return tuple(found)


def dispatched(graph: Graph, method: Symbol) -> Iterator[Link]:
    """The uses that lead elsewhere, but can run this one definition of a method, or read it if it is a field."""
    return (link for dispatch in dispatches(graph, method) for link in dispatch.links)


def dispatches(graph: Graph, method: Symbol, near: Near = ()) -> Iterator[Dispatch]:
    """The same, in the groups that it shares with the other overrides."""
    owner = lineage.class_of(graph, method.parent)
    if owner is None or method.flags & STATIC:
        return
    if method.flags & CONSTRUCTOR:
        yield Dispatch(None, False, list(_constructions(graph, method, owner)))
    for name in (method.name, *method.file.language.layout.other_names(graph, method)):
        yield from _reaching(graph, method, owner, links.in_reach(graph, method, name, near=near))


def _reaching(graph: Graph, method: Symbol, owner: Symbol, named: links.NameLinks) -> Iterator[Dispatch]:
    if named.receivers.targets <= {method.owner}:
        return
    by_receiver, (positions, structural, _) = named.dispatches, named.receivers
    joins = _joins(graph, owner)
    heirs = [owner, *(join for join in joins if _inherits(graph, join, method))]
    receivers = {ancestor for heir in heirs for ancestor in lineage.of(graph, heir).ancestors}
    for receiver in sorted({*filter(positions.__contains__, receivers), *structural}, key=positions.__getitem__):
        if receiver in receivers or _implements_with(graph, owner, method, receiver):
            yield from (one for one in by_receiver[receiver] if not one.above and _can_run(graph, one.target, method))
    for mixin in semantics_of(method.file).dispatch.reaching_through_super(graph, method, [owner, *joins]):
        yield from (one for one in by_receiver.get(mixin, ()) if one.above and _can_run(graph, one.target, method))


def _constructions(graph: Graph, constructor: Symbol, owner: Symbol) -> Iterator[Link]:
    is_inherited = bool(semantics_of(constructor.file).vocabulary.constructors)
    for heir in descendants(graph, owner) if is_inherited else (owner,):
        if not is_inherited or constructor in members.constructors(graph, heir):
            yield from (link for link in users.links_to_class(graph, heir) if link.passes_arguments)


@memoised
def _children(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    inheriting = (link for link in users.links_to_class(graph, symbol, PASSES_ON) if link.kind == "inherits")
    found = [lineage.class_of(graph, holder) for link in inheriting for holder in link.holders()]
    return tuple(dict.fromkeys(child for child in found if child is not None))


@memoised
def _joins(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """The descendants that have several bases, and so bring the class together with unrelated ones."""
    heirs = descendants(graph, symbol)[1:]
    return tuple([heir for heir in heirs if semantics_of(heir.file).extensions.count_bases(graph, heir) > 1])


def _structural_candidates(graph: Graph, owner: Symbol, method: Symbol) -> Sequence[Symbol]:
    """Where many structural types ask for a method, those whose rarest member the class or an heir has too."""
    language = method.file.language
    methods = _structural_methods(graph, language, method.name)
    if len(methods) < _MANY_STRUCTURAL_TYPES or (names := _names_at_hand(graph, owner)) is None:
        return methods
    positions = _by_rarest_member(graph, language, method.name)
    return [methods[at] for at in sorted(at for name in positions.keys() & names for at in positions[name])]


@memoised
def _names_at_hand(graph: Graph, symbol: Symbol) -> frozenset[str] | None:
    """The members of a class and of its heirs. None if a library may supply more."""
    lineages = [lineage.of(graph, heir) for heir in descendants(graph, symbol)]
    if any(found.has_foreign_base for found in lineages):
        return None
    return frozenset().union(*(body.members for body in {body for found in lineages for body in found.ancestors}))


@memoised
def _by_rarest_member(graph: Graph, language: Language, name: str) -> dict[str, list[int]]:
    """Positions in `_structural_methods`."""
    types = [method.parent for method in _structural_methods(graph, language, name) if method.parent is not None]
    asked = [[name, *(wanted.name for wanted in required_members(type_))] for type_ in types]
    counts = Counter(chain.from_iterable(asked))
    positions: dict[str, list[int]] = {}
    for position, names in enumerate(asked):
        positions.setdefault(min(names, key=counts.__getitem__), []).append(position)
    return positions


@memoised
def _structural_methods(graph: Graph, language: Language, name: str) -> list[Symbol]:
    files = [graph.file(path) for path in graph.holding(REQUIRES, name, language.family)]
    methods = [symbol for file in files if file is not None for symbol in file.named(name) if symbol.kind == "method"]
    return [method for method in methods if method.parent is not None and method.parent.flags & STRUCTURAL]


def _inherits(graph: Graph, heir: Symbol, method: Symbol) -> bool:
    """Whether an instance of the class runs this method, and not one that overrides it."""
    found = members.in_class(graph, heir, method.name, ANY_SPACE & ~method.flags)
    if method not in found:
        return False
    if semantics_of(method.file).overloads.hides_inherited(method):
        return True
    # Overloads are gathered from the whole hierarchy, the overridden ones among them.
    nearer = found[: found.index(method)]
    return not any(other.parent is not method.parent and can_override(graph, other, method) for other in nearer)


def _implements_with(graph: Graph, owner: Symbol, method: Symbol, interface: Symbol) -> bool:
    """Whether the method's class, or an heir that keeps the method, implements a structural type."""
    if owner.kind == "interface":
        return False

    def does(heir: Symbol) -> bool:
        return _inherits(graph, heir, method) and implements(graph, heir, interface)

    return does(owner) or any(map(does, descendants(graph, owner)[1:]))


def _can_run(graph: Graph, target: Symbol | None, method: Symbol) -> bool:
    return target is None or (target.owner is not method.owner and can_override(graph, method, target))
