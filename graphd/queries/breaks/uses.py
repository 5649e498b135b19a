"""The uses that are at fault now, and were not before the diff."""

from collections.abc import Iterator
from typing import NamedTuple

from graphd.facts.expressions import Call, Expr, Lookup
from graphd.facts.keys import USES
from graphd.facts.sites import UNNAMED, Role, Site, Use
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import ClassObject, Found, Function, Instance, ModuleValue, Places, Signature
from graphd.graph.symbols import SourceFile
from graphd.queries.breaks import lost
from graphd.queries.breaks.doubts import Doubt, Doubts
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions

_NAMELESS = (Instance, ClassObject, Function, Signature)


class _Finding(NamedTuple):
    """A site that is wrong as the code stands."""

    use: Occurrence
    site: Site
    edge: str
    rule: UseRule | None = None
    """None if its name leads nowhere."""
    fault: Fault | None = None


class _Checked(NamedTuple):
    findings: list[_Finding]
    aliases: list[str]
    """The further names that the file gives to what it uses by this one."""


def broken_uses(versions: Versions, doubts: Doubts) -> Iterator[Break]:
    graph = versions.now
    waiting = list(doubts.names.items())
    seen = set(waiting)
    for doubt, roles in waiting:
        for path in [doubt.path] if doubt.path else graph.holding(USES, doubt.name, doubt.family):
            graph.checkpoint()
            checked = _check(graph, path, doubt.name, roles)
            fresh = [(Doubt(alias, doubt.family), roles) for alias in checked.aliases]
            waiting += [entry for entry in fresh if entry not in seen]
            seen.update(fresh)
            for finding in checked.findings:
                if (fault := _if_new(versions, finding)) is not None:
                    holder = finding.use.holder.owner
                    line = graph.line(holder, finding.site.offset)
                    yield Break(fault, holder, doubt.name, line, finding.site.column, finding.edge)


@memoised
def _check(graph: Graph, path: str, name: str, roles: frozenset[Role]) -> _Checked:
    checked = _Checked([], [])
    if (file := graph.file(path)) is None:
        return checked
    for use in graph.uses(file, name):
        if use.alias:
            checked.aliases.extend(
                file.language.layout.import_names(graph, path) if use.alias == UNNAMED else [use.alias]
            )
        if sites := [site for site in use.sites.unpack() if site.role in roles]:
            checked.findings.extend(_findings(graph, file, name, use, sites))
    return checked


def _findings(graph: Graph, file: SourceFile, name: str, use: Use, sites: list[Site]) -> Iterator[_Finding]:
    places = _places(graph, file, use.target)
    is_missing = lost.is_missing(places)
    rules = [rule for rule in semantics_of(file).rules.uses if _can_judge(rule, use.target, places)]
    for site in sites if is_missing or rules else ():
        occurrence = Occurrence(file, name, use.target, file.symbols[site.holder], site.role, site.shape, places)
        if is_missing:
            yield _Finding(occurrence, site, use.edge)
        for rule in rules:
            if site.role in rule.roles and (fault := rule.check(graph, occurrence)) is not None:
                yield _Finding(occurrence, site, use.edge, rule, fault)


def _if_new(versions: Versions, finding: _Finding) -> Fault | None:
    use, earlier = finding.use, _as_before(versions, finding.use)
    if finding.rule is None or finding.fault is None:
        return lost.fault_of(versions, use, earlier)
    if not _can_judge(finding.rule, earlier.expression, earlier.places):
        return None
    earlier_fault = finding.rule.check(versions.before, earlier)
    if (is_borne_out := finding.rule.is_borne_out(versions.before, earlier)) is None:
        return None
    if finding.fault.only_if_unedited and not versions.has_same_text(use.holder.owner):
        return finding.fault._replace(is_sure=False) if earlier_fault is None else None
    fault = finding.fault
    if not is_borne_out:
        fault = fault._replace(is_sure=False)
    if earlier_fault is None:
        return fault
    # Code that was brought halfway to the new declaration fits neither version, in two different ways.
    is_halfway = earlier_fault.detail != finding.fault.detail and not versions.has_same_text(use.holder.owner)
    return fault if is_halfway and finding.rule.tells_halfway else None


def _as_before(versions: Versions, use: Occurrence) -> Occurrence:
    """The present code, among the declarations that it had before."""
    file, expression = versions.older_file(use.file), versions.earlier_expression(use.file, use.expression)
    places = _places(versions.before, file, expression)
    return use._replace(file=file, expression=expression, holder=versions.earlier_scope(use.holder), places=places)


def _places(graph: Graph, file: SourceFile, expression: Expr) -> Places:
    return tuple(locate(graph, file, expression.callee if isinstance(expression, Call) else expression))


def _can_judge(rule: UseRule, expression: Expr, places: Places) -> bool:
    if rule.judges_modules and any(isinstance(place, ModuleValue) and not place.module.is_library for place in places):
        return True
    if isinstance(expression, Lookup) and any(isinstance(place, _NAMELESS) for place in places):
        return (
            True  # it leads to the type of a literal or of a match, or to what a local holds, which has no name there
        )
    return any(isinstance(place, Found) and not place.symbols[0].file.is_library for place in places)
