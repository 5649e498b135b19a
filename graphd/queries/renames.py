"""Which of a diff's added symbols are deleted ones under another name, or in another place.

A wrong pair misleads more than a missing one. So a pair needs the same text or nearly, a text long enough to mean
something or else the same place, and no rival on either side.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from typing import Final, NamedTuple, TypeAlias

from graphd.graph import Graph
from graphd.graph.comparison import identity
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.diff_symbols import DiffSymbols

_WORD: Final = re.compile(rb"[\w$\x80-\xff]+|[-+*/%<>=!&|^?]+")
"""Names, literals and operators. Brackets and separators make any two texts look alike."""
_MASK: Final = b""
_TELLING_WORDS: Final = 12
"""A shorter text, such as `size: int`, can be the same by chance."""
_NEARLY_THE_SAME: Final = 0.8
_MAX_COMPARISONS: Final = 400
"""Within one group of candidates. A larger one is a rewrite."""
_SORTS: Final = {"method": "function", "interface": "class", "type": "class"}

Identity: TypeAlias = tuple[str, bool]


class Rename(NamedTuple):
    old: Symbol
    new: Symbol
    cause: "Rename | None" = None
    """That of the outermost class or file with which it has come along."""
    is_implied: bool = False
    """It has come along, and is otherwise as it was."""


def renames_in(graph: Graph, changed: DiffSymbols) -> dict[Identity, Rename]:
    """By the identity of the older symbol."""
    search = _Search(graph, changed)
    for before, after in changed.sides:
        if before is not None and after is not None and before.path != after.path:
            search.pair_if_unrivalled([Rename(before.symbols[0], after.symbols[0])])
    search.follow_owners()
    # Classes go first, since their members are then known by name alone.
    for sorts in (("class",), ("class", "function", "variable", "field")):
        for candidates in (search.in_the_same_place, search.with_the_same_text, search.with_the_same_name):
            if search.deleted and search.added:
                search.pair_if_unrivalled(list(candidates(sorts)))
                search.follow_owners()
    return search.found


def owner_id(symbol: Symbol) -> str:
    """The id of the class, the function or the file that a symbol is named after."""
    return symbol.id.removesuffix(symbol.name).removesuffix(".").removesuffix("::")


def _sort_of(symbol: Symbol) -> str:
    return _SORTS.get(symbol.kind, symbol.kind)


class _Search:
    def __init__(self, graph: Graph, changed: DiffSymbols) -> None:
        self._graph = graph
        self.deleted = {identity(entry.symbol): entry.symbol for entry in changed.changes if entry.change == "deleted"}
        self.added = {identity(entry.symbol): entry.symbol for entry in changed.changes if entry.change == "added"}
        self.found: dict[Identity, Rename] = {}
        self._lines: dict[SourceFile, Sequence[bytes]] = {}

    def pair_if_unrivalled(self, candidates: list[Rename]) -> None:
        claims = Counter(symbol for candidate in candidates for symbol in (candidate.old, candidate.new))
        for candidate in candidates:
            if claims[candidate.old] == claims[candidate.new] == 1:
                self._pair(candidate)

    def follow_owners(self) -> None:
        """What is in a renamed class or a moved file keeps its name there."""
        for old in sorted(self.deleted.values(), key=lambda symbol: len(symbol.id)) if self.found else ():
            owner = self.found.get((owner_id(old), False))
            if owner is None or not old.index:
                continue
            new_id = f"{owner.new.id}{'.' if owner.new.index else '::'}{old.name}"
            if (new := self.added.get((new_id, old.kind == "field"))) is not None:
                self._pair(Rename(old, new, owner.cause or owner, self._is_unedited(old, new, owner)))

    def in_the_same_place(self, sorts: tuple[str, ...]) -> Iterator[Rename]:
        """Between the same neighbours, where even a short text is evidence."""
        gaps_now = self._gaps(self.added)
        for gap, olds in self._gaps(self.deleted).items():
            news = gaps_now.get(gap, [])
            for old, new in _comparable(olds, news, sorts):
                before, after = (self._words(symbol, old.name, new.name) for symbol in (old, new))
                if (before and before == after and len(olds) == len(news)) or _are_alike(before, after):
                    yield Rename(old, new)

    def with_the_same_text(self, sorts: tuple[str, ...]) -> Iterator[Rename]:
        olds, news = self._free(self.deleted, sorts), self._free(self.added, sorts)
        by_text = defaultdict(list)
        for new in news if olds else ():
            by_text[self._words(new, new.name)].append(new)
        for old in olds if news else ():
            if len(words := self._words(old, old.name)) >= _TELLING_WORDS:
                # Two are enough to show that there is a rival.
                yield from (Rename(*pair) for pair in _comparable([old], by_text.get(words, [])[:2], sorts))

    def with_the_same_name(self, sorts: tuple[str, ...]) -> Iterator[Rename]:
        added_by_name = _by_name(self._free(self.added, sorts))
        for name, olds in _by_name(self._free(self.deleted, sorts)).items():
            for old, new in _comparable(olds, added_by_name.get(name, []), sorts):
                before, after = self._words(old), self._words(new)
                is_top_level = old.dotted_name == new.dotted_name == old.name
                if (before and before == after and is_top_level) or _are_alike(before, after):
                    yield Rename(old, new)

    def _pair(self, rename: Rename) -> None:
        if identity(rename.old) in self.deleted and identity(rename.new) in self.added:
            del self.deleted[identity(rename.old)], self.added[identity(rename.new)]
            self.found[identity(rename.old)] = rename

    def _free(self, side: dict[Identity, Symbol], sorts: tuple[str, ...]) -> list[Symbol]:
        """Those that may have moved on their own. The fields of two classes are often alike, and so are not."""
        return [
            symbol
            for symbol in side.values()
            if _sort_of(symbol) in sorts
            and (owner_id(symbol) == symbol.path or symbol.kind != "field" or (owner_id(symbol), False) not in side)
        ]

    def _gaps(self, side: dict[Identity, Symbol]) -> dict[tuple[str, str], list[Symbol]]:
        """One side's symbols, by the present ids of their owner and of the last sibling ahead that both sides have."""
        gaps = defaultdict(list)
        for file in dict.fromkeys(symbol.file for symbol in side.values()):
            self._graph.checkpoint()
            last_kept: dict[str, str] = {}
            for symbol in file.named_symbols()[1:]:
                owner = self._present_id((owner_id(symbol), False))
                if identity(symbol) in side:
                    gaps[owner, last_kept.get(owner, "")].append(symbol)
                else:
                    last_kept[owner] = self._present_id(identity(symbol))
        return gaps

    def _present_id(self, older: Identity) -> str:
        symbol_id, _ = older
        return self.found[older].new.id if older in self.found else symbol_id

    def _is_unedited(self, old: Symbol, new: Symbol, owner: Rename) -> bool:
        if self._graph.position(old).text_hash == self._graph.position(new).text_hash:
            return True
        names = owner.old.name, owner.new.name
        return self._words(old, *names) == self._words(new, *names)

    def _words(self, symbol: Symbol, *masked_names: str) -> tuple[bytes, ...]:
        self._graph.checkpoint()
        if symbol.file not in self._lines:
            self._lines[symbol.file] = self._graph.lines(symbol.file)
        position, masked = self._graph.position(symbol), {name.encode(errors="replace") for name in masked_names}
        lines = self._lines[symbol.file][max(position.start_line - 1, 0) : position.end_line]
        return tuple([_MASK if word in masked else word for word in _WORD.findall(b"\n".join(lines))])


def _by_name(symbols: list[Symbol]) -> dict[str, list[Symbol]]:
    found = defaultdict(list)
    for symbol in symbols:
        found[symbol.name].append(symbol)
    return found


def _comparable(olds: list[Symbol], news: list[Symbol], sorts: Iterable[str]) -> list[tuple[Symbol, Symbol]]:
    if len(olds) * len(news) > _MAX_COMPARISONS:
        return []
    return [
        (old, new)
        for old, new in product(olds, news)
        if _sort_of(old) in sorts and _sort_of(old) == _sort_of(new)
        if old.file.language.family == new.file.language.family
    ]


def _are_alike(before: tuple[bytes, ...], after: tuple[bytes, ...]) -> bool:
    """By the share of their pairs of neighbouring words that they have in common."""
    if min(len(before), len(after)) < _TELLING_WORDS:
        return False
    shared = (Counter(pairwise(before)) & Counter(pairwise(after))).total()
    return 2 * shared >= _NEARLY_THE_SAME * (len(before) + len(after) - 2)
