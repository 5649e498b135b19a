"""Names, members and calls."""

from typing import Final

from tree_sitter import Node

from graphd.facts.arguments import TRAILING
from graphd.facts.expressions import (
    CALLABLES,
    NOTHING,
    PRELUDE,
    VALUES,
    Call,
    Expected,
    Expr,
    First,
    InstanceOf,
    Lambda,
    Lookup,
    Name,
    TupleOf,
    builtin,
)
from graphd.facts.names import words
from graphd.facts.sites import CallShape
from graphd.languages.kit import READ, WRITE, Table, Usage, bounded, calling, first_part, has_token, parts
from graphd.languages.kotlin.casts import narrow, narrowing
from graphd.languages.kotlin.lambdas import Given, placeholder, read_lambda
from graphd.languages.kotlin.names import (
    ACCESSOR,
    ARGUMENT,
    INVOKE,
    RECEIVER_MARK,
    RESULT,
    SELECT,
    UNLESS_LOCAL,
    WITHIN,
    getter_names,
    setter_names,
)
from graphd.languages.kotlin.state import Context, Scope, name_of, part_of
from graphd.languages.kotlin.types import read_type_arguments

reads = Table()

BOOLEAN: Final = builtin("Boolean")
_LITERALS: Final[dict[str, Expr]] = {
    "true": BOOLEAN,
    "false": BOOLEAN,
    "null": NOTHING,
    "break": NOTHING,
    "continue": NOTHING,
}
_HANDED_OVER: Final = Usage("references", "read", CallShape(spreads=True))
_THROUGH_AN_ACCESSOR: Final = Usage("calls", "read")
_LONG_CALL_BYTES: Final = 100
"""A call with shorter text and no lambda is not worth measuring."""

# Reading the standard library's commonest functions by name keeps the expressions inside their lambdas small.
_WITH_A_RECEIVER: Final = ("apply", "run")
_WITH_A_PARAMETER: Final = ("also", "let", "takeIf", "takeUnless", "use")
_GIVING_THEIR_SUBJECT: Final = ("apply", "also", "takeIf", "takeUnless")
_IGNORING_RESULTS: Final = words(
    b"forEach forEachIndexed onEach filter filterNot filterIndexed any all none count find first firstOrNull last"
    b" lastOrNull single singleOrNull indexOfFirst indexOfLast sortedBy sortedByDescending distinctBy joinToString"
    b" sumOf takeWhile dropWhile partition maxBy minBy maxByOrNull minByOrNull require check requireNotNull"
    b" checkNotNull repeat"
)
_WITHOUT_A_RECEIVER: Final = _IGNORING_RESULTS | words(
    b"map mapNotNull mapIndexed mapTo flatMap fold associate associateBy associateWith groupBy mapValues mapKeys"
    b" getOrPut getOrElse ifEmpty lazy synchronized"
)


def bare(name: str, space: int, scope: Scope) -> Expr:
    frame = scope.frame
    named = Name(name, frame.names_from, space)
    return Lookup(WITHIN, TupleOf((named, *frame.receivers)), name) if frame.receivers else named


def select(receiver: Expr, name: str, space: int, scope: Scope, lambdas: tuple[Expr, ...] = ()) -> Lookup:
    """`lambdas` are the receivers whose member extensions count. A value leaves them out, or chains would swell."""
    return Lookup(SELECT, TupleOf((Name(name, scope.frame.names_from, space), receiver, *lambdas)), name)


@reads("identifier")
def read_name(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    return use_name(context, name_of(context, node), node, scope, usage)


def use_name(context: Context, name: str, node: Node, scope: Scope, usage: Usage = READ, offset: int = 0) -> Expr:
    if (declaring := scope.declaring(name)) is not None:
        return declaring.names[name]
    if name == "this":  # in a template
        return scope.frame.this
    if name in _LITERALS:
        return _LITERALS[name]
    target = bare(name, VALUES, scope)
    context.facts.uses.add_within(name, target, scope, node, offset, usage)
    if name not in scope.frame.properties:
        _use_accessors(context, name, target, node, scope, usage, offset)
    return (name in context.state.cast_names and scope.find_type(f"is {name}")) or target


def _use_accessors(
    context: Context, name: str, target: Expr, node: Node, scope: Scope, usage: Usage, offset: int
) -> None:
    """The property may be a getter or a setter of Java's, whose users are found by its own name."""
    if name[:1].islower():
        for accessor in setter_names(name) if usage is WRITE else getter_names(name):
            behind = Lookup(ACCESSOR, target, accessor)
            context.facts.uses.add_within(accessor, behind, scope, node, offset, _THROUGH_AN_ACCESSOR)


@reads("navigation_expression")
def read_member(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    children = node.children
    base, name_node = children[0], children[-1]
    receiver = context.visit(base, scope)
    if children[-2].type == "::":
        return _reference(context, base, receiver, name_node, scope)
    if name_node.type != "identifier":
        return context.visit(name_node, scope)
    name, lambdas = name_of(context, name_node), scope.frame.receivers
    value = select(receiver, name, VALUES, scope)
    target = select(receiver, name, VALUES, scope, lambdas) if lambdas else value
    context.use(name, target, scope, name_node, usage)
    _use_accessors(context, name, value, name_node, scope, usage, 0)
    return (name in context.state.cast_names and scope.find_type(f"is {context.text(node)}")) or value


@reads("callable_reference")
def _callable_reference(context: Context, node: Node, scope: Scope) -> Expr:
    base = node.children[0] if node.children[0].is_named else None
    return _reference(context, base, context.visit(base, scope), node.children[-1], scope)


def _reference(context: Context, base: Node | None, receiver: Expr, name_node: Node, scope: Scope) -> Expr:
    name = name_of(context, name_node)
    if base is not None and base.type != "user_type" and context.text(base).rpartition(".")[2][:1].isupper():
        named = scope.find_type(context.text(base))
        receiver = InstanceOf(named) if named else First((InstanceOf(receiver), receiver))
    if name == "class":
        return builtin("KClass", receiver)

    def look_up(space: int) -> Expr:
        return bare(name, space, scope) if base is None else select(receiver, name, space, scope)

    target = look_up(CALLABLES)
    context.use(name, Call(target, has_more=True), scope, name_node, _HANDED_OVER)
    _use_accessors(context, name, look_up(VALUES), name_node, scope, READ, 0)
    return Lookup(RESULT, target, "::")


@reads("call_expression")
def _call(context: Context, node: Node, scope: Scope) -> Expr:
    callee, *rest = node.named_children
    found = {part.type: part for part in rest}
    if "value_arguments" not in found and callee.type == "call_expression" and not part_of(callee, "annotated_lambda"):
        callee, *rest = callee.named_children  # The grammar takes `f(1) { }` for two calls.
        found |= {part.type: part for part in rest}
    while callee.type == "unary_expression" and not callee.children[0].is_named:  # and `!f()` for `(!f)()`.
        callee = callee.children[-1]
    if "ERROR" in found:
        context.visit(found["ERROR"], scope)
    listed, trailing, written = found.get("value_arguments"), found.get("annotated_lambda"), found.get("type_arguments")
    type_arguments = () if written is None else read_type_arguments(context, written, scope)
    kind = callee.type
    if kind == "identifier":
        return _call_bare(context, node, callee, scope, listed, trailing, type_arguments)
    children = callee.children
    if kind != "navigation_expression" or children[-1].type != "identifier" or children[-2].type == "::":
        return _invoke(context, callee, bounded(context.visit(callee, scope)), scope, listed, trailing)

    name_node = children[-1]
    receiver, name = context.visit(children[0], scope), name_of(context, name_node)
    if (local := scope.find(name)) is not None and _takes_a_receiver(local):
        return read_arguments(context, scope, local, listed, trailing)[0]
    target, lambdas = select(receiver, name, CALLABLES, scope), scope.frame.receivers
    is_scoping = trailing is not None and listed is None and (name in _WITH_A_RECEIVER or name in _WITH_A_PARAMETER)
    subject = (bounded(receiver),) if is_scoping else ()
    call, usage = read_arguments(context, scope, target, listed, trailing, type_arguments, name, subject)
    used = _with_callee(call, select(receiver, name, CALLABLES, scope, lambdas)) if lambdas else call
    context.use(name, _for_choosing(used) if trailing else used, scope, name_node, usage)
    if is_scoping:
        return receiver if name in _GIVING_THEIR_SUBJECT else _result_of_lambda(call)
    return _kept_small(call, node, trailing)


def _call_bare(
    context: Context,
    node: Node,
    name_node: Node,
    scope: Scope,
    listed: Node | None,
    trailing: Node | None,
    type_arguments: tuple[Expr, ...],
) -> Expr:
    name = name_of(context, name_node)
    target, declaring = bare(name, CALLABLES, scope), scope.declaring(name)
    if declaring is not None:
        if isinstance(local := declaring.names[name], Lambda):
            return read_arguments(context, scope, local, listed, trailing)[0]
        target = Lookup(UNLESS_LOCAL, TupleOf((target, local)), name)
        context.use(INVOKE, select(local, INVOKE, CALLABLES, scope), scope, name_node, Usage("calls", "probe"))
    subject = (scope.frame.this,) if trailing and not listed and name in (*_WITH_A_RECEIVER, *_WITH_A_PARAMETER) else ()
    call, usage = read_arguments(context, scope, target, listed, trailing, type_arguments, name, subject)
    context.use(name, _for_choosing(call) if trailing else call, scope, name_node, usage)
    if name in ("require", "check", "assertTrue") and listed is not None and (first := first_part(listed)) is not None:
        narrow(context, scope, narrowing(first_part(first), True))
    if subject and name in _GIVING_THEIR_SUBJECT:
        return subject[0]
    return _kept_small(call, node, trailing)


def _invoke(context: Context, at: Node, value: Expr, scope: Scope, listed: Node | None, trailing: Node | None) -> Expr:
    call, _ = read_arguments(context, scope, value, listed, trailing)
    context.use(INVOKE, select(value, INVOKE, CALLABLES, scope), scope, at, Usage("calls", "probe"))
    return bounded(call)


def _takes_a_receiver(local: Expr) -> bool:
    first = local.parameters[0] if isinstance(local, Lambda) and local.parameters else None
    return isinstance(first, InstanceOf) and first.type == Name(RECEIVER_MARK, PRELUDE)


def _with_callee(call: Call, callee: Expr) -> Call:
    return Call(callee, call.arguments, call.keywords, call.type_arguments, None, call.has_more)


def _for_choosing(call: Call) -> Call:
    """What a lambda returns does not choose among overloads."""
    arguments = tuple([Lambda(one.parameters, None) if isinstance(one, Lambda) else one for one in call.arguments])
    return Call(call.callee, arguments, call.keywords, (), None, call.has_more)


def _result_of_lambda(call: Call) -> Expr:
    last = call.arguments[-1] if call.arguments else None
    return last.result if isinstance(last, Lambda) else None


def _kept_small(call: Call, node: Node, trailing: Node | None) -> Expr:
    if trailing is None and node.end_byte - node.start_byte < _LONG_CALL_BYTES:
        return call
    unknown = (None,) * len(call.arguments)
    return bounded(call) or bounded(Call(call.callee, unknown, call.keywords, call.type_arguments, None, call.has_more))


def read_arguments(
    context: Context,
    scope: Scope,
    callee: Expr,
    listed: Node | None,
    trailing: Node | None,
    type_arguments: tuple[Expr, ...] = (),
    name: str = "",
    subject: tuple[Expr, ...] = (),
) -> tuple[Call, Usage]:
    """Lambdas are read after the other arguments, which give their parameters types."""
    arguments: list[Expr] = []
    keywords: list[str] = []
    lambdas: dict[int, Node] = {}
    spreads = False
    for argument in () if listed is None else parts(listed):
        inside = (argument.type == "value_argument" and argument.named_children) or [argument]
        value = inside[-1]
        kind = value.type
        if len(inside) > 1 and has_token(argument, "="):
            keywords.append(name_of(context, inside[0]))
            _use_named_argument(context, callee, name, inside[0], scope)
        elif kind == "spread_expression":
            spreads = True
            context.visit(value, scope)
            continue
        else:
            keywords.clear()  # Names ahead of an argument with none stand in their own positions.
        if kind == "lambda_literal":
            lambdas[len(arguments)] = value
            arguments.append(placeholder(value))
        else:
            arguments.append(context.visit(value, scope))
    label = name
    for part in () if trailing is None else parts(trailing):
        if part.type == "lambda_literal":
            lambdas[len(arguments)] = part
            arguments.append(placeholder(part))
            keywords.append(TRAILING)
        elif part.type == "label":
            label = context.text(part).rstrip("@")
        else:
            context.visit(part, scope)
    named = tuple(keywords)
    if name == "with" and len(arguments) == 2:
        subject = (bounded(arguments[0]),)
    for position, node in lambdas.items():
        so_far = Call(callee, tuple(arguments), named, type_arguments, None, spreads)
        has_none = name in _WITHOUT_A_RECEIVER or (bool(subject) and name in _WITH_A_PARAMETER)
        expected = None if subject else bounded(Expected(so_far, position))
        value_of_lambda = read_lambda(context, node, scope, Given(expected, label, not has_none, subject))
        if name not in _IGNORING_RESULTS and name not in _GIVING_THEIR_SUBJECT:
            arguments[position] = bounded(value_of_lambda) or arguments[position]
    call = Call(callee, tuple(arguments), named, type_arguments, None, spreads)
    return call, calling(len(arguments) - len(named), named, spreads)


def _use_named_argument(context: Context, callee: Expr, called: str, key: Node, scope: Scope) -> None:
    if called == "copy" or not called[:1].islower():
        name = name_of(context, key)
        context.use(name, Lookup(ARGUMENT, callee, name), scope, key, WRITE)


def apply_operator(context: Context, at: Node, scope: Scope, operand: Expr, method: str, *arguments: Expr) -> Expr:
    """Syntax that calls a method. Where that is missing, another spelling or a built-in may serve."""
    call = Call(select(operand, method, CALLABLES, scope, scope.frame.receivers), arguments)
    context.use(method, call, scope, at, calling(len(arguments)))
    return None if operand is None else bounded(Call(select(operand, method, CALLABLES, scope), arguments))


@reads("infix_expression")
def _infix(context: Context, node: Node, scope: Scope) -> Expr:
    operands = parts(node)
    if len(operands) != 3:
        context.visit_children(node, scope)
        return None
    left, name_node, right = operands
    receiver, name = context.visit(left, scope), name_of(context, name_node)
    callee = select(receiver, name, CALLABLES, scope)
    is_lambda = right.type == "lambda_literal"
    expected = bounded(Expected(Call(callee, (placeholder(right),)), 0)) if is_lambda else None
    call = Call(callee, (context.visit_as(right, scope, expected),))
    used = _with_callee(call, select(receiver, name, CALLABLES, scope, scope.frame.receivers))
    context.use(name, _for_choosing(used), scope, name_node, calling(1))
    return _kept_small(call, node, None)
