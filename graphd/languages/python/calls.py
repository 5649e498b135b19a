"""Calls and lambdas."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import (
    PRELUDE,
    Call,
    ClassOf,
    Defined,
    Expr,
    Import,
    Lambda,
    Member,
    Name,
    ParameterOf,
    Super,
    This,
    either,
)
from graphd.facts.sites import CallShape
from graphd.languages.kit import READ, Table, Usage, bounded, calling, child, field_parts, first_part
from graphd.languages.python.annotations import annotation
from graphd.languages.python.fixtures import requested
from graphd.languages.python.guards import PROBE, guard_name, is_unchecked
from graphd.languages.python.keywords import may_be_a_typed_dict, use_displays, use_key, use_keywords
from graphd.languages.python.loaders import use_computed_import
from graphd.languages.python.names import identifier, last_name, origin_of, visit_used
from graphd.languages.python.operators import apply, apply_built_in
from graphd.languages.python.plugins import CallSite, readers
from graphd.languages.python.relays import use_called_local, use_partial
from graphd.languages.python.state import ATTRIBUTE, IDENTIFIER, Context, Scope, inner_scope, kinds
from graphd.languages.python.values import MAX_ITEMS, STR

reads = Table()

_ARGUMENT_LIST, _KEYWORD, _LAMBDA = kinds("argument_list"), kinds("keyword_argument"), kinds("lambda")
_SPREAD, _KEYWORD_SPREAD = kinds("list_splat"), kinds("dictionary_splat")
_UNUSUAL: Final = _LAMBDA | _SPREAD | _KEYWORD_SPREAD | kinds("comment", "line_continuation")
_TYPE, _GETATTR, _HASATTR = Name("type", PRELUDE), Name("getattr", PRELUDE), Name("hasattr", PRELUDE)
_NAMED: Final = frozenset({Name, Member, Defined, ClassOf})
"""A call of an instance under such a name is found from the class, through the variables and fields that hold one."""
_BY_STRING: Final = frozenset({_GETATTR, _HASATTR, Name("setattr", PRELUDE)})
_ASKING_FOR_FIXTURES: Final = (b".usefixtures", b".getfixturevalue")
_DOTTED_STRING: Final = re.compile(rb"""["'](\w[\w.]*)["']""")


@reads("call")
def call(context: Context, node: Node, scope: Scope) -> Expr:
    children = node.named_children
    function, listed = children[0], children[-1]
    arguments = listed.named_children if listed.kind_id in _ARGUMENT_LIST else [listed]  # or else a lone generator
    values: list[Expr] = []
    keywords: tuple[str, ...] = ()
    keyword_nodes: list[Node] = []
    lambdas: dict[int, Node] = {}
    spreads = spreads_keywords = False
    for argument in arguments:
        kind = argument.kind_id
        if kind in _KEYWORD:
            name_and_value = argument.named_children
            keywords += (context.text(name_and_value[0]),)
            keyword_nodes.append(name_and_value[0])
            argument = name_and_value[-1]
            kind = argument.kind_id
        if kind in IDENTIFIER and not context.is_traced:  # the commonest argument is spared the cost of `visit`
            values.append(identifier(context, argument, scope))
        elif kind not in _UNUSUAL:
            values.append(context.visit(argument, scope))
        elif kind in _LAMBDA:
            lambdas[len(values)] = argument
            values.append(None)
        else:
            spreads |= kind in _SPREAD
            spreads_keywords |= kind in _KEYWORD_SPREAD
            context.visit(argument, scope)

    positional = len(values) - len(keywords)
    usage = calling(0, (), True, True) if node.has_error else calling(positional, keywords, spreads, spreads_keywords)
    if context.state.is_annotated and function.kind_id in ATTRIBUTE and is_unchecked(context, node):
        usage = Usage("calls", "probe", usage.shape)
    callee = visit_used(context, function, scope, usage)
    has_more = spreads or spreads_keywords
    count = None if has_more else len(values)
    if len(values) > MAX_ITEMS:
        values, keywords, has_more = values[: min(MAX_ITEMS, positional)], (), True
    if lambdas:
        values = _visit_lambdas(context, Call(callee, tuple(values), keywords), lambdas, scope)
    if values and values[0] is STR and context.source.endswith(_ASKING_FOR_FIXTURES, 0, function.end_byte):
        _use_fixtures(context, arguments, scope)
    if context.state.may_compute_imports:
        use_computed_import(context, function, arguments, scope)
    name = callee.name if type(callee) is Member or type(callee) is Name else last_name(context, function)
    for read in readers().calls.get(name, ()):
        if lent := read(context, CallSite(node, name, function, callee, arguments, values, usage.shape, scope)):
            return lent
    if callee is None:
        return None
    result = Call(callee, tuple(values), keywords, has_more=has_more)
    if keyword_nodes:
        use_keywords(context, function, result, keyword_nodes, scope)
    if context.state.is_annotated and context.spells(listed, b"{"):
        use_displays(context, result, arguments, scope)
    if type(callee) is Name and callee.scope == PRELUDE:
        apply_built_in(context, callee.name, result, scope, node)
    elif type(callee) not in _NAMED:
        apply(context, "()", callee, scope, node)
    if function.kind_id in IDENTIFIER and not _is_own_class(callee):
        use_called_local(context, function, callee, usage.shape, scope)
    if context.source.endswith(b"partial", 0, function.end_byte) and origin_of(context, function).startswith(
        "functools"
    ):
        use_partial(context, function, result, scope)
    if isinstance(callee, ClassOf):
        _use_own_class(context, function, callee, usage.shape, scope)
    elif isinstance(callee, Name) and callee.name == "super" and scope.frame.class_index is not None:
        return Super(scope.frame.class_index)
    elif count and (special := _reflection(context, function, callee, arguments, values, count, scope)):
        return special
    return result


def _use_fixtures(context: Context, arguments: list[Node], scope: Scope) -> None:
    for argument in arguments:
        if (name := _quoted_name(context, argument)).isidentifier():
            context.use(name, requested(name, scope), scope, argument.named_children[1])


def _visit_lambdas(context: Context, call: Call, lambdas: dict[int, Node], scope: Scope) -> list[Expr]:
    """Returns all the call's arguments. The callee and the others give types to the lambdas' parameters."""
    typed = {}
    for position, node in lambdas.items():
        if call.callee is not None and position < len(call.arguments):
            typed[position] = node
        else:
            context.visit(node, scope)
    return list(context.visit_callbacks(call, typed, scope))


def _is_own_class(callee: Expr) -> bool:
    return type(callee) is ClassOf and type(callee.instance) is This


def _use_own_class(context: Context, function: Node, callee: ClassOf, shape: CallShape | None, scope: Scope) -> None:
    """`cls(...)` and `type(self)(...)` may construct any subclass, so they only refer to this class."""
    index = scope.frame.class_index
    if index is not None and callee.instance == This(index):
        context.use(context.facts[index].name, Defined(index), scope, function, Usage("references", "construct", shape))


def _reflection(
    context: Context, function: Node, callee: Expr, arguments: list[Node], values: list[Expr], count: int, scope: Scope
) -> Expr:
    """The result of `type`, `getattr`, `import_module` or `cast`, which no stub can describe. Otherwise None."""
    if isinstance(callee, Member) and callee.name not in ("cast", "import_module"):
        if callee.name == "get" and values[:1] == [STR] and may_be_a_typed_dict(context, callee.base):
            use_key(context, callee.base, arguments[0], scope, PROBE)
        return None
    if count == 1 and callee == _TYPE:
        return ClassOf(values[0])
    if count >= 2 and callee in _BY_STRING:
        if (name := _quoted_name(context, arguments[1])).isidentifier():
            member = Member(values[0], name)
            usage = READ if count == 2 and callee == _GETATTR else PROBE
            if callee == _GETATTR or values[0] is not None:
                context.use(name, member, scope, arguments[1].named_children[1], usage)  # what the quotes hold
            if callee == _HASATTR:
                guard_name(context, name, scope)
            return values[0] and either(member, *values[2:]) if callee == _GETATTR else None
    elif count == 1 and values[0] is STR and last_name(context, function) == "import_module":
        if origin_of(context, function).startswith("importlib") and (name := _quoted_name(context, arguments[0])):
            return Import(name)
    elif count == 2 and last_name(context, function) == "cast" and "typing" in origin_of(context, function):
        return annotation(context, arguments[0], scope)
    return None


def _quoted_name(context: Context, node: Node) -> str:
    match = _DOTTED_STRING.fullmatch(context.source, node.start_byte, node.end_byte)
    return match[1].decode() if match else ""


def unread_call(context: Context, node: Node) -> Usage:
    """The usage of a call's callee, for a reader that does not evaluate the arguments."""
    arguments = field_parts(node, "arguments")
    types = [argument.type for argument in arguments]
    keywords = tuple([context.text(child(argument, "name")) for argument in arguments if argument.kind_id in _KEYWORD])
    positional = sum(kind not in ("keyword_argument", "list_splat", "dictionary_splat") for kind in types)
    return calling(positional, keywords, "list_splat" in types, "dictionary_splat" in types)


@reads("keyword_argument")
def keyword_argument(context: Context, node: Node, scope: Scope) -> Expr:
    return context.visit(node.named_children[-1], scope)


@reads("lambda")
def lambda_(context: Context, node: Node, scope: Scope) -> Expr:
    inner = inner_scope(scope, "inline")
    expected = bounded(context.expected(node))
    for position, parameter in enumerate(field_parts(node, "parameters")):
        default = context.visit_field(parameter, "value", scope)
        name = parameter if parameter.kind_id in IDENTIFIER else first_part(parameter)
        if name is not None:
            inner.names[context.text(name)] = bounded(default) or (expected and ParameterOf(expected, position))
    return Lambda((), bounded(context.visit_field(node, "body", inner)))
