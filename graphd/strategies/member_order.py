"""In which order the ancestors of a class are searched for a member."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from graphd.graph.resolve.semantics import Chain, MemberOrder
from graphd.graph.symbols import Symbol


class Linearised(MemberOrder):
    """C3: every class comes before its bases, and bases keep their order. It serves a single parent too."""

    def merge(self, chains: Sequence[Chain]) -> tuple[list[Symbol], Mapping[Symbol, int]]:
        if len(chains) == 1:
            return chains[0].ancestors, {}
        order: list[Symbol] = []
        left = [chain.ancestors for chain in chains]
        while left := [ancestors for ancestors in left if ancestors]:
            heads = [ancestors[0] for ancestors in left]
            later = {ancestor for ancestors in left for ancestor in ancestors[1:]}
            # Where the bases admit no such order, the earliest goes first.
            head = next((head for head in heads if head not in later), heads[0])
            order.append(head)
            left = [[ancestor for ancestor in ancestors if ancestor is not head] for ancestors in left]
        return order, {}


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
