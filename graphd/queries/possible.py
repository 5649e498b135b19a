"""Uses on receivers of unknown type that may mean a symbol."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from posixpath import commonpath
from typing import NamedTuple

from graphd.facts.arguments import accepts
from graphd.facts.definitions import CONSTRUCTOR, NOT_A_VALUE, NOT_CALLABLE, PROPERTY, RECEIVER, STATIC, Parameter
from graphd.facts.expressions import ANY_SPACE, VALUES, Member
from graphd.facts.keys import COMPUTED_IMPORT, USES
from graphd.facts.sites import UNNAMED, CallShape
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.limits import MANY_CALLS, MAX_NAMESAKES
from graphd.graph.links import Link, NameLinks
from graphd.graph.resolve import lineage
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.queries import computed_imports, lost_imports


class Guess(IntEnum):
    """What convention suggests that a receiver of unknown type is."""

    THIS = 0
    NONE = 1
    ANOTHER = 2


class Doubt(NamedTuple):
    """What speaks against a site's meaning the symbol. The likeliest sites sort first."""

    misfits: bool
    is_uncalled: bool
    """The symbol is a function, and the site does not call it."""
    guess: Guess
    is_a_stranger: bool
    """Its file does not name the symbol's class."""
    distance: int


class Site(NamedTuple):
    doubt: Doubt
    path: str
    line: int
    column: int
    shape: CallShape | None
    source: Symbol


class Share(NamedTuple):
    """Namesakes that are alike in these have the same shared uses."""

    named: NameLinks
    kind: str
    flags: int
    may_be_a_member: bool
    is_past_limit: bool


def possible_links(graph: Graph, symbol: Symbol, with_shared: bool = True) -> list[Link]:
    """The unresolved uses, calls or not, that could reach the symbol. The shared ones could reach its namesakes too."""
    return [*possible_by_name(graph, symbol, with_shared), *computed_imports.of_symbol(graph, symbol)]


def possible_by_name(graph: Graph, symbol: Symbol, with_shared: bool = True) -> list[Link]:
    language, parent = symbol.file.language, symbol.parent
    if parent is None or parent.kind in ("function", "method"):
        return []
    found = _unresolved(graph, symbol, symbol.name) if with_shared else []
    found += _past_the_limit(graph, symbol) if with_shared or symbol.flags & CONSTRUCTOR else ()
    semantics = semantics_of(symbol.file)
    if symbol.kind == "field" and symbol.flags & NOT_CALLABLE:
        found = [link for link in found if link.kind != "calls"]
    found += [link for name in language.layout.other_names(graph, symbol) for link in _unresolved(graph, symbol, name)]
    if not semantics.types.may_be_a_member(symbol):
        # Only a bare name whose scope is not known, as in the body of a macro, can mean what is not a member.
        return [link for link in found if link.is_bare]
    if semantics.extensions.may_extend_a_library(graph, symbol) or semantics.types.may_be_passed_on(symbol):
        found += links.named(graph, language, symbol.name).foreign
    lost = lost_imports.of_symbol(graph, symbol)
    return [*found, *(link for link in lost if not (link.possible and link.name == symbol.name))] if lost else found


def _unresolved(graph: Graph, symbol: Symbol, name: str) -> list[Link]:
    """Under the name, and under those that such a use gives to whatever it means."""
    named = links.in_reach(graph, symbol, name)
    found, imports, names = list(named.possible), list(named.possible_imports), {name, "", UNNAMED}
    for link in imports:
        if link.alias not in names:
            names.add(link.alias)
            bare = [use for use in links.in_reach(graph, symbol, link.alias).possible if use.is_bare]
            found += bare
            imports += [use for use in bare if use.kind == "imports"]
    return found


def _past_the_limit(graph: Graph, symbol: Symbol) -> list[Link]:
    """Where a chain of bases is too long to follow, it is not known which calls can be dispatched to a member."""
    owner = lineage.class_of(graph, symbol.parent)
    if owner is None or symbol.flags & STATIC:
        return []
    if symbol.flags & CONSTRUCTOR:
        cut_off = [heir for heir in hierarchy.descendants(graph, owner)[1:] if lineage.of(graph, heir).is_past_limit]
        return [link for heir in cut_off for link in users.links_to_class(graph, heir) if link.passes_arguments]
    if not lineage.of(graph, owner).is_past_limit:
        return []
    return [
        link for found in links.named(graph, symbol.file.language, symbol.name).by_receiver.values() for link in found
    ]


def _may_mean(graph: Graph, link: Link, symbol: Symbol) -> bool:
    """Where a field and a method can share a name, reading the one is no use of the other."""
    if link.kind == "calls" or not symbol.flags & NOT_A_VALUE:
        return link.kind != "imports"
    expression = link.expression(graph)
    return link.kind != "imports" and not (isinstance(expression, Member) and expression.space == VALUES)


def possible_sites(graph: Graph, symbols: Iterable[Symbol]) -> Iterator[tuple[Symbol, Site]]:
    """A generated file may have a thousand methods of one name. Their shared uses are given for the first few."""
    alike: Counter[Share | None] = Counter()
    for symbol in symbols:
        graph.checkpoint()
        alike[key := _share_of(graph, symbol)] += 1
        yield from ((symbol, site) for site in _sites_of(graph, symbol, with_shared=alike[key] <= MAX_NAMESAKES))


def _share_of(graph: Graph, symbol: Symbol) -> Share | None:
    if symbol.parent is None or symbol.parent.kind in ("function", "method"):
        return None
    is_a_member = semantics_of(symbol.file).types.may_be_a_member(symbol)
    owner = lineage.class_of(graph, symbol.parent)
    is_past_limit = owner is not None and lineage.of(graph, owner).is_past_limit
    named = links.in_reach(graph, symbol, symbol.name)
    return Share(named, symbol.kind, symbol.flags & (ANY_SPACE | STATIC), is_a_member, is_past_limit)


def large_share_of(graph: Graph, symbol: Symbol) -> Share | None:
    """None if the shared uses are so few that each namesake can go through them."""
    share = _share_of(graph, symbol)
    return share if share and (share.is_past_limit or len(share.named.possible) >= MANY_CALLS) else None


def _sites_of(graph: Graph, symbol: Symbol, with_shared: bool) -> Iterator[Site]:
    is_callable = symbol.kind in ("function", "method")
    is_read = not is_callable or bool(symbol.flags & PROPERTY)
    candidates = possible_links(graph, symbol, with_shared)
    found = [link for link in candidates if _may_mean(graph, link, symbol)]
    # An import that leads nowhere stands for its file if that has no other use, as with a barrel.
    shown = {link.file for link in found}
    found += [link for link in candidates if link.kind == "imports" and not link.possible and link.file not in shown]
    if not found:
        return
    dispatched = (link for method in symbol.definitions() for link in hierarchy.dispatched(graph, method))
    sure = {(link.file, link.name, link.position) for link in (*users.direct_links(graph, symbol), *dispatched)}
    owner = lineage.class_of(graph, symbol.parent)
    knows_owner = {symbol.path}
    if owner is not None:
        knows_owner.update(path for path in graph.holding(USES, owner.name) if graph.body(path))
    signatures = [passed_parameters(graph, definition) for definition in symbol.definitions()]
    nearness = {path: len(commonpath([path, symbol.path])) for path in {link.file.path for link in found}}
    for link in found:
        if (link.file, link.name, link.position) in sure:
            continue
        path = link.file.path
        guess = _guess(link, symbol)
        for site in link.located(graph):
            doubt = Doubt(
                misfits=is_callable and not any(accepts(parameters, site.shape) for parameters in signatures),
                is_uncalled=link.kind != "calls" and not is_read,
                guess=guess,
                is_a_stranger=path not in knows_owner,
                distance=-nearness[path],
            )
            yield Site(doubt, path, site.line, site.column, site.shape, site.holder.owner)


def _guess(link: Link, symbol: Symbol) -> Guess:
    if link.name == COMPUTED_IMPORT:  # it loads a whole module, and is no likelier to need this than the rest
        return Guess.ANOTHER
    if link.likely is None:
        return Guess.NONE
    return Guess.THIS if link.likely is symbol else Guess.ANOTHER


def passed_parameters(graph: Graph, definition: Symbol) -> Sequence[Parameter]:
    """Those that a call on a receiver passes."""
    parameters = graph.detail(definition).parameters
    return parameters[1:] if definition.flags & RECEIVER else parameters
