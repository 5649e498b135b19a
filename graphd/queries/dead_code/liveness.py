"""Whether anything that is alive leads to a symbol. The search goes up from it, and ends at the first sign of life."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Reversible
from typing import TypeAlias

from graphd.graph import Graph, conventions, users
from graphd.graph.links import Link
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.queries.dead_code import signs
from graphd.queries.possible import Share, large_share_of, possible_by_name, possible_links

Node: TypeAlias = Symbol | Share
"""A large share of possible uses stands between its users and its namesakes, or the cost would be their product."""


class Liveness:
    """For one query."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._alive: set[Node] = set()
        self._users: dict[Node, list[Node]] = {}
        """Of the symbols that show no quick sign of life."""
        self._searched: set[Symbol] = set()
        """Those that show no slow sign either."""
        self._by_itself: dict[Symbol, bool] = {}
        self._first_with: dict[Share, Symbol] = {}
        self.dead: dict[Node, list[Node]] = {}
        """All the dead symbols that the searches have met, each with its users."""

    def is_dead(self, symbol: Symbol) -> bool:
        if symbol in self._alive or symbol in self.dead:
            return symbol in self.dead
        reached_from: dict[Node, Node | None] = {symbol: None}
        if (living := self._first_plainly_alive(symbol, reached_from)) is None:
            living = self._first_reached_unseen(reached_from)
            self._bury({met: self._users[met] for met in reached_from})
        while living is not None:
            self._alive.add(living)
            living = reached_from[living]
        return symbol in self.dead

    def _first_plainly_alive(self, symbol: Symbol, reached_from: dict[Node, Node | None]) -> Node | None:
        """Goes up through users, and notes in `reached_from` how it came to each."""
        waiting: list[Node] = [symbol]
        while waiting:
            self._graph.checkpoint()
            current = waiting.pop()
            if self._is_plainly_alive(current):
                return current
            fresh = [user for user in self._users[current] if user not in reached_from and user not in self.dead]
            reached_from.update(dict.fromkeys(fresh, current))
            waiting += fresh
        return None

    def _is_plainly_alive(self, node: Node) -> bool:
        if node in self._alive or node in self._users:
            return node in self._alive
        if isinstance(node, Symbol) and signs.is_a_way_in(self._graph, node):
            return True
        found: dict[Node, None] = {}
        for user in self._users_of(node):  # a common name has thousands, of which one of the first is mostly alive
            if user not in found and (user in self._alive or (isinstance(user, Symbol) and self._runs_by_itself(user))):
                return True
            found[user] = None
        self._users[node] = list(found)
        return False

    def _users_of(self, node: Node) -> Iterator[Node]:
        """Those outside it with a use that leads to it, or may."""
        graph = self._graph
        if isinstance(node, Share):
            yield from (
                user.owner for link in possible_by_name(graph, self._first_with[node]) for user in link.holders()
            )
        elif signs.is_called_unnamed(graph, node) and (owner := lineage.class_of(graph, node.parent)) is not None:
            yield from () if owner.file.is_library else [owner.owner]
        else:
            yield from _holders_outside(node, _needed_links(graph, node))
            share = large_share_of(graph, node)
            yield from _holders_outside(node, possible_links(graph, node, with_shared=share is None))
            if share is not None:
                self._first_with.setdefault(share, node)
                yield share

    def _runs_by_itself(self, user: Symbol) -> bool:
        if user not in self._by_itself:
            self._by_itself[user] = signs.is_a_way_in(self._graph, user) or _runs_unasked(self._graph, user)
        return self._by_itself[user]

    def _first_reached_unseen(self, met: Reversible[Node]) -> Symbol | None:
        """The furthest are tried first, as one of those settles the most."""
        for symbol in (node for node in reversed(met) if isinstance(node, Symbol)):
            self._graph.checkpoint()
            if symbol not in self._searched and signs.may_be_reached_unseen(self._graph, symbol):
                return symbol
            self._searched.add(symbol)
        return None

    def _bury(self, users: dict[Node, list[Node]]) -> None:
        """All that a search has met, but for what may yet show a slow sign. No later search need pass them again."""
        unsure = [node for node in users if isinstance(node, Symbol) and node not in self._searched]
        spared = with_what_they_use(unsure, users)
        self.dead.update({node: its_users for node, its_users in users.items() if node not in spared})


def with_what_they_use(nodes: Collection[Node], users: Mapping[Node, list[Node]]) -> set[Node]:
    used_by: defaultdict[Node, list[Node]] = defaultdict(list)
    for node, its_users in users.items() if nodes else ():
        for user in its_users:
            used_by[user].append(node)
    found, waiting = set(nodes), list(nodes)
    for user in waiting:
        fresh = [node for node in used_by[user] if node not in found]
        found.update(fresh)
        waiting += fresh
    return found


def _needed_links(graph: Graph, symbol: Symbol) -> list[Link]:
    links = [*users.direct_links(graph, symbol), *users.links_in_other_builds(graph, symbol)]
    links += conventions.links_into(graph, symbol, links)
    # An import is there for its file's uses. If there are none, it may be there for others.
    using = {link.file for link in links if link.kind != "imports"}
    return [link for link in links if link.kind != "imports" or link.file not in using]


def _holders_outside(symbol: Symbol, links: Iterable[Link]) -> Iterator[Symbol]:
    for link in links:
        for holder in link.holders():
            if all(outer.owner is not symbol for outer in (holder, *holder.ancestors())):
                yield holder.owner


def _runs_unasked(graph: Graph, user: Symbol) -> bool:
    """A call in a variable's initial value runs whether or not the variable is used."""
    return user.kind == "variable" and b"(" in graph.code_of(user)
