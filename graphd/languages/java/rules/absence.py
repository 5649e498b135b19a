"""Whether a name that has lost its definition may come from a library instead."""

from collections import Counter

from graphd.facts.expressions import FILE, Call, Import, Name
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, modules
from graphd.graph.resolve.evaluation import bases_of
from graphd.graph.resolve.rules import Occurrence
from graphd.graph.resolve.values import Foreign, Instance
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.languages.java.layout import notes_from
from graphd.languages.java.names import AUXILIARY, OWN
from graphd.languages.java.rules.certainty import imported_from
from graphd.strategies.rules import UnlessSupplied
from graphd.strategies.rules.absence import receiver_classes


class UnlessNewlySupplied(UnlessSupplied):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        package = imported_from(graph, lost)
        taken_in = {graph.detail(wildcard).value for wildcard in use.file.symbols[FILE].members.get(WILDCARDS, ())}
        if package == "java.lang" or (package.startswith("java.") and Import(package) in taken_in):
            return None
        # Any but the platform's classes may now lie in the file's own package, generated or written in Kotlin.
        if not package.startswith(("java.", "javax.")):
            return super().is_rejected(graph, use, lost)
        own = notes_from(use.file.notes).package
        return taken_in <= {Import(own), Import(OWN + own), Import(AUXILIARY + own)}

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """The library's classes whose members are inherited or, for a bare name, imported."""
        written = use.expression.callee if isinstance(use.expression, Call) else use.expression
        if isinstance(written, Name):
            classes = [outer for outer in (use.holder, *use.holder.ancestors()) if outer.is_class]
            sources = list(modules.wildcard_sources(graph, use.file.symbols[FILE], 0))
        else:
            classes = receiver_classes(graph, use)
            sources = []
        ancestors = {ancestor for owner in classes for ancestor in lineage.of(graph, owner).ancestors}
        sources += [base for ancestor in ancestors for base in bases_of(graph, ancestor)]
        described = (source.symbol for source in sources if isinstance(source, Instance))
        names = {symbol.name for symbol in described if lineage.is_described_in_part(symbol)}
        return Counter(names | {source.name for source in sources if isinstance(source, Foreign)})
