"""The uses that pass through a method unseen, because their receiver hands on the members that it lacks."""

from collections.abc import Iterator

from graphd.facts.expressions import Call, Member
from graphd.facts.keys import USES
from graphd.graph.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import classes_behind, own_instance
from graphd.graph.resolve.values import Found, Instance
from graphd.graph.symbols import SourceFile, Symbol


def uses_through(graph: Graph, method: Symbol) -> tuple[Link, ...]:
    """Such a use spells neither the method nor its class, so only the files that name the class are searched."""
    if method.name not in semantics_of(method.file).vocabulary.delegating_methods:
        return ()
    owner = lineage.class_of(graph, method.parent)
    return () if owner is None or owner.file.is_library else _handed_on_by(graph, owner)


@memoised
def _handed_on_by(graph: Graph, owner: Symbol) -> tuple[Link, ...]:
    found: list[Link] = []
    offered = _names_offered(graph, owner)
    for path in sorted({owner.path, *graph.holding(USES, owner.name, owner.file.language.family)}):
        graph.checkpoint()
        if (file := graph.body(path)) is not None:
            names = (name for name in graph.used_names(file) if offered is None or name in offered)
            found += [link for name in names for link in _on_an_instance(graph, owner, file, name)]
    return tuple(found)


def _names_offered(graph: Graph, owner: Symbol) -> set[str] | None:
    """Those of the classes that it hands on to, at any remove. None if one is a type parameter."""
    classes = [owner]
    for own in classes:
        for access in semantics_of(own.file).member_access:
            for value in access.stand_ins(graph, own_instance(graph, own), own):
                if not isinstance(value, Instance):
                    return None
                classes += [] if value.symbol in classes else [value.symbol]
    return {name for own in classes[1:] for base in lineage.of(graph, own).ancestors for name in base.members}


def _on_an_instance(graph: Graph, owner: Symbol, file: SourceFile, name: str) -> Iterator[Link]:
    for position, use in enumerate(graph.uses(file, name)):
        member = use.target.callee if isinstance(use.target, Call) else use.target
        if not isinstance(member, Member) or members.in_class(graph, owner, name, member.space):
            continue
        receivers = (value for value in evaluate(graph, file, member.base) if owner in classes_behind(graph, value))
        places = (place for receiver in receivers for place in members.member(graph, receiver, name, member.space))
        if any(isinstance(place, Found) for place in places):
            yield Link(file, name, position, use.edge, use.sites, "")
