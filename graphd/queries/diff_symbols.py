"""A diff in terms of symbols."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from graphd.facts.diff import ChangedFile
from graphd.facts.packed import PackedFacts
from graphd.freshness.paths import name_of
from graphd.graph import Graph
from graphd.graph.comparison import SymbolChange, compare, identity
from graphd.graph.resources import is_a_sample, may_be_data
from graphd.graph.set_up import differ_in_settings
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.ids import is_tied, symbols_in
from graphd.queries.packages.bumps import Bumps, bumps_in
from graphd.queries.packages.declared import manifest_at


@dataclass
class DiffSymbols:
    files: Sequence[ChangedFile]
    changes: list[SymbolChange] = field(default_factory=list)
    sides: list[tuple[SourceFile | None, SourceFile | None]] = field(default_factory=list)
    """Each source file before and after."""
    present: list[Symbol] = field(default_factory=list)
    """The changed symbols as the graph holds them, but for those in `remade`."""
    remade: list[Symbol] = field(default_factory=list)
    """The classes that have changed only in how their instances are made."""
    gone: list[Symbol] = field(default_factory=list)
    """Definitions from the diff's own sides that the graph does not hold."""
    lost_files: dict[Symbol, str | None] = field(default_factory=dict)
    """Stand-ins for the files that were no code and are gone, each with where it has moved to."""
    unindexed: set[str] = field(default_factory=set)
    bumps: Bumps = field(default_factory=Bumps)


def read_diff(graph: Graph, diff: Sequence[ChangedFile]) -> DiffSymbols:
    found = DiffSymbols(diff, bumps=bumps_in(graph, diff))
    for file in diff:
        graph.checkpoint()
        older = file.previous_path or file.path
        if file.kind in ("deleted", "renamed") and not _is_source(graph, older) and graph.file(older) is None:
            found.lost_files[graph.stand_in(older)] = file.path if file.previous_path else None
        if not graph.is_read_by_a_language(file.path) and _note_resource(graph, file, found):
            continue
        before = _side(graph, file.previous_path or file.path, file.before)
        after = graph.body(file.path) if file.on_disk else _side(graph, file.path, file.after)
        after = None if after is not None and after.is_resource else after
        own_paths = {file.path, file.previous_path or file.path}
        is_no_code = any(side is not None and side.is_manifest for side in (before, after))
        is_no_code |= not any(map(graph.is_read_by_a_language, own_paths))
        if not file.indexed or is_no_code or any(manifest_at(graph, path) for path in own_paths):
            found.unindexed |= own_paths - found.bumps.understood
            found.present += _used_stand_ins(graph, file, found)
            continue
        changes = compare(graph, before, after)
        found.changes += changes
        found.sides.append((before, after))
        found.present += _as_a_sample(graph, file.path, changes)
        paths = {change.symbol.path for change in changes}
        held = {identity(symbol): symbol for path in paths for symbol in symbols_in(graph, path)}
        for change in changes:
            if (symbol := held.get(identity(change.symbol))) is None:
                found.gone += change.symbol.definitions()
            else:
                (found.remade if change.only_construction else found.present).append(symbol)
    return found


def _note_resource(graph: Graph, file: ChangedFile, found: DiffSymbols) -> bool:
    """A file that is no code is a changed symbol if code is known to use it."""
    symbols = [] if file.kind == "deleted" or manifest_at(graph, file.path) else symbols_in(graph, file.path)
    if not symbols or graph.is_read_by_a_language(file.previous_path or file.path) or not is_tied(graph, symbols[0]):
        return False
    found.changes.append(SymbolChange("modified" if file.kind == "modified" else "added", symbols[0]))
    found.present += symbols
    return True


def _used_stand_ins(graph: Graph, file: ChangedFile, found: DiffSymbols) -> list[Symbol]:
    """A binary file or a manifest has no symbol, but its path may be enough to find some that use it."""
    if file.kind == "deleted" or _is_source(graph, file.path) or graph.definitions(file.path):
        return []
    is_compared = file.before is not None and manifest_at(graph, file.path)  # package by package
    if (is_compared or file.path in found.bumps.understood) and not is_a_sample(file.path):
        older = b"" if file.before is None else file.before.source()
        if not differ_in_settings(older, graph.text(file.path)):
            return []
    return [symbol] if is_tied(graph, symbol := graph.stand_in(file.path)) else []


def _as_a_sample(graph: Graph, path: str, changes: list[SymbolChange]) -> list[Symbol]:
    """Code that reads a source file as data depends on all of its text."""
    if any(not change.symbol.index for change in changes) or (file := graph.file(path)) is None:
        return []
    return file.symbols[:1] if may_be_data(file) and is_tied(graph, file.symbols[0]) else []


def _is_source(graph: Graph, path: str) -> bool:
    return any(language.dialect(name_of(path)) is not None for language in graph.languages)


def _side(graph: Graph, path: str, facts: PackedFacts | None) -> SourceFile | None:
    return None if facts is None or not graph.is_read_by_a_language(path) else graph.temporary_file(path, facts)
