"""How Ruby resolves names, members and calls."""

from collections.abc import Iterator

from graphd import strategies
from graphd.facts.definitions import CONSTRUCTOR, PER_CLASS, PRIVATE
from graphd.facts.keys import USES
from graphd.graph import users
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.operations import trying
from graphd.graph.symbols import Symbol
from graphd.languages.ruby import constants
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.lookups import LOOKUPS, OpenClasses, Operators
from graphd.languages.ruby.names import Constants
from graphd.languages.ruby.rules import RULES


class _DuckTypes(strategies.DynamicTypes):
    def may_be_a_member(self, symbol: Symbol) -> bool:
        return symbol.kind != "field" or not all(own.flags & v.VARIABLE for own in symbol.definitions())

    def may_be_passed_on(self, symbol: Symbol) -> bool:
        return False

    def can_stand_in(self, graph: Graph, member: Symbol, wanted: Symbol, structurally: bool) -> bool:
        """A module's methods may be on either side of a class."""
        if (member.flags ^ wanted.flags) & v.VARIABLE and member.kind != wanted.kind:
            return False
        in_modules = [one for one in (member, wanted) if one.parent is not None and one.parent.flags & v.MODULE]
        return not (member.flags ^ wanted.flags) & PER_CLASS or any(not one.flags & PER_CLASS for one in in_modules)

    def may_be_used_unseen(self, graph: Graph, symbol: Symbol) -> bool:
        if symbol.is_class:
            return (
                constants.is_group(symbol)
                or bool(constants.library_name(graph, symbol))
                or lineage.of(graph, symbol).has_foreign_base
            )
        owner = symbol.parent
        if symbol.kind == "variable" and owner is not None and owner.is_class:
            # A library's base may read a setting as `self.class::NAME`.
            return lineage.of(graph, owner).has_foreign_base or super().may_be_used_unseen(graph, symbol)
        return super().may_be_used_unseen(graph, symbol)


def _quotations(graph: Graph, symbol: Symbol) -> Iterator[str]:
    """What a file quotes if it may put the symbol's name together, or reach any member of its class."""
    name, owner = symbol.name, symbol.parent
    if symbol.kind in ("class", "variable"):
        yield from [owner.name + v.ANY_CONSTANT] if owner is not None and owner.index else []
        return
    for at in (at for at, letter in enumerate(name) if letter == "_" and 0 < at < len(name) - 1):
        yield from (name[: at + 1], name[at:])
    if owner is not None and owner.is_class:
        yield from (ancestor.name + v.ANY_METHOD for ancestor in lineage.of(graph, owner).ancestors)


def _reached_unnamed(graph: Graph, symbol: Symbol) -> str:
    if not symbol.index or symbol.flags & (CONSTRUCTOR | v.VARIABLE) or symbol.name in v.OPERATORS:
        return ""
    language, owner = symbol.file.language, symbol.parent
    is_unused = not graph.is_held_by(USES, symbol.name, 1)
    if users.is_quoted(graph, language, _quotations(graph, symbol)):
        return "code may reach it by a computed name"
    if constants.library_name(graph, symbol if symbol.is_class or owner is None else owner):
        return "it adds to a library's class, so the library may use it" if not symbol.flags & v.WRAPPER else ""
    if symbol.kind == "method" and symbol.flags & PRIVATE and is_unused and owner is not None:
        return "a library's base class may call it" if lineage.of(graph, owner).has_foreign_base else ""
    return ""


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(prelude="core", has_structural_types=False, constructors=("initialize",)),
    names=Constants(),
    wildcards=strategies.LastWildcardWins(),
    member_order=strategies.Linearised(),
    overloads=strategies.FirstFit(),
    dispatch=strategies.CooperativeSuper(),
    types=_DuckTypes(),
    extensions=OpenClasses(),
    lookups=LOOKUPS,
    operations=Operators({name: trying(name, is_needed=False) for name in sorted(v.OPERATORS)}),
    rules=RULES,
    entry_points=(_reached_unnamed,),
)
