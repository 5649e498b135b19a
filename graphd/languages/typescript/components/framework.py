"""What the reading of a component leaves to its framework."""

from collections.abc import Iterable
from typing import ClassVar

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.languages.typescript.components.component import Component
from graphd.languages.typescript.components.writer import Writer
from graphd.languages.typescript.state import Binding, Scope


class Framework:
    """One is made for each file."""

    takes_any_attribute: ClassVar[bool] = False
    """What is no prop of a component falls through to its root element, and so is no error."""

    def __init__(self, component: Component, writer: Writer) -> None:
        self.component = component
        self.context = component.context
        self.writer = writer

    def to_hoist(self, statement: Node, is_per_instance: bool) -> Node | None:
        """The part of a script's top-level statement that declares names of the module."""
        return statement

    def prepare(self, statements: list[Node]) -> None:
        """All the names of the scripts have been hoisted, and none has been read."""

    def read(self, statement: Node, is_per_instance: bool) -> None:
        self.context.visit(statement, self.context.state.module)

    def markup_scope(self, names: Iterable[str]) -> Scope:
        """The scripts have been read. `names` are all that the markup may use."""
        return self.context.state.module.block()

    def component_named(self, tag: str) -> Binding | None:
        """What the file itself gives a tag to mean."""
        return None

    def macro(self, name: str, call: Node, scope: Scope) -> tuple[bool, Expr]:
        """Whether it has read a call of this name, and if so its value."""
        return False, None
