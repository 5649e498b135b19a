"""Declarators, which wrap a declared name in the pointers, arrays and parameter lists of its type."""

from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import Parameter
from graphd.facts.expressions import Expr, Lambda
from graphd.languages import kit
from graphd.languages.c.state import Context, Scope
from graphd.languages.c.vocabulary import VOID, pointer_to

reads = kit.Table()

_POINTERS: Final = frozenset({"pointer_declarator", "abstract_pointer_declarator", "pointer_type_declarator"})
_ARRAYS: Final = frozenset({"array_declarator", "abstract_array_declarator"})
_FUNCTIONS: Final = frozenset({"function_declarator", "abstract_function_declarator"})
_IN_A_FIELD: Final = _POINTERS | _ARRAYS | _FUNCTIONS | {"init_declarator"}
_WRAPPERS: Final = frozenset(
    f"{prefix}{kind}_declarator"
    for kind in ("reference", "parenthesized", "attributed", "variadic")
    for prefix in ("", "abstract_")
)
_MAX_POINTERS: Final = 8


class Declarator(NamedTuple):
    name: Node | None
    layers: list[Node]
    """The pointers, arrays and parameter lists, the outermost first."""
    function: Node | None
    """If a function is declared, its own parameter list's layer. It is not among the others."""
    value: Node | None


def take_apart(node: Node | None) -> Declarator:
    layers, value = [], None
    while node is not None:
        kind = node.type
        if kind in _IN_A_FIELD:
            if kind == "init_declarator":
                value = kit.child(node, "value")
            else:
                layers.append(node)
            node = kit.child(node, "declarator")
        elif kind in _WRAPPERS:
            inner = [part for part in kit.parts(node) if part.type not in ("attribute_declaration", "ms_call_modifier")]
            node = inner[-1] if inner else None
        else:
            break
    function = layers.pop() if layers and layers[-1].type in _FUNCTIONS else None
    return Declarator(node, layers, function, value)


def type_of(context: Context, declarator: Declarator, base: Expr, scope: Scope) -> Expr:
    """What a variable holds, or a function returns."""
    for position, layer in enumerate(declarator.layers):
        if layer.type in _FUNCTIONS:
            read_parameters(context, layer, scope.block())
            base = Lambda((), base)
        elif type(base) is not Lambda:  # a pointer to a function is called like the function
            base = pointer_to(base) if position < _MAX_POINTERS else None
        if layer.type in _ARRAYS:
            context.visit_field(layer, "size", scope)
    return base


def value_type_of(context: Context, declarator: Declarator, base: Expr, scope: Scope) -> Expr:
    """Where a function's own type is meant, as in a `typedef`."""
    value = type_of(context, declarator, base, scope)
    if declarator.function is None:
        return value
    read_parameters(context, declarator.function, scope.block())
    return Lambda((), value)


def read_parameters(context: Context, function: Node, scope: Scope) -> tuple[Parameter, ...]:
    """Binds them in `scope`."""
    listed = kit.child(function, "parameters")
    parameters = []
    for part in () if listed is None else listed.children:
        kind = part.type
        if kind in ("...", "variadic_parameter"):
            parameters.append(Parameter("", passing="rest"))
        elif kind == "identifier":  # an old-style definition
            scope.names[context.text(part)] = None
            parameters.append(Parameter(context.text(part), passing="position_only"))
        elif kind.endswith("parameter_declaration"):
            declarator = take_apart(kit.child(part, "declarator"))
            value = value_type_of(context, declarator, context.visit_field(part, "type", scope), scope)
            if value is VOID:
                continue
            default = kit.child(part, "default_value")
            context.visit(default, scope)
            if name := context.text(declarator.name):
                scope.names[name] = value
            is_rest = kind == "variadic_parameter_declaration"
            parameters.append(Parameter(name, value, default is not None, "rest" if is_rest else "position_only"))
        elif part.is_error:
            context.visit(part, scope)
            parameters.append(Parameter("", passing="rest"))
    return tuple(parameters)


@reads("type_descriptor")
def _type_descriptor(context: Context, node: Node, scope: Scope) -> Expr:
    base = context.visit_field(node, "type", scope)
    declarator = kit.child(node, "declarator")
    return base if declarator is None else value_type_of(context, take_apart(declarator), base, scope)


@reads("catch_clause", "requires_expression")
def _with_parameters(context: Context, node: Node, scope: Scope) -> None:
    inner = scope.block()
    read_parameters(context, node, inner)
    for part in kit.parts(node):
        if part.type != "parameter_list":
            context.visit(part, inner)
