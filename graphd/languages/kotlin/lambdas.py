"""Lambdas, and the variables that they and loops bind."""

from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.expressions import CALLABLES, NOTHING, Expr, First, Lambda, Lookup, Name, TupleOf
from graphd.facts.packed import pack
from graphd.languages.kit import Table, bounded, parts
from graphd.languages.kotlin.names import COMPONENT, MAX_COMPONENTS, PARAMETER, RECEIVER_OF, RESULT, SELECT
from graphd.languages.kotlin.state import Context, Scope, name_of, part_of
from graphd.languages.kotlin.types import written_type

reads = Table()

_MAX_RECEIVER_BYTES: Final = 1200
"""Every name inside a lambda carries its receivers."""
_MAX_RECEIVERS: Final = 6


class Given(NamedTuple):
    """What a lambda's place says of it."""

    expected: Expr = None
    label: str = ""
    may_have_receiver: bool = True
    subject: tuple[Expr, ...] = ()
    """What a scope function hands to it: as its receiver if it may have one, else as its parameter."""


def placeholder(node: Node) -> Lambda:
    """What can be said of a lambda without reading it. The number of its parameters chooses among overloads."""
    listed = part_of(node, "lambda_parameters")
    return Lambda((None,) * (0 if listed is None else len(parts(listed))), None)


@reads("lambda_literal")
def _lambda(context: Context, node: Node, scope: Scope) -> Expr:
    expected = context.expected(node)
    return read_lambda(context, node, scope, Given(expected, may_have_receiver=expected is not None))


def read_lambda(context: Context, node: Node, scope: Scope, given: Given) -> Lambda:
    inner, statements = scope.inside(), parts(node)
    variables = parts(statements.pop(0)) if statements and statements[0].type == "lambda_parameters" else []
    if given.may_have_receiver:
        _take_receiver(inner, given)

    def parameter(position: int) -> Expr:
        if given.subject:
            return given.subject[0]
        return None if given.expected is None else Lookup(PARAMETER, given.expected, str(position))

    written = [bind_variable(context, one, inner, parameter(position)) for position, one in enumerate(variables)]
    if not variables and not (given.subject and given.may_have_receiver):
        outer = scope.find("it")  # A lambda that takes nothing leaves the `it` around it to be seen.
        own = parameter(0)
        if outer is not None and own is not None and not given.subject and given.may_have_receiver:
            own = bounded(Lookup(PARAMETER, TupleOf((given.expected, outer)), "it"))
        inner.names["it"] = own
    result: Expr = NOTHING
    for statement in statements:
        result = context.visit(statement, inner)
    return Lambda(tuple(written), result)


def _take_receiver(scope: Scope, given: Given) -> None:
    frame = scope.frame
    receiver = given.subject[0] if given.subject else Lookup(RECEIVER_OF, given.expected, "")
    if len(pack(receiver)) > _MAX_RECEIVER_BYTES:
        receiver = None if given.subject else Lookup(RECEIVER_OF, None, "")
    this = receiver if given.subject else bounded(First((Lookup(RECEIVER_OF, receiver, "this"), frame.this)))
    receivers = (receiver, *frame.receivers)
    if len(receivers) > _MAX_RECEIVERS:
        receivers = (*receivers[: _MAX_RECEIVERS - 1], None)
    scope.frame = frame._replace(this=this, receivers=receivers, properties=frozenset())
    scope.types[f"@{given.label}"] = receiver


def bind_variable(context: Context, node: Node, scope: Scope, value: Expr) -> Expr:
    """Bind one variable, or several that take a value apart. Returns the type that is written for one."""
    if node.type != "multi_variable_declaration":
        written = written_type(context, node, scope)
        scope.names[name_of(context, part_of(node, "identifier"))] = written or value
        return written
    for number, variable in enumerate(parts(node), 1):
        name = f"{COMPONENT}{number}"
        component = Lookup(SELECT, TupleOf((Name(name, scope.frame.names_from, CALLABLES), value)), name)
        if number <= MAX_COMPONENTS and context.text(variable) != "_":
            context.use(name, component, scope, variable)
        bind_variable(context, variable, scope, None if value is None else Lookup(RESULT, component, ""))
    return None
