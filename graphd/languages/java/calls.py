"""Calls, constructions, lambdas and method references, which take types from where they stand."""

from abc import ABC, abstractmethod
from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.expressions import (
    CALLABLES,
    NOTHING,
    TYPES,
    Call,
    Defined,
    Either,
    Expected,
    Expr,
    First,
    InstanceOf,
    Lambda,
    Member,
    Name,
    Narrow,
    ParameterOf,
    This,
    either,
)
from graphd.languages.builder import bounded
from graphd.languages.java.expressions import Expressions
from graphd.languages.java.scope import Scope
from graphd.languages.nodes import field_parts
from graphd.languages.walker import parts

_FUNCTIONS: Final = ("lambda_expression", "method_reference")
_MAY_HOLD_FUNCTIONS: Final = frozenset(
    {"method_invocation", "object_creation_expression", "ternary_expression", "parenthesized_expression"}
)
# What their callbacks return says nothing of their result, and would double the size of a chain at each step.
_IGNORING_RESULTS: Final = frozenset(
    {"filter", "peek", "sorted", "takeWhile", "dropWhile", "forEach", "ifPresent", "orElseThrow", "anyMatch"}
)
# The types in `List::stream` and the like take their arguments from the value that is passed.
_CONTAINERS: Final = frozenset({"Entry", "Map", "Collection", "List", "Set", "Optional", "Future", "Supplier"})
_LONG_CALL_BYTES: Final = 120


class Calls(Expressions, ABC):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self._expected: dict[int, Expr] = {}

    @abstractmethod
    def anonymous_class(self, body: Node, scope: Scope, name: str, found: Expr, base: Expr) -> int: ...

    @abstractmethod
    def parameter(self, node: Node, scope: Scope) -> tuple[str, Expr]: ...

    def visit_as(self, node: Node | None, scope: Scope, expected: Expr) -> Expr:
        """Visit an expression that stands where a type is expected."""
        if node is not None and expected is not None and self._is_typed_by_context(node):
            self._expected[node.id] = expected
        return self.visit(node, scope)

    def _is_typed_by_context(self, node: Node) -> bool:
        kind = node.type
        return kind in _FUNCTIONS or (kind in _MAY_HOLD_FUNCTIONS and self.spells(node, b"->"))

    def _expected_of(self, node: Node) -> Expr:
        return self._expected.pop(node.id, None) if self._expected else None

    def call(self, node: Node, scope: Scope, callee: Expr, name: str = "", given: tuple[Expr, ...] = ()) -> Call:
        """Visit a call's arguments. Those that need to know what is expected of them go last."""
        nodes = field_parts(node, "arguments")
        expected = self._expected_of(node)
        if not nodes:
            return Call(callee, (), (), given, expected)
        arguments: list[Expr] = []
        later = []
        for position, each in enumerate(nodes):
            if name == "collect" or self._is_typed_by_context(each):
                later.append(position)
                arguments.append(_shape_of(each))
            else:
                arguments.append(self.visit(each, scope))
        for position in later:
            each = nodes[position]
            so_far = Call(callee, tuple(arguments), (), given, expected)
            self._expected[each.id] = bounded(Expected(so_far, position))
            value = bounded(self.visit(each, scope))
            if value is not None and not (name in _IGNORING_RESULTS and each.type == "lambda_expression"):
                arguments[position] = value
        call = Call(callee, tuple(arguments), (), given, expected)
        if (later or node.end_byte - node.start_byte > _LONG_CALL_BYTES) and bounded(call) is None:
            return Call(bounded(callee), tuple([_shape_of(each) for each in nodes]))
        return call

    def on_method_invocation(self, node: Node, scope: Scope) -> Expr:
        named, base = node.child_by_field_name("name"), node.child_by_field_name("object")
        if named is None:
            return None
        name = self.text(named)
        callee: Expr
        given: tuple[Expr, ...] = ()
        if base is None:
            callee = Name(name, scope.body.index, CALLABLES)
        elif node.named_child_count == 3:
            callee = Member(self.receiver(base, scope), name, CALLABLES)
        else:
            is_above = any(each.type == "super" for each in node.named_children[1:])
            callee = Member((self.qualified_super if is_above else self.receiver)(base, scope), name, CALLABLES)
            if listed := node.child_by_field_name("type_arguments"):
                given = self.type_arguments(listed, scope)
        call = self.call(node, scope, callee, name, given)
        target = call if call.callee is not None else replace(call, callee=Member(None, name, CALLABLES))
        self.facts.use(name, target, "calls", scope.source, named, len(call.arguments))
        return call

    def on_object_creation_expression(self, node: Node, scope: Scope) -> Expr:
        written, listed = node.child_by_field_name("type"), node.child_by_field_name("arguments")
        if written is None or listed is None:
            return None
        named, given = self.without_arguments(written, scope)
        count = len(parts(listed))
        found: Expr
        first, last = node.children[0], node.children[-1]
        if first.type == "new":
            name, found = self.named_type(named, scope, "calls", count)
        else:
            name = self.text(named)
            found = Member(self.visit(first, scope), name, TYPES)
            self.facts.use(name, found, "calls", scope.source, named, count)
        is_diamond = written.type == "generic_type" and not given
        call = self.call(node, scope, found, given=given)
        made = First((call, InstanceOf(found))) if is_diamond else InstanceOf(found, given)
        return This(self.anonymous_class(last, scope, name, found, made)) if last.type == "class_body" else made

    def on_explicit_constructor_invocation(self, node: Node, scope: Scope) -> None:
        keyword, body = node.child_by_field_name("constructor"), scope.body
        self.visit(node.child_by_field_name("object"), scope)
        is_own = keyword is not None and keyword.type == "this"
        name, found = (body.name, Defined(body.index)) if is_own else body.superclass or ("", None)
        call = self.call(node, scope, found)
        if name:
            self.runs_constructor(name, found, scope.source, keyword or node, arguments=len(call.arguments))

    def on_lambda_expression(self, node: Node, scope: Scope) -> Expr:
        expected, inner = self._expected_of(node), scope.inner()
        written: list[Expr] = []
        for position, each in enumerate(_lambda_parameters(node)):
            name, type_ = (self.text(each), None) if each.type == "identifier" else self.parameter(each, inner)
            written.append(type_)
            inner.variables[name] = type_ or (expected and ParameterOf(expected, position))
        results: list[Expr] = []
        inner.returns, inner.results = expected and Call(expected), results
        body = node.child_by_field_name("body")
        value = self.visit_as(body, inner, inner.returns)
        if body is not None and body.type == "block":
            value = _one_of(results) if results else NOTHING
        return Lambda(tuple(written), value)

    def on_method_reference(self, node: Node, scope: Scope) -> Expr:
        expected = self._expected_of(node)
        qualifier, named = node.children[0], node.children[-1]
        if named.type == "new":
            if qualifier.type == "array_type":
                return Lambda((None,), self.visit(qualifier, scope))
            if qualifier.type == "field_access":
                found, name = self.receiver(qualifier, scope), self.text(qualifier).rpartition(".")[2]
                self.runs_constructor(name, found, scope.source, named)
                return found
            return self.named_type(self.without_arguments(qualifier, scope)[0], scope, arguments=0)[1]
        name, written = self.text(named), self.text(qualifier)
        before, _, last = written.rpartition(".")
        if before and last == "super":
            receiver = self.qualified_super(qualifier.children[0], scope)
        else:
            receiver = self.receiver(qualifier, scope)
            if qualifier.type in ("identifier", "field_access") and last[:1].isupper() and last not in scope.variables:
                receiver = First((InstanceOf(receiver), receiver))
        method = Member(receiver, name, CALLABLES)
        self.facts.use(name, method, "references", scope.source, named)
        if expected is not None and last in _CONTAINERS:
            return Member(Narrow(ParameterOf(expected, 0), receiver), name, CALLABLES)
        return method

    def on_cast_expression(self, node: Node, scope: Scope) -> Expr:
        type_ = either(*(self.visit(each, scope) for each in node.children_by_field_name("type")))
        self.visit_as(node.child_by_field_name("value"), scope, type_)
        return type_

    def on_assignment_expression(self, node: Node, scope: Scope) -> Expr:
        left = self.visit(node.child_by_field_name("left"), scope)
        self.visit_as(node.child_by_field_name("right"), scope, left)
        return left

    def on_parenthesized_expression(self, node: Node, scope: Scope) -> Expr:
        expected, value = self._expected_of(node), None
        for each in parts(node):
            value = self.visit_as(each, scope, expected)
        return value

    def on_ternary_expression(self, node: Node, scope: Scope) -> Expr:
        expected = self._expected_of(node)
        if self.spells(node, b"instanceof"):
            scope = scope.inner()
        self.visit(node.child_by_field_name("condition"), scope)
        branches = (node.child_by_field_name(field) for field in ("consequence", "alternative"))
        return _one_of([self.visit_as(each, scope, expected) for each in branches])


def _one_of(values: list[Expr]) -> Expr:
    """Any of the branches. A null among them says nothing of the type."""
    found = either(*values)
    return bounded(found) if isinstance(found, Either) else found


def _lambda_parameters(node: Node) -> list[Node]:
    listed = node.child_by_field_name("parameters")
    return [] if listed is None else [listed] if listed.type == "identifier" else parts(listed)


def _shape_of(argument: Node) -> Expr:
    """What can be said of an argument without visiting it."""
    return Lambda((None,) * len(_lambda_parameters(argument)), None) if argument.type == "lambda_expression" else None
