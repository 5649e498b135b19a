"""From ids, of which some may be `package:NAME`, to symbols and dependencies."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from graphd.graph import Graph
from graphd.graph.symbols import Symbol
from graphd.protocol.records import PACKAGE_PREFIX, Unresolved, is_package_id
from graphd.queries.ids import resolve_ids
from graphd.queries.packages.declared import declarations_of, line_of, listed_in, manifests_for, package_symbol
from graphd.queries.packages.users import Sought, Usage, UsedPackage, usages_of


class Asked(NamedTuple):
    symbols: list[Symbol]
    packages: list[UsedPackage]
    unresolved: list[Unresolved]
    """A package with no known user is here, as that never shows that it has none."""


def resolve_with_packages(graph: Graph, ids: Sequence[str]) -> Asked:
    symbols, unresolved = resolve_ids(graph, [text for text in ids if not is_package_id(text)])
    asked = Asked(symbols, [], unresolved)
    for text in dict.fromkeys(filter(is_package_id, ids)):
        _add_package(graph, text.removeprefix(PACKAGE_PREFIX), asked)
    return asked


def _add_package(graph: Graph, name: str, asked: Asked) -> None:
    declarations = declarations_of(graph, name) if name else []
    # Code outside a manifest's folder may use its package too, and so may code that no manifest describes.
    spellings = [(found.manifest.language, found.name) for found in declarations]
    spellings = spellings or [(language, name) for language in graph.languages if name]
    usage = Usage()
    for found in usages_of(graph, [Sought(language, own) for language, own in dict.fromkeys(spellings)]):
        usage.sites += found.sites
        usage.files |= found.files
    if not usage.files:
        asked.unresolved.append(_unused(name, declarations[0].manifest.path) if declarations else _unknown(graph, name))
    elif declarations:
        manifest, spelled = min(declarations, key=lambda found: found.manifest.path.count("/"))
        line = line_of(graph.text(manifest.path), spelled)
        asked.packages.append(UsedPackage(package_symbol(name, manifest.language, manifest.path, line), usage))
    else:
        first = min(usage.files, key=lambda file: file.path)
        asked.packages.append(UsedPackage(package_symbol(name, first.language, first.path, 1), usage))


def _unused(name: str, manifest: str) -> Unresolved:
    reason = f"{manifest} lists it, but no import of it was found: it may be a tool, or be imported by another name"
    return {"id": PACKAGE_PREFIX + name, "candidates": [], "reason": reason}


def _unknown(graph: Graph, name: str) -> Unresolved:
    listed = {found.name for manifest in manifests_for(graph, name) for found in listed_in(graph, manifest.path)}
    candidates = [PACKAGE_PREFIX + other for other in get_close_matches(name, sorted(listed))]
    reason = "no manifest that could be read lists it, and no import of it was found"
    return {"id": PACKAGE_PREFIX + name, "candidates": candidates, "reason": reason}
