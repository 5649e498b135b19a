"""How C# resolves names, members and calls."""

from collections.abc import Sequence

from graphd import strategies
from graphd.facts.definitions import (
    IN_CLASS,
    IN_HEIRS,
    OVERRIDES,
    PARTIAL,
    PER_CLASS,
    PRIVATE,
    PROPERTY,
    RECEIVER,
)
from graphd.facts.keys import USES
from graphd.facts.names import words
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.values import UNKNOWN, Foreign, Type
from graphd.graph.symbols import Symbol
from graphd.languages.csharp.lookup import ExtensionMethods, NamespacesOutwards
from graphd.languages.csharp.names import CALL_MEMBER, INDEXER
from graphd.languages.csharp.overloads import NearestApplicable
from graphd.languages.csharp.reflection import constructed_unseen, found_by_its_base, listed_by_reflection
from graphd.languages.csharp.rules import RULES
from graphd.languages.csharp.scopes import PRELUDE_STUB
from graphd.languages.csharp.unnamed import LOOKUPS, OPERATIONS


def _takes_the_place_of(member: Symbol, base: Symbol) -> bool:
    """A member without `override` only hides that of a base class."""
    if member.flags & (OVERRIDES | PARTIAL):
        return True
    return base.parent is not None and base.parent.kind == "interface" and not member.flags & (PRIVATE | IN_HEIRS)


def _is_a_property(member: Symbol) -> bool:
    return member.kind == "field" or bool(member.flags & PROPERTY)


class _MarkedOverrides(strategies.VirtualMethods):
    def can_see(self, method: Symbol, base: Symbol) -> bool:
        return _takes_the_place_of(method, base)

    def may_be_called_by_a_library(self, graph: Graph, method: Symbol, heirs: Sequence[Symbol]) -> bool:
        if method.flags & (IN_CLASS | PER_CLASS):
            return False
        if method.flags & PROPERTY or any(base.file.is_library for base in hierarchy.overridden(graph, method)):
            return True  # Serialisers and templates read any public property.
        return any(lineage.may_have_more(graph, heir) for heir in (*heirs, method.parent or method))


class _ReifiedTypes(strategies.StaticTypes):
    def foreign_instance(self, name: str, arguments: Sequence[Type]) -> Foreign:
        return super().foreign_instance(name.rpartition(".")[2], arguments)

    def foreign_result(self, callee: Foreign, arguments: Arguments) -> Type:
        return UNKNOWN if callee.opaque else super().foreign_result(callee, arguments)

    def may_be_a_member(self, symbol: Symbol) -> bool:
        return True  # A type that is out of sight is a possible use too.

    def may_be_used_unseen(self, graph: Graph, symbol: Symbol) -> bool:
        """A call of an extension method does not name its class."""
        names = {method.name for method in symbol.members_flagged(RECEIVER)}
        using = (path for name in names for path in graph.holding(USES, name) if path != symbol.path)
        return any(map(graph.body, using)) or any(map(graph.mentioning, names))

    def may_be_read_by_a_library(self, graph: Graph, field: Symbol) -> bool:
        """A property that overrides or implements one of a library's."""
        return bool(field.flags & OVERRIDES and field.parent and lineage.may_have_more(graph, field.parent))

    def can_stand_in(self, graph: Graph, member: Symbol, wanted: Symbol, structurally: bool) -> bool:
        is_alike = _is_a_property(member) == _is_a_property(wanted) and not (member.is_class or wanted.is_class)
        return is_alike and _takes_the_place_of(member, wanted)


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude=PRELUDE_STUB,
        has_structural_types=False,
        top_class="Object",
        described_in_full=words(b"ValueType Enum IDisposable IAsyncDisposable IEquatable IComparable"),
        call_member=CALL_MEMBER,
        index_member=INDEXER,
    ),
    names=NamespacesOutwards(),
    wildcards=strategies.EqualWildcards(),
    member_order=strategies.Linearised(),
    overloads=NearestApplicable(),
    dispatch=_MarkedOverrides(),
    types=_ReifiedTypes(),
    extensions=ExtensionMethods(),
    unions=strategies.Parts(),
    lookups=LOOKUPS,
    operations=OPERATIONS,
    rules=RULES,
    entry_points=(constructed_unseen, found_by_its_base, listed_by_reflection),
)
