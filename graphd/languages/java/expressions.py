"""Names, literals and operators."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    NOTHING,
    TYPES,
    VALUES,
    Defined,
    Either,
    Expr,
    First,
    Index,
    Member,
    Name,
    Super,
    This,
    builtin,
)
from graphd.languages.java.names import in_possible_package
from graphd.languages.java.scope import Scope
from graphd.languages.java.written_types import PRIMITIVES, Types, array_of
from graphd.languages.walker import parts

STRING: Final = builtin("String")
_BOOLEAN, _INT, _LONG, _FLOAT, _DOUBLE = (PRIMITIVES[name] for name in ("boolean", "int", "long", "float", "double"))
_NUMBER: Final = Either((_INT, _LONG, _FLOAT, _DOUBLE))
_WIDTHS: Final[dict[Expr, int]] = {
    **dict.fromkeys((PRIMITIVES["byte"], PRIMITIVES["short"], PRIMITIVES["char"], _INT), 0),
    **{each: width for width, each in enumerate(_NUMBER.options)},
}
_UNKNOWN_OPERANDS: Final = {
    "+": Either((STRING, *_NUMBER.options)),
    **dict.fromkeys("&|^", Either((_BOOLEAN, _INT, _LONG))),
}
_TESTS: Final = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_REFLECTION: Final = (b"Method(", b"forName(", b"loadClass(", b"MethodHandles")
_MAX_PACKAGE_DEPTH: Final = 16
_MAX_QUOTED_BYTES: Final = 200


class Expressions(Types):
    def __init__(self, source: bytes) -> None:
        super().__init__(source)
        self.static_imports: dict[str, tuple[str, Expr]] = {}
        """For each imported member, the name and the class that it comes from."""
        self._reflects = any(sign in source for sign in _REFLECTION)

    def on_identifier(self, node: Node, scope: Scope) -> Expr:
        name = self.text(node)
        if name in scope.variables:
            return scope.variables[name]
        if name in scope.body.fields:
            return scope.body.fields[name]
        if name in self.static_imports:  # A field is no symbol, so its users depend on its class.
            self.facts.use(*self.static_imports[name], "references", scope.source, node)
        return Name(name, scope.body.index, VALUES)

    def receiver(self, node: Node, scope: Scope) -> Expr:
        """What stands before a dot, which may also be a type."""
        kind = node.type
        if kind == "identifier":
            name = self.text(node)
            if name in scope.variables or name in scope.body.fields or name in self.static_imports:
                value = self.on_identifier(node, scope)
                if not isinstance(value, Name):
                    return value
            found = Defined(scope.types[name]) if name in scope.types else Name(name, scope.body.index, VALUES | TYPES)
            if not name[:1].islower():
                self.facts.use(name, found, "references", scope.source, node)
            return found
        value = self.visit(node, scope)
        if kind != "field_access" or not isinstance(value, Member) or value.name[:1].islower():
            return value
        member: Expr = Member(value.base, value.name, VALUES | TYPES)
        if package := _package_in(value.base):
            member = First((in_possible_package(package, value.name), member))
        self.facts.use(value.name, member, "references", scope.source, node.child_by_field_name("field") or node)
        return member

    def qualified_super(self, qualifier: Node, scope: Scope) -> Expr:
        """`Outer.super`, or `Interface.super`, whose methods are reached as if they were static."""
        outer = scope.body.enclosing(self.text(qualifier))
        if outer is not None and outer.index and not outer.is_interface:
            return Super(outer.index)
        is_a_type = qualifier.type.endswith("type_identifier")
        return self.named_type(qualifier, scope)[1] if is_a_type else self.receiver(qualifier, scope)

    def on_field_access(self, node: Node, scope: Scope) -> Expr:
        base, field = node.child_by_field_name("object"), node.child_by_field_name("field")
        if base is None or field is None:
            return None
        name = self.text(field)
        if name == "this":
            outer = scope.body.enclosing(self.text(base).rpartition(".")[2])
            return This(outer.index) if outer is not None and outer.index else None
        if base.type == "this" and name in scope.body.fields:
            return scope.body.fields[name]
        owner = self.receiver(base, scope)
        return None if owner is None else Member(owner, name, VALUES)

    def on_this(self, node: Node, scope: Scope) -> Expr:
        return This(scope.body.index) if scope.body.index else None

    def on_super(self, node: Node, scope: Scope) -> Expr:
        return Super(scope.body.index) if scope.body.index else None

    def on_parenthesized_expression(self, node: Node, scope: Scope) -> Expr:
        value = None
        for each in parts(node):
            value = self.visit(each, scope)
        return value

    on_update_expression = on_parenthesized_expression

    def on_array_access(self, node: Node, scope: Scope) -> Expr:
        array = self.visit(node.child_by_field_name("array"), scope)
        self.visit(node.child_by_field_name("index"), scope)
        return None if array is None else Index(array)

    def on_array_creation_expression(self, node: Node, scope: Scope) -> Expr:
        item = self.visit(node.child_by_field_name("type"), scope)
        dimensions = 0
        for each in node.children_by_field_name("dimensions"):
            self.visit(each, scope)
            dimensions += self.text(each).count("[") if each.type == "dimensions" else 1
        self.visit(node.child_by_field_name("value"), scope)
        return array_of(item, dimensions)

    def on_class_literal(self, node: Node, scope: Scope) -> Expr:
        return builtin("Class", self.on_parenthesized_expression(node, scope))

    def on_unary_expression(self, node: Node, scope: Scope) -> Expr:
        operand = self.visit(node.child_by_field_name("operand"), scope)
        return _BOOLEAN if self.source.startswith(b"!", node.start_byte) else _arithmetic("-", operand, _INT)

    def on_binary_expression(self, node: Node, scope: Scope) -> Expr:
        left = self.visit(node.child_by_field_name("left"), scope)
        right = self.visit(node.child_by_field_name("right"), scope)
        operator = node.child_by_field_name("operator")
        return None if operator is None else _arithmetic(operator.type, left, right)

    def on_string_literal(self, node: Node, scope: Scope) -> Expr:
        if self._reflects and node.end_byte - node.start_byte < _MAX_QUOTED_BYTES:
            self.quote(self.text(node))
        return STRING

    def on_decimal_integer_literal(self, node: Node, scope: Scope) -> Expr:
        return _LONG if self.source[node.end_byte - 1] in b"lL" else _INT

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node, scope: Scope) -> Expr:
        return _FLOAT if self.source[node.end_byte - 1] in b"fF" else _DOUBLE

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_character_literal(self, node: Node, scope: Scope) -> Expr:
        return PRIMITIVES["char"]

    def on_true(self, node: Node, scope: Scope) -> Expr:
        return _BOOLEAN

    on_false = on_true

    def on_null_literal(self, node: Node, scope: Scope) -> Expr:
        return NOTHING


def _package_in(qualifier: Expr) -> list[str]:
    """The parts of a dotted name in which none is known to be a variable or a type."""
    names: list[str] = []
    while isinstance(qualifier, Member) and len(names) < _MAX_PACKAGE_DEPTH:
        names.append(qualifier.name)
        qualifier = qualifier.base
    if isinstance(qualifier, Name) and qualifier.name[:1].islower():
        return [qualifier.name, *reversed(names)]
    return []


def _arithmetic(operator: str, left: Expr, right: Expr) -> Expr:
    if operator in _TESTS:
        return _BOOLEAN
    if operator == "+" and STRING in (left, right):
        return STRING
    if operator in ("<<", ">>", ">>>"):
        right = _INT
    if left in _WIDTHS and right in _WIDTHS:
        return _NUMBER.options[max(_WIDTHS[left], _WIDTHS[right])]
    return _UNKNOWN_OPERANDS.get(operator, _NUMBER)
