"""Types as they are written, and type parameters with their bounds."""

from collections.abc import Iterable
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import OPTIONAL, UNREACHABLE
from graphd.facts.expressions import TYPES, ClassOf, Defined, Expr, InstanceOf, Lambda, either, options_of
from graphd.facts.sites import CallShape
from graphd.languages.kit import READ, Table, Usage, child, field_parts, has_token, parts
from graphd.languages.rust.paths import GENERIC_TYPES, last_name, name_of, record, resolve_name, use_path
from graphd.languages.rust.state import Binding, Context, Scope
from graphd.languages.rust.values import OPERATOR_TRAITS, PRIMITIVES, UNIT, standard, tuple_of, type_name

ASSOCIATED_TYPES: Final = {
    **dict.fromkeys(("Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator"), "Item"),
    **dict.fromkeys(("Deref", "DerefMut"), "Target"),
    **dict.fromkeys(("Future", "IntoFuture", "Index", "Neg", "Not", *OPERATOR_TRAITS.values()), "Output"),
}
"""The library's descriptions of these traits take the associated type as their one type argument."""
MARKER_TRAITS: Final = frozenset({"Send", "Sync", "Sized", "Unpin", "UnwindSafe", "RefUnwindSafe"})
_NOT_LIST_ITEMS: Final = frozenset({"attribute_item", "line_comment", "block_comment"})
_NOT_COUNTED: Final = frozenset({"lifetime", "type_binding", "trait_bounds"})
_BARE: Final = Usage("references", "read", CallShape())
"""The shape of a type's site counts its type arguments."""

reads = Table()
reads.constants({"unit_type": UNIT, "lifetime removed_trait_bound": None})


def list_items(node: Node | None) -> list[Node]:
    """What stands between the commas of a list, without attributes and comments."""
    return [] if node is None else [part for part in node.named_children if part.type not in _NOT_LIST_ITEMS]


@reads("type_identifier")
def _type_identifier(context: Context, node: Node, scope: Scope) -> Expr:
    name = name_of(context, node)
    if name == "Self":
        return scope.frame.self_type
    if name == "_":
        return None
    target = resolve_name(name, scope, TYPES)
    record(context, name, target, scope, node, _BARE)
    return InstanceOf(target)


@reads("scoped_type_identifier", *GENERIC_TYPES)
def named_type(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    arguments: tuple[Expr, ...] = ()
    path: Node | None = node
    count = 0
    if node.type in GENERIC_TYPES:
        path = child(node, "type")
        arguments = type_arguments(context, node, scope, ASSOCIATED_TYPES.get(last_name(context, path), ""))
        count = sum(argument.type not in _NOT_COUNTED for argument in field_parts(node, "type_arguments"))
    if not scope.frame.is_template:
        usage = Usage(usage.edge, usage.role, CallShape(count))
    target = use_path(context, path, scope, TYPES, usage)
    if isinstance(target, ClassOf):
        return target.instance
    return None if target is None else InstanceOf(target, arguments)


def type_arguments(context: Context, node: Node, scope: Scope, associated: str = "") -> tuple[Expr, ...]:
    """If the list binds the type named `associated`, as in `Iterator<Item = T>`, that is its only argument."""
    listed: list[Expr] = []
    bound: list[Expr] = []
    for argument in field_parts(node, "type_arguments"):
        if argument.type == "type_binding":
            value = context.visit_field(argument, "type", scope)
            if last_name(context, child(argument, "name")) == associated:
                bound = [value]
        elif argument.type != "lifetime":
            listed.append(context.visit(argument, scope))
    return tuple(bound or listed)


@reads("primitive_type")
def _primitive(context: Context, node: Node, scope: Scope) -> Expr:
    return PRIMITIVES.get(context.text(node))


@reads("reference_type", "higher_ranked_trait_bound")
def _inner_type(context: Context, node: Node, scope: Scope) -> Expr:
    return context.visit(child(node, "type"), scope)


@reads("pointer_type")
def _pointer(context: Context, node: Node, scope: Scope) -> Expr:
    return standard("Pointer", context.visit_field(node, "type", scope))


@reads("array_type")
def _array(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "length", scope)
    return standard("Slice", context.visit_field(node, "element", scope))


@reads("tuple_type")
def _tuple(context: Context, node: Node, scope: Scope) -> Expr:
    items = [context.visit(item, scope) for item in list_items(node)]
    is_bracketed = len(items) == 1 and not has_token(node, ",")
    return items[0] if is_bracketed else tuple_of(items)


@reads("function_type")
def _function(context: Context, node: Node, scope: Scope) -> Expr:
    listed = parts(child(node, "parameters") or node)
    written = [child(parameter, "type") if parameter.type == "parameter" else parameter for parameter in listed]
    result = return_type(context, node, scope)
    if last_name(context, child(node, "trait")).startswith("Async"):
        result = standard("Future", result)
    return Lambda(tuple([context.visit(type_, scope) for type_ in written]), result)


def return_type(context: Context, function: Node, scope: Scope) -> Expr:
    written = child(function, "return_type")
    return UNIT if written is None else context.visit(written, scope)


@reads("dynamic_type", "abstract_type")
def _trait_object(context: Context, node: Node, scope: Scope) -> Expr:
    return _having_all(context, node.children_by_field_name("trait"), scope)


@reads("bounded_type", "trait_bounds")
def _bounds(context: Context, node: Node, scope: Scope) -> Expr:
    return _having_all(context, parts(node), scope)


def _having_all(context: Context, traits: Iterable[Node], scope: Scope) -> Expr:
    values = [context.visit(trait, scope) for trait in traits if last_name(context, trait) not in MARKER_TRAITS]
    known = [value for value in values if value is not None]
    return either(*known) if known else None


def define_type_parameters(context: Context, item: Node, scope: Scope) -> None:
    """Define an item's type parameters in its scope, and add its `where` clause to their bounds."""
    constraints: list[tuple[str, Node]] = []
    for parameter in field_parts(item, "type_parameters"):
        if (name := child(parameter, "name")) is not None and parameter.type != "lifetime_parameter":
            has_default = child(parameter, "default_type") or child(parameter, "value")
            _define_parameter(context, name_of(context, name), scope, OPTIONAL if has_default else 0)
            constraints.append((name_of(context, name), parameter))
            context.visit(child(parameter, "default_type") or child(parameter, "type"), scope)
    for predicate in list_items(_where_clause(context, item)):
        subject = context.text(child(predicate, "left"))
        constraints.append((subject, predicate))
        if scope.find_type(subject):
            continue
        head, _, rest = subject.partition("::")
        if scope.find_type(head) and rest.isidentifier():  # `T::Item` becomes one more parameter.
            _define_parameter(context, subject, scope)
        else:
            context.visit_field(predicate, "left", scope)
    for subject, constraint in constraints:
        _add_bounds(context, subject, context.visit_field(constraint, "bounds", scope), scope)


def _where_clause(context: Context, item: Node) -> Node | None:
    if not context.spells(item, b"where"):
        return None
    return next((part for part in item.named_children if part.type == "where_clause"), None)


def _define_parameter(context: Context, name: str, scope: Scope, flags: int = 0) -> Binding:
    # It is found through `scope`, so the resolver need not offer it.
    index = context.facts.define(name, "type_parameter", scope.parent, UNREACHABLE | flags)
    scope.types[name] = Binding(Defined(index))
    return scope.types[name]


def _add_bounds(context: Context, subject: str, bounds: Expr, scope: Scope) -> None:
    parameter = scope.find_type(subject)
    if bounds is None or parameter is None or not isinstance(parameter.value, Defined):
        return
    added = either(*(_with_associated_parameter(context, bound, subject, scope) for bound in options_of(bounds)))
    detail = context.facts[parameter.value.index].detail
    detail.value = added if detail.value is None else either(detail.value, added)


def _with_associated_parameter(context: Context, bound: Expr, subject: str, scope: Scope) -> Expr:
    """Read `T: Iterator` as `T: Iterator<Item = T::Item>`."""
    associated = ASSOCIATED_TYPES.get(type_name(bound))
    if associated is None or not isinstance(bound, InstanceOf) or bound.arguments:
        return bound
    name = f"{subject}::{associated}"
    parameter = scope.find_type(name) or _define_parameter(context, name, scope)
    return InstanceOf(bound.type, (InstanceOf(parameter.value),))
