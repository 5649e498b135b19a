"""The code that a diff leaves behind: users of what it deleted, and calls that no longer fit."""

from collections.abc import Sequence

from graphd.facts.arguments import accepts
from graphd.facts.definitions import CONSTRUCTOR, RECEIVER
from graphd.facts.sites import CallShape
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.comparison import with_deleted_restored
from graphd.graph.dependents import Dependent, dependents, importers
from graphd.graph.links import Link
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.type_parameters import instances_of
from graphd.graph.resolve.values import Absent, Foreign, Instance, Place, Unknown
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import BrokenUse
from graphd.queries.possible import Site, possible_sites
from graphd.queries.walk import Tier


class Breakage:
    """Deleted definitions are put back in an overlay, where their users resolve as they used to."""

    def __init__(self, graph: Graph, gone: Sequence[Symbol], resigned: Sequence[tuple[Symbol, Symbol]]) -> None:
        self.first_steps: Tier = {}
        self.importers: set[str] = set()
        self.possible: list[tuple[str, Site]] = []
        self._graph = graph
        self._with_deleted, restored = self._restore(gone)
        self._broken: set[tuple[str, int, str, str, str]] = set()
        for deleted in restored:
            if deleted.is_symbol:
                self._follow_symbol(deleted)
            else:
                self._follow_import(deleted)
        for before, now in resigned:
            self._check_calls(before, now)

    def broken(self) -> list[BrokenUse]:
        return [
            BrokenUse(file_path=path, line=line, id=user, target=target, reason=reason)
            for path, line, user, target, reason in sorted(self._broken)
        ]

    def _restore(self, deleted: Sequence[Symbol]) -> tuple[Graph, list[Symbol]]:
        """An overlay in which the deleted definitions are back, and those definitions as it has them."""
        graph = self._graph
        by_path: dict[str, list[Symbol]] = {}
        for symbol in deleted:
            by_path.setdefault(symbol.path, []).append(symbol)
        files = {}
        for path, symbols in by_path.items():
            graph.checkpoint()
            files[path] = with_deleted_restored(graph, graph.body(path), symbols)
        overlay = graph.temporary_overlay(files)
        added = (symbol for path in files for symbol in overlay.definitions(path)[len(graph.definitions(path)) :])
        return overlay, [symbol for symbol in added if symbol.is_symbol or symbol.kind == "alias"]

    def _follow_symbol(self, deleted: Symbol) -> None:
        with_deleted = self._with_deleted
        self.importers |= importers(with_deleted, deleted)
        for dependent in dependents(with_deleted, deleted):
            self._add_step(dependent)
        for site in possible_sites(with_deleted, deleted):
            if (source := self._living(site.source)) is not None:
                self.possible.append((deleted.name, site._replace(source=source)))
        for link in users.direct_links(with_deleted, deleted):
            if self._is_lost(link):
                self._add_lost(link, deleted)

    def _follow_import(self, deleted: Symbol) -> None:
        """Without the import, a name's uses in the file, and its imports from the file, may lead nowhere."""
        by_target = links.named(self._with_deleted, deleted.file.language, deleted.name).by_target
        for link in (link for target, found in by_target.items() if target.is_symbol for link in found):
            if link.target is not None and self._is_lost(link) and self._living(link.target) is not None:
                self._add_lost(link, link.target.owner)
                if link.kind == "imports":
                    self.importers.add(link.file.path)
                    continue
                for source, offset in link.offsets():
                    self._add_step(Dependent(source.owner, link.kind, offset, deleted.file.symbols[0]))

    def _is_lost(self, link: Link) -> bool:
        """Whether the use, which a deleted definition satisfied, finds nothing in the real graph."""
        file = self._graph.body(link.file.path)
        if file is None:
            return False
        # An import of a module that has gone looks like one of a library.
        has_lost_its_file = link.target is not None and self._graph.body(link.target.path) is None
        places = locate(self._graph, file, link.expression(self._with_deleted))
        if has_lost_its_file and all(isinstance(place, Unknown | Absent | Foreign) for place in places):
            return True
        return all(_is_nowhere(self._graph, place) for place in places)

    def _living(self, symbol: Symbol) -> Symbol | None:
        """The definition as the real graph has it. None for a deleted one."""
        self._graph.body(symbol.path)
        real = self._graph.definitions(symbol.path)
        return real[symbol.index] if symbol.index < len(real) else None

    def _add_step(self, dependent: Dependent) -> None:
        if (source := self._living(dependent.symbol)) is not None:
            self.first_steps.setdefault(source, Dependent(source, dependent.edge, dependent.offset, dependent.via))

    def _add_lost(self, link: Link, target: Symbol) -> None:
        for source, line in link.lines(self._with_deleted):
            self._broken.add((source.path, line, source.owner.id, target.id, "deleted"))

    def _check_calls(self, before: Symbol, now: Symbol) -> None:
        if now.kind not in ("function", "method"):
            return
        found = users.direct_links(self._graph, now)
        if now.flags & CONSTRUCTOR:
            found += [link for link in hierarchy.dispatched(self._graph, now) if link.target and link.target.is_class]
        for link in found:
            for site in link.located(self._graph) if link.kind == "calls" else ():
                if _takes(self._graph, before, link, site.shape) and not _takes(self._graph, now, link, site.shape):
                    self._broken.add((link.file.path, site.line, site.holder.owner.id, now.id, "signature"))


def _is_nowhere(graph: Graph, place: Place) -> bool:
    # A name that nothing defines is taken for the runtime's, which a name the repository just had is not.
    return isinstance(place, Unknown) or (isinstance(place, Absent) and _is_missing(graph, place)) or _is_unbound(place)


def _is_missing(graph: Graph, place: Absent) -> bool:
    """The class that every object is one of is described in full, so it hides no member."""
    return not place.foreign or all(
        isinstance(instance, Instance) and not lineage.may_have_more(graph, instance.symbol)
        for instance in instances_of(graph, place.receiver)
    )


def _is_unbound(place: Place) -> bool:
    if isinstance(place, Absent):
        place = place.receiver
    return isinstance(place, Foreign) and place.unbound


def _takes(graph: Graph, symbol: Symbol, link: Link, shape: CallShape | None) -> bool:
    constructs = link.target is not None and link.target.is_class
    passes_receiver = link.unbound and not constructs
    for definition in symbol.definitions():
        is_bound = bool(definition.flags & RECEIVER) and not passes_receiver
        if accepts(graph.detail(definition).parameters[is_bound:], shape):
            return True
    return False
