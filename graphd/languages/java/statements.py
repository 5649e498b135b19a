"""Statements, and the locals that they and patterns declare."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, InstanceOf, Member, call_member, either
from graphd.languages.builder import bounded
from graphd.languages.java.calls import Calls
from graphd.languages.java.scope import Scope
from graphd.languages.java.written_types import PRIMITIVES, array_of
from graphd.languages.nodes import field_parts
from graphd.languages.walker import parts

_CONDITIONS: Final = ("parenthesized_expression", "unary_expression", "binary_expression")


def component_member(position: int) -> str:
    """The name under which a record holds a component for patterns, which go by position."""
    return f"#{position}"


class Statements(Calls):
    def parameter(self, node: Node, scope: Scope) -> tuple[str, Expr]:
        """A declared name and its type, which is None for `var`."""
        name, type_ = "", None
        for each in node.named_children:
            kind = each.type
            if kind == "identifier":
                name = self.text(each)
            elif kind == "variable_declarator":
                name, type_ = self.text(each.children[0]), array_of(type_)
            elif kind == "dimensions":
                type_ = array_of(type_, self.text(each).count("["))
            else:
                type_ = self.visit(each, scope) or type_
        return name, type_

    def on_block(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope.inner())

    on_constructor_body = on_for_statement = on_catch_clause = on_block

    def on_try_with_resources_statement(self, node: Node, scope: Scope) -> None:
        inner = scope.inner()
        for each in node.named_children:
            self.visit(each, scope if each.type in ("catch_clause", "finally_clause") else inner)

    def on_local_variable_declaration(self, node: Node, scope: Scope) -> None:
        type_ = None
        for each in node.named_children:
            if each.type == "variable_declarator":
                self._declare(each, scope, type_)
            else:
                type_ = self.visit(each, scope) or type_

    def on_resource(self, node: Node, scope: Scope) -> None:
        written = node.child_by_field_name("type")
        if written is None:
            self.visit_children(node, scope)
        else:
            self._declare(node, scope, self.visit(written, scope))

    def _declare(self, node: Node, scope: Scope, type_: Expr) -> None:
        type_ = self.with_dimensions(type_, node)
        value = self.visit_as(node.child_by_field_name("value"), scope, type_)
        if name := node.child_by_field_name("name"):
            scope.variables[self.text(name)] = type_ or bounded(value)

    def on_catch_formal_parameter(self, node: Node, scope: Scope) -> None:
        name, type_ = self.parameter(node, scope)
        scope.variables[name] = type_

    on_type_pattern = on_catch_formal_parameter

    def on_enhanced_for_statement(self, node: Node, scope: Scope) -> None:
        type_ = self.with_dimensions(self.visit(node.child_by_field_name("type"), scope), node)
        items = self.visit(node.child_by_field_name("value"), scope)
        inner = scope.inner()
        if name := node.child_by_field_name("name"):
            inner.variables[self.text(name)] = type_ or bounded(call_member(call_member(items, "iterator"), "next"))
        self.visit(node.child_by_field_name("body"), inner)

    def on_return_statement(self, node: Node, scope: Scope) -> None:
        for each in parts(node):
            value = self.visit_as(each, scope, scope.returns)
            if scope.results is not None:
                scope.results.append(value)

    def on_labeled_statement(self, node: Node, scope: Scope) -> None:
        for each in node.named_children[1:]:
            self.visit(each, scope)

    def on_if_statement(self, node: Node, scope: Scope) -> None:
        condition = node.child_by_field_name("condition")
        if condition is None or not self.spells(condition, b"instanceof"):
            self.visit_children(node, scope)
            return
        matched = scope.inner()
        self.visit(condition, matched)
        # What a negated pattern binds is seen by the other branch and, as the first then leaves, by what follows.
        when_true = matched.inner()
        for name in self._bound_when_false(condition):
            if name in matched.variables:
                scope.variables[name] = matched.variables[name]
                when_true.variables.pop(name, None)
        self.visit(node.child_by_field_name("consequence") or node.child_by_field_name("body"), when_true)
        self.visit(node.child_by_field_name("alternative"), scope)

    on_while_statement = on_if_statement

    def _bound_when_false(self, condition: Node) -> list[str]:
        names = []
        waiting = [(condition, False)]
        for node, negated in waiting:
            kind = node.type
            if kind in _CONDITIONS:
                waiting += [(each, negated != (kind == "unary_expression")) for each in node.named_children]
            elif negated and kind in ("instanceof_expression", "record_pattern_component"):
                last = node.named_children[-1]
                names += [self.text(last)] if last.type == "identifier" else []
                waiting.append((last, True))
            elif negated and kind in ("record_pattern", "record_pattern_body"):
                waiting += [(each, True) for each in node.named_children]
        return names

    def on_instanceof_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("left"), scope)
        type_ = self.visit(node.child_by_field_name("right") or node.child_by_field_name("pattern"), scope)
        if name := node.child_by_field_name("name"):
            scope.variables[self.text(name)] = type_
        return PRIMITIVES["boolean"]

    def on_record_pattern(self, node: Node, scope: Scope) -> None:
        written, body = parts(node)[0], parts(node)[-1]
        named, given = self.without_arguments(written, scope)
        record = InstanceOf(self.named_type(named, scope)[1], given)
        for position, each in enumerate(parts(body)):
            if each.type == "record_pattern_component":
                name, type_ = self.parameter(each, scope)
                scope.variables[name] = type_ or Member(record, component_member(position))
            else:
                self.visit(each, scope)

    def on_switch_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("condition"), scope)
        shared = scope.inner()
        values: list[Expr] = []
        for arm in field_parts(node, "body"):
            if arm.type != "switch_rule":
                self.visit(arm, shared)
                values.append(None)
                continue
            inner = scope.inner()
            for each in parts(arm):
                if each.type == "expression_statement":
                    values += [self.visit(value, inner) for value in parts(each)]
                else:
                    self.visit(each, inner)
                    values += [None] if each.type == "block" else []
        return bounded(either(*values))
