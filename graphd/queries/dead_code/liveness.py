"""Whether anything that is alive leads to a symbol. The search goes up from it, and ends at the first sign of life."""

from graphd.graph import Graph, users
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
        """Of the symbols that show no sign of life of their own."""
        self.dead: dict[Symbol, list[Symbol]] = {}
        """All the dead symbols that the searches have met, each with its users."""

    def is_dead(self, symbol: Symbol) -> bool:
        if symbol in self._alive or symbol in self.dead:
            return symbol in self.dead
        reached_from: dict[Symbol, Symbol | None] = {symbol: None}
        waiting = [symbol]
        while waiting:
            self._graph.checkpoint()
            current = waiting.pop()
            if self._shows_life(current):
                step: Symbol | None = current
                while step is not None:
                    self._alive.add(step)
                    step = reached_from[step]
                return False
            fresh = [user for user in self._users[current] if user not in reached_from and user not in self.dead]
            reached_from.update(dict.fromkeys(fresh, current))
            waiting += fresh
        self.dead.update({met: self._users[met] for met in reached_from})
        return True

    def _shows_life(self, symbol: Symbol) -> bool:
        if symbol in self._alive:
            return True
        if symbol in self._users:
            return False
        graph = self._graph
        if signs.is_a_way_in(graph, symbol):
            return True
        found = _users_of(graph, symbol)
        if any(user in self._alive or signs.is_a_way_in(graph, user) or _runs_unasked(graph, user) for user in found):
            return True
        if signs.may_be_reached_unseen(graph, symbol):
            return True
        self._users[symbol] = found
        return False


def _users_of(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """Those outside it with a use that leads to it, or may."""
    if signs.is_called_unnamed(graph, symbol) and (owner := lineage.class_of(graph, symbol.parent)) is not None:
        return [] if owner.file.is_library else [owner.owner]
    links = [*users.direct_links(graph, symbol), *users.links_in_other_builds(graph, symbol)]
    # An import is there for its file's uses. If there are none, it may be there for others.
    using = {link.file for link in links if link.kind != "imports"}
    needed = (link for link in links if link.kind != "imports" or link.file not in using)
    holders = dict.fromkeys(holder for link in (*needed, *possible_links(graph, symbol)) for holder in link.holders())
    outside = (
        holder for holder in holders if all(outer.owner is not symbol for outer in (holder, *holder.ancestors()))
    )
    return list(dict.fromkeys(holder.owner for holder in outside))


def _runs_unasked(graph: Graph, user: Symbol) -> bool:
    """A call in a variable's initial value runs whether or not the variable is used."""
    if user.kind != "variable":
        return False
    position = graph.position(user)
    return any(b"(" in line for line in graph.lines(user.file)[position.start_line - 1 : position.end_line])
