"""How much a declaration, or the lack of one, tells."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile

from graphd.facts.arguments import is_required
from graphd.facts.definitions import ASSIGNED, IN_CLASS, LOCAL, PRIVATE, VARIANT
from graphd.graph import hierarchy, links, users
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import Arguments, declared
from graphd.graph.resolve.semantics import TypeSystem, Unresolved
from graphd.graph.resolve.signatures import all_parameters, explicit_parameters
from graphd.graph.resolve.type_parameters import unsolved
from graphd.graph.resolve.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    ModuleValue,
    Place,
    Type,
    Unknown,
    Value,
    Variable,
    every_part,
    inner_types,
)
from graphd.graph.symbols import Symbol

_ANY_RECEIVER = Unknown()
_OPENS_AN_ARGUMENT = re.compile(rb"(?:\(|, |\w=|^\s+)(?:\w+\.)*\Z")
_TESTS_A_CLASS = re.compile(rb"(?i)instance|subclass|super|raises|cast|except|throw")


class DynamicTypes(TypeSystem):
    """Values need no declared type: a receiver may be a module, and a library may hand back anything."""

    def foreign_instance(self, name: str, arguments: Sequence[Type]) -> Foreign:
        return Foreign(name, is_instance=True, opaque=True)

    def foreign_result(self, callee: Foreign, arguments: Arguments) -> Type:
        is_class = not callee.is_instance and callee.name[:1].isupper()
        return (self.foreign_instance(callee.name, ()),) if is_class else UNKNOWN

    def is_value(self, place: Place) -> bool:
        return True

    def may_be_a_member(self, symbol: Symbol) -> bool:
        return True

    def may_be_passed_on(self, symbol: Symbol) -> bool:
        return symbol.kind == "variable" and not symbol.parent_index and symbol.name.isupper()

    def absent_member(self, owner: Symbol | None, may_be_foreign: bool) -> Unresolved:
        # A class may use what only its subclasses define.
        return Unresolved(None if owner is None or owner.file.is_library else owner, is_possible=not may_be_foreign)

    def can_stand_in(self, graph: Graph, member: Symbol, wanted: Symbol, structurally: bool) -> bool:
        if not (structurally and member.kind == wanted.kind == "method"):
            return True
        ours = explicit_parameters(graph, member, _ANY_RECEIVER).written
        theirs = explicit_parameters(graph, wanted, _ANY_RECEIVER).written
        return sum(map(is_required, ours)) <= len(theirs) or any(parameter.passing == "rest" for parameter in theirs)

    def may_be_used_unseen(self, graph: Graph, symbol: Symbol) -> bool:
        # A library's object may be passing the name on to one of ours.
        if users.is_used_outside(symbol.owner, links.named(graph, symbol.file.language, symbol.name).foreign):
            return True
        if not symbol.parent_index and not symbol.flags & (PRIVATE | LOCAL) and _may_be_loaded_by_name(graph, symbol):
            return True
        if symbol.is_class:
            is_an_option = symbol.parent is not None and symbol.parent.is_class  # read by the outer class's framework
            return is_an_option or lineage.of(graph, symbol).has_foreign_base
        owner = lineage.class_of(graph, symbol.parent) if symbol.kind == "method" else None
        return owner is not None and any(
            _may_override(graph, heir, symbol) for heir in hierarchy.descendants(graph, owner)
        )

    def may_be_read_by_a_library(self, graph: Graph, field: Symbol) -> bool:
        owner = lineage.class_of(graph, field.parent)
        if owner is None or field.flags & VARIANT or (field.flags & PRIVATE and field.flags & (ASSIGNED | IN_CLASS)):
            return False
        # A class inside another, such as `Meta`, holds options for the outer one's framework.
        classes = [owner, *takewhile(lambda outer: outer.is_class, owner.ancestors())]
        heirs = (heir for symbol in classes for heir in hierarchy.descendants(graph, symbol))
        return any(lineage.of(graph, heir).has_foreign_base for heir in chain(classes, heirs))

    def may_be_handed_to_a_library(self, graph: Graph, symbol: Symbol) -> bool:
        return any(_is_an_argument(graph, heir) for heir in hierarchy.descendants(graph, symbol))


class StaticTypes(TypeSystem):
    """Every value has a type, so a library hands back our types only where it was given them."""

    def foreign_instance(self, name: str, arguments: Sequence[Type]) -> Foreign:
        return Foreign(name, is_instance=True, opaque=any(map(_may_be_ours, arguments)))

    def foreign_result(self, callee: Foreign, arguments: Arguments) -> Type:
        # A generic function can hand back what it was given.
        given = tuple([value for position in range(arguments.count) for value in arguments[position]])
        return UNKNOWN if arguments.call.type_arguments or _may_be_ours(given) else (Foreign("", is_instance=True),)

    def is_value(self, place: Place) -> bool:
        return not isinstance(place, ModuleValue)

    def may_be_a_member(self, symbol: Symbol) -> bool:
        return symbol.kind in ("method", "field")

    def absent_member(self, owner: Symbol | None, may_be_foreign: bool) -> Unresolved:
        if not may_be_foreign:
            return Unresolved(is_possible=True)
        return Unresolved(owner if links.is_our_interface(owner) else None)

    def can_stand_in(self, graph: Graph, member: Symbol, wanted: Symbol, structurally: bool) -> bool:
        if not member.kind == wanted.kind == "method":
            return False
        if not structurally:
            return True
        ours, theirs = _signature_types(graph, member), _signature_types(graph, wanted)
        return len(ours) == len(theirs) and all(map(_may_be_the_same, ours, theirs))

    def may_inherit_unseen(self, graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
        if wanted.kind != "method" or wanted.flags & PRIVATE or not lineage.of(graph, symbol).has_foreign_base:
            return False
        # A library's method cannot have a signature that names a type of ours.
        types = (*all_parameters(graph, wanted).types, declared(graph, wanted))
        parts = (part for type_ in types for part in every_part(type_))
        return not any(isinstance(part, Instance) and not part.symbol.file.is_library for part in parts)


class ErasedTypes(StaticTypes):
    """A type argument may be left out or be a wildcard, and then the parameter's bound holds."""

    def given_arguments(self, graph: Graph, given: dict[Symbol, Type]) -> dict[Symbol, Type]:
        return {
            parameter: unsolved(graph, parameter) if type_ == UNKNOWN else type_ for parameter, type_ in given.items()
        }


def _may_be_loaded_by_name(graph: Graph, symbol: Symbol) -> bool:
    """A module that nothing imports may be loaded by its name in a string, for whatever it exports."""
    if users.direct_links(graph, symbol.file.symbols[0]):
        return False
    language = symbol.file.language
    return users.is_quoted(graph, language, language.layout.import_names(graph, symbol.path))


@memoised
def _is_an_argument(graph: Graph, symbol: Symbol) -> bool:
    """Whether the class is passed to a call that is no type test. Sites do not say, so this reads their lines."""
    for link in users.direct_links(graph, symbol.owner):
        lines = graph.lines(link.file) if link.kind == "references" else []
        for site in link.located(graph) if lines else ():
            line = lines[site.line - 1]
            before, after = line[: site.column], line[site.column + len(link.name.encode()) :]
            if _OPENS_AN_ARGUMENT.search(before) and after[:1] in b",)" and not _TESTS_A_CLASS.search(before):
                return True
    return False


def _may_override(graph: Graph, heir: Symbol, method: Symbol) -> bool:
    """Whether a class that has the method also has a base that is not fully known, or a like-named member."""
    found = lineage.of(graph, heir)
    return found.has_foreign_base or any(
        (base.file.is_library and base.members) or (method.name in base.members and base is not method.parent)
        for base in found.ancestors
    )


def _may_be_ours(type_: Type) -> bool:
    """Whether a value of the repository's own types may be in it."""
    return any(
        isinstance(part, (Unknown, Variable, Function))
        or (isinstance(part, Instance) and not part.symbol.file.is_library)
        or (isinstance(part, Foreign) and part.opaque)
        for part in every_part(type_)
    )


def _signature_types(graph: Graph, method: Symbol) -> tuple[Type, ...]:
    return (*explicit_parameters(graph, method, _ANY_RECEIVER).types, declared(graph, method))


def _may_be_the_same(one: Type, other: Type) -> bool:
    if len(one) != 1 or len(other) != 1:
        return bool(one) == bool(other)
    if isinstance(one[0], (Unknown, Variable)) or isinstance(other[0], (Unknown, Variable)):
        return True
    return _head(one[0]) == _head(other[0]) and all(map(_may_be_the_same, inner_types(one[0]), inner_types(other[0])))


def _head(value: Value) -> object:
    """The outermost part of a type."""
    if isinstance(value, (Instance, Variable)):
        return value.symbol
    return value.name if isinstance(value, Foreign) else type(value)
