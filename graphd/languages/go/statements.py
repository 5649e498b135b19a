"""Statements, and the locals that they declare."""

from tree_sitter import Node

from graphd.facts.expressions import NOTHING, Expr, First, Index, Member, ParameterOf
from graphd.languages.go.expressions import Expressions
from graphd.languages.go.scope import Scope
from graphd.languages.go.vocabulary import RANGE_VARIABLES
from graphd.languages.nodes import has_token
from graphd.languages.walker import parts


def listed(node: Node, field: str) -> list[Node]:
    """The items of the list of expressions in a field."""
    found = node.child_by_field_name(field)
    return [] if found is None else parts(found) if found.type == "expression_list" else [found]


def named_in(node: Node, field: str) -> list[Node]:
    """The children in a field, without the commas between them."""
    return [each for each in node.children_by_field_name(field) if each.is_named]


def spread(nodes: list[Node], values: list[Expr], count: int) -> list[Expr]:
    """What each of `count` names is given by the right side of a declaration."""
    if len(values) == 1 and count > 1:
        if nodes[0].type in ("call_expression", "type_conversion_expression", "parenthesized_expression"):
            return [None if values[0] is None else Index(values[0], position) for position in range(count)]
        values = [values[0], NOTHING]  # The second says whether the first is there.
    return values + [None] * (count - len(values))


class Statements(Expressions):
    def on_block(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope.inner())

    on_if_statement = on_for_statement = on_expression_switch_statement = on_block
    on_expression_case = on_default_case = on_communication_case = on_block

    def on_short_var_declaration(self, node: Node, scope: Scope) -> None:
        names, nodes = listed(node, "left"), listed(node, "right")
        self._declare(names, spread(nodes, [self.visit(each, scope) for each in nodes], len(names)), scope)

    def on_receive_statement(self, node: Node, scope: Scope) -> None:
        self._bind(node, [self.visit(node.child_by_field_name("right"), scope), NOTHING], scope)

    def on_range_clause(self, node: Node, scope: Scope) -> None:
        source = self.visit(node.child_by_field_name("right"), scope)
        values: list[Expr] = [
            None if source is None else First((Member(source, name), ParameterOf(ParameterOf(source, 0), position)))
            for position, name in enumerate(RANGE_VARIABLES)
        ]
        self._bind(node, values, scope)

    def _bind(self, clause: Node, values: list[Expr], scope: Scope) -> None:
        if has_token(clause, ":="):
            self._declare(listed(clause, "left"), values, scope)
        else:
            self.visit(clause.child_by_field_name("left"), scope)

    def _declare(self, names: list[Node], values: list[Expr], scope: Scope) -> None:
        for name, value in zip(names, values, strict=False):
            scope.declare(self.text(name), value)

    def on_type_switch_statement(self, node: Node, scope: Scope) -> None:
        scope = scope.inner()
        self.visit(node.child_by_field_name("initializer"), scope)
        subject = self.visit(node.child_by_field_name("value"), scope)
        names = listed(node, "alias")
        for case in node.named_children:
            if case.type not in ("type_case", "default_case", "ERROR"):
                continue
            tested = named_in(case, "type")
            types = [subject if self.text(each) == "nil" else self.type_of(each, scope) for each in tested]
            inner = scope.inner()
            self._declare(names, types if len(types) == 1 else [subject], inner)
            for child in case.named_children:
                if child not in tested:
                    self.visit(child, inner)
