"""Operators, loops and the like whose operand has lost the method that they run."""

from collections.abc import Iterator
from typing import NamedTuple

from graphd.facts.definitions import SELECTIVE
from graphd.facts.expressions import Lookup
from graphd.facts.keys import USES
from graphd.facts.sites import Use
from graphd.graph import Graph, links
from graphd.graph.resolve.operations import Outcome
from graphd.graph.resolve.rules import Fault, Occurrence
from graphd.graph.resolve.semantics import operations_of, semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Found
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.breaks.doubts import ANY_ROLE, Doubts
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions


class _Applied(NamedTuple):
    """One use of an operation, in one version of the code."""

    graph: Graph
    file: SourceFile
    target: Lookup
    outcomes: list[Outcome]

    def run(self) -> list[Symbol]:
        places = (step.place for outcome in self.outcomes for step in outcome.steps)
        return [symbol for place in places if isinstance(place, Found) for symbol in place.symbols]

    def misfit(self) -> Fault | None:
        misfit = semantics_of(self.file).operations.misfit
        faults = (Fault("signature", own.owner, misfit(self.graph, own)) for own in self.run())
        return next((fault for fault in faults if fault.detail), None)

    def unseen_sources(self, holder: Symbol) -> int:
        places = [step.place for outcome in self.outcomes for step in outcome.steps]
        use = Occurrence(self.file, self.outcomes[0].steps[0].method, self.target, holder, "call", None, places)
        return semantics_of(self.file).rules.absence.unseen_sources(self.graph, use).total()


def broken_operations(versions: Versions, doubts: Doubts) -> Iterator[Break]:
    graph = versions.now
    for name, family in _operations_in_doubt(graph, doubts):
        for path in graph.holding(USES, name, family):
            graph.checkpoint()
            for use, now in _on_our_types(graph, path, name):
                holder = now.file.symbols[use.sites.places()[0][0]]
                if (fault := _fault(versions, now, holder)) is None:
                    continue
                for site in use.sites.unpack():
                    holder = now.file.symbols[site.holder].owner
                    here = fault._replace(is_sure=fault.is_sure and site.role != "probe")
                    yield Break(here, holder, now.target.name, graph.line(holder, site.offset), site.column, use.edge)


def _operations_in_doubt(graph: Graph, doubts: Doubts) -> list[tuple[str, str]]:
    """Each by its indexed name and its family of languages."""
    languages = dict.fromkeys(change.either.file.language for change in doubts.redeclared)
    concerning = {language.family: operations_of(language).concerning for language in languages}
    changed = (doubt for doubt, roles in doubts.names.items() if roles == ANY_ROLE and doubt.family in concerning)
    names = ((name, doubt.family) for doubt in changed for name in concerning[doubt.family].get(doubt.name, ()))
    return list(dict.fromkeys(names))


def _on_our_types(graph: Graph, path: str, name: str) -> Iterator[tuple[Use, _Applied]]:
    """The links are remembered, and rule out nearly every use."""
    found = links.in_file(graph, path, name)
    uses = graph.uses(found[0].file, name) if found else []
    for position in dict.fromkeys(link.position for link in found):
        if isinstance(target := uses[position].target, Lookup):
            yield uses[position], _apply(graph, found[0].file, target)


def _apply(graph: Graph, file: SourceFile, target: Lookup) -> _Applied:
    return _Applied(graph, file, target, semantics_of(file).operations.outcomes(graph, file, target))


def _fault(versions: Versions, now: _Applied, holder: Symbol) -> Fault | None:
    refused = [outcome for outcome in now.outcomes if outcome.is_refused]
    misfit, chosen = now.misfit(), [own for own in now.run() if own.flags & SELECTIVE]
    if not (refused or misfit or chosen):
        return None
    earlier = versions.earlier_expression(now.file, now.target)
    assert isinstance(earlier, Lookup)
    before = _apply(versions.before, versions.older_file(now.file), earlier)
    if not before.outcomes or sum(outcome.is_refused for outcome in before.outcomes) >= len(refused) > 0:
        return None
    if refused:
        return _refusal(versions, now, before, refused[0], holder)
    if misfit is not None:
        return None if before.misfit() else misfit
    # Where the other operand's type does not tell which of several is run, it may be the one that has gone.
    candidates = [own for own in before.run() if own.flags & SELECTIVE]
    if len(candidates) > max(len(chosen), 1):
        detail = f"`{now.target.name}` may need a `{candidates[0].dotted_name}` that no longer exists."
        return Fault("deleted", candidates[0].owner, detail, is_sure=False)
    return None


def _refusal(versions: Versions, now: _Applied, before: _Applied, refused: Outcome, holder: Symbol) -> Fault | None:
    graph, operation = versions.now, now.target.name
    absent = [(step.method, step.place) for step in refused.steps if isinstance(step.place, Absent)]
    methods = [method for method, _ in absent]
    owners = list(dict.fromkeys(owner for _, place in absent for owner in classes_behind(graph, place.receiver)))
    had = [own for own in before.run() if own.name in methods and not own.file.is_library]
    if not (had or owners):
        return None
    is_surely_refused = semantics_of(now.file).operations.is_surely_refused
    is_sure = all(outcome.is_refused for outcome in now.outcomes)
    is_sure = is_sure and all(is_surely_refused(graph, operation, owner, methods) for owner in owners)
    is_sure = is_sure and now.unseen_sources(holder) <= before.unseen_sources(versions.earlier_scope(holder))
    if had and versions.later(had[0]) is None:
        detail = f"`{operation}` needs `{had[0].dotted_name}`, which no longer exists."
        return Fault("deleted", had[0].owner, detail, is_sure)
    lacking = owners[0] if owners else had[0].owner
    return Fault(
        "unimplemented", lacking, f"`{lacking.dotted_name}` no longer has what `{operation}` needs here.", is_sure
    )
