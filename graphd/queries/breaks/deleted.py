"""The code that depends on what a diff deleted.

Deleted definitions are put back in an overlay, where their users resolve as they used to.
"""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from graphd.facts.definitions import RECEIVER
from graphd.facts.expressions import First, Import, Member
from graphd.graph import Graph, users
from graphd.graph.comparison import with_deleted_restored
from graphd.graph.dependents import Dependent, dependents, importers
from graphd.graph.links import Link
from graphd.graph.resolve.evaluation import evaluate, locate
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Absent, Foreign, Found, Place, Places, Unknown
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.found import Break
from graphd.queries.possible import Site, possible_sites


class Deleted:
    def __init__(self, graph: Graph, gone: Sequence[Symbol]) -> None:
        self._graph = graph
        by_path: dict[str, list[Symbol]] = {}
        for symbol in gone:
            by_path.setdefault(symbol.path, []).append(symbol)
        files = {}
        for path, symbols in by_path.items():
            graph.checkpoint()
            files[path] = with_deleted_restored(graph, graph.body(path), symbols)
        self.overlay = graph.temporary_overlay(files)
        added = (symbol for path in files for symbol in self.overlay.definitions(path)[len(graph.definitions(path)) :])
        self.symbols = [symbol for symbol in added if symbol.is_symbol]
        """As the overlay has them."""

    def dependents(self) -> Iterator[Dependent]:
        for deleted in self.symbols:
            self._graph.checkpoint()
            for dependent in dependents(self.overlay, deleted):
                if (source := self.living(dependent.symbol)) is not None:
                    yield Dependent(source, dependent.edge, dependent.offset, dependent.via, dependent.is_last)

    def importers(self) -> set[str]:
        return {path for deleted in self.symbols for path in importers(self.overlay, deleted)}

    def possible(self) -> Iterator[tuple[Symbol, Site]]:
        for deleted, site in possible_sites(self.overlay, self.symbols):
            if (source := self.living(site.source)) is not None:
                yield deleted, site._replace(source=source)

    def uses_of_gone_files(self) -> Iterator[Break]:
        """An import of a module that has gone looks like one of a library, so no rule finds fault with it."""
        for deleted in filterfalse(self._only_adds_to_a_library, self.symbols):
            self._graph.checkpoint()
            if self._graph.body(deleted.path) is None:
                links, detail = users.direct_links(self.overlay, deleted), f"{deleted.path} no longer exists."
            else:
                links, detail = self._uses_in_other_languages(deleted), f"`{deleted.name}` no longer exists."
            for link in filter(self._leads_to_nothing_of_ours, links):
                yield from self._breaks_at(link, Fault("deleted", deleted, detail))

    def uses_on_a_librarys_values(self) -> Iterator[Break]:
        """No rule judges what a library's value lacks, but the member was an extension of ours."""
        for deleted in (symbol for symbol in self.symbols if symbol.flags & RECEIVER):
            self._graph.checkpoint()
            fault = Fault("deleted", deleted, f"`{deleted.dotted_name}` no longer exists.", is_sure=False)
            found = (link for link in users.direct_links(self.overlay, deleted) if link.receiver is None)
            for link in filter(self._is_now_sought_in_a_library, found):
                yield from self._breaks_at(link, fault)

    def _is_now_sought_in_a_library(self, link: Link) -> bool:
        places = self._places_now(link)
        return bool(places) and all(map(_is_lacked_by_a_library, places))

    def _places_now(self, link: Link) -> Places:
        """Where a use that led to a deleted definition leads in the real graph."""
        file = self._graph.body(link.file.path)
        return () if file is None else locate(self._graph, file, link.expression(self.overlay))

    def _breaks_at(self, link: Link, fault: Fault) -> Iterator[Break]:
        for site in link.located(self.overlay):
            if (holder := self.living(site.holder.owner)) is not None:
                own = fault._replace(is_sure=False) if site.role == "probe" else fault
                yield Break(own, holder, link.name, site.line, site.column, link.edge)

    def _uses_in_other_languages(self, deleted: Symbol) -> list[Link]:
        """A language that finds classes by their files' names takes a lost class of another for a library's too."""
        seeing = [one for one in self._graph.languages if deleted.path.endswith(one.syntax.compiled_with)]
        links = users.direct_links(self.overlay, deleted) if seeing and deleted.is_class else []
        return [link for link in links if link.file.language in seeing and link.kind == "imports"]

    def imports_under_a_condition(self) -> Iterator[Break]:
        """An import that has several modules to choose from still resolves when only one of them loses the name."""
        for deleted in (symbol for symbol in self.symbols if not symbol.parent_index):
            self._graph.checkpoint()
            detail = f"`{deleted.name}` no longer exists in {deleted.path}, which this import may lead to."
            for link in users.direct_links(self.overlay, deleted):
                if link.kind == "imports" and self._still_finds_an_alternative(link):
                    yield from self._breaks_at(link, Fault("deleted", deleted, detail, is_sure=False))

    def _still_finds_an_alternative(self, link: Link) -> bool:
        file, expression = self._graph.file(link.file.path), link.expression(self.overlay)
        named = expression.options[0] if isinstance(expression, First) else expression
        if file is None or not (isinstance(named, Member) and isinstance(named.base, Import)):
            return False
        if not file.language.layout.alternatives(self._graph, file.path, named.base.specifier):
            return False
        found = [place for place in locate(self._graph, file, named) if isinstance(place, Found)]
        return 0 < len(found) < len(evaluate(self._graph, file, named.base))

    def living(self, symbol: Symbol) -> Symbol | None:
        """The definition as the real graph has it. None for a deleted one."""
        self._graph.body(symbol.path)
        real = self._graph.definitions(symbol.path)
        return real[symbol.index] if symbol.index < len(real) else None

    def _only_adds_to_a_library(self, symbol: Symbol) -> bool:
        extensions = semantics_of(symbol.file).extensions
        return any(extensions.may_extend_a_library(self.overlay, member) for member, *_ in symbol.members.values())

    def _leads_to_nothing_of_ours(self, link: Link) -> bool:
        if self._graph.body(link.file.path) is None or link.runs:
            return False
        places = self._places_now(link)
        # A member that its receiver lacks is for the rules to judge, unless the receiver has gone too.
        return bool(places) and all(
            isinstance(one, Unknown | Foreign) or _is_lacked_by_a_library(one) for one in places
        )


def _is_lacked_by_a_library(place: Place) -> bool:
    return isinstance(place, Absent) and isinstance(place.receiver, Foreign)
