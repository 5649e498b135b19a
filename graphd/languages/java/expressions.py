"""Names, literals and operators."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    NOTHING,
    TYPES,
    VALUES,
    Either,
    Expr,
    First,
    Index,
    InstanceOf,
    Member,
    Name,
    Super,
    This,
    builtin,
    either,
)
from graphd.languages.java.demands import demand_conversion
from graphd.languages.java.modifiers import note_quoted_names
from graphd.languages.java.names import in_possible_package
from graphd.languages.java.state import ClassFrame, Context, Scope
from graphd.languages.java.types import PRIMITIVES, array_of, look_up_type, use_type
from graphd.languages.kit import READ, WRITE, Table, Usage, bounded, child, first_part

_STRING: Final = builtin("String")
_BOOLEAN, _INT, _LONG, _FLOAT, _DOUBLE = (PRIMITIVES[name] for name in ("boolean", "int", "long", "float", "double"))
_NUMBERS: Final = (_INT, _LONG, _FLOAT, _DOUBLE)
_WIDTHS: Final[dict[Expr, int]] = {
    **{PRIMITIVES[name]: 0 for name in ("byte", "short", "char")},
    **{number: width for width, number in enumerate(_NUMBERS)},
}
"""An operator's result is the wider of its operands, as a position in `_NUMBERS`."""
_ANY_NUMBER: Final = Either(_NUMBERS)
_WITH_OTHER_OPERANDS: Final = {
    "+": Either((_STRING, *_NUMBERS)),
    **dict.fromkeys("&|^", Either((_BOOLEAN, _INT, _LONG))),
}
_BOOLEAN_OPERATORS: Final = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_FUNCTIONS: Final = ("lambda_expression", "method_reference")
_MAY_HOLD_LAMBDAS: Final = frozenset(
    {"method_invocation", "object_creation_expression", "ternary_expression", "parenthesized_expression"}
)
_TOP_PACKAGES: Final = frozenset({"java", "javax", "jakarta", "android", "androidx", "org", "com"})
"""Before a dot, these are taken for packages, and not for inherited fields."""
_ARRAY: Final = builtin("$Array").type
_TYPE_OR_VALUE: Final = Name("", space=VALUES | TYPES)
"""What is expected of a capitalised name before a dot. Long chains pass through `visit`, which limits their depth."""
_MAX_PACKAGE_DEPTH: Final = 16
_MAX_QUOTED_BYTES: Final = 200

reads = Table()
reads.wrappers("parenthesized_expression")
reads.constants({"true false": _BOOLEAN, "character_literal": PRIMITIVES["char"], "null_literal": NOTHING})


def visit_expecting(context: Context, node: Node | None, scope: Scope, expected: Expr) -> Expr:
    """`visit_as`, but only for the nodes that need it, since a call stores what is expected of it."""
    if node is not None and expected is not None and needs_expected_type(context, node):
        return context.visit_as(node, scope, expected)
    value = context.visit(node, scope)
    if context.state.demands is not None and node is not None and expected is not None:
        demand_conversion(context, node, scope, value, expected)
    return value


def needs_expected_type(context: Context, node: Node) -> bool:
    kind = node.type
    return kind in _FUNCTIONS or (kind in _MAY_HOLD_LAMBDAS and context.spells(node, b"->"))


# Names.


@reads("identifier")
def read_identifier(context: Context, node: Node, scope: Scope, usage: Usage = READ, may_be_type: bool = False) -> Expr:
    name, owner = context.text(node), scope.frame
    block = scope.declaring(name)
    is_own_field = name in owner.fields
    if block is not None and (block.frame is owner or not is_own_field):  # A field hides a local around its class.
        return block.names[name]
    target: Expr
    if may_be_type and not is_own_field:
        target = scope.find_type(name) or Name(name, owner.index, VALUES | TYPES)
    else:
        target = Name(name, owner.index, VALUES)
    if is_own_field or not (may_be_type and name in _TOP_PACKAGES):
        context.use(name, target, scope, node, usage)
    return owner.fields[name] if is_own_field else target


def visit_receiver(context: Context, node: Node, scope: Scope) -> Expr:
    """What stands before a dot. It may be a type, unless its name starts in lower case."""
    kind = node.type
    if kind == "identifier":
        return read_identifier(context, node, scope, may_be_type=True)
    if kind == "field_access" and context.text(child(node, "field"))[:1].isupper():
        return context.visit_as(node, scope, _TYPE_OR_VALUE)
    return context.visit(node, scope)


def as_type_or_value(dotted: Expr) -> Expr:
    """`a.b.C` was read as a field. It may also be a member class, or a class of the package `a.b`."""
    if not isinstance(dotted, Member):
        return dotted
    member = Member(dotted.base, dotted.name, VALUES | TYPES)
    package = _possible_package(dotted.base)
    return First((in_possible_package(package, dotted.name), member)) if package else member


def _possible_package(qualifier: Expr) -> list[str]:
    """The parts of a dotted name, if none of them is known to be a variable or a type."""
    names: list[str] = []
    while isinstance(qualifier, Member) and len(names) < _MAX_PACKAGE_DEPTH:
        names.append(qualifier.name)
        qualifier = qualifier.base
    if isinstance(qualifier, Name) and qualifier.name[:1].islower():
        return [qualifier.name, *reversed(names)]
    return []


def visit_qualified_super(context: Context, qualifier: Node, scope: Scope) -> Expr:
    """`Outer.super`, or `Interface.super`, whose methods are reached as if they were static."""
    outer = _enclosing_class(scope, context.text(qualifier))
    if outer is not None and not outer.is_interface:
        return Super(outer.index)
    if not qualifier.type.endswith("type_identifier"):
        return visit_receiver(context, qualifier, scope)
    interface = look_up_type(context, qualifier, scope)
    use_type(context, interface, scope)
    return interface.target


def _enclosing_class(scope: Scope, name: str) -> ClassFrame | None:
    frame = scope.frame
    while frame.outer is not None:
        if frame.name == name:
            return frame
        frame = frame.outer
    return None


@reads("field_access")
def read_field_access(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    base, field = child(node, "object"), child(node, "field")
    if base is None or field is None:
        return None
    name = context.text(field)
    if name == "this":
        outer = _enclosing_class(scope, context.text(base).rpartition(".")[2])
        return None if outer is None else This(outer.index)
    receiver = visit_receiver(context, base, scope)
    member: Expr = Member(bounded(receiver), name, VALUES)
    if context.expected(node) is _TYPE_OR_VALUE:
        member = as_type_or_value(member)
    if name[:1].isupper() or not _has_only_library_fields(receiver):
        context.use(name, member, scope, field, usage)
    if base.type == "this" and name in scope.frame.fields:
        return scope.frame.fields[name]
    return None if receiver is None else member


def _has_only_library_fields(receiver: Expr) -> bool:
    """It is an array, `System` or a package."""
    while isinstance(receiver, Member) and receiver.name[:1].islower():
        receiver = receiver.base
        if not isinstance(receiver, Member | Name):
            return False
    if isinstance(receiver, Name):
        return receiver.name == "System" or receiver.name in _TOP_PACKAGES
    return isinstance(receiver, InstanceOf) and receiver.type == _ARRAY


@reads("this")
def read_this(context: Context, node: Node, scope: Scope) -> Expr:
    return This(scope.frame.index) if scope.frame.index else None


@reads("super")
def read_super(context: Context, node: Node, scope: Scope) -> Expr:
    return Super(scope.frame.index) if scope.frame.index else None


# Literals.


@reads("string_literal")
def read_string(context: Context, node: Node, scope: Scope) -> Expr:
    if context.state.uses_reflection and node.end_byte - node.start_byte < _MAX_QUOTED_BYTES:
        note_quoted_names(context, context.text(node))
    return _STRING


@reads("decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal")
def read_integer(context: Context, node: Node, scope: Scope) -> Expr:
    return _LONG if context.source[node.end_byte - 1] in b"lL" else _INT


@reads("decimal_floating_point_literal", "hex_floating_point_literal")
def read_floating_point(context: Context, node: Node, scope: Scope) -> Expr:
    return _FLOAT if context.source[node.end_byte - 1] in b"fF" else _DOUBLE


@reads("class_literal")
def read_class_literal(context: Context, node: Node, scope: Scope) -> Expr:
    return builtin("Class", context.visit(first_part(node), scope))


@reads("array_creation_expression")
def read_array_creation(context: Context, node: Node, scope: Scope) -> Expr:
    item = context.visit_field(node, "type", scope)
    count = 0
    for brackets in node.children_by_field_name("dimensions"):  # Each `[size]` is a node, and all the `[]` are one.
        context.visit(brackets, scope)
        count += context.text(brackets).count("[") if brackets.type == "dimensions" else 1
    context.visit_field(node, "value", scope)
    return array_of(item, count)


# Operators.


@reads("array_access")
def read_array_access(context: Context, node: Node, scope: Scope) -> Expr:
    array = context.visit_field(node, "array", scope)
    context.visit_field(node, "index", scope)
    return None if array is None else Index(array)


@reads("cast_expression")
def read_cast(context: Context, node: Node, scope: Scope) -> Expr:
    cast_to = either(*(context.visit(written, scope) for written in node.children_by_field_name("type")))
    visit_expecting(context, child(node, "value"), scope, cast_to)
    return cast_to


@reads("assignment_expression")
def read_assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left = _visit_written(context, child(node, "left"), scope)
    right = visit_expecting(context, child(node, "right"), scope, left)
    if left not in _WIDTHS and (operator := child(node, "operator")) is not None and operator.type == "+=":
        _concatenate(context, right, scope, operator)
    return left


@reads("update_expression")
def read_update(context: Context, node: Node, scope: Scope) -> Expr:
    return _visit_written(context, first_part(node), scope)


def _visit_written(context: Context, node: Node | None, scope: Scope) -> Expr:
    if node is not None and node.type == "identifier":
        return read_identifier(context, node, scope, WRITE)
    if node is not None and node.type == "field_access":
        return read_field_access(context, node, scope, WRITE)
    return context.visit(node, scope)


@reads("ternary_expression")
def read_ternary(context: Context, node: Node, scope: Scope) -> Expr:
    expected, inner = context.expected(node), scope.block()  # The condition may bind a pattern's variables.
    context.visit_field(node, "condition", inner)
    branches = (child(node, "consequence"), child(node, "alternative"))
    return one_of([visit_expecting(context, branch, inner, expected) for branch in branches])


def one_of(branches: list[Expr]) -> Expr:
    value = either(*branches)
    return bounded(value) if isinstance(value, Either) else value


@reads("unary_expression")
def read_unary(context: Context, node: Node, scope: Scope) -> Expr:
    operand = context.visit_field(node, "operand", scope)
    return _BOOLEAN if context.source.startswith(b"!", node.start_byte) else _result_of("-", operand, _INT)


@reads("binary_expression")
def read_binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, right = context.visit(child(node, "left"), scope), context.visit(child(node, "right"), scope)
    operator = child(node, "operator")
    if operator is None:
        return None
    if operator.type == "+":
        _concatenate(context, left, scope, operator)
        _concatenate(context, right, scope, operator)
    return _result_of(operator.type, left, right)


def _concatenate(context: Context, operand: Expr, scope: Scope, operator: Node) -> None:
    """An object of the repository's can only be added to a string."""
    is_plain = operand is None or operand is _STRING or type(operand) is Either or operand in _WIDTHS
    if not is_plain:
        context.imply("+", operand, scope, operator)


def _result_of(operator: str, left: Expr, right: Expr) -> Expr:
    if operator in _BOOLEAN_OPERATORS:
        return _BOOLEAN
    if operator == "+" and _STRING in (left, right):
        return _STRING
    if operator in ("<<", ">>", ">>>"):
        right = _INT
    if left in _WIDTHS and right in _WIDTHS:
        return _NUMBERS[max(_WIDTHS[left], _WIDTHS[right])]
    return _WITH_OTHER_OPERANDS.get(operator, _ANY_NUMBER)
