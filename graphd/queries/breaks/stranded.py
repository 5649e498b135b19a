"""The relative imports that a file has taken along to another folder, where they lead nowhere."""

from collections.abc import Iterator

from graphd.facts.expressions import Import
from graphd.facts.rewriting import parts_of
from graphd.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.values import ModuleValue
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions


def stranded_imports(versions: Versions, path: str) -> Iterator[Break]:
    """`path` is where the file is now."""
    graph = versions.now
    if (file := graph.body(path)) is None:
        return
    uses = ((name, use) for name in graph.used_names(file) for use in graph.uses(file, name) if use.edge == "imports")
    for name, use in uses:
        module = next((part for part in parts_of(use.target) if isinstance(part, Import)), None)
        if module is None or not module.specifier.startswith(".") or _file_behind(graph, file, module):
            continue
        if (meant := _file_behind(versions.before, versions.older_file(file), module)) is None:
            continue
        for site in use.sites.unpack():
            detail = f"`{module.specifier}` does not lead to {meant.path} from this folder."
            fault, holder = Fault("deleted", meant, detail, site.role != "probe"), file.symbols[site.holder].owner
            yield Break(fault, holder, name, graph.line(holder, site.offset), site.column, use.edge)


def _file_behind(graph: Graph, importer: SourceFile, module: Import) -> Symbol | None:
    paths = (value.module.file for value in evaluate(graph, importer, module) if isinstance(value, ModuleValue))
    return next((top for path in paths if path for top in graph.definitions(path)[:1]), None)
