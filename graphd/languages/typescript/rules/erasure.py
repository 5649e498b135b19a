"""Whether something that is called has come through `import type` or `export type`, which leave no value."""

from graphd.facts.definitions import ERASED, EXPORT_ONLY, LOCAL
from graphd.facts.expressions import FILE, Expr, First, Member, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Found, ModuleValue
from graphd.graph.symbols import SourceFile, Symbol


class NotErased(UseRule):
    """A name that is only read may stand after `typeof`, which is allowed."""

    roles = frozenset({"call", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        meant = next((place.symbols[0] for place in use.places if isinstance(place, Found)), None)
        if meant is None or meant.parent_index:
            return None
        aliases = _aliases_behind(graph, use.file, use.expression)
        for alias in aliases:
            if alias.flags & ERASED:
                return Fault("hidden", meant, f"{alias.path} has `{alias.name}` only as a type.")
            further = _aliases_behind(graph, alias.file, graph.detail(alias).value)
            aliases += [other for other in further if other not in aliases]
        return None


def _aliases_behind(graph: Graph, file: SourceFile, name: Expr) -> list[Symbol]:
    """The import or the export that a name leads to first, unless something else has the name too."""
    name = name.options[0] if isinstance(name, First) else name
    found: list[Symbol] = []
    if isinstance(name, Name) and name.scope == FILE:
        found = [own for own in file.symbols[FILE].members.get(name.name, ()) if not own.flags & EXPORT_ONLY]
    elif isinstance(name, Member):
        paths = (value.module.file for value in evaluate(graph, file, name.base) if isinstance(value, ModuleValue))
        tops = (top for path in paths if path for top in graph.definitions(path)[:1])
        found = [own for top in tops for own in top.members.get(name.name, ()) if not own.flags & LOCAL]
    return found if len(found) == 1 and found[0].kind == "alias" else []
