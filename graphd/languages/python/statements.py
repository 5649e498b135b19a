"""Statements: how control flow and assignment change what names hold."""

import re

from tree_sitter import Node

from graphd.facts.expressions import (
    FILE,
    NOTHING,
    Call,
    Defined,
    Expr,
    First,
    Index,
    InstanceOf,
    Likely,
    Member,
    Narrow,
    TupleOf,
    builtin,
    call_member,
    either,
)
from graphd.languages.builder import bounded
from graphd.languages.nodes import has_token
from graphd.languages.python.expressions import Expressions, awaited, element_of, item_of
from graphd.languages.python.names import kinds, visibility
from graphd.languages.python.scope import Flow, Scope
from graphd.languages.walker import parts

_EXPRESSION_STATEMENT, _COMMENT = kinds("expression_statement"), kinds("comment")
_VERSION_TEST = re.compile(rb"if sys\.version_info(?:\[:2\])? *(?:>=|(?P<negated><)) *\([\d, ]*\):")
_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")


class Statements(Expressions):
    def assign(self, target: Node, value: Expr, scope: Scope, annotation: Expr = None) -> None:
        waiting = [(target, value)]
        for node, held in waiting:
            kind = node.type
            if kind == "identifier":
                self.bind(node, held, scope)
            elif kind == "attribute":
                self._assign_attribute(node, bounded(held), annotation, scope)
            elif kind in _SEQUENCES:
                waiting += unpacked(node, held)
            elif kind in ("as_pattern_target", "parenthesized_expression", "list_splat_pattern", "list_splat"):
                waiting += [(each, held) for each in parts(node)]
            else:
                self.visit(node, scope)

    def _assign_attribute(self, node: Node, value: Expr, annotation: Expr, scope: Scope) -> None:
        children = node.named_children
        receiver, name = self.visit(children[0], scope), self.text(children[-1])
        member = Member(receiver, name)
        self.facts.use(name, member, "references", scope.source, children[-1])
        self.bind_attribute(receiver, name, value, annotation, scope)
        if isinstance(value, Call) and annotation is None and scope.kind == "function":
            scope.flow[self.text(node)] = bounded(First((value, member)))
            scope.has_paths = True
        elif scope.has_paths:
            scope.flow.pop(self.text(node), None)

    def on_block(self, node: Node, scope: Scope) -> None:
        for statement in node.named_children:
            kind_id = statement.kind_id
            if kind_id in _EXPRESSION_STATEMENT:
                for expression in statement.named_children:
                    self.visit(expression, scope)
            elif kind_id not in _COMMENT:
                self.visit(statement, scope)

    def on_return_statement(self, node: Node, scope: Scope) -> None:
        values = [self.visit(each, scope) for each in parts(node)]
        scope.returns.append(values[0] if values else NOTHING)
        scope.is_over = True

    def on_raise_statement(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope)
        scope.is_over = True

    def on_break_statement(self, node: Node, scope: Scope) -> None:
        scope.left_loop.append(dict(scope.flow))
        scope.is_over = True

    on_continue_statement = on_break_statement

    def on_assert_statement(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope)
        for condition in parts(node)[:1]:
            scope.flow |= self.narrowings(condition, True, scope)

    def on_global_statement(self, node: Node, scope: Scope) -> None:
        if scope.kind == "function":
            scope.outside.update(dict.fromkeys(map(self.text, parts(node)), node.children[0].type))

    on_nonlocal_statement = on_global_statement

    def on_if_statement(self, node: Node, scope: Scope) -> None:
        ends: list[Flow] = []
        is_exhaustive = False
        for clause in (node, *node.children_by_field_name("alternative")):
            condition = clause.child_by_field_name("condition")
            if condition is None:
                self.visit_children(clause, scope)
                is_exhaustive = True
                break
            self.visit(condition, scope)
            otherwise = scope.flow | self.narrowings(condition, False, scope)
            scope.flow |= self.narrowings(condition, True, scope)
            self.visit(clause.child_by_field_name("consequence"), scope)
            scope.end_branch(ends)
            scope.flow = otherwise
        if not is_exhaustive:
            scope.is_over = False
        scope.end_branch(ends)
        if scope.kind == "module" and len(ends) == 2:
            self._prefer_the_newest_version(node, ends)
        scope.join(ends)
        self.visit_errors(node, scope)

    def _prefer_the_newest_version(self, node: Node, ends: list[Flow]) -> None:
        """What stands in for a name on older versions is only possibly meant."""
        condition = _VERSION_TEST.match(self.source, node.start_byte)
        if condition is None:
            return
        fallback, taken = ends if condition["negated"] else reversed(ends)
        for name, value in fallback.items():
            if isinstance(value, Defined) and taken.get(name, value) is not value:
                fallback[name] = Defined(self.facts.define(name, "alias", FILE, visibility(name), Likely(value)))
                self.spellings[fallback[name]] = name

    def visit_errors(self, node: Node, scope: Scope) -> None:
        """What the parser could not place lies between a statement's fields."""
        if node.has_error:
            for child in node.named_children:
                if child.is_error:
                    self.visit(child, scope)

    def on_for_statement(self, node: Node, scope: Scope) -> None:
        iterable = self.visit(node.child_by_field_name("right"), scope)
        before = dict(scope.flow)
        if (target := node.child_by_field_name("left")) is not None:
            self.assign(target, element_of(iterable, node.children[0].type == "async"), scope)
        self._loop(node, before, scope)

    def on_while_statement(self, node: Node, scope: Scope) -> None:
        condition = node.child_by_field_name("condition")
        self.visit(condition, scope)
        before = dict(scope.flow)
        if condition is not None:
            scope.flow |= self.narrowings(condition, True, scope)
        self._loop(node, before, scope)

    def _loop(self, node: Node, before: Flow, scope: Scope) -> None:
        outer, scope.left_loop = scope.left_loop, [before]
        self.visit(node.child_by_field_name("body"), scope)
        ends, scope.left_loop = scope.left_loop, outer
        scope.end_branch(ends)
        scope.join(ends)
        if (alternative := node.child_by_field_name("alternative")) is not None:
            ends = [dict(scope.flow)]
            self.visit(alternative, scope)
            scope.end_branch(ends)
            scope.join(ends)
        self.visit_errors(node, scope)

    def on_try_statement(self, node: Node, scope: Scope) -> None:
        before = dict(scope.flow)
        clauses = node.named_children
        for clause in clauses:
            if clause.type not in ("except_clause", "else_clause", "finally_clause"):
                self.visit(clause, scope)
        after, was_over = scope.flow, scope.is_over
        ends: list[Flow] = []
        for clause in clauses:
            if clause.type == "except_clause":
                scope.join([dict(before), after])
                self._handle(clause, scope)
                scope.end_branch(ends)
        scope.flow, scope.is_over = dict(after), was_over
        for clause in clauses:
            if clause.type == "else_clause":
                self.visit(clause, scope)
        scope.end_branch(ends)
        scope.join(ends or [after])
        for clause in clauses:
            if clause.type == "finally_clause":
                self.visit(clause, scope)
        scope.is_over |= not ends

    def _handle(self, clause: Node, scope: Scope) -> None:
        for child in clause.named_children:
            if child.type != "as_pattern":
                self.visit(child, scope)
                continue
            caught = self.visit(child.named_children[0], scope)
            classes = caught.items if isinstance(caught, TupleOf) else (caught,)
            self.assign(child.named_children[-1], either(*[each and InstanceOf(each) for each in classes]), scope)

    def on_with_item(self, node: Node, scope: Scope) -> None:
        for child in parts(node):
            while child.type == "parenthesized_expression" and len(inner := parts(child)) == 1:
                child = inner[0]
            if child.type != "as_pattern":
                self.visit(child, scope)
                continue
            manager = self.visit(child.named_children[0], scope)
            statement = node.parent and node.parent.parent
            is_async = statement is not None and statement.children[0].type == "async"
            entered = awaited(call_member(manager, "__aenter__")) if is_async else call_member(manager, "__enter__")
            self.assign(child.named_children[-1], entered, scope)

    def on_with_statement(self, node: Node, scope: Scope) -> None:
        self.visit_children(node, scope)
        # The manager may swallow what the body raises.
        body = node.named_children[-1].named_children
        if body and body[-1].type == "raise_statement":
            scope.is_over = False

    def on_match_statement(self, node: Node, scope: Scope) -> None:
        subjects = node.children_by_field_name("subject")
        values = [self.visit(each, scope) for each in subjects]
        value = values[0] if len(values) == 1 else TupleOf(tuple(values))
        is_a_local = len(subjects) == 1 and subjects[0].type == "identifier" and scope.kind == "function"
        before = scope.flow
        ends = [dict(before)]
        body = node.child_by_field_name("body")
        for case in [] if body is None else body.named_children:
            scope.flow = dict(before)
            for child in case.named_children:
                if child.type != "case_pattern":
                    self.visit(child, scope)
                elif (matched := self._pattern(child, value, scope, 0)) is not value and is_a_local:
                    scope.flow[self.text(subjects[0])] = bounded(matched)
            scope.end_branch(ends)
        scope.join(ends)

    def _pattern(self, node: Node, value: Expr, scope: Scope, depth: int) -> Expr:
        """Bind a pattern's names. Returns what the subject is known to be once it has matched."""
        kind, inner = node.type, parts(node)
        if depth > 30 or not (inner or kind == "identifier"):
            return value
        if kind == "identifier" or (kind == "dotted_name" and len(inner) == 1):
            self.bind(node, value, scope)
        elif kind == "dotted_name":
            self._dotted(node, scope)
        elif kind == "class_pattern":
            value = bounded(Narrow(value, InstanceOf(self._dotted(inner[0], scope))))
            for each in inner[1:]:
                is_keyword = each.named_children and each.named_children[0].type == "keyword_pattern"
                self._pattern(each, value if is_keyword else None, scope, depth + 1)
        elif kind == "keyword_pattern":
            member = Member(value, self.text(inner[0]))
            self.facts.use(member.name, member, "references", scope.source, inner[0])
            for each in inner[1:]:
                self._pattern(each, member, scope, depth + 1)
        elif kind in ("case_pattern", "union_pattern"):
            return either(*[self._pattern(each, value, scope, depth + 1) for each in inner])
        elif kind == "as_pattern":
            value = self._pattern(inner[0], value, scope, depth + 1)
            self.bind(inner[-1], value, scope)
        else:
            for position, each in enumerate(inner):
                is_item = kind in ("list_pattern", "tuple_pattern")
                self._pattern(each, Index(value, position) if is_item else None, scope, depth + 1)
        return value

    def _dotted(self, node: Node, scope: Scope) -> Expr:
        first, *rest = parts(node) or [node]
        value = self.visit(first, scope)
        for each in rest:
            value = Member(bounded(value), self.text(each))
            self.facts.use(value.name, value, "references", scope.source, each)
        return value


def unpacked(pattern: Node, value: Expr) -> list[tuple[Node, Expr]]:
    """Each target of a sequence pattern with its share of a value."""
    targets = parts(pattern)
    if pattern.type == "tuple_pattern" and len(targets) == 1 and not has_token(pattern, ","):
        return [(targets[0], value)]
    value = bounded(value)
    shares: list[tuple[Node, Expr]] = []
    after_star = False
    for position, target in enumerate(targets):
        if target.type in ("list_splat_pattern", "list_splat"):
            after_star = True
            shares.append((target, builtin("list", element_of(value))))
        elif isinstance(value, TupleOf) and len(value.items) == len(targets):
            shares.append((target, value.items[position]))
        else:
            index = position - len(targets) if after_star else position
            shares.append((target, value and First((item_of(value, index), element_of(value)))))
    return shares
