"""Names, literals and operators."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.expressions import (
    NOTHING,
    TYPES,
    VALUES,
    ClassOf,
    Defined,
    Expr,
    First,
    Index,
    InstanceOf,
    Lookup,
    Member,
    Name,
    Super,
    This,
    TupleOf,
    Unwrap,
    builtin,
)
from graphd.facts.packed import pack
from graphd.languages.csharp.names import AWAITED, ELEMENT, OPERATED, PART
from graphd.languages.csharp.state import Context, Scope
from graphd.languages.csharp.types import HANDED_OVER, PRIMITIVES, split_name, tuple_of, visit_type, with_arity
from graphd.languages.kit import READ, WRITE, Table, Usage, child, first_part, parts

STRING, BOOLEAN, _INT = PRIMITIVES["string"], PRIMITIVES["bool"], PRIMITIVES["int"]
_PLAIN: Final = frozenset({*PRIMITIVES.values(), NOTHING})
_SUFFIXES: Final = {"f": "float", "m": "decimal", "l": "long", "u": "uint"}
_COMPARISONS: Final = frozenset({"==", "!=", "<", ">", "<=", ">="})
_MAX_INLINE_BYTES: Final = 400
_NAMES: Final = ("identifier", "generic_name", "member_access_expression", "member_binding_expression")
_TYPE_OR_VALUE: Final = Name("", space=VALUES | TYPES)
"""What is expected of a name ahead of a dot. Long chains pass through `visit`, which limits their depth."""

reads = Table()
reads.wrappers("parenthesized_expression", "checked_expression", "ref_expression", "argument")
reads.constants(
    {
        "boolean_literal": BOOLEAN,
        "character_literal": PRIMITIVES["char"],
        "string_literal verbatim_string_literal raw_string_literal": STRING,
        "null_literal": NOTHING,
    }
)


def kept(context: Context, value: Expr, scope: Scope) -> Expr:
    """A large value is kept in a field with no name. Each lambda in a chain of calls would else double its size."""
    if value is None or (type(value) is InstanceOf and not value.arguments) or len(pack(value)) <= _MAX_INLINE_BYTES:
        return value
    return Defined(context.facts.define("", "field", scope.holder, UNREACHABLE, value))


def element_of(items: Expr) -> Expr:
    return None if items is None else Lookup(ELEMENT, items, "")


def part_of(whole: Expr, position: int) -> Expr:
    return None if whole is None else Lookup(PART, whole, str(position))


def one_of(branches: list[Expr]) -> Expr:
    """All branches are converted to one type, which is as a rule that of the first."""
    known = tuple(dict.fromkeys(branch for branch in branches if branch is not None and branch != NOTHING))
    return First(known[:3]) if len(known) > 1 else known[0] if known else None


# Names.


@reads("identifier", "generic_name")
def read_name(context: Context, node: Node, scope: Scope, usage: Usage = READ, space: int = VALUES) -> Expr:
    name_node, arguments = split_name(context, node, scope)
    name = context.text(name_node)
    if (block := scope.declaring(name)) is not None:
        local = block.names[name]
        if type(local) is Defined and context.facts[local.index].name == name:
            context.use(name, local, scope, name_node)
        return local
    if space & TYPES and (parameter := scope.find_type(name)):
        return parameter
    if name == "_":
        return None
    return _use(context, Name(name, scope.frame.lookup, space), arguments, scope, name_node, usage)


@reads("member_access_expression", "member_binding_expression")
def read_member(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    written, receiver = child(node, "name"), visit_receiver_of(context, node, scope)
    if written is None:
        return None
    name, arguments = split_name(context, written, scope)
    space = VALUES | TYPES if context.expected(node) is _TYPE_OR_VALUE else VALUES
    member = _use(context, Member(receiver, context.text(name), space), arguments, scope, name, usage)
    return None if receiver is None else member


def _use(
    context: Context, named: Name | Member, arguments: tuple[Expr, ...], scope: Scope, node: Node, usage: Usage
) -> Expr:
    """With type arguments, it is a type where one can stand, and else a method."""
    target = with_arity(named, len(arguments)) if named.space & TYPES else named
    context.use(named.name, target, scope, node, usage)
    return target if target is named else Index(target, None, arguments)


def visit_receiver_of(context: Context, access: Node, scope: Scope) -> Expr:
    if access.type == "member_binding_expression":
        return context.state.tested.get(access.start_byte)
    return visit_type_or_value(context, child(access, "expression"), scope)


def visit_type_or_value(context: Context, node: Node | None, scope: Scope, space: int = VALUES | TYPES) -> Expr:
    kind = "" if node is None else node.type
    if node is not None and kind in ("identifier", "generic_name"):
        return read_name(context, node, scope, READ, space)
    if kind == "member_access_expression":
        return context.visit_as(node, scope, _TYPE_OR_VALUE)
    return ClassOf(context.visit(node, scope)) if kind == "predefined_type" else visit_value(context, node, scope)


def visit_value(context: Context, node: Node | None, scope: Scope, expected: Expr = None) -> Expr:
    """`this` and `base` are no named nodes, so no table has them."""
    if node is None or node.is_named:
        return context.visit_as(node, scope, expected)
    if not scope.frame.index or node.type not in ("this", "base"):
        return None
    return This(scope.frame.index) if node.type == "this" else Super(scope.frame.index)


def last_value(node: Node) -> Node | None:
    """The expression at the end of a node, such as an argument."""
    return next((part for part in reversed(node.children) if not part.is_extra and part.type != ";"), None)


@reads("conditional_access_expression")
def read_conditional_access(context: Context, node: Node, scope: Scope) -> Expr:
    tested, rest = visit_value(context, child(node, "condition"), scope), node.children[-1]
    context.state.tested[rest.start_byte] = tested
    return context.visit(rest, scope)


@reads("element_access_expression", "element_binding_expression")
def read_element_access(context: Context, node: Node, scope: Scope) -> Expr:
    if subscript := child(node, "subscript"):
        base = visit_value(context, child(node, "expression"), scope)
    else:
        base, subscript = context.state.tested.get(node.start_byte), node
    context.visit_children(subscript, scope)
    if base is None:
        return None
    context.imply("[]", base, scope, subscript)
    return base if context.spells(subscript, b"..") else Index(base)


# Literals.


@reads("integer_literal", "real_literal")
def read_number(context: Context, node: Node, scope: Scope) -> Expr:
    is_real, suffix = node.type == "real_literal", chr(context.source[node.end_byte - 1]).lower()
    keyword = _SUFFIXES.get(suffix) if is_real or suffix in "lu" else None
    return PRIMITIVES[keyword or ("double" if is_real else "int")]


@reads("interpolated_string_expression")
def read_interpolated_string(context: Context, node: Node, scope: Scope) -> Expr:
    for part in node.named_children:
        if part.type == "interpolation":
            for value in context.visit_parts(part, scope):
                if value is not None and value not in _PLAIN:
                    context.imply("$", value, scope, part)
    return STRING


@reads("tuple_expression")
def read_tuple(context: Context, node: Node, scope: Scope) -> Expr:
    items = parts(node)
    names = [context.text(child(item, "name")) or inferred_name(context, last_value(item)) for item in items]
    expected = context.expected(node)
    values = [visit_value(context, last_value(item), scope, part_of(expected, at)) for at, item in enumerate(items)]
    return kept(context, tuple_of(names, values), scope)


def inferred_name(context: Context, value: Node | None) -> str:
    """That of an item which is given none, as in `new { cart.Total }`."""
    return context.text(child(value, "name") or value) if value is not None and value.type in _NAMES else ""


@reads("typeof_expression")
def read_typeof(context: Context, node: Node, scope: Scope) -> Expr:
    visit_type(context, child(node, "type"), scope, HANDED_OVER)
    return builtin("Type")


@reads("default_expression", "sizeof_expression")
def read_default(context: Context, node: Node, scope: Scope) -> Expr:
    written = visit_type(context, child(node, "type"), scope)
    return _INT if node.type == "sizeof_expression" else written


# Operators.


@reads("cast_expression", "as_expression")
def read_cast(context: Context, node: Node, scope: Scope) -> Expr:
    cast_to = visit_type(context, child(node, "type") or child(node, "right"), scope)
    visit_value(context, child(node, "value") or child(node, "left"), scope, cast_to)
    return cast_to


@reads("await_expression")
def read_await(context: Context, node: Node, scope: Scope) -> Expr:
    awaited = context.visit(first_part(node), scope)
    return None if awaited is None else Unwrap(awaited, AWAITED)


@reads("throw_expression")
def read_throw(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_children(node, scope)
    return NOTHING


@reads("assignment_expression")
def read_assignment(context: Context, node: Node, scope: Scope) -> Expr:
    left, right, operator = child(node, "left"), child(node, "right"), child(node, "operator")
    if left is not None and left.type in ("tuple_expression", "declaration_expression"):
        assign(context, left, kept(context, visit_value(context, right, scope), scope), scope)
        return None
    target = _visit_written(context, left, scope)
    value = visit_value(context, right, scope, target)
    if operator is not None and operator.type not in ("=", "??="):
        _operate(context, operator.type[:-1], target, value, scope, operator)
    return target


def assign(context: Context, node: Node | None, value: Expr, scope: Scope, declares: bool = False) -> None:
    """Give a value to a variable or a designation, or its parts to a tuple of them."""
    if node is None:
        return
    if node.type == "declaration_expression":
        written = visit_type(context, child(node, "type"), scope)
        assign(context, parts(node)[-1], written or value, scope, declares=True)
    elif node.type in ("tuple_expression", "parenthesized_variable_designation"):
        for position, part in enumerate(parts(node)):
            target = last_value(part) if part.type == "argument" else part
            if part.end_byte - part.start_byte < _MAX_INLINE_BYTES:  # which bounds the depth
                assign(context, target, part_of(value, position), scope, declares)
            else:
                context.visit(target, scope)
    elif declares:
        scope.names[context.text(node)] = value
    else:
        _visit_written(context, node, scope)


@reads("declaration_expression")
def read_declaration(context: Context, node: Node, scope: Scope) -> Expr:
    """As in `out var total`."""
    assign(context, node, kept(context, context.expected(node), scope), scope)
    is_inferred = context.text(child(node, "type")) == "var"
    return None if is_inferred else scope.names.get(context.text(child(node, "name")))


def _visit_written(context: Context, node: Node | None, scope: Scope) -> Expr:
    if node is not None and node.type == "identifier":
        return read_name(context, node, scope, WRITE)
    if node is not None and node.type == "member_access_expression":
        return read_member(context, node, scope, WRITE)
    return visit_value(context, node, scope)


@reads("prefix_unary_expression", "postfix_unary_expression")
def read_unary(context: Context, node: Node, scope: Scope) -> Expr:
    is_prefix = node.type == "prefix_unary_expression"
    operator, operand = node.children[0 if is_prefix else -1], node.children[-1 if is_prefix else 0]
    if operator.type == "!" and not is_prefix:
        return visit_value(context, operand, scope, context.expected(node))
    value = (_visit_written if operator.type in ("++", "--") else visit_value)(context, operand, scope)
    if operator.type == "!":
        return BOOLEAN
    if value is not None and value not in _PLAIN and operator.type in ("-", "+", "~", "++", "--"):
        context.imply(operator.type, value, scope, operator)
    return None if operator.type == "^" else value


@reads("conditional_expression")
def read_conditional(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "condition", scope)
    branches = (child(node, "consequence"), child(node, "alternative"))
    return kept(context, one_of([visit_value(context, one, scope, context.expected(node)) for one in branches]), scope)


@reads("binary_expression")
def read_binary(context: Context, node: Node, scope: Scope) -> Expr:
    left, operator = visit_value(context, child(node, "left"), scope), child(node, "operator")
    sign = "" if operator is None else operator.type
    right = visit_value(context, child(node, "right"), scope, left if sign == "??" else None)
    if sign == "??":
        return kept(context, one_of([left, right]), scope)
    if operator is None or sign in ("&&", "||"):
        return BOOLEAN
    _operate(context, sign, left, right, scope, operator)
    if sign in _COMPARISONS:
        return BOOLEAN
    if sign == "+" and STRING in (left, right):
        return STRING
    if left == right and left in _PLAIN:
        return left
    return None if left is None else kept(context, Lookup(OPERATED, TupleOf((left, right)), sign), scope)


def _operate(context: Context, sign: str, left: Expr, right: Expr, scope: Scope, operator: Node) -> None:
    if left is not None and NOTHING not in (left, right) and not (left in _PLAIN and right in _PLAIN):
        context.imply(sign, TupleOf((left, right)), scope, operator)
