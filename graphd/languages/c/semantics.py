"""How C and C++ resolve names, members and calls."""

from graphd import strategies
from graphd.facts.definitions import PROTOTYPE
from graphd.facts.expressions import Defined, Lookup
from graphd.graph.graph import Graph
from graphd.graph.resolve.values import Found, Places
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.c import linkage, operators, publishing, scopes, vocabulary
from graphd.languages.c.overloads import BestFit
from graphd.languages.c.rules import RULES


def _definition(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    found = linkage.definitions_of(graph, file.symbols[lookup.base.index]) if type(lookup.base) is Defined else ()
    return [Found((own,)) for own in found[:1] if own.file is not file]


def _how_it_is_offered(graph: Graph, symbol: Symbol) -> str:
    """A definition is offered by the headers that declare it."""
    is_linked = symbol.kind in ("function", "method", "variable") and not symbol.flags & PROTOTYPE
    prototypes = [own for one in symbol.definitions() for own in linkage.prototypes_of(graph, one)] if is_linked else []
    public = next((own for own in (symbol, *prototypes) if publishing.is_offered(graph, own)), None)
    return "" if public is None else f"part of a library's API, in {public.path}"


SEMANTICS = strategies.Semantics(
    vocabulary=strategies.Vocabulary(prelude="std", has_structural_types=False, call_member="operator()"),
    names=scopes.ThroughIncludes(),
    wildcards=strategies.EqualWildcards(),
    member_order=strategies.Linearised(),
    member_access=(scopes.NestedNames(),),
    overloads=BestFit(),
    dispatch=strategies.VirtualMethods(),
    types=strategies.StaticTypes(),
    unions=operators.StoredFunctions(),
    lookups={
        vocabulary.QUALIFIED: scopes.qualified,
        vocabulary.QUALIFIER: scopes.qualifier,
        vocabulary.EXPANDED: scopes.expanded,
        vocabulary.DEFINITION: _definition,
        vocabulary.INSIDE: operators.inside,
        vocabulary.OPERATOR: operators.operator,
        vocabulary.HELD: operators.held,
        vocabulary.STORED: lambda graph, file, lookup: (),
    },
    rules=RULES,
    entry_points=(_how_it_is_offered,),
)
