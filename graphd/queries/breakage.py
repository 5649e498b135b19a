"""The code that a diff leaves behind: users of what it deleted, and calls that no longer fit."""

from collections.abc import Sequence

from graphd.facts.definitions import CONSTRUCTOR, RECEIVER
from graphd.graph import Graph, hierarchy, links, users
from graphd.graph.comparison import with_ghosts
from graphd.graph.dependents import Dependent, dependents, importers
from graphd.graph.links import Link
from graphd.graph.resolve import evaluation, members
from graphd.graph.resolve.values import Absent, Foreign, Instance, Place, Unknown
from graphd.graph.symbols import Symbol
from graphd.protocol.messages import Answer
from graphd.queries.possible import Site, accepts, possible_sites
from graphd.queries.walk import Tier


class Breakage:
    """Deleted definitions are put back as ghosts in an overlay, where their users resolve as they used to."""

    def __init__(self, graph: Graph, gone: Sequence[Symbol], resigned: Sequence[tuple[Symbol, Symbol]]) -> None:
        self.first_steps: Tier = {}
        self.importers: set[str] = set()
        self.possible: list[tuple[str, Site]] = []
        self._graph = graph
        self._haunted = graph.passing_overlay()
        self._broken: set[tuple[str, int, str, str, str]] = set()
        for ghost in self._raise_ghosts(gone):
            if ghost.is_symbol:
                self._follow_symbol(ghost)
            else:
                self._follow_import(ghost)
        for before, now in resigned:
            self._check_calls(before, now)

    def broken(self) -> list[Answer]:
        fields = ("file_path", "line", "id", "target", "reason")
        return [dict(zip(fields, row, strict=True)) for row in sorted(self._broken)]

    def _raise_ghosts(self, gone: Sequence[Symbol]) -> list[Symbol]:
        by_path: dict[str, list[Symbol]] = {}
        for symbol in gone:
            by_path.setdefault(symbol.path, []).append(symbol)
        for path, symbols in by_path.items():
            self._graph.checkpoint()
            self._haunted.publish(path, with_ghosts(self._graph.body(path), symbols))
        ghosts: list[Symbol] = []
        for path in by_path:
            added = self._haunted.definitions(path)[len(self._graph.definitions(path)) :]
            ghosts += [each for each in added if each.is_symbol or each.kind == "alias"]
        return ghosts

    def _follow_symbol(self, ghost: Symbol) -> None:
        haunted = self._haunted
        self.importers |= importers(haunted, ghost)
        for dependent in dependents(haunted, ghost):
            self._add_step(dependent)
        for site in possible_sites(haunted, ghost):
            if (source := self._living(site.source)) is not None:
                self.possible.append((ghost.name, site._replace(source=source)))
        for link in users.direct_links(haunted, ghost):
            if self._is_lost(link):
                self._add_lost(link, ghost)

    def _follow_import(self, ghost: Symbol) -> None:
        """Without the import, a name's uses in the file, and its imports from the file, may lead nowhere."""
        by_target = links.named(self._haunted, ghost.file.language, ghost.name).by_target
        for link in (each for found in by_target.values() for each in found):
            if link.target is not None and self._is_lost(link) and self._living(link.target) is not None:
                self._add_lost(link, link.target.owner)
                if link.kind == "imports":
                    self.importers.add(link.file.path)
                    continue
                for source, offset, _ in link.each_site():
                    self._add_step(Dependent(source.owner, link.kind, offset, ghost.file.symbols[0]))

    def _is_lost(self, link: Link) -> bool:
        """Whether the use, which a ghost satisfies, finds nothing in the real graph."""
        file = self._graph.body(link.file.path)
        if file is None:
            return False
        # An import of a module that has gone looks like one of a library.
        has_lost_its_file = link.target is not None and self._graph.body(link.target.path) is None
        places = evaluation.locate(self._graph, file, link.expression)
        if has_lost_its_file and all(isinstance(place, Unknown | Absent | Foreign) for place in places):
            return True
        return all(_is_nowhere(self._graph, place) for place in places)

    def _living(self, symbol: Symbol) -> Symbol | None:
        """The definition as the real graph has it. None for a ghost."""
        self._graph.body(symbol.path)
        real = self._graph.definitions(symbol.path)
        return real[symbol.index] if symbol.index < len(real) else None

    def _add_step(self, dependent: Dependent) -> None:
        if (source := self._living(dependent.symbol)) is not None:
            self.first_steps.setdefault(source, Dependent(source, dependent.edge, dependent.offset, dependent.via))

    def _add_lost(self, link: Link, target: Symbol) -> None:
        for source, line, _ in link.each_line(self._graph):
            self._broken.add((source.path, line, source.owner.id, target.id, "deleted"))

    def _check_calls(self, before: Symbol, now: Symbol) -> None:
        if now.kind not in ("function", "method"):
            return
        found = users.direct_links(self._graph, now)
        if now.flags & CONSTRUCTOR:
            found += [link for link in hierarchy.dispatched(self._graph, now) if link.target and link.target.is_class]
        for link in found:
            for source, line, count in link.each_line(self._graph) if link.kind == "calls" else ():
                if _takes(before, link, count) and not _takes(now, link, count):
                    self._broken.add((source.path, line, source.owner.id, now.id, "signature"))


def _is_nowhere(graph: Graph, place: Place) -> bool:
    # A name that nothing defines is taken for the runtime's, which a name the repository just had is not.
    return isinstance(place, Unknown) or (isinstance(place, Absent) and _is_missing(graph, place)) or _is_unbound(place)


def _is_missing(graph: Graph, place: Absent) -> bool:
    """The class that every object is one of is described in full, so it hides no member."""
    return not place.foreign or all(
        isinstance(each, Instance) and not members.may_have_more(graph, each.symbol)
        for each in members.instances_of(graph, place.receiver)
    )


def _is_unbound(place: Place) -> bool:
    if isinstance(place, Absent):
        place = place.receiver
    return isinstance(place, Foreign) and place.unbound


def _takes(symbol: Symbol, link: Link, count: int) -> bool:
    constructs = link.target is not None and link.target.is_class
    passes_receiver = link.unbound and not constructs
    for definition in symbol.definitions():
        is_bound = bool(definition.flags & RECEIVER) and not passes_receiver
        if accepts(definition.detail().parameters[is_bound:], count):
            return True
    return False
