"""`new` in all its forms, initialisers, and the calls of one constructor by another."""

from itertools import pairwise

from msgspec.structs import replace
from tree_sitter import Node

from graphd.facts.expressions import (
    CALLABLES,
    VALUES,
    Call,
    Defined,
    Expr,
    Index,
    InstanceOf,
    Lookup,
    Member,
    Name,
    RecordOf,
    Super,
)
from graphd.facts.sites import Edge
from graphd.languages.csharp.calls import shape_of, visit_arguments, visit_passed
from graphd.languages.csharp.expressions import element_of, inferred_name, kept, one_of, visit_value
from graphd.languages.csharp.names import AS_A_BASE, MADE, TARGET_TYPED
from graphd.languages.csharp.state import Context, Scope, TypeName
from graphd.languages.csharp.types import NAMED_TYPES, array_of, instance_of, look_up_type, visit_type
from graphd.languages.kit import READ, WRITE, Table, Usage, child, constructing, parts

reads = Table()


@reads("object_creation_expression", "implicit_object_creation_expression")
def read_new(context: Context, node: Node, scope: Scope) -> Expr:
    written, by_kind = child(node, "type"), {part.type: part for part in node.named_children}
    if written is not None and written.type in NAMED_TYPES:
        named = look_up_type(context, written, scope)
        instance = instance_of(named)
    else:
        instance = context.expected(node) if written is None else visit_type(context, written, scope)
        named = _class_of(instance, node)
    call = visit_arguments(context, by_kind.get("argument_list"), scope, named.target, named.arguments)
    initialiser = by_kind.get("initializer_expression")
    given = () if initialiser is None else _initialise(context, initialiser, instance, scope)
    if type(named.target) is not Defined:
        made = Call(named.target, call.arguments, call.keywords, named.arguments, RecordOf(given, (None,) * len(given)))
        context.use(named.text, made, scope, named.node, constructing(shape_of(call)))
    return instance


def _class_of(instance: Expr, node: Node) -> TypeName:
    """Of a `new()`. A use is filed under its class's name only if the file spells that."""
    if isinstance(instance, InstanceOf) and isinstance(instance.type, Name | Member | Lookup):
        return TypeName(instance.type.name, node, instance.type, instance.arguments)
    return TypeName(TARGET_TYPED, node, Lookup(MADE, instance, ""))


def use_constructor(
    context: Context, named: TypeName, arguments: Node | None, scope: Scope, edge: Edge = "references"
) -> None:
    """Record that the code runs one of a class's constructors other than through `new`."""
    call = replace(visit_arguments(context, arguments, scope, named.target, named.arguments), expected=AS_A_BASE)
    context.use(named.text, call, scope, named.node, Usage(edge, "construct", shape_of(call)))


def use_constructor_of_base(context: Context, keyword: Node, arguments: Node, scope: Scope) -> None:
    """For a base class that another part of the class names."""
    use_constructor(
        context, TypeName(TARGET_TYPED, keyword, Lookup(MADE, Super(scope.frame.index), "")), arguments, scope
    )


@reads("initializer_expression")
def read_initialiser(context: Context, node: Node, scope: Scope) -> Expr:
    _initialise(context, node, context.expected(node), scope)
    return None


def _initialise(context: Context, node: Node, instance: Expr, scope: Scope) -> tuple[str, ...]:
    """Returns the names of the members that it sets."""
    given, has_items = [], False
    is_an_array = isinstance(instance, InstanceOf) and instance == array_of(next(iter(instance.arguments), None))
    for part in parts(node):
        left, right = child(part, "left"), child(part, "right")
        if part.type != "assignment_expression" or left is None or right is None:
            has_items = True
            if is_an_array:
                context.visit_as(part, scope, element_of(instance))
            else:
                adder = instance and Member(instance, "Add", CALLABLES)
                visit_passed(context, parts(part) if part.type == node.type else [part], scope, adder)
        elif left.type == "identifier":
            given.append(context.text(left))
            _set_member(context, instance, left, right, scope)
        else:
            context.state.tested[left.start_byte] = instance
            context.visit(left, scope)
            visit_value(context, right, scope, instance and Index(instance))
    if has_items and instance is not None and not is_an_array:
        context.imply("{}", instance, scope, node)
    return tuple(given)


def _set_member(context: Context, instance: Expr, name: Node, value: Node, scope: Scope) -> None:
    member = Member(instance, context.text(name), VALUES)
    context.use(member.name, member, scope, name, READ if value.type == "initializer_expression" else WRITE)
    visit_value(context, value, scope, instance and member)


@reads("with_expression")
def read_with(context: Context, node: Node, scope: Scope) -> Expr:
    instance = visit_value(context, node.children[0], scope)
    for part in node.named_children:
        if part.type == "with_initializer":
            _set_member(context, instance, part.children[0], part.children[-1], scope)
    return instance


@reads("anonymous_object_creation_expression")
def read_anonymous_object(context: Context, node: Node, scope: Scope) -> Expr:
    members: dict[str, Expr] = {}
    name, written = "", [part for part in node.children if not part.is_extra]
    for part, following in pairwise(written):
        if following.type == "=":
            name = context.text(part)
        elif part.is_named or part.type == "this":
            members[name or inferred_name(context, part)] = visit_value(context, part, scope)
            name = ""
    return kept(context, RecordOf(tuple(members), tuple(members.values())), scope)


@reads("array_creation_expression", "stackalloc_expression")
def read_array(context: Context, node: Node, scope: Scope) -> Expr:
    array = visit_type(context, child(node, "type"), scope)
    for initialiser in parts(node)[1:]:
        context.visit_as(initialiser, scope, array)
    return array


@reads("implicit_array_creation_expression")
def read_implicit_array(context: Context, node: Node, scope: Scope) -> Expr:
    items = [context.visit(item, scope) for initialiser in parts(node) for item in parts(initialiser)]
    return array_of(kept(context, one_of(items), scope))


@reads("collection_expression")
def read_collection(context: Context, node: Node, scope: Scope) -> Expr:
    expected = context.expected(node)
    for item in (item for element in parts(node) for item in parts(element)):
        for value in parts(item):
            context.visit_as(value, scope, element_of(expected) if item.type == "expression_element" else None)
    return None
