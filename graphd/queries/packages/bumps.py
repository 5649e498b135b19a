"""The dependencies that a diff adds, removes or asks for in another version."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from graphd.facts.diff import ChangedFile
from graphd.facts.packed import PackedFacts
from graphd.facts.requirements import Requirement, Requirements
from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.protocol.methods.impact import ChangedSymbol, Origin
from graphd.queries.packages.declared import Declaration, Manifest, line_of, manifest_at, package_symbol
from graphd.queries.packages.users import Sought, UsedPackage, usages_of
from graphd.queries.records import record_of


class Bump(NamedTuple):
    symbol: Symbol
    declaration: Declaration
    before: list[Requirement]
    after: list[Requirement]

    @property
    def change(self) -> Literal["added", "modified", "deleted"]:
        if not self.before:
            return "added"
        return "modified" if self.after else "deleted"

    def record(self, graph: Graph) -> ChangedSymbol:
        origin: Origin = {}
        return {
            **record_of(graph, self.symbol),
            "change": self.change,
            "signature_changed": False,
            "signature": _first_not_in(self.after, self.before),
            "previous_signature": _first_not_in(self.before, self.after),
            **origin,
        }


@dataclass
class Bumps:
    changes: list[Bump] = field(default_factory=list)
    packages: list[UsedPackage] = field(default_factory=list)
    understood: set[str] = field(default_factory=set)
    """The manifests in which nothing has changed but dependencies with known users."""


def bumps_in(graph: Graph, diff: Sequence[ChangedFile]) -> Bumps:
    bumps = Bumps()
    for file in diff:
        if file.before is not None and (manifest := manifest_at(graph, file.path)) is not None:
            graph.checkpoint()
            _compare(graph, manifest, file, bumps)
    declarations = [bump.declaration for bump in bumps.changes]
    usages = usages_of(graph, [Sought(found.manifest.language, found.name, found) for found in declarations])
    for bump, usage in zip(bumps.changes, usages, strict=True):
        bumps.packages.append(UsedPackage(bump.symbol, usage))
        if not usage.files:
            bumps.understood.discard(bump.symbol.path)
    return bumps


def _compare(graph: Graph, manifest: Manifest, file: ChangedFile, bumps: Bumps) -> None:
    old_text = _text_of(file.before)
    new_text = _text_of(file.after)
    if file.on_disk:
        new_text = graph.text(file.path) if graph.has_text(file.path) else None
    before = None if old_text is None else manifest.read(old_text)
    after = None if new_text is None else manifest.read(new_text)
    if file.kind == "deleted" and after is None:
        after = Requirements([], rest=None)
    if before is None or after is None:
        return
    if before.rest == after.rest and file.kind == "modified":
        bumps.understood.add(file.path)
    old, new = _by_name(manifest, before), _by_name(manifest, after)
    for key in sorted({*old, *new}):
        was, now = old.get(key, []), new.get(key, [])
        if {(found.section, found.wanted) for found in was} != {(found.section, found.wanted) for found in now}:
            name = (now or was)[0].name
            line = line_of((new_text if now else old_text) or b"", name)
            symbol = package_symbol(name, manifest.language, file.path, line)
            bumps.changes.append(Bump(symbol, Declaration(manifest, name), was, now))


def _text_of(facts: PackedFacts | None) -> bytes | None:
    return facts.source() if facts is not None and facts.text else None


def _by_name(manifest: Manifest, requirements: Requirements) -> dict[str, list[Requirement]]:
    found: dict[str, list[Requirement]] = {}
    for requirement in requirements.listed:
        found.setdefault(manifest.rules.normalised(requirement.name), []).append(requirement)
    return found


def _first_not_in(requirements: list[Requirement], others: list[Requirement]) -> str:
    return next((f"{found.name} {found.wanted}".strip() for found in requirements if found not in others), "")
