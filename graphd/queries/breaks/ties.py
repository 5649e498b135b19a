"""The requests and other look-ups by a string that a diff has left with nothing, or has led elsewhere."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from graphd.facts.expressions import Defined
from graphd.facts.resources import is_template
from graphd.facts.wires import Ask, Wire
from graphd.graph import Graph
from graphd.graph.conventions import Convention, Target, Tie, at_home, conventions, conventions_at, offers, ties_in
from graphd.graph.dependents import Dependent
from graphd.graph.resolve.rules import Fault
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.users import direct_links
from graphd.graph.wires import calls_kept_in, wires_in
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions
from graphd.queries.diff_symbols import DiffSymbols


@dataclass
class Untied:
    breaks: list[Break] = field(default_factory=list)
    steps: list[Dependent] = field(default_factory=list)
    """Also to the code that still finds its target, where the line that offers that has changed."""


def untied_by(versions: Versions, changed: DiffSymbols) -> Untied:
    graph, found = versions.now, Untied()
    doubted = _doubted(versions, changed)
    edited = _asking_otherwise(graph, changed)
    for convention in conventions():
        is_doubted = convention in doubted
        for file in convention.askers(graph) if is_doubted else edited.get(convention.kind, ()):
            if versions.is_added(file.path) or not convention.wires(graph, file):
                continue
            for now, before in _pairs(versions, convention, file, with_unedited=is_doubted):
                _compare(graph, convention, file, now, before, found)
                if convention.passes_arguments and now.targets and before:
                    _compare_arguments(versions, convention, file, now, before[0], found)
    return found


def _asking_otherwise(graph: Graph, changed: DiffSymbols) -> dict[str, list[SourceFile]]:
    """By kind, the files with a wire that is new, or with a new call of a wrapper of their own."""
    found: dict[str, list[SourceFile]] = {}
    for changed_file in changed.files:
        file, before = graph.body(changed_file.path), changed_file.before
        if file is None or before is None or not (before.wiring and graph.facts(file).wiring):
            continue
        older = graph.temporary_file(changed_file.previous_path or file.path, before)
        kinds = {kind for kind, *_ in _statements(graph, file) - _statements(graph, older)}
        if {call.digest for call in calls_kept_in(graph, file)} - {call.digest for call in calls_kept_in(graph, older)}:
            kinds.update(wire.kind for wire in wires_in(graph, file))
        for kind in kinds:
            found.setdefault(kind, []).append(file)
    return found


def _doubted(versions: Versions, changed: DiffSymbols) -> set[Convention]:
    """The conventions whose targets the diff may have changed. Resolving in the older graph is slow."""
    graph, found = versions.now, set[Convention]()
    for file in changed.files:
        if file.kind != "modified":
            found.update(*(_at_home(graph, path) for path in (file.path, file.previous_path) if path))
    kinds: set[str] = set()
    templates = [
        (graph.temporary_file(file.path, file.before), graph.body(file.path))
        for file in changed.files
        if file.before and is_template(file.path) and not graph.is_read_by_a_language(file.path)
    ]
    for before, after in (*changed.sides, *templates):
        older, newer = (_statements(graph, side) for side in (before, after))
        if before and after and at_home(after.path) and _names(before) != _names(after):
            found.update(_at_home(graph, after.path))
        is_moved = before is not None and after is not None and before.path != after.path
        kinds |= {kind for kind, *_ in (older if is_moved else older ^ newer)}
    found.update(*(_at_home(graph, symbol.path) for symbol in changed.gone))
    offered = (one for symbol in changed.present if offers(symbol.file) for one in conventions_at(graph, symbol, ()))
    found.update(one for one in offered if one.passes_arguments and one.edge == "calls")
    constants = [symbol for symbol in changed.present if symbol.kind in ("variable", "field")]
    spelled = {wire.kind for file in _files_using(graph, constants) for wire in wires_in(graph, file)}
    kinds |= spelled
    return found | {one for one in conventions() if one.kind in spelled or not kinds.isdisjoint(one.offered_by)}


def _at_home(graph: Graph, path: str) -> list[Convention]:
    return [one for one in at_home(path) if one.is_a_home(graph, path)]


def _names(file: SourceFile) -> set[tuple[str, int]]:
    """Those at the top, with whether they are exported. A file's path may give them a meaning."""
    return {(symbol.name, symbol.flags) for symbol in file.symbols if symbol.parent is file.symbols[0]}


def _statements(graph: Graph, file: SourceFile | None) -> set[tuple[str, int, str]]:
    """Of each wire its kind, its digest and the name of what it stands on, after which a route may be named."""
    if file is None:
        return set()

    def marked(wire: Wire) -> str:
        return file.symbols[wire.subject.index].name if isinstance(wire.subject, Defined) else ""

    return {(wire.kind, wire.digest, marked(wire)) for wire in wires_in(graph, file)}


def _files_using(graph: Graph, constants: list[Symbol]) -> set[SourceFile]:
    """Directly, or through the constants that are made from them. A prefix is a short string."""
    waiting = [symbol for symbol in constants if any(quote in graph.code_of(symbol) for quote in b"\"'`")]
    files, seen = {symbol.file for symbol in waiting}, set(waiting)
    for symbol in waiting:
        graph.checkpoint()
        for link in direct_links(graph, symbol):
            files.add(link.file)
            fresh = {one for holder in link.holders() for one in _made_from(graph, holder, symbol)} - seen
            seen |= fresh
            waiting += fresh
    return files


def _made_from(graph: Graph, holder: Symbol, constant: Symbol) -> list[Symbol]:
    """A class holds the code of its fields."""
    if not holder.is_class:
        return [holder.owner] if holder.kind == "variable" else []
    fields = (member for named in holder.members.values() for member in named if member.kind == "field")
    return [field for field in fields if constant.name.encode() in graph.code_of(field)]


def _pairs(
    versions: Versions, convention: Convention, file: SourceFile, with_unedited: bool
) -> Iterator[tuple[Tie, Sequence[Target]]]:
    """Each wire with what it found before. One that is new is paired with the one that it has taken the place of."""
    graph = versions.now
    ties = ties_in(graph, convention, file)
    if not (with_unedited or any(not tie.targets for tie in ties)):
        return
    older_file = versions.older_file(file)
    older = convention.wires(versions.before, older_file)

    def identity(side: SourceFile, wire: Wire) -> tuple[str, int]:
        return side.symbols[wire.holder].owner.dotted_name, wire.digest

    now = {identity(file, tie.wire) for tie in ties}
    kept: dict[tuple[str, int], list[Wire]] = {}
    dropped: dict[str, list[Wire]] = {}
    for wire in older:
        key = identity(older_file, wire)
        (kept.setdefault(key, []) if key in now else dropped.setdefault(key[0], [])).append(wire)
    new: dict[str, list[Wire]] = {}
    for tie in ties:
        if (key := identity(file, tie.wire)) not in kept:
            new.setdefault(key[0], []).append(tie.wire)
    for tie in ties:
        key = identity(file, tie.wire)
        if key in kept:
            twins = [kept[key].pop(0)] if with_unedited and kept[key] else []
        elif tie.targets:
            twins = []
        elif len(replaced := dropped.get(key[0], [])) == len(new[key[0]]):
            twins = [replaced[new[key[0]].index(tie.wire)]]
        else:
            twins = replaced if len(replaced) == 1 else []
        for twin in twins:
            yield tie, convention.resolve(versions.before, older_file, twin)


def _compare(
    graph: Graph, convention: Convention, file: SourceFile, now: Tie, before: Sequence[Target], found: Untied
) -> None:
    if not before:
        return
    wire, lost = now.wire, before[0]
    holder = file.symbols[wire.holder].owner
    fault = None
    if not now.targets:
        detail, is_sure = convention.lacks(graph, file, wire, lost)
        if detail and not (isinstance(wire.says, Ask) and wire.says.is_optional):
            fault = Fault("deleted", lost.symbol, detail, is_sure)
    elif not any(_is_alike(old, new) for old in before for new in now.targets):
        detail = f"This now gets to `{now.targets[0].label}`, and no longer to `{lost.label}`."
        fault = Fault("deleted", lost.symbol, detail, is_sure=False)
    elif {(old.symbol.id, old.digest) for old in before} == {(new.symbol.id, new.digest) for new in now.targets}:
        return
    if fault is not None:
        found.breaks.append(Break(fault, holder, "", wire.line, wire.column, convention.edge))
    offset = wire.line - graph.position(holder).start_line
    via = now.targets[0].symbol if fault is None and now.targets else lost.symbol
    found.steps.append(Dependent(holder, convention.edge, offset, via, not convention.runs_target(file)))


def _is_alike(old: Target, new: Target) -> bool:
    is_the_same = old.symbol.id == new.symbol.id and old.assumes == new.assumes and not old.is_shared
    return is_the_same or old.label == new.label


def _compare_arguments(
    versions: Versions, convention: Convention, file: SourceFile, now: Tie, before: Target, found: Untied
) -> None:
    wire, target = now.wire, now.targets[0]
    misfit = convention.misfit(versions.now, wire, target)
    if misfit and not convention.misfit(versions.before, wire, before):
        fault, holder = Fault("signature", target.symbol, *misfit), file.symbols[wire.holder].owner
        found.breaks.append(Break(fault, holder, "", wire.line, wire.column, convention.edge))
