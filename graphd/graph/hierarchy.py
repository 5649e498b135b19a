"""Subclasses, overriding, and the calls that reach a method without naming it."""

from collections.abc import Iterator, Sequence
from typing import Final

from graphd.facts.definitions import CONSTRUCTOR, STATIC, STRUCTURAL
from graphd.facts.expressions import ANY_SPACE
from graphd.facts.keys import DECLARES, PASSES_ON, REQUIRES
from graphd.facts.language import Language
from graphd.graph import links, users
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.resolve import compatibility, lineage, members
from graphd.graph.symbols import Symbol

_COMMON: Final = 12
"""Files that declare a name."""


def _children(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    found = [
        lineage.class_of(graph, source)
        for link in users.links_to_class(graph, symbol, PASSES_ON)
        if link.kind == "inherits"
        for source in link.holders()
    ]
    return tuple(dict.fromkeys(each for each in found if each is not None))


@memoised
def descendants(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """The class and all that inherit from it, nearest first."""
    found, seen = [symbol], {symbol}
    for each in found:
        graph.checkpoint()
        fresh = [child for child in _children(graph, each) if child not in seen]
        seen.update(fresh)
        found += fresh
    return tuple(found)


@memoised
def _joins(graph: Graph, symbol: Symbol) -> tuple[Symbol, ...]:
    """The descendants that have several bases, and so bring the class together with unrelated ones."""
    heirs = descendants(graph, symbol)[1:]
    if not symbol.file.language.rules.extensions:  # far cheaper than the lineage of each of a hub's heirs
        return tuple([each for each in heirs if len(graph.detail(each).bases) > 1])
    return tuple([each for each in heirs if lineage.of(graph, each).is_join])


def overridden(graph: Graph, method: Symbol) -> list[Symbol]:
    """The nearest methods that one definition overrides or implements, the library's among them."""
    owner = lineage.class_of(graph, method.parent)
    if owner is None or method.kind != "method" or method.flags & STATIC:
        return []
    rules = method.file.language.rules
    if method.flags & CONSTRUCTOR and not rules.dynamic:
        return []
    found: list[Symbol] = []
    hidden: set[Symbol] = set()
    for ancestor in lineage.of(graph, owner).ancestors:
        if method.name not in ancestor.members or ancestor in hidden or lineage.class_of(graph, ancestor) is owner:
            continue
        if not (rules.virtual_classes or ancestor.kind == "interface"):
            continue
        own = [each for each in ancestor.members[method.name] if each.kind == "method" and not each.flags & STATIC]
        if base := next((each for each in own if compatibility.can_override(graph, method, each)), None):
            found.append(base)
            hidden.update(lineage.of(graph, ancestor).ancestors)
    if owner.kind != "interface" and not method.flags & CONSTRUCTOR:
        for base in _structural_methods(graph, method.file.language, method.name):
            unrelated = base.parent is not None and base.parent not in lineage.of(graph, owner).ancestors
            if unrelated and base.parent is not None and _implemented_with(graph, base.parent, owner, method):
                found.append(base)
    return found


@memoised
def methods_named(graph: Graph, language: Language, name: str) -> tuple[Symbol, ...]:
    found: list[Symbol] = []
    for path in graph.holding(DECLARES, name, language.family):
        graph.checkpoint()
        if (file := graph.file(path)) is not None:
            found += [each for each in file.named(name) if each.kind == "method"]
    return tuple(found)


def _structural_methods(graph: Graph, language: Language, name: str) -> list[Symbol]:
    files = [graph.file(path) for path in graph.holding(REQUIRES, name, language.family)]
    methods = [each for file in files if file is not None for each in file.named(name) if each.kind == "method"]
    return [each for each in methods if each.parent is not None and each.parent.flags & STRUCTURAL]


def overriders(graph: Graph, method: Symbol) -> list[Symbol]:
    """The methods that directly override a symbol."""
    owner = lineage.class_of(graph, method.parent) if method.kind == "method" else None
    if owner is None:
        return []
    # A base such as a test case has thousands of heirs, and most of its methods have few namesakes.
    by_name = graph.is_held_by(PASSES_ON, owner.name, 1) and not graph.is_held_by(DECLARES, method.name, _COMMON)
    if by_name or owner.flags & STRUCTURAL:
        candidates = list(methods_named(graph, method.file.language, method.name))
    else:
        candidates = _namesakes_in(graph, descendants(graph, owner)[1:], method)
    others = (each for each in candidates if each.parent is not method.parent)
    return [each for each in others if any(base.owner is method for base in overridden(graph, each))]


def _namesakes_in(graph: Graph, classes: Sequence[Symbol], method: Symbol) -> list[Symbol]:
    name, bodies = method.name, classes
    if method.file.language.rules.extensions:
        bodies = [
            body
            for each in classes
            for body in lineage.of(graph, each).ancestors
            if name in body.members and lineage.class_of(graph, body) is each
        ]
    return [each for body in bodies if name in body.members for each in body.members[name]]


def dispatched(graph: Graph, method: Symbol) -> Iterator[Link]:
    """The uses that lead elsewhere, but can run this one definition of a method."""
    owner = lineage.class_of(graph, method.parent)
    if owner is None or method.flags & STATIC:
        return
    if method.flags & CONSTRUCTOR:
        inherited = bool(method.file.language.rules.constructors)
        for heir in descendants(graph, owner) if inherited else (owner,):
            if method in members.constructors(graph, heir):
                yield from (link for link in users.links_to_class(graph, heir) if link.passes_arguments)
    by_receiver = links.named(graph, method.file.language, method.name).by_receiver
    if not any(
        link.target is None or link.target.owner is not method.owner for each in by_receiver.values() for link in each
    ):
        return
    heirs = [owner, *(each for each in _joins(graph, owner) if _inherits(graph, each, method))]
    receivers = {each for heir in heirs for each in lineage.of(graph, heir).ancestors}
    for receiver, found in by_receiver.items():
        if receiver in receivers or (receiver.flags & STRUCTURAL and _implemented_with(graph, receiver, owner, method)):
            yield from (link for link in found if not link.above and _can_run(graph, link, method))
    if method.file.language.rules.dynamic:
        yield from _reached_through_super(graph, method, by_receiver, [owner, *_joins(graph, owner)])


def _inherits(graph: Graph, symbol: Symbol, method: Symbol) -> bool:
    found = members.in_class(graph, symbol, method.name, ANY_SPACE & ~method.flags, False)
    if method not in found:
        return False
    # Overloads are gathered from the whole hierarchy, the overridden ones among them.
    nearer = found[: found.index(method)] if method.file.language.rules.overloading else ()
    return not any(
        each.parent is not method.parent and compatibility.can_override(graph, each, method) for each in nearer
    )


def _implemented_with(graph: Graph, interface: Symbol, owner: Symbol, method: Symbol) -> bool:
    if owner.kind == "interface":
        return False
    heirs = descendants(graph, owner)
    return any(_inherits(graph, each, method) and compatibility.implements(graph, each, interface) for each in heirs)


def _can_run(graph: Graph, link: Link, method: Symbol) -> bool:
    target = link.target
    return target is None or (target.owner is not method.owner and compatibility.can_override(graph, method, target))


def _reached_through_super(
    graph: Graph, method: Symbol, by_receiver: dict[Symbol, list[Link]], heirs: list[Symbol]
) -> Iterator[Link]:
    """In a class with several bases, a mixin's `super()` goes on to a class that the mixin does not know."""
    before: dict[Symbol, None] = {}
    for heir in heirs:
        order = list(lineage.of(graph, heir).ancestors)
        for earlier in reversed(order[: order.index(method.parent)] if method.parent in order else []):
            before[earlier] = None
            if method.name in earlier.members:
                break
    for earlier in before:
        yield from (link for link in by_receiver.get(earlier, ()) if link.above and _can_run(graph, link, method))
