"""In which order the ancestors of a class are searched for a member."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

from graphd.graph.resolve.semantics import Chain, MemberOrder
from graphd.graph.symbols import Symbol


class Linearised(MemberOrder):
    """C3: every class comes before its bases, and bases keep their order. It serves a single parent too."""

    def merge(self, chains: Sequence[Chain]) -> tuple[list[Symbol], Mapping[Symbol, int]]:
        if len(chains) == 1:
            return chains[0].ancestors, {}
        order: list[Symbol] = []
        left = [dict.fromkeys(reversed(chain.ancestors)) for chain in chains]
        holders: dict[Symbol, list[int]] = {}
        for position, chain in enumerate(chains):
            for ancestor in chain.ancestors:
                holders.setdefault(ancestor, []).append(position)
        later = Counter(ancestor for chain in chains for ancestor in chain.ancestors[1:])
        # A class may have thousands of bases, so a chain is looked at again only when its head may have come free.
        waiting, earliest = list(range(len(left))), 0
        while holders:
            while waiting and (not left[waiting[0]] or later[_head(left[waiting[0]])]):
                heappop(waiting)
            while not left[earliest]:
                earliest += 1
            # Where the bases admit no such order, the earliest goes first.
            order.append(head := _head(left[waiting[0] if waiting else earliest]))
            for position in holders.pop(head):
                ancestors = left[position]
                was_first = _head(ancestors) is head
                del ancestors[head]
                if was_first and ancestors:
                    later[following := _head(ancestors)] -= 1
                    for other in () if later[following] else holders[following]:
                        heappush(waiting, other)
        return order, {}


def _head(backwards: dict[Symbol, None]) -> Symbol:
    return next(reversed(backwards))


@dataclass(frozen=True)
class MixinsFirst(MemberOrder):
    """A class's own mixins, which are as if copied into it, then its parent with all that has, and last interfaces."""

    is_mixin: Callable[[Symbol], bool]

    def merge(self, chains: Sequence[Chain]) -> tuple[list[Symbol], Mapping[Symbol, int]]:
        if len(chains) == 1:
            return chains[0].ancestors, {}
        in_turn = sorted(chains, key=lambda chain: not self.is_mixin(chain.ancestors[0]))
        order = [ancestor for chain in in_turn for ancestor in chain.ancestors]
        # An interface stands where it is last named, so that it follows all that extend it.
        interfaces = dict.fromkeys(ancestor for ancestor in reversed(order) if ancestor.kind == "interface")
        return [*dict.fromkeys(one for one in order if one not in interfaces), *reversed(interfaces)], {}


class ShallowestFirst(MemberOrder):
    """Embedding: the member that is the fewest steps away wins."""

    def merge(self, chains: Sequence[Chain]) -> tuple[list[Symbol], Mapping[Symbol, int]]:
        depths: dict[Symbol, int] = {}
        for chain in chains:
            for ancestor in chain.ancestors:
                depth = chain.depths.get(ancestor, 0) + 1
                depths[ancestor] = min(depth, depths.get(ancestor, depth))
        return sorted(depths, key=depths.__getitem__), depths
