"""Names: `a`, `a.b` and `a[b]`.

Types are read as expressions are, since syntax alone cannot tell the two apart in `a[b](c)` or `(*a)(b)`.
"""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    ClassOf,
    Defined,
    Expr,
    First,
    Import,
    Index,
    InstanceOf,
    Member,
    Name,
    Pointer,
    builtin,
)
from graphd.languages.go.state import Context, Scope, demand
from graphd.languages.go.vocabulary import BASIC_TYPES, NAMED
from graphd.languages.kit import READ, Table, Usage, parts

reads = Table()

_BASIC_TYPES: Final = {name: ClassOf(builtin(meant)) for name, meant in BASIC_TYPES.items()}
_IDENTIFIERS: Final = ("identifier", "type_identifier")
_SELECTORS: Final = ("selector_expression", "qualified_type")
_SUBSCRIPTS: Final = ("index_expression", "generic_type", "type_instantiation_expression")
BRACKETS: Final = ("parenthesized_expression", "parenthesized_type")


def visit_type(context: Context, node: Node | None, scope: Scope) -> Expr:
    """An instance of the type that a node spells."""
    named = context.visit(node, scope)
    if context.state.demands is not None and node is not None:
        demand_type_arguments(context, node, scope, named)
    return as_type(named)


def demand_type_arguments(context: Context, node: Node, scope: Scope, named: Expr) -> None:
    if is_package_level(named):
        generic, count = (named.base, len(named.arguments)) if isinstance(named, Index) else (named, 0)
        demand(context, "instantiate", node, scope, generic, number=count)


def as_type(named: Expr) -> Expr:
    """An instance of the type that an expression names."""
    if isinstance(named, ClassOf):
        return named.instance
    if isinstance(named, Index):
        return InstanceOf(named.base, named.arguments)
    return None if named is None else InstanceOf(named)


def pointer_to(value: Expr) -> Expr:
    return None if value is None else Pointer(value)


def pointee(value: Expr) -> Expr:
    """What a pointer points to. Any other value as it is."""
    return value.value if type(value) is Pointer else value


def is_package_level(named: Expr) -> bool:
    """Whether it may be a generic function or a type, which a method or a field never is."""
    if isinstance(named, Member):
        base = named.base
        return isinstance(base.options[0] if isinstance(base, First) else base, Import)
    return isinstance(named, (Name, Defined)) or (isinstance(named, Index) and bool(named.arguments))


def unwrapped(node: Node, wrappers: tuple[str, ...] = BRACKETS) -> Node:
    while node.type in wrappers and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def visit_name(context: Context, node: Node | None, scope: Scope, usage: Usage) -> Expr:
    """Visit a node. If it is a name, as `f`, `a.f` and `f[T]` are, then `usage` says what is done with `f`."""
    if node is None:
        return None
    kind = node.type
    if kind in BRACKETS:
        node = unwrapped(node)
        kind = node.type
    if kind in _IDENTIFIERS:
        return read_identifier(context, node, scope, usage)
    if kind in _SELECTORS:
        return read_selector(context, node, scope, usage)
    if kind in _SUBSCRIPTS and node.named_children[0].type in _IDENTIFIERS + _SELECTORS:
        # To assign or to match `items[key]` is only to read `items`.
        is_item = kind == "index_expression" and usage.edge == "references"
        return read_subscript(context, node, scope, READ if is_item else usage)
    return context.visit(node, scope)


@reads(*_IDENTIFIERS)
def read_identifier(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    name = context.text(node)
    if block := scope.declaring(name):
        value = block.names[name]
        # Of all that a function declares, only its types are symbols.
        if isinstance(value, Defined) and context.facts[value.index].kind != "type_parameter":
            context.use(name, value, scope, node, usage)
        return value
    if name == "_":
        return None
    target = Name(name)
    context.use(name, target, scope, node, usage)
    return _BASIC_TYPES.get(name, target)


@reads(*_SELECTORS)
def read_selector(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    children = node.named_children
    if len(children) < 2:
        return None
    base, member = pointee(_visit_qualifier(context, children[0], scope)), children[-1]
    name = context.text(member)
    target = Member(base, name)
    context.use(name, target, scope, member, usage)
    return None if base is None else target


def _visit_qualifier(context: Context, node: Node, scope: Scope) -> Expr:
    """What stands before a dot may also be a package."""
    if node.type not in ("identifier", "package_identifier"):
        return context.visit(node, scope)
    name = context.text(node)
    if scope.declaring(name):
        return read_identifier(context, node, scope)
    if name in context.state.packages:
        return context.state.packages[name]
    target = First((Import(NAMED + name), Name(name)))  # A package need not be named as its directory is.
    context.use(name, target, scope, node)
    return target


@reads(*_SUBSCRIPTS)
def read_subscript(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    """An item of a container, or a generic with its type arguments."""
    operand, *subscripts = parts(node)
    if subscripts and subscripts[0].type == "type_arguments":
        subscripts = parts(subscripts[0])
    values = [context.visit(subscript, scope) for subscript in subscripts]
    may_be_types = all(
        isinstance(value, ClassOf) or (is_package_level(value) and not _is_local_variable(context, subscript, scope))
        for subscript, value in zip(subscripts, values, strict=True)
    )
    base = visit_name(context, operand, scope, usage) if may_be_types else context.visit(operand, scope)
    if may_be_types and is_package_level(base):
        return Index(base, arguments=tuple(map(as_type, values)))
    return None if base is None else Index(base)


def _is_local_variable(context: Context, node: Node, scope: Scope) -> bool:
    name = context.text(node)
    block = scope.declaring(name)
    return block is not None and not isinstance(block.names[name], Defined)
