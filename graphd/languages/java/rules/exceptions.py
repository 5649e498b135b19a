"""Which checked exceptions a method declares. They are compared by name, as libraries' classes are not described."""

from collections.abc import Collection
from typing import Final, NamedTuple

from graphd.facts.expressions import FILE
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.values import Foreign, Instance, Value
from graphd.graph.symbols import Symbol
from graphd.languages.java.rules.certainty import imported_from

_SUBCLASSES: Final = {
    "Throwable": b"Exception",
    "Exception": b"CloneNotSupportedException ExecutionException GeneralSecurityException IOException SQLException"
    b" InterruptedException ReflectiveOperationException URISyntaxException",
    "IOException": b"EOFException FileNotFoundException MalformedURLException UnsupportedEncodingException",
    "GeneralSecurityException": b"NoSuchAlgorithmException",
    "ReflectiveOperationException": b"ClassNotFoundException IllegalAccessException NoSuchMethodException",
}
_SUPERCLASS: Final = {name: parent for parent, names in _SUBCLASSES.items() for name in words(names)}
"""The platform's commonest checked exceptions. Any other class of a library may be unchecked."""


class Checked(NamedTuple):
    name: str
    caught_as: frozenset[str]


def unhandled(graph: Graph, method: Symbol, handled: Collection[str]) -> list[str]:
    """The checked exceptions that a method declares, and that none of these names takes in."""
    declared = (_as_checked(graph, method, thrown) for thrown in bases_of(graph, method))
    return [checked.name for checked in declared if checked is not None and checked.caught_as.isdisjoint(handled)]


def name_of(exception: Value) -> str:
    """A type parameter, or a class that is not known, may stand for anything."""
    if isinstance(exception, Instance):
        return exception.symbol.name
    return exception.name if isinstance(exception, Foreign) else "Throwable"


def _as_checked(graph: Graph, method: Symbol, thrown: Value) -> Checked | None:
    ours = list(lineage.of(graph, thrown.symbol).ancestors) if isinstance(thrown, Instance) else []
    bases = [base for owner in ours if owner.kind == "class" for base in bases_of(graph, owner)[:1]]
    names = [value.name for value in (thrown, *bases) if isinstance(value, Foreign)]
    if len(names) != 1 or not (names[0] in _SUPERCLASS or names[0] == "Throwable"):
        return None
    imports = (own for user in (method, *ours) for own in user.file.symbols[FILE].members.get(names[0], ()))
    if not all(imported_from(graph, own).startswith("java.") for own in imports):
        return None  # Android's `SQLException`, for one, is unchecked.
    for name in names:
        names += [_SUPERCLASS[name]] if name in _SUPERCLASS else []
    return Checked(name_of(thrown), frozenset({*names, *(owner.name for owner in ours)}))
