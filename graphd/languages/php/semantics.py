"""How PHP resolves names, members and calls."""

from typing import Final

from graphd import strategies
from graphd.facts.definitions import IN_CLASS
from graphd.facts.expressions import FILE, PRELUDE, TYPES, Call, Lookup, Member, Name
from graphd.facts.names import words
from graphd.graph import hierarchy, users
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import calls, lineage, members
from graphd.graph.resolve.evaluation import Arguments, evaluate, locate
from graphd.graph.resolve.operations import Attempt, Operation, trying
from graphd.graph.resolve.reading import follow, values_at
from graphd.graph.resolve.semantics import MemberAccess, Unresolved
from graphd.graph.resolve.values import UNKNOWN, Found, Places, Record, Type, Value, is_known, union
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol
from graphd.languages.php.rules import RULES
from graphd.languages.php.vocabulary import CALLS_COMPUTED_NAMES, CONSTRUCTOR_NAME, EACH, ITEM, TRAIT, declared_as

_ITERATOR: Final = ("rewind", "valid", "current", "key", "next")


class _Names(strategies.Lexical):
    """In the file and its imports, then in its namespace. A function or a constant may also be a global one."""

    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if file.is_library or name.scope == PRELUDE:
            return super().look_up(graph, file, name)
        top = file.symbols[FILE]
        if own := follow(graph, top.members.get(name.name, ()), name.space):
            return own
        # A deleted file whose definitions are put back for a diff has no wildcard.
        namespace = next((graph.detail(wildcard).value for wildcard in top.members.get(WILDCARDS, ())), None)
        places = locate(graph, file, Member(namespace, name.name, name.space))
        if name.space == TYPES or is_known(places):
            return places
        return locate(graph, file, declared_as(name.name, name.space))


class _Types(strategies.DynamicTypes):
    """Libraries forward calls by `__call`, and containers construct the classes whose names they are given."""

    def may_be_a_member(self, symbol: Symbol) -> bool:
        # Pest runs a function that is chained to a test.
        return symbol.kind in ("method", "field") or (symbol.kind == "function" and symbol.file.is_test_code)

    def may_be_passed_on(self, symbol: Symbol) -> bool:
        return False

    def absent_member(self, owner: Symbol | None, may_be_foreign: bool) -> Unresolved:
        return Unresolved(None if owner is None or owner.file.is_library else owner, is_possible=True)

    def may_be_used_unseen(self, graph: Graph, symbol: Symbol) -> bool:
        if symbol.kind == "method" and not symbol.flags & IN_CLASS:
            return super().may_be_used_unseen(graph, symbol)
        return symbol.is_class and lineage.of(graph, symbol).has_foreign_base

    def may_be_handed_to_a_library(self, graph: Graph, symbol: Symbol) -> bool:
        if any(CALLS_COMPUTED_NAMES in base.members for base in lineage.of(graph, symbol).ancestors):
            return True
        return any(_is_named_as_a_value(graph, heir) for heir in hierarchy.descendants(graph, symbol))


@memoised
def _is_named_as_a_value(graph: Graph, symbol: Symbol) -> bool:
    """As in `Cart::class`, outside tests."""
    links = (link for link in users.direct_links(graph, symbol.owner) if not link.file.is_test_code)
    return any(link.kind == "references" and link.passes_arguments for link in links)


class _DocumentedMembers(MemberAccess):
    """`@property` and `@method` say what `__get` and `__call` give."""

    def unnamed(self, graph: Graph, file: SourceFile, receivers: Type, member: Member) -> Places:
        places = [place for one in receivers for place in members.member(graph, one, f"@{member.name}", member.space)]
        held = values_at(graph, [place for place in places if isinstance(place, Found)])
        return (*held, *UNKNOWN) if held else ()  # it is still not known which code runs


def _returned(graph: Graph, file: SourceFile, receiver: Value, method: str) -> Type:
    found = [place for place in members.member(graph, receiver, method) if isinstance(place, Found)]
    return calls.results(graph, values_at(graph, found), Arguments(graph, file, Call(None)))


def _items(graph: Graph, file: SourceFile, iterable: Value, may_delegate: bool = True) -> Type:
    if isinstance(iterable, Record):
        return tuple([value for held in iterable.values for value in held])
    for method in ("current", "__each"):
        if is_known(found := _returned(graph, file, iterable, method)):
            return found
    inner = _returned(graph, file, iterable, "getIterator") if may_delegate else ()
    return tuple([item for one in inner for item in _items(graph, file, one, False)]) or found or UNKNOWN


def _each(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return _settled([item for value in evaluate(graph, file, lookup.base) for item in _items(graph, file, value)])


def _item(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    found: list[Value] = []
    for value in evaluate(graph, file, lookup.base):
        if not isinstance(value, Record):
            found += _returned(graph, file, value, "offsetGet") or UNKNOWN
        elif lookup.name in value.names:
            found += value.values[value.names.index(lookup.name)]
        else:
            found += UNKNOWN if lookup.name else _items(graph, file, value)
    return _settled(found)


def _settled(values: list[Value]) -> Type:
    return union(values) or UNKNOWN


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(
        prelude="builtins",
        has_structural_types=False,
        described_in_full=words(
            b"Traversable Iterator IteratorAggregate ArrayAccess Countable Stringable JsonSerializable UnitEnum"
            b" BackedEnum Throwable Exception"
        ),
        call_member="__invoke",
        constructors=(CONSTRUCTOR_NAME,),
    ),
    names=_Names(),
    wildcards=strategies.LastWildcardWins(),
    member_order=strategies.MixinsFirst(is_mixin=lambda symbol: TRAIT in symbol.members),
    overloads=strategies.FirstFit(),
    dispatch=strategies.VirtualMethods(),
    types=_Types(),
    member_access=(_DocumentedMembers(),),
    lookups={EACH: _each, ITEM: _item},
    operations=strategies.SpecialMethods(
        {
            "foreach": Operation((Attempt(("getIterator",), then=_ITERATOR), Attempt(_ITERATOR)), is_needed=False),
            "()": trying("__invoke"),
            "string": trying("__toString"),
            "clone": trying("__clone", is_needed=False),
            "count": trying("count"),
            "json": trying("jsonSerialize", is_needed=False),
        }
    ),
    rules=RULES,
)
