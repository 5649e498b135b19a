"""Expressions. Types are among them, since `a[b](c)` and `(*a)(b)` cannot be told apart by their syntax."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import TEST, UseKind
from graphd.facts.expressions import (
    NOTHING,
    Call,
    ClassOf,
    Defined,
    Expr,
    First,
    Import,
    Index,
    InstanceOf,
    Member,
    Name,
    Unwrap,
    builtin,
)
from graphd.languages.builder import bounded
from graphd.languages.go import grammar
from graphd.languages.go.scope import Scope
from graphd.languages.go.vocabulary import BASIC_TYPES, KEY, KEYED_BY_VALUES, NAMED, RANGE_VARIABLES, is_exported
from graphd.languages.walker import Walker, parts

_BASIC: Final = {name: ClassOf(builtin(meant)) for name, meant in BASIC_TYPES.items()}
_NAMES: Final = ("identifier", "type_identifier")
_SELECTORS: Final = ("selector_expression", "qualified_type")
_SUBSCRIPTS: Final = ("index_expression", "generic_type", "type_instantiation_expression")
_COMPARISONS: Final = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})


def as_type(named: Expr) -> Expr:
    """An instance of the type that an expression names."""
    if isinstance(named, ClassOf):
        return named.instance
    if isinstance(named, Index):
        return InstanceOf(named.base, named.arguments)
    return None if named is None else InstanceOf(named)


def _is_package_level(named: Expr) -> bool:
    """Whether it may be a generic function or a type, which a method or a field never is."""
    if isinstance(named, Member):
        base = named.base
        return isinstance(base.options[0] if isinstance(base, First) else base, Import)
    return isinstance(named, (Name, Defined)) or (isinstance(named, Index) and bool(named.arguments))


class Expressions(Walker[Scope]):
    def __init__(self, source: bytes) -> None:
        super().__init__(grammar.GO, source)
        self.root = grammar.mended(self.root, source)
        self.packages: dict[str, Import] = {}
        """The imports, by their alias or the end of their path."""
        self.without_generics: set[Expr] = set()
        self.suites: dict[str, str] = {}

    def type_of(self, node: Node | None, scope: Scope) -> Expr:
        return as_type(self.visit(node, scope))

    def _untyped(self, node: Node, scope: Scope) -> Expr:
        return NOTHING

    on_int_literal = on_float_literal = on_imaginary_literal = on_rune_literal = _untyped
    on_interpreted_string_literal = on_raw_string_literal = on_true = on_false = on_nil = on_iota = _untyped
    on_comment = _untyped

    def _only_part(self, node: Node, scope: Scope) -> Expr:
        values = [self.visit(part, scope) for part in parts(node)]
        return values[0] if len(values) == 1 else None

    # A pointer has the members of what it points to, so the two are not told apart.
    on_parenthesized_expression = on_parenthesized_type = on_pointer_type = on_negated_type = _only_part
    on_type_elem = on_type_constraint = on_variadic_argument = _only_part

    # Names.

    def on_identifier(self, node: Node, scope: Scope, kind: UseKind = "references", count: int = -1) -> Expr:
        name = self.text(node)
        if name in scope.names:
            value = scope.names[name]
            if isinstance(value, Defined) and self.facts.definitions[value.index].kind != "type_parameter":
                self.facts.use(name, value, kind, scope.owner, node, count)
            return value
        if name == "_":
            return None
        target = Name(name)
        self.facts.use(name, target, kind, scope.owner, node, count)
        return _BASIC.get(name, target)

    on_type_identifier = on_identifier

    def on_selector_expression(self, node: Node, scope: Scope, kind: UseKind = "references", count: int = -1) -> Expr:
        children = node.named_children
        if len(children) < 2:
            return None
        operand, field = children[0], children[-1]
        if operand.type in ("identifier", "package_identifier"):
            base = self._qualifier(operand, scope)
        else:
            base = self.visit(operand, scope)
        name = self.text(field)
        target = Member(base, name)
        self.facts.use(name, target, kind, scope.owner, field, count)
        return None if base is None else target

    on_qualified_type = on_selector_expression

    def _qualifier(self, node: Node, scope: Scope) -> Expr:
        name = self.text(node)
        if name in scope.names:
            return self.on_identifier(node, scope)
        if name in self.packages:
            return self.packages[name]
        # A package need not be named as its directory is.
        target = First((Import(NAMED + name), Name(name)))
        self.facts.use(name, target, "references", scope.owner, node)
        return target

    def on_index_expression(self, node: Node, scope: Scope, kind: UseKind = "references", count: int = -1) -> Expr:
        operand, *rest = parts(node)
        if rest and rest[0].type == "type_arguments":
            rest = parts(rest[0])
        given = [self.visit(each, scope) for each in rest]
        may_be_types = all(
            isinstance(value, ClassOf) or (_is_package_level(value) and not self._is_variable(each, scope))
            for each, value in zip(rest, given, strict=True)
        )
        base = self.named(operand, scope, kind, count) if may_be_types else self.visit(operand, scope)
        if base is None:
            return None
        return Index(base, None, tuple(map(as_type, given)) if may_be_types and _is_package_level(base) else ())

    on_generic_type = on_type_instantiation_expression = on_index_expression

    def _is_variable(self, node: Node, scope: Scope) -> bool:
        name = self.text(node)
        return name in scope.names and not isinstance(scope.names[name], Defined)

    def named(self, node: Node | None, scope: Scope, kind: UseKind, count: int = -1, depth: int = 0) -> Expr:
        """Visit a node whose last name is called or embedded."""
        node_type = node and node.type
        if node is None or depth > 2:
            return self.visit(node, scope)
        if node_type in _NAMES:
            return self.on_identifier(node, scope, kind, count)
        if node_type in _SELECTORS:
            return self.on_selector_expression(node, scope, kind, count)
        if node_type in _SUBSCRIPTS and node.named_children[0].type in _NAMES + _SELECTORS:
            return self.on_index_expression(node, scope, kind, count)
        if node_type in ("parenthesized_expression", "parenthesized_type") and len(inner := parts(node)) == 1:
            return self.named(inner[0], scope, kind, count, depth + 1)
        return self.visit(node, scope)

    # Calls.

    def on_call_expression(self, node: Node, scope: Scope) -> Expr:
        children = node.named_children
        types = node.child_by_field_name("type_arguments") if len(children) > 2 else None
        type_arguments = () if types is None else tuple([self.type_of(each, scope) for each in parts(types)])
        return self._call(children[0], parts(children[-1]), type_arguments, scope)

    def on_type_conversion_expression(self, node: Node, scope: Scope) -> Expr:
        function, *arguments = parts(node)
        return self._call(function, arguments, (), scope)

    def _call(self, function: Node | None, nodes: list[Node], type_arguments: tuple[Expr, ...], scope: Scope) -> Expr:
        last = nodes[-1].type if nodes else ""
        is_spread = last == "variadic_argument"
        # A call that stands alone may give several arguments.
        count = -1 if is_spread or (last == "call_expression" and len(nodes) == 1) else len(nodes)
        callee = self.named(function, scope, "calls", count)
        arguments = [self.visit(each, scope) for each in nodes]
        if callee is None or isinstance(callee, ClassOf):
            return as_type(callee)
        if isinstance(callee, Name) and arguments:
            if callee.name in ("new", "make") and arguments[0] != NOTHING:
                return as_type(arguments[0])
            if callee.name == "append":
                return arguments[0]
        if not _is_package_level(callee) or (isinstance(callee, Member) and callee.base in self.without_generics):
            return Call(callee, (), (), type_arguments)
        if isinstance(callee, Index):
            type_arguments = callee.arguments
        elif isinstance(callee, Member) and callee.name in ("Run", "Suite") and arguments:
            self._note_suite(arguments[-1], scope)
        if is_spread:
            arguments[-1] = Index(arguments[-1])
        return Call(
            callee, tuple([each if each is NOTHING else bounded(each) for each in arguments]), (), type_arguments
        )

    def _note_suite(self, suite: Expr, scope: Scope) -> None:
        runner = self.facts.definitions[scope.owner]
        if runner.flags & TEST and isinstance(suite, InstanceOf) and isinstance(suite.type, Name):
            self.suites.setdefault(suite.type.name, runner.name)

    # Operators.

    def on_unary_expression(self, node: Node, scope: Scope) -> Expr:
        value = self.visit(node.child_by_field_name("operand"), scope)
        is_receive = self.source.startswith(b"<-", node.start_byte)
        return Member(value, RANGE_VARIABLES[0]) if is_receive and value is not None else value

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        operands = node.children
        left, right = self.visit(operands[0], scope), self.visit(operands[-1], scope)
        operator = operands[1] if len(operands) == 3 else node.child_by_field_name("operator")
        if operator is None or operator.type in _COMPARISONS:
            return NOTHING
        if right is NOTHING or operator.type in ("<<", ">>") or not (left is NOTHING or _is_package_level(left)):
            return left
        # An untyped constant takes the other operand's type.
        return right if left is NOTHING else First((right, left))

    def on_slice_expression(self, node: Node, scope: Scope) -> Expr:
        return next(iter([self.visit(part, scope) for part in parts(node)]), None)

    def on_type_assertion_expression(self, node: Node, scope: Scope) -> Expr:
        self.visit(node.child_by_field_name("operand"), scope)
        return self.type_of(node.child_by_field_name("type"), scope)

    # Composite literals.

    def on_composite_literal(self, node: Node, scope: Scope) -> Expr:
        type_ = as_type(self.named(node.child_by_field_name("type"), scope, "calls"))
        if body := node.child_by_field_name("body"):
            self._elements(body, type_, scope)
        return type_

    def _elements(self, body: Node, type_: Expr, scope: Scope) -> None:
        waiting = [(body, type_)]
        while waiting:
            body, type_ = waiting.pop()
            for element in body.named_children:
                is_keyed = element.type == "keyed_element"
                holders = parts(element) if is_keyed else [element]
                for holder in holders:
                    is_key = is_keyed and holder is holders[0]
                    for value in holder.named_children:
                        if value.type == "literal_value":
                            waiting.append((value, _part_of(type_, is_key)))
                        elif is_key and value.type == "identifier":
                            self._key(value, type_, scope)
                        else:
                            self.visit(value, scope)

    def _key(self, node: Node, type_: Expr, scope: Scope) -> None:
        """A name before a colon is a field of a struct, but a constant or variable in any other literal."""
        name = self.text(node)
        if name in scope.names or type_ is None:
            return
        is_from_elsewhere = isinstance(type_, InstanceOf) and isinstance(type_.type, Member)
        target: Expr = Name(name)
        if is_exported(name) or not is_from_elsewhere:
            # The first option is known for a struct alone, and leads to no definition.
            target = First((Unwrap(type_, KEYED_BY_VALUES), target))
        self.facts.use(name, target, "references", scope.owner, node)


def _part_of(container: Expr, is_key: bool) -> Expr:
    return None if container is None else bounded(Member(container, KEY) if is_key else Index(container))
