"""Whether a class has the methods of the platform's commonest interfaces."""

from collections.abc import Iterator
from typing import Final

from graphd.facts.definitions import ABSTRACT, WRAPPED
from graphd.facts.expressions import FILE
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.rules import ClassRule, Fault, Flaw
from graphd.graph.resolve.values import Instance
from graphd.graph.symbols import Symbol
from graphd.languages.java.rules.certainty import has_unseen_superclass, imported_from
from graphd.languages.java.rules.exceptions import name_of
from graphd.strategies.rules.inheritance import flaw_at_class
from graphd.strategies.rules.wording import named

_REQUIRED: Final = {
    "AutoCloseable": ("close",),
    "Callable": ("call",),
    "Closeable": ("close",),
    "Comparable": ("compareTo",),
    "Comparator": ("compare",),
    "Consumer": ("accept",),
    "Function": ("apply",),
    "Iterable": ("iterator",),
    "Iterator": ("hasNext", "next"),
    "Predicate": ("test",),
    "Runnable": ("run",),
    "Supplier": ("get",),
}


class PlatformMethodsImplemented(ClassRule):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        ours = [base for base in lineage.of(graph, symbol).ancestors if not base.file.is_library]
        if symbol.flags & ABSTRACT or any(base.flags & WRAPPED for base in ours) or _extends_a_librarys(graph, symbol):
            return
        subject = "This class" if symbol.kind == "anonymous" else named(symbol)
        for interface in (name for base in ours for name in _platform_bases(graph, base)):
            for wanted in _REQUIRED.get(interface, ()):
                if not any(wanted in base.members for base in ours):
                    detail = f"{subject} does not implement `{interface}.{wanted}`."
                    yield flaw_at_class(graph, symbol, Fault("unimplemented", symbol.owner, detail))


def _extends_a_librarys(graph: Graph, symbol: Symbol) -> bool:
    bases = (base for base in lineage.of(graph, symbol).ancestors if base.file.is_library and base.kind == "class")
    return has_unseen_superclass(graph, symbol) or any(base.name != "Object" for base in bases)


def _platform_bases(graph: Graph, symbol: Symbol) -> Iterator[str]:
    """If it also lists any other interface of a library, that may have a default for the method."""
    bases = bases_of(graph, symbol)
    names = [name_of(base) for base in bases if not isinstance(base, Instance) or base.symbol.file.is_library]
    imports = (own for name in names for own in symbol.file.symbols[FILE].members.get(name, ()))
    are_all_known = {*names} <= {*_REQUIRED, "Object", "Cloneable", "Serializable"}
    if are_all_known and all(imported_from(graph, own).startswith("java.") for own in imports):
        yield from names
