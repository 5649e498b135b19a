"""A file's wires, and the symbols and strings that they name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product
from typing import Final

from graphd.facts.expressions import Defined, Either, Expr
from graphd.facts.keys import WIRES
from graphd.facts.packed import PackedFacts
from graphd.facts.resources import is_template
from graphd.facts.wires import (
    Address,
    Argument,
    Ask,
    Offering,
    Passed,
    Piece,
    Request,
    Text,
    Wire,
    Wiring,
    decode_wiring,
    key_name,
)
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.values import Found
from graphd.graph.symbols import SourceFile, Symbol

HOLE: Final = "\0"
"""Stands in a string for a part that is not known."""
NAMED: Final = "\1"
"""Stands on both sides of the name of a route, for its URL."""
_MAX_STRINGS: Final = 8
_MAX_DEPTH: Final = 6
"""Of constants that are made from constants."""
_MAX_LENGTH: Final = 2000
_QUOTE: Final = re.compile(rb"""["'`]""")
_NO_WIRING: Final = Wiring()


def has_wires(graph: Graph, kind: str) -> bool:
    return bool(graph.holding(WIRES, key_name(kind))) and any(wired_files(graph, kind))


def wired_files(graph: Graph, kind: str) -> Iterator[SourceFile]:
    """Those with a wire of this kind, in the order of their paths."""
    for path in graph.holding(WIRES, key_name(kind)):
        graph.checkpoint()
        if (graph.is_read_by_a_language(path) or is_template(path)) and (file := graph.file(path)) is not None:
            yield file


def wires_in(graph: Graph, file: SourceFile, kind: str | None = None) -> list[Wire]:
    wires = _wiring(graph, file).wires
    return _by_kind(graph, file).get(kind, []) if wires and kind is not None else wires


def offerings_in(graph: Graph, file: SourceFile, kind: str | None = None) -> Sequence[Offering]:
    """What rests on these, as all the routes do, outlives an edit of a function's body."""
    offerings = () if file.is_resource and not is_template(file.path) else graph.aspect(file, _offerings)
    return offerings if kind is None else [one for one in offerings if one.kind == kind]


def _offerings(facts: PackedFacts) -> Sequence[Offering]:
    wires = decode_wiring(facts.wiring).wires if facts.wiring else ()
    ranked = enumerate(wire for wire in wires if not isinstance(wire.says, Ask | Request))
    return [Offering(one.says, one.kind, one.subject, one.holder, one.digest, rank) for rank, one in ranked]


def calls_kept_in(graph: Graph, file: SourceFile) -> list[Passed]:
    return _wiring(graph, file).passed


def _wiring(graph: Graph, file: SourceFile) -> Wiring:
    is_wired = graph.facts(file).wiring and (not file.is_resource or is_template(file.path))
    return _decoded(graph, file) if is_wired else _NO_WIRING


@memoised
def _decoded(graph: Graph, file: SourceFile) -> Wiring:
    return decode_wiring(graph.facts(file).wiring)


@memoised
def _by_kind(graph: Graph, file: SourceFile) -> dict[str, list[Wire]]:
    found: dict[str, list[Wire]] = {}
    for wire in _decoded(graph, file).wires:
        found.setdefault(wire.kind, []).append(wire)
    return found


def definitions_at(graph: Graph, file: SourceFile, expression: Expr) -> list[Symbol]:
    """The repository's own definitions that an expression names."""
    if isinstance(expression, Either):
        return [symbol for option in expression.options for symbol in definitions_at(graph, file, option)]
    if isinstance(expression, Defined) and file.symbols[expression.index].kind != "alias":
        return [file.symbols[expression.index]]
    places = () if expression is None else locate(graph, file, expression)
    found = (symbol for place in places if isinstance(place, Found) for symbol in place.symbols)
    return [symbol for symbol in found if not symbol.file.is_library]


def symbols_at(graph: Graph, file: SourceFile, expression: Expr) -> list[Symbol]:
    """The symbols that stand for those definitions in answers."""
    found = definitions_at(graph, file, expression)
    # What a decorator makes of a function may be a further definition of its name.
    named = {(symbol.parent, symbol.name) for symbol in found if symbol.is_symbol}
    return list(dict.fromkeys(one.owner for one in found if one.is_symbol or (one.parent, one.name) not in named))


def strings(graph: Graph, file: SourceFile, text: Text, depth: int = 0) -> list[str]:
    """What a text may come to, with a HOLE for each part that is not known."""
    if len(text) == 1 and isinstance(text[0], str):
        return [text[0]]
    ways = islice(product(*(_strings_of(graph, file, piece, depth) for piece in text)), _MAX_STRINGS)
    return [string if len(string) <= _MAX_LENGTH else HOLE for string in dict.fromkeys(map("".join, ways))]


def known_strings(graph: Graph, file: SourceFile, text: Text) -> list[str]:
    return [string for string in strings(graph, file, text) if HOLE not in string]


def _strings_of(graph: Graph, file: SourceFile, piece: Piece, depth: int) -> Sequence[str]:
    if isinstance(piece, str):
        return [piece]
    if isinstance(piece, Argument) or depth >= _MAX_DEPTH:
        return [HOLE]
    if isinstance(piece, Address):
        return [f"{NAMED}{name}{NAMED}" for name in strings(graph, file, piece.name, depth + 1)]
    found = [
        string
        for symbol in definitions_at(graph, file, piece)[:2]
        if symbol.kind in ("variable", "field", "function", "method")
        for text in _texts_of(graph, symbol)
        for string in strings(graph, symbol.file, text, depth + 1)
    ]
    return found or [HOLE]


def _texts_of(graph: Graph, symbol: Symbol) -> Sequence[Text]:
    """The strings that a definition may hold or return."""
    texts = graph.aspect(symbol.file, _kept_texts)
    if texts is None:
        texts = _constants(graph, symbol.file) if _may_give_a_string(graph, symbol) else {}
    return texts.get(symbol.index, ())


def _kept_texts(facts: PackedFacts) -> Mapping[int, list[Text]] | None:
    return decode_wiring(facts.wiring).texts if facts.wiring else None


def _may_give_a_string(graph: Graph, symbol: Symbol) -> bool:
    """It spares a file with no wires a second parse."""
    code = graph.code_of(symbol)
    if graph.detail(symbol).value is None and not _QUOTE.search(code):
        return False
    return len(code) <= _MAX_LENGTH and (b"(" not in code or b"/" in code)


@memoised
def _constants(graph: Graph, file: SourceFile) -> Mapping[int, list[Text]]:
    dialect = file.language.dialect(file.path.rpartition("/")[2])
    return {} if dialect is None else file.language.constants(graph.source(file), dialect)
