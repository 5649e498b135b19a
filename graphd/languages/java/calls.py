"""Method calls, and the lambdas and method references that take their types from them."""

from typing import Final

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.expressions import (
    CALLABLES,
    NOTHING,
    Call,
    ClassOf,
    Defined,
    Expected,
    Expr,
    First,
    InstanceOf,
    Lambda,
    Member,
    Name,
    Narrow,
    ParameterOf,
)
from graphd.facts.sites import CallShape
from graphd.languages.java.demands import demand_of_call
from graphd.languages.java.expressions import (
    as_type_or_value,
    needs_expected_type,
    one_of,
    visit_expecting,
    visit_qualified_super,
    visit_receiver,
)
from graphd.languages.java.state import Context, Scope, TypeName
from graphd.languages.java.types import look_up_type, read_variable, split_type, use_constructor
from graphd.languages.kit import Table, Usage, bounded, calling, child, field_parts, parts

reads = Table()

_IGNORING_RESULTS: Final = frozenset(
    {"filter", "peek", "sorted", "takeWhile", "dropWhile", "forEach", "ifPresent", "orElseThrow", "anyMatch"}
)
"""What their callbacks return says nothing of their result, and would double the size of a chain at each step."""
_CONTAINERS: Final = frozenset({"Entry", "Map", "Collection", "List", "Set", "Optional", "Future", "Supplier"})
"""In `List::stream` and the like, the type takes its arguments from the value that is passed."""
_HANDED_OVER: Final = Usage("references", "read", CallShape(spreads=True))
"""A method reference. Whoever calls it chooses the arguments."""
_LONG_CALL_BYTES: Final = 120
"""A call with shorter text and no callback is not worth measuring."""


@reads("method_invocation")
def read_method_call(context: Context, node: Node, scope: Scope) -> Expr:
    name_node, base = child(node, "name"), child(node, "object")
    if name_node is None:
        return None
    name = context.text(name_node)
    if name in ("this", "super"):  # after other statements, as `syntax` has it parsed
        read_this_or_super_call(context, node, scope)
        return None
    callee: Expr
    type_arguments: tuple[Expr, ...] = ()
    if base is None:
        callee = Name(name, scope.frame.index, CALLABLES)
    elif node.named_child_count == 3:  # Only the receiver, the name and the arguments, as in nearly every call.
        callee = Member(visit_receiver(context, base, scope), name, CALLABLES)
    else:
        has_super = any(part.type == "super" for part in node.named_children[1:])
        visit_base = visit_qualified_super if has_super else visit_receiver
        callee = Member(visit_base(context, base, scope), name, CALLABLES)
        type_arguments = tuple([context.visit(written, scope) for written in field_parts(node, "type_arguments")])
    call = visit_arguments(context, node, scope, callee, type_arguments, name)
    # A callee that grew too large is lost, but its name still makes this a possible call.
    target = call if call.callee is not None else replace(call, callee=Member(None, name, CALLABLES))
    context.use(name, target, scope, name_node, calling(len(call.arguments)))
    demand_of_call(context, name_node, scope, call)
    return call


@reads("explicit_constructor_invocation")
def read_this_or_super_call(context: Context, node: Node, scope: Scope) -> None:
    keyword, owner = child(node, "constructor") or child(node, "name") or node, scope.frame
    context.visit_field(node, "object", scope)
    is_own = context.text(keyword) == "this"
    called = TypeName(owner.name, keyword, Defined(owner.index)) if is_own else owner.superclass
    call = visit_arguments(context, node, scope, None if called is None else called.target)
    if called is not None:
        use_constructor(context, called._replace(node=keyword), scope, call.arguments)
        demand_of_call(context, keyword, scope, call)


def visit_arguments(
    context: Context, node: Node, scope: Scope, callee: Expr, type_arguments: tuple[Expr, ...] = (), name: str = ""
) -> Call:
    """Returns the whole call. Arguments that need to know what is expected of them are visited after the others."""
    nodes, expected = field_parts(node, "arguments"), context.expected(node)
    if not nodes:
        return Call(callee, (), (), type_arguments, expected)
    arguments: list[Expr] = []
    deferred = []
    for position, argument in enumerate(nodes):
        if name == "collect" or needs_expected_type(context, argument):  # A collector is typed by its stream.
            deferred.append(position)
            arguments.append(_placeholder(argument))
        else:
            arguments.append(context.visit(argument, scope))
    for position in deferred:
        so_far = Call(callee, tuple(arguments), (), type_arguments, expected)
        value = bounded(context.visit_as(nodes[position], scope, bounded(Expected(so_far, position))))
        if value is not None and not (name in _IGNORING_RESULTS and nodes[position].type == "lambda_expression"):
            arguments[position] = value
    call = Call(callee, tuple(arguments), (), type_arguments, expected)
    if (deferred or node.end_byte - node.start_byte > _LONG_CALL_BYTES) and bounded(call) is None:
        return Call(bounded(callee), tuple([_placeholder(argument) for argument in nodes]))
    return call


def _placeholder(argument: Node) -> Expr:
    """What can be said of an argument without visiting it. A lambda's number of parameters chooses among overloads."""
    return Lambda((None,) * len(_lambda_parameters(argument)), None) if argument.type == "lambda_expression" else None


def _lambda_parameters(node: Node) -> list[Node]:
    parameters = child(node, "parameters")
    if parameters is None:
        return []
    return [parameters] if parameters.type == "identifier" else parts(parameters)


@reads("lambda_expression")
def read_lambda(context: Context, node: Node, scope: Scope) -> Expr:
    expected, inner = context.expected(node), scope.inside()
    written_types: list[Expr] = []
    for position, parameter in enumerate(_lambda_parameters(node)):
        name, written = (
            (parameter, None) if parameter.type == "identifier" else read_variable(context, parameter, inner)
        )
        written_types.append(written)
        inner.names[context.text(name)] = written or (None if expected is None else ParameterOf(expected, position))
    _use_interface(context, node, scope, expected, CallShape(len(written_types)))
    inner.body.expected = None if expected is None else Call(expected)
    body = child(node, "body")
    result = visit_expecting(context, body, inner, inner.body.expected)
    if body is not None and body.type == "block":
        result = one_of(inner.body.returns) if inner.body.returns else NOTHING
    return Lambda(tuple(written_types), result)


def _use_interface(context: Context, function: Node, scope: Scope, expected: Expr, takes: CallShape) -> None:
    """Record that a lambda or a method reference stands for an interface that a declaration names."""
    if isinstance(expected, InstanceOf) and isinstance(expected.type, Name | Member):
        context.use(expected.type.name, expected.type, scope, function, Usage("references", "convert", takes))


@reads("method_reference")
def read_method_reference(context: Context, node: Node, scope: Scope) -> Expr:
    qualifier, name_node = node.children[0], node.children[-1]
    expected = context.expected(node)
    _use_interface(context, node, scope, expected, CallShape(spreads=True))
    if name_node.type == "new":
        return _read_constructor_reference(context, qualifier, scope, expected)
    outer_names, _, last_name = context.text(qualifier).rpartition(".")
    if outer_names and last_name == "super":
        receiver = visit_qualified_super(context, qualifier.children[0], scope)
    else:
        receiver = visit_receiver(context, qualifier, scope)
        is_name = qualifier.type in ("identifier", "field_access")
        if is_name and last_name[:1].isupper() and not scope.declaring(last_name):
            receiver = First((InstanceOf(receiver), receiver))  # `Cart::total` is an instance's method or a static one.
        elif qualifier.type == "generic_type":
            receiver = First((receiver, ClassOf(receiver)))
    name = context.text(name_node)
    method = Member(receiver, name, CALLABLES)
    context.use(name, Call(method, expected=expected, has_more=True), scope, name_node, _HANDED_OVER)
    if expected is not None and last_name in _CONTAINERS:
        return Member(Narrow(ParameterOf(expected, 0), receiver), name, CALLABLES)
    return method


def _read_constructor_reference(context: Context, qualifier: Node, scope: Scope, expected: Expr) -> Expr:
    if qualifier.type == "array_type":
        return Lambda((None,), context.visit(qualifier, scope))
    if qualifier.type == "field_access":  # The grammar takes `Outer.Inner` for an expression here.
        last_name = child(qualifier, "field") or qualifier
        outer = visit_receiver(context, child(qualifier, "object") or last_name, scope)
        named = TypeName(context.text(last_name), last_name, as_type_or_value(Member(outer, context.text(last_name))))
    else:
        name, _ = split_type(context, qualifier, scope)
        named = look_up_type(context, name, scope)
    usage = Usage("references", "construct", CallShape(spreads=True))  # Whoever calls it chooses the arguments.
    context.use(named.text, Call(named.target, expected=expected, has_more=True), scope, named.node, usage)
    return named.target
