"""All that a diff breaks, from each way of finding it."""

from pathlib import PurePosixPath

from graphd.facts.definitions import OPTIONAL, PROTOTYPE, STRUCTURAL, SUPPLIED
from graphd.graph import Graph
from graphd.graph.dependents import Dependent, makers
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.classes import broken_classes, broken_extensions
from graphd.queries.breaks.deleted import Deleted
from graphd.queries.breaks.demands import broken_demands
from graphd.queries.breaks.doubted_names import doubts_of
from graphd.queries.breaks.files import users_of_lost_files
from graphd.queries.breaks.found import Break, Breakage
from graphd.queries.breaks.mentioned import strays_of_lost, strays_of_resigned
from graphd.queries.breaks.operations import broken_operations
from graphd.queries.breaks.redirected import redirected_uses
from graphd.queries.breaks.retyped import uses_of_retyped
from graphd.queries.breaks.stranded import stranded_imports
from graphd.queries.breaks.ties import untied_by
from graphd.queries.breaks.unresolved import probable_misfits, probable_uses_of_deleted
from graphd.queries.breaks.uses import broken_uses
from graphd.queries.breaks.versions import Versions
from graphd.queries.breaks.withdrawn import withdrawn_by
from graphd.queries.diff_symbols import DiffSymbols


def breakage_of(graph: Graph, changed: DiffSymbols) -> Breakage:
    versions = Versions(graph, changed.files)
    doubts = doubts_of(versions, changed.sides)
    deleted = Deleted(graph, changed.gone)
    resolved = [*broken_uses(versions, doubts), *broken_classes(versions, doubts), *deleted.uses_of_gone_files()]
    resolved += deleted.imports_under_a_condition()
    resolved += deleted.uses_on_a_librarys_values()
    resolved += [
        entry for file in changed.files if file.previous_path for entry in stranded_imports(versions, file.path)
    ]
    resolved += broken_operations(versions, doubts)
    resolved += broken_demands(versions, doubts)
    resolved += broken_extensions(versions, doubts)
    untied = untied_by(versions, changed)
    unfiled = users_of_lost_files(graph, changed)
    found = [*resolved, *probable_uses_of_deleted(graph, deleted), *untied.breaks, *unfiled.breaks]
    lost_names = [change.before[0] for change in doubts.redeclared if not change.after]
    without_an_id = [name for name in lost_names if name.kind in ("alias", "namespace")]
    translated = _translated(changed)
    lost = [symbol for symbol in (*changed.gone, *without_an_id) if symbol.path not in translated]
    strays = list(strays_of_lost(versions, lost))
    resigned = {symbol: older for symbol in _resigned(versions, changed) if (older := versions.earlier(symbol))}
    found += probable_misfits(versions, resigned)
    for symbol, earlier in resigned.items():
        graph.checkpoint()
        found += uses_of_retyped(versions, earlier, symbol)
        strays += strays_of_resigned(versions, earlier, symbol)

    replaced = translated | _given_way_to_packages(changed, found)
    found = [_as_checked(graph, entry, replaced) for entry in found]
    broken = _in_order([entry for entry in found if entry.fault.is_sure])
    broken_lines = {(entry.holder.path, entry.line) for entry in broken}
    steps = [
        *deleted.dependents(),
        *untied.steps,
        *unfiled.steps,
        *redirected_uses(versions, doubts.redeclared),
        *(_step(graph, entry) for entry in resolved if entry.edge != "imports"),
        *(maker for symbol in changed.remade for maker in makers(graph, symbol, _asks_for_more(versions, symbol))),
    ]
    judged_lines = {(entry.holder.path, entry.line) for entry in found}
    one_for_each_line = {(stray.hit.path, stray.hit.line): stray for stray in strays}
    breakage = Breakage(
        strays=[stray for line, stray in one_for_each_line.items() if line not in judged_lines],
        deleted=deleted.symbols,
        withdrawn=withdrawn_by(versions, changed, {step.via.id for step in steps}),
        broken=broken,
        suspects=_in_order([entry for entry in found if (entry.holder.path, entry.line) not in broken_lines]),
        importers=deleted.importers() | {entry.holder.path for entry in resolved if entry.edge == "imports"},
        possible=[(symbol.name, site) for symbol, site in deleted.possible()],
    )
    for step in steps:
        breakage.first_steps.setdefault(step.symbol, step)
    return breakage


def _resigned(versions: Versions, changed: DiffSymbols) -> list[Symbol]:
    """A prototype is left out where its definition, which has the same users, is among them."""
    later = (versions.later(change.symbol) for change in changed.changes if change.signature_changed)
    found = dict.fromkeys(symbol for symbol in later if symbol is not None)

    def is_covered(symbol: Symbol) -> bool:
        variants = symbol.file.language.layout.variants(versions.now, symbol, symbol.path)
        return any(variant in found and not variant.flags & PROTOTYPE for variant in variants)

    return [symbol for symbol in found if not (symbol.flags & PROTOTYPE and is_covered(symbol))]


def _asks_for_more(versions: Versions, symbol: Symbol) -> bool:
    """Whether a structural type requires more fields, so that any value that is used as one may fall short."""

    def required(side: Symbol) -> int:
        return sum(not field.flags & OPTIONAL for field in side.members_flagged(SUPPLIED))

    earlier = versions.earlier(symbol) if symbol.flags & STRUCTURAL else None
    return earlier is not None and required(symbol) > required(earlier)


def _translated(changed: DiffSymbols) -> set[str]:
    """The files that have given way to one of the same name in a language that is compiled with theirs."""
    written = {PurePosixPath(file.path).name for file in changed.files if file.kind != "deleted"}
    gone = (before for before, after in changed.sides if before is not None and after is None)
    return {
        file.path
        for file in gone
        if any(PurePosixPath(file.path).stem + suffix in written for suffix in file.language.syntax.compiled_with)
    }


def _given_way_to_packages(changed: DiffSymbols, found: list[Break]) -> set[str]:
    """The files, such as vendored copies, whose names now lead into a dependency that the diff adds."""
    bumps = changed.bumps
    added = (package for bump, package in zip(bumps.changes, bumps.packages, strict=True) if bump.change == "added")
    sites = {(site.holder.path, site.line, site.name) for package in added for site in package.usage.sites}
    lost = (entry for entry in found if entry.fault.reason == "deleted")
    return {entry.fault.target.path for entry in lost if (entry.holder.path, entry.line, entry.name) in sites}


def _as_checked(graph: Graph, entry: Break, replaced: set[str]) -> Break:
    file, fault = entry.holder.file, entry.fault
    if fault.target.path in replaced:
        return entry._replace(fault=fault._replace(is_sure=False))
    is_unchecked = semantics_of(file).rules.is_unchecked
    if fault.is_sure and is_unchecked is not None and is_unchecked(graph, file, entry.line, entry.column, fault):
        return entry._replace(fault=fault._replace(is_sure=False))
    return entry


def _step(graph: Graph, entry: Break) -> Dependent:
    offset = entry.line - graph.position(entry.holder).start_line
    edge = "references" if entry.edge == "calls" and entry.fault.target.kind == "field" else entry.edge
    return Dependent(entry.holder, edge, offset, entry.fault.target)


def _in_order(entries: list[Break]) -> list[Break]:
    """One for each line and target."""
    entries.sort(
        key=lambda entry: (entry.holder.path, entry.line, entry.column, entry.fault.target.id, entry.fault.detail)
    )
    first_of_each: dict[tuple[str, int, str], Break] = {}
    for entry in entries:
        first_of_each.setdefault((entry.holder.path, entry.line, entry.fault.target.id), entry)
    return list(first_of_each.values())
