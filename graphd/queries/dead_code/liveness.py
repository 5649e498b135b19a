"""Whether anything that is alive leads to a symbol. The search goes up from it, and ends at the first sign of life."""

from collections.abc import Iterator, Reversible
from itertools import chain

from graphd.graph import Graph, conventions, users
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.dead_code import signs
from graphd.queries.possible import possible_links


class Liveness:
    """For one query."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._alive: set[Symbol] = set()
        self._users: dict[Symbol, list[Symbol]] = {}
        """Of the symbols that show no quick sign of life."""
        self._searched: set[Symbol] = set()
        """Those that show no slow sign either."""
        self._by_itself: dict[Symbol, bool] = {}
        self.dead: dict[Symbol, list[Symbol]] = {}
        """All the dead symbols that the searches have met, each with its users."""

    def is_dead(self, symbol: Symbol) -> bool:
        if symbol in self._alive or symbol in self.dead:
            return symbol in self.dead
        reached_from: dict[Symbol, Symbol | None] = {symbol: None}
        living = self._first_plainly_alive(symbol, reached_from) or self._first_reached_unseen(reached_from)
        if living is None:
            self.dead.update({met: self._users[met] for met in reached_from})
        while living is not None:
            self._alive.add(living)
            living = reached_from[living]
        return symbol in self.dead

    def _first_plainly_alive(self, symbol: Symbol, reached_from: dict[Symbol, Symbol | None]) -> Symbol | None:
        """Goes up through users, and notes in `reached_from` how it came to each."""
        waiting = [symbol]
        while waiting:
            self._graph.checkpoint()
            current = waiting.pop()
            if self._is_plainly_alive(current):
                return current
            fresh = [user for user in self._users[current] if user not in reached_from and user not in self.dead]
            reached_from.update(dict.fromkeys(fresh, current))
            waiting += fresh
        return None

    def _is_plainly_alive(self, symbol: Symbol) -> bool:
        if symbol in self._alive or symbol in self._users:
            return symbol in self._alive
        graph = self._graph
        if signs.is_a_way_in(graph, symbol):
            return True
        found: dict[Symbol, None] = {}
        for user in _users_of(graph, symbol):  # a common name has thousands, of which one of the first is mostly alive
            if user not in found and (user in self._alive or self._runs_by_itself(user)):
                return True
            found[user] = None
        self._users[symbol] = list(found)
        return False

    def _runs_by_itself(self, user: Symbol) -> bool:
        if user not in self._by_itself:
            self._by_itself[user] = signs.is_a_way_in(self._graph, user) or _runs_unasked(self._graph, user)
        return self._by_itself[user]

    def _first_reached_unseen(self, met: Reversible[Symbol]) -> Symbol | None:
        """The furthest are tried first, as one of those settles the most."""
        for symbol in reversed(met):
            self._graph.checkpoint()
            if symbol not in self._searched and signs.may_be_reached_unseen(self._graph, symbol):
                return symbol
            self._searched.add(symbol)
        return None


def _users_of(graph: Graph, symbol: Symbol) -> Iterator[Symbol]:
    """Those outside it with a use that leads to it, or may."""
    if signs.is_called_unnamed(graph, symbol) and (owner := lineage.class_of(graph, symbol.parent)) is not None:
        yield from () if owner.file.is_library else [owner.owner]
        return
    links = [*users.direct_links(graph, symbol), *users.links_in_other_builds(graph, symbol)]
    links += conventions.links_into(graph, symbol, links)
    # An import is there for its file's uses. If there are none, it may be there for others.
    using = {link.file for link in links if link.kind != "imports"}
    needed = (link for link in links if link.kind != "imports" or link.file not in using)
    for link in chain(needed, possible_links(graph, symbol)):
        for holder in link.holders():
            if all(outer.owner is not symbol for outer in (holder, *holder.ancestors())):
                yield holder.owner


def _runs_unasked(graph: Graph, user: Symbol) -> bool:
    """A call in a variable's initial value runs whether or not the variable is used."""
    return user.kind == "variable" and b"(" in graph.code_of(user)
