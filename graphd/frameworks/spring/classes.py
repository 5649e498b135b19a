"""What Spring's parts share: the annotations of a class and of its members, types, and applications."""

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import CONSTRUCTOR, Definition
from graphd.facts.expressions import Expr, InstanceOf, Member, Name
from graphd.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of, evaluate
from graphd.graph.resolve.type_parameters import instances_of
from graphd.graph.resolve.values import Foreign, Instance, Value
from graphd.graph.symbols import SourceFile

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

FAMILY: Final = "jvm"
SIGNS: Final = (b"org.springframework",)


def marked(reading: "Reading", *names: str) -> "dict[int, Term]":
    """By definition, one of these annotations on it."""
    return {definition: term for term, definition in reading.markers(*names)}


def values_of(marker: "Term | None", *aliases: str) -> "list[Term]":
    """What an annotation gives its element `value`, or one that stands for that."""
    given = marker.argument(0, "value", *aliases) if marker else None
    return [] if given is None else given.arguments if given.is_list else [given]


def members_of(reading: "Reading", owner: int, kind: str) -> Iterator[tuple[int, Definition]]:
    """Those that the source spells."""
    for index in reading.children.get(owner, ()):
        if reading.facts[index].kind == kind and reading.name_of(index) is not None:
            yield index, reading.facts[index]


def constructors_of(reading: "Reading", owner: int) -> list[int]:
    methods = (index for index, method in members_of(reading, owner, "method") if method.flags & CONSTRUCTOR)
    return [index for index in methods if function_at(reading, index)]


def function_at(reading: "Reading", index: int) -> "Term | None":
    """None for one that is generated."""
    name = reading.name_of(index)
    return name.outer if name and name.outer and name.outer.definition == index and name.outer.is_function else None


def type_name(written: Expr) -> str:
    named = written.type if isinstance(written, InstanceOf) else None
    return named.name if isinstance(named, Name | Member) else ""


def types_of(graph: Graph, file: SourceFile, expression: Expr) -> list[Value]:
    values = (one for value in evaluate(graph, file, expression) for one in instances_of(graph, value))
    return [value for value in values if isinstance(value, Instance | Foreign)]


def key_of(type_: Value) -> Hashable:
    """Its class, or the name of a library's."""
    return type_.symbol if isinstance(type_, Instance) else type_.name if isinstance(type_, Foreign) else None


def label_of(type_: Value) -> str:
    return type_.symbol.name if isinstance(type_, Instance) else str(key_of(type_))


def supertypes(graph: Graph, type_: Value) -> list[Hashable]:
    """The keys of all that an instance of it is."""
    if not isinstance(type_, Instance):
        return [key_of(type_)]
    ancestors = lineage.of(graph, type_.symbol).ancestors
    bases = (base for ancestor in ancestors for base in bases_of(graph, ancestor))
    return [*ancestors, *dict.fromkeys(base.name for base in bases if isinstance(base, Foreign))]


def application_of(path: str) -> str:
    """A path that stands for all the sources of one module."""
    module, found, _ = f"/{path}".rpartition("/src/")
    return f"{module}/src".removeprefix("/") if found else "src"
