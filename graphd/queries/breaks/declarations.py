"""Which definitions of a file declare something else than they did. Bodies and positions do not count."""

from collections import Counter
from collections.abc import Hashable
from typing import Final, NamedTuple

from graphd.facts.definitions import ENTRY, GENERIC, INFERRED, UNREACHABLE
from graphd.facts.expressions import FILE, Expr
from graphd.facts.outline import signature_hashes_in
from graphd.facts.rewriting import with_indices
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol

_OF_NO_CONCERN: Final = ENTRY | GENERIC | INFERRED


class Redeclared(NamedTuple):
    """The definitions of one dotted name on each side. One side may have none."""

    before: list[Symbol]
    after: list[Symbol]

    @property
    def either(self) -> Symbol:
        return (self.after or self.before)[0]


def declares_the_same(graph: Graph, before: SourceFile, after: SourceFile) -> bool:
    """A quick test, which most edits of a body pass."""
    older, newer = graph.facts(before), graph.facts(after)
    if (before.path, older.declarations, older.details) != (after.path, newer.declarations, newer.details):
        return False
    return signature_hashes_in(older.outline) == signature_hashes_in(newer.outline)


def redeclared(graph: Graph, before: SourceFile | None, after: SourceFile | None) -> list[Redeclared]:
    older, newer = _by_name(before), _by_name(after)
    pairs = [Redeclared(older.get(name, []), newer.get(name, [])) for name in older | newer]
    return [pair for pair in pairs if _declarations(graph, pair.before) != _declarations(graph, pair.after)]


def _by_name(file: SourceFile | None) -> dict[tuple[str, bool], list[Symbol]]:
    """Wildcards have no name of their own, so those of one scope count as one definition."""
    found: dict[tuple[str, bool], list[Symbol]] = {}
    for symbol in [] if file is None else file.symbols[1:]:
        if symbol.kind == "wildcard" and symbol.parent is not None:
            found.setdefault((symbol.parent.dotted_name, True), []).append(symbol)
        elif _can_be_named(symbol):
            found.setdefault((symbol.dotted_name, False), []).append(symbol)
    return found


def _can_be_named(symbol: Symbol) -> bool:
    if symbol.kind in ("type_parameter", "anonymous"):
        return False
    return symbol.is_symbol or symbol.kind == "extension" or symbol.flags & UNREACHABLE != UNREACHABLE


def _declarations(graph: Graph, definitions: list[Symbol]) -> Counter[Hashable]:
    return Counter(_declaration(graph, symbol) for symbol in definitions)


def _declaration(graph: Graph, symbol: Symbol) -> Hashable:
    detail = graph.detail(symbol)
    parameters = tuple([(parameter.name, parameter.optional, parameter.passing) for parameter in detail.parameters])
    stands_for = portable(symbol.file, detail.value) if symbol.kind in ("alias", "wildcard") else None
    bases = tuple([portable(symbol.file, base) for base in (*detail.bases, *detail.decorators)])
    signature = graph.position(symbol).signature_hash
    return symbol.kind, symbol.flags & ~_OF_NO_CONCERN, signature, parameters, stands_for, bases


def portable(file: SourceFile, expression: Expr) -> Expr:
    """Indices shift with most edits, so each is replaced by a number that stands for its definition's name."""
    return with_indices(expression, lambda index: hash(file.symbols[index].dotted_name), lambda index: FILE)
