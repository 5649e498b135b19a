"""From what a user typed to symbols."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Final

from graphd.facts.definitions import PROTOTYPE, UNREACHABLE
from graphd.facts.keys import DECLARES
from graphd.facts.language import LIBRARY_ROOT
from graphd.graph import Graph
from graphd.graph.conventions import conventions
from graphd.graph.dependents import dependents
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.set_up import is_set_up
from graphd.graph.symbols import Symbol
from graphd.protocol.records import Unresolved

MAX_CANDIDATES: Final = 20


def resolve_ids(graph: Graph, ids: Iterable[str]) -> tuple[list[Symbol], list[Unresolved]]:
    """The symbols that the ids name, and an entry with candidates for each id that names none."""
    symbols: dict[Symbol, None] = {}
    unresolved: list[Unresolved] = []
    for text in dict.fromkeys(ids):
        found, candidates = _resolve(graph, text)
        symbols.update(dict.fromkeys(found))
        if not found:
            unresolved.append(
                {"id": text, "candidates": list(dict.fromkeys(symbol.id for symbol in candidates))[:MAX_CANDIDATES]}
            )
    return list(symbols), unresolved


def symbols_in(graph: Graph, path: str) -> list[Symbol]:
    file = None if path.startswith(LIBRARY_ROOT) else graph.body(path)
    return [] if file is None else file.named_symbols()


def is_tied(graph: Graph, resource: Symbol) -> bool:
    """Whether code is known to use a file that is no code."""
    return bool(dependents(graph, resource)) or is_set_up(graph, resource)


def symbols_named(graph: Graph, name: str) -> list[Symbol]:
    files = [graph.body(path) for path in graph.holding(DECLARES, name)]
    return [symbol for file in files if file is not None for symbol in file.named(name) if symbol.owner is symbol]


def named_by_their_files(graph: Graph, name: str) -> list[Symbol]:
    """The exports with no name of their own, such as components, in the files with this name before their suffix."""
    suffixes = (suffix for language in graph.languages for suffix in language.syntax.suffixes)
    files = (graph.body(path) for suffix in suffixes for path in graph.manifests(name + suffix))
    exports = (own for file in files if file for own in file.named(semantics_of(file).vocabulary.anonymous_export))
    return [symbol for symbol in exports if symbol.index and not symbol.parent_index]


def _resolve(graph: Graph, text: str) -> tuple[list[Symbol], list[Symbol]]:
    text = text.removeprefix("./")
    # To say that nothing depends on a file that is no code would claim too much.
    if (whole_file := symbols_in(graph, text)) and (
        not whole_file[0].file.is_resource or is_tied(graph, whole_file[0])
    ):
        return whole_file, []
    if labelled := [target.symbol for one in conventions() for target in one.named(graph, text)]:
        return labelled, []
    if alike := [target.symbol for one in conventions() for target in one.matching(graph, text)]:
        return [], alike
    path, separator, dotted = text.partition("::")
    if not separator:
        path, dotted = "", text
    name = dotted.rpartition(".")[2]
    in_file = symbols_in(graph, path)[1:] if path else []
    if exact := [symbol for symbol in in_file if dotted.endswith(symbol.name) and symbol.dotted_name == dotted]:
        return exact, []
    like_named = symbols_named(graph, name)
    matching = [symbol for symbol in like_named if f".{symbol.dotted_name}".endswith(f".{dotted}")]
    declared = [symbol for symbol in matching if not _is_a_title(symbol)]
    matching = declared or named_by_their_files(graph, dotted) or matching
    if len({symbol.id for symbol in matching}) > 1:  # a function is more often meant than a field of its name
        matching = [symbol for symbol in matching if symbol.kind != "field"] or matching
        matching = [symbol for symbol in matching if not _has_a_definition(graph, symbol)] or matching
    if not path and len({symbol.id for symbol in matching}) == 1:
        return matching, []

    ours = _letter_pairs(dotted)

    def distance(symbol: Symbol) -> tuple[object, ...]:
        theirs = _letter_pairs(symbol.dotted_name)
        likeness = len(ours & theirs) / len(ours | theirs)
        return symbol.name != name, symbol.path != path, -likeness, symbol.file.is_test_code, symbol.id

    return [], sorted({*in_file, *like_named, *matching}, key=distance)


def _has_a_definition(graph: Graph, symbol: Symbol) -> bool:
    """Of a prototype. The two are one thing, so a name that fits both is not ambiguous."""
    variants = symbol.file.language.layout.variants(graph, symbol, symbol.path) if symbol.flags & PROTOTYPE else ()
    return any(not variant.flags & PROTOTYPE for variant in variants)


def _letter_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(f" {text.casefold()} "))


def _is_a_title(symbol: Symbol) -> bool:
    """A block of tests is often titled after what it tests, but no name finds it."""
    return symbol.file.may_hold_tests and symbol.flags & UNREACHABLE == UNREACHABLE
