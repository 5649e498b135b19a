"""An Astro component's props: the type `Props`, which `Astro.props` has."""

from tree_sitter import Node

from graphd.facts.expressions import InstanceOf, RecordOf
from graphd.languages.typescript.components.framework import Framework
from graphd.languages.typescript.state import Binding


class Astro(Framework):
    def prepare(self, statements: list[Node]) -> None:
        context, scope = self.context, self.context.state.module
        if (declared := scope.find_type("Props")) is not None:
            self.component.declared_props.append(InstanceOf(declared.value))
            where = next(statement for statement in statements if context.spells(statement, b"Props"))
            context.use(declared.spelling, declared.value, scope, where)
        scope.names.setdefault("Astro", Binding(RecordOf(("props",), (self.component.props,))))
        scope.names.setdefault("Fragment", Binding())
