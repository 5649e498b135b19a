"""The graph before a diff beside the graph now, and which definition in one is which in the other."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from graphd.facts.diff import ChangedFile
from graphd.facts.expressions import FILE, Expr
from graphd.facts.resources import outlined
from graphd.facts.rewriting import with_indices
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.breaks.declarations import portable


class Slot(NamedTuple):
    """Where a definition stands in its file, in terms that most edits keep."""

    dotted_name: str
    kind: str
    ordinal: int
    """Among those with the same name and kind."""


def slots_of(file: SourceFile) -> list[Slot]:
    seen: Counter[tuple[str, str]] = Counter()
    slots = []
    for symbol in file.symbols:
        key = symbol.dotted_name, symbol.kind
        slots.append(Slot(*key, seen[key]))
        seen[key] += 1
    return slots


class Versions:
    """For one query. Files that the diff added are in both graphs, as no older code can lead to them by mistake."""

    def __init__(self, graph: Graph, diff: Sequence[ChangedFile]) -> None:
        self.now = graph
        self._older_facts = {file.previous_path or file.path: file.before for file in diff if file.before is not None}
        self._older_paths = {file.path: file.previous_path or file.path for file in diff if file.before is not None}
        for file in diff:  # of a file that is no code, it is mostly enough to know that it was there
            older = file.previous_path or file.path
            if file.kind in ("deleted", "renamed") and not graph.is_read_by_a_language(older):
                self._older_facts.setdefault(older, outlined(b""))
        self._newer_paths = {older: newer for newer, older in self._older_paths.items()}
        self._kinds = {file.path: file.kind for file in diff}
        self._counterparts: dict[tuple[SourceFile, SourceFile], list[Symbol | None]] = {}

    @cached_property
    def before(self) -> Graph:
        """It starts cold, so it is asked only about what looks wrong now."""
        return self.now.temporary_overlay(self._older_facts)

    def is_edited(self, file: SourceFile) -> bool:
        return file.path in self._older_paths

    def is_in_the_diff(self, path: str) -> bool:
        return path in self._kinds

    def is_added(self, path: str) -> bool:
        return self._kinds.get(path) == "added"

    def older_file(self, file: SourceFile) -> SourceFile:
        return self.before.file(self._older_paths.get(file.path, file.path)) or file

    def earlier(self, symbol: Symbol) -> Symbol | None:
        """What a present definition was before."""
        return self._counterpart(symbol, self.older_file(symbol.file))

    def later(self, symbol: Symbol) -> Symbol | None:
        """What a definition of either version is now."""
        file = self.now.file(self._newer_paths.get(symbol.path, symbol.path))
        return None if file is None else self._counterpart(symbol, file)

    def in_older_graph(self, symbol: Symbol) -> Symbol | None:
        """The older graph's own copy of a definition from the diff's older side. Only that copy can be resolved."""
        definitions = self.before.definitions(symbol.path)
        return definitions[symbol.index] if symbol.index < len(definitions) else None

    def earlier_scope(self, symbol: Symbol) -> Symbol:
        """What the definition was or, if it is new, the nearest one around it."""
        found = (self.earlier(outer) for outer in (symbol, *symbol.ancestors()))
        return next(filter(None, found), None) or self.older_file(symbol.file).symbols[FILE]

    def earlier_expression(self, file: SourceFile, expression: Expr) -> Expr:
        """The expression as the file's older version would have had it."""
        if not self.is_edited(file):
            return expression

        def definition(index: int) -> int | None:
            symbol = file.symbols[index]
            found = self.earlier(symbol) if symbol.name or symbol.kind != "field" else self._same_value(symbol)
            return None if found is None else found.index

        return with_indices(expression, definition, lambda index: self.earlier_scope(file.symbols[index]).index)

    def _same_value(self, field: Symbol) -> Symbol | None:
        """A field with no name only keeps a large expression, and is known by that rather than by its place."""
        older, value = self.older_file(field.file), portable(field.file, self.now.detail(field).value)
        nameless = (other for other in older.symbols if other.kind == "field" and not other.name)
        return next((other for other in nameless if portable(older, self.before.detail(other).value) == value), None)

    def has_same_text(self, symbol: Symbol) -> bool:
        """Whether the diff left the code of a present symbol as it was."""
        older = self.earlier(symbol)
        return older is not None and self.before.position(older).text_hash == self.now.position(symbol).text_hash

    def _counterpart(self, symbol: Symbol, other: SourceFile) -> Symbol | None:
        if other is symbol.file:
            return symbol
        pair = symbol.file, other
        if pair not in self._counterparts:
            theirs = dict(zip(slots_of(other), other.symbols, strict=True))
            self._counterparts[pair] = [theirs.get(slot) for slot in slots_of(symbol.file)]
        return self._counterparts[pair][symbol.index]
