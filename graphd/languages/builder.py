"""The builder with the interface that `Walker` has."""

from contextlib import AbstractContextManager

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.facts.sites import Edge
from graphd.languages import kit
from graphd.languages.kit import bounded as bounded
from graphd.languages.kit import builder

_USAGES = {"references": kit.READ, "imports": kit.IMPORT, "inherits": kit.INHERIT}


class FactsBuilder(builder.FactsBuilder):
    def use(
        self, name: str, target: Expr, kind: Edge, source: int, node: Node, arguments: int = -1, alias: str = ""
    ) -> None:
        call = kit.calling(max(arguments, 0), spreads=arguments < 0)
        usage = (
            call if kind == "calls" else _USAGES[kind] if arguments < 0 else kit.Usage(kind, "construct", call.shape)
        )
        self.uses.add(name, target, kit.Scope(None, source), node, usage, alias)

    def muted(self) -> AbstractContextManager[None]:
        return self.uses.muted()

    def retract(self, name: str, target: Expr, source: int) -> None:
        self.uses.retract(name, target, source)
