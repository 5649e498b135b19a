"""Types. Each evaluates to an instance of itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ONLY_A_TYPE, OPTIONAL
from graphd.facts.expressions import (
    NOTHING,
    PRELUDE,
    TYPES,
    Call,
    ClassOf,
    Defined,
    Expr,
    Index,
    InstanceOf,
    Lambda,
    MembersOf,
    Name,
    ParameterOf,
    RecordOf,
    This,
    TupleOf,
    builtin,
    either,
)
from graphd.facts.sites import CallShape
from graphd.languages.kit import INHERIT, READ, Table, Usage, child, field_parts, first_part, parts
from graphd.languages.typescript.names import type_named, use_property
from graphd.languages.typescript.nodes import operands, tuple_position
from graphd.languages.typescript.state import Binding, Context, Scope
from graphd.languages.typescript.tags import tag_of
from graphd.languages.typescript.values import BOOLEAN, NUMBER, STRING, THIS_POSITION, awaited, joined, loosely

reads = Table()

NAMED_TYPES: Final = frozenset({"type_identifier", "nested_type_identifier", "generic_type"})

_PREDEFINED: Final[dict[str, Expr]] = {
    "string": STRING,
    "boolean": BOOLEAN,
    **dict.fromkeys(("number", "bigint"), NUMBER),
    **dict.fromkeys(("void", "never", "undefined"), NOTHING),
}
_PICK: Final = Name("Pick", PRELUDE, TYPES)
_MAX_TEXTS: Final = 60
_PARAMETERS_KEPT: Final = 3
"""How many parameters are spelled out for a rest parameter, and for `Parameters<F>`."""
_OPERATORS: Final[dict[str, Callable[[Expr], Expr]]] = {
    "ReturnType": Call,
    "InstanceType": Call,
    "Awaited": awaited,
    "Parameters": lambda function: TupleOf(tuple([ParameterOf(function, index) for index in range(_PARAMETERS_KEPT)])),
    "Exclude": loosely,
    "Extract": lambda union: None,
}


@reads("type_annotation", "opting_type_annotation", "omitting_type_annotation", "adding_type_annotation")
@reads("parenthesized_type", "readonly_type", "optional_type", "rest_type", "flow_maybe_type")
@reads("constraint", "default_type", "type_query", "type_predicate_annotation", "asserts_annotation", "asserts")
def _inner_type(context: Context, node: Node, scope: Scope) -> Expr:
    return context.visit(first_part(node), scope)


@reads("predefined_type")
def _predefined(context: Context, node: Node, scope: Scope) -> Expr:
    return _PREDEFINED.get(context.text(node))


@reads("type_identifier", "nested_type_identifier")
def _named(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    named = type_named(context, node, scope, usage)
    return named and InstanceOf(named)


@reads("generic_type")
def _generic(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    head = node.named_children[0]
    arguments = type_arguments(context, node, scope)
    if arguments and (name := context.text(head)) in _OPERATORS and scope.find_type(name) is None:
        return arguments[0] and _OPERATORS[name](arguments[0])
    named = type_named(context, head, scope, Usage(usage.edge, usage.role, CallShape(len(arguments))))
    if named == _PICK and len(arguments) == 2:
        _use_picked(context, node, arguments[0], scope)
    return named and InstanceOf(named, arguments)


def _use_picked(context: Context, pick: Node, whole: Expr, scope: Scope) -> None:
    keys = field_parts(pick, "type_arguments")[-1]
    for key in operands(keys) if keys.type == "union_type" else [keys]:
        if key.type == "literal_type" and (literal := first_part(key)) is not None and literal.type == "string":
            use_property(context, whole, literal, scope)


def base_type(context: Context, node: Node, scope: Scope) -> Expr:
    """A type that is inherited from."""
    if node.type == "generic_type":
        return _generic(context, node, scope, INHERIT)
    return _named(context, node, scope, INHERIT) if node.type in NAMED_TYPES else context.visit(node, scope)


def type_arguments(context: Context, node: Node, scope: Scope) -> tuple[Expr, ...]:
    given = child(node, "type_arguments")
    return () if given is None else tuple(context.visit_parts(given, scope))


@reads("this_type")
def _this(context: Context, node: Node, scope: Scope) -> Expr:
    return This(scope.frame.class_index) if scope.frame.class_index else None


@reads("array_type")
def _array(context: Context, node: Node, scope: Scope) -> Expr:
    return builtin("Array", context.visit(first_part(node), scope))


@reads("intersection_type")
def _intersection(context: Context, node: Node, scope: Scope) -> Expr:
    return joined(*[context.visit(operand, scope) for operand in operands(node)])


@reads("union_type")
def _union(context: Context, node: Node, scope: Scope) -> Expr:
    options, texts = [], []
    for operand in operands(node):
        if operand.type == "literal_type" and (tag := tag_of(context, operand)).startswith("'"):
            texts.append(tag[1:])
        else:
            options.append(context.visit(operand, scope))
    return either(_one_of(texts, scope), *options) if texts else either(*options)


@reads("literal_type")
def _literal(context: Context, node: Node, scope: Scope) -> Expr:
    tag = tag_of(context, node)
    return _one_of([tag[1:]], scope) if tag.startswith("'") else context.visit(first_part(node), scope)


def _one_of(texts: list[str], scope: Scope) -> Expr:
    """A string whose type arguments are the texts that it may be, and the definition that lists them."""
    if len(texts) > _MAX_TEXTS:
        return STRING
    return builtin("String", RecordOf(tuple(texts), (NOTHING,) * len(texts)), MembersOf(scope.parent))


@reads("tuple_type")
def _tuple(context: Context, node: Node, scope: Scope) -> Expr:
    items, has_rest = [], False
    for part in parts(node):
        item = context.visit(child(part, "type") or part, scope)
        if _is_rest(context, part):
            item, has_rest = item and Index(item), True
        items.append(item)
    return builtin("Array", either(*items)) if has_rest else TupleOf(tuple(items))


def _is_rest(context: Context, node: Node) -> bool:
    return context.source.startswith(b"...", node.start_byte)


@reads("lookup_type")
def _lookup(context: Context, node: Node, scope: Scope) -> Expr:
    base, key = context.visit(first_part(node), scope), node.named_children[-1]
    literal = first_part(key) if key.type == "literal_type" else None
    if literal is not None and literal.type == "string":
        return use_property(context, base, literal, scope)
    context.visit(key, scope)
    return base and Index(base, tuple_position(context.text(key)))


@reads("type_predicate")
def _predicate(context: Context, node: Node, scope: Scope) -> Expr:
    """`x is T`. It makes a guard only where `x` is `this` or the first parameter."""
    proven = context.visit_field(node, "type", scope)
    subject, function = context.text(node.named_children[0]), node.parent
    if subject == "this":
        return builtin("ThisGuard", proven)
    while function is not None and child(function, "parameters") is None:
        function = function.parent
    parameters = field_parts(function, "parameters") if function else []
    is_of_first = parameters and context.text(child(parameters[0], "pattern")) == subject
    return builtin("Guard", proven) if is_of_first else BOOLEAN


@reads("conditional_type")
def _conditional(context: Context, node: Node, scope: Scope) -> Expr:
    """It is known only where the test makes no difference."""
    with inlined_types(context):
        branches = context.visit_parts(node, scope.block())[2:]
    telling = {loosely(branch) for branch in branches if branch != NOTHING}
    return telling.pop() if len(telling) == 1 else None


@reads("infer_type")
def _type_variable(context: Context, node: Node, scope: Scope) -> None:
    name, *bounds = node.named_children
    scope.types[context.text(name)] = Binding()
    for bound in bounds:
        context.visit(bound, scope)


@reads("index_signature")
def _index_signature(context: Context, node: Node, scope: Scope) -> Expr:
    """What each entry holds."""
    inner = scope.block()
    for clause in node.named_children:
        if clause.type == "mapped_type_clause":
            _type_variable(context, clause, inner)
    context.visit_field(node, "index_type", inner)
    return context.visit_field(node, "type", inner)


@reads("function_type", "constructor_type", "call_signature", "construct_signature")
def function_type(context: Context, node: Node, scope: Scope) -> Expr:
    inner = with_erased_type_parameters(context, node, scope)
    parameters = field_parts(node, "parameters")
    types = [context.visit_field(parameter, "type", inner) for parameter in parameters]
    this = types.pop(0) if parameters and context.text(child(parameters[0], "pattern")) == "this" else None
    if parameters and _is_rest(context, parameters[-1]):
        rest = types.pop()
        types += [rest and Index(rest, position) for position in range(_PARAMETERS_KEPT)]
    if this is not None:
        types = [*(types + [None] * THIS_POSITION)[:THIS_POSITION], this]
    return Lambda(tuple(types), context.visit(child(node, "return_type") or child(node, "type"), inner))


def define_type_parameter(context: Context, name: str, scope: Scope, bound: Expr = None) -> int:
    index = context.facts.define(name, "type_parameter", scope.parent, ONLY_A_TYPE, bound)
    scope.types[name] = Binding(Defined(index))
    return index


def define_type_parameters(context: Context, node: Node, scope: Scope) -> None:
    """Give the scope's definition those that `node` lists. A bound may name any of them."""
    listed = _type_parameters(context, node)
    indexes = [define_type_parameter(context, name, scope) for name, _ in listed]
    for index, (_, parameter) in zip(indexes, listed, strict=True):
        context.facts[index].detail.value = _bound(context, parameter, scope)
        if child(parameter, "value") is not None:
            context.facts[index].flags |= OPTIONAL


def with_erased_type_parameters(context: Context, node: Node, scope: Scope) -> Scope:
    """A function with no definition has nowhere to keep type parameters, so each is its bound."""
    for name, parameter in _type_parameters(context, node):
        scope = scope.block()
        binding = scope.types[name] = Binding()
        bound = _bound(context, parameter, scope)
        binding.value = bound and ClassOf(loosely(bound))
    return scope


def _type_parameters(context: Context, node: Node) -> list[tuple[str, Node]]:
    listed = field_parts(node, "type_parameters")
    return [(context.text(name), parameter) for parameter in listed if (name := child(parameter, "name"))]


def _bound(context: Context, parameter: Node, scope: Scope) -> Expr:
    with inlined_types(context):
        constraint = context.visit_field(parameter, "constraint", scope)
        default = context.visit_field(parameter, "value", scope)
    return constraint or default


@contextmanager
def inlined_types(context: Context) -> Iterator[None]:
    """An object type that is only compared with declares nothing."""
    before, context.state.inlines_types = context.state.inlines_types, True
    yield
    context.state.inlines_types = before
