"""Uses on a receiver of unknown type that probably meant something that a diff deleted, or gave another signature."""

import re
from collections.abc import Iterator, Mapping
from typing import Final

from graphd.facts.arguments import accepts
from graphd.facts.definitions import PROPERTY, STRUCTURAL, SUPPLIED, TYPE_ALIAS, WRAPPED
from graphd.facts.keys import DECLARES, USES
from graphd.facts.sites import CallShape
from graphd.graph import Graph, links
from graphd.graph.resolve import lineage
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.deleted import Deleted
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.spelling import is_distinctive, last_word
from graphd.queries.breaks.versions import Versions
from graphd.queries.possible import Guess, Site, passed_parameters, possible_sites

_RECEIVER: Final = re.compile(rb"(\w+)(?:\(\))?[?!]?(?:\.|->|::)\s*\Z")


def probable_uses_of_deleted(graph: Graph, deleted: Deleted) -> Iterator[Break]:
    sites: dict[Symbol, list[Site]] = {}
    for symbol, site in deleted.possible():
        sites.setdefault(symbol, []).append(site)
    for symbol, found in sites.items():
        if _went_with_its_type(deleted, symbol) or _is_still_inherited(graph, deleted, symbol):
            continue
        likelihood = _Likelihood(graph, symbol, lineage.class_of(deleted.overlay, symbol.parent))
        fault = Fault("deleted", symbol, f"This probably means `{symbol.dotted_name}`, which no longer exists.", False)
        yield from (_break(fault, site) for site in found if not site.doubt.misfits and likelihood.is_probable(site))


def probable_misfits(versions: Versions, earlier: Mapping[Symbol, Symbol]) -> Iterator[Break]:
    """The possible calls that each symbol took as it was `earlier`, and no longer takes."""
    graph = versions.now
    callables = (symbol for symbol in earlier if symbol.kind in ("function", "method") and not symbol.flags & WRAPPED)
    refused: dict[Symbol, list[Site]] = {}
    for symbol, site in possible_sites(graph, callables):
        if site.doubt.misfits:
            refused.setdefault(symbol, []).append(site)
    for symbol, sites in refused.items():
        graph.checkpoint()
        likelihood = _Likelihood(graph, symbol, lineage.class_of(graph, symbol.parent))
        signatures = [passed_parameters(versions.before, definition) for definition in earlier[symbol].definitions()]
        detail = f"This probably calls `{symbol.dotted_name}`, which no longer takes these arguments."
        for site in sites:
            if any(accepts(parameters, site.shape) for parameters in signatures) and likelihood.is_probable(site):
                yield _break(Fault("signature", symbol, detail, False), site)


class _Likelihood:
    """Whether a use of a name means one symbol, rather than a namesake in the repository or in a library."""

    def __init__(self, graph: Graph, symbol: Symbol, owner: Symbol | None) -> None:
        self._graph, self._owner = graph, owner
        language, name = symbol.file.language, symbol.name
        files = [file for path in graph.holding(DECLARES, name, language.family) if (file := graph.file(path))]
        may_be_a_member = semantics_of(symbol.file).types.may_be_a_member
        self._rivals = [
            other for file in files for other in file.named(name) if other.id != symbol.id and may_be_a_member(other)
        ]
        self._rival_words = {last_word(rival.parent.name) for rival in self._rivals if rival.parent}
        self._rivals_by_shape: dict[CallShape | None, list[Symbol]] = {}
        self._is_a_librarys = bool(links.named(graph, language, name).foreign) or name in language.library_words
        self._is_called = symbol.kind not in ("field", "variable") and not symbol.flags & PROPERTY
        self._was_the_only_one = not (may_be_a_member(symbol) or files or self._is_a_librarys)
        self._is_distinctive = is_distinctive(name)

    def is_probable(self, site: Site) -> bool:
        if site.doubt.guess != Guess.NONE:
            return site.doubt.guess == Guess.THIS
        if self._was_the_only_one:  # and as it is no member, the site is a bare name
            return True
        if site.shape is None and self._is_called and not (self._is_distinctive and self._owner):
            return False  # far more often it reads some attribute of that name
        if self._is_named_after_the_owner(site):
            return True
        if site.shape not in self._rivals_by_shape:
            self._rivals_by_shape[site.shape] = [rival for rival in self._rivals if self._takes(rival, site)]
        rivals = self._rivals_by_shape[site.shape]
        if (self._is_a_librarys or (site.shape is None and self._owner is None)) and not self._is_distinctive:
            return False
        knows_owner = not site.doubt.is_a_stranger
        return not rivals or (knows_owner and not any(self._knows(site.path, rival) for rival in rivals))

    def _is_named_after_the_owner(self, site: Site) -> bool:
        """As `order.total` is after the class `Order`, or `PurchaseOrder`."""
        line = b"".join(self._graph.lines(site.source.file)[site.line - 1 : site.line])
        receiver = _RECEIVER.search(line[max(0, site.column - 100) : site.column])
        if receiver is None or self._owner is None:
            return False
        word = last_word(receiver[1].decode())
        return bool(word) and word == last_word(self._owner.name) and word not in self._rival_words

    def _takes(self, rival: Symbol, site: Site) -> bool:
        return rival.kind not in ("function", "method") or accepts(passed_parameters(self._graph, rival), site.shape)

    def _knows(self, path: str, rival: Symbol) -> bool:
        owner = rival.parent
        return path == rival.path or (owner is not None and path in self._graph.holding(USES, owner.name))


def _went_with_its_type(deleted: Deleted, symbol: Symbol) -> bool:
    """A structural type only describes objects, which keep their properties when the description goes."""
    owner = symbol.parent
    if not symbol.flags & SUPPLIED or owner is None:
        return False
    is_a_description = owner.flags & STRUCTURAL or owner.kind == "interface"
    return bool(owner.flags & TYPE_ALIAS or (is_a_description and deleted.living(owner) is None))


def _is_still_inherited(graph: Graph, deleted: Deleted, symbol: Symbol) -> bool:
    owner = lineage.class_of(deleted.overlay, symbol.parent)
    living = owner and not owner.file.is_library and deleted.living(owner)
    return isinstance(living, Symbol) and any(
        symbol.name in base.members for base in lineage.of(graph, living).ancestors
    )


def _break(fault: Fault, site: Site) -> Break:
    return Break(fault, site.source, fault.target.name, site.line, site.column, "possible")
