"""Composite literals."""

from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import PRELUDE, Defined, Expr, First, Index, InstanceOf, Member, Name, Unwrap
from graphd.facts.sites import CallShape
from graphd.languages.go.names import as_type, pointee, visit_name
from graphd.languages.go.state import Context, Scope, demand
from graphd.languages.go.vocabulary import KEY, KEYED_BY_VALUES, is_exported
from graphd.languages.kit import Table, Usage, bounded, child, constructing, filling, first_part, parts

reads = Table()

_AS_A_KEY: Final = Usage("references", "write", CallShape())
"""Its shape tells a literal's key from an assignment."""


@reads("composite_literal")
def read_composite_literal(context: Context, node: Node, scope: Scope) -> Expr:
    literal_type = as_type(visit_name(context, child(node, "type"), scope, constructing()))
    body = child(node, "body")
    # The literals inside a literal may leave out their types. They can nest too deep for recursion.
    waiting = [] if body is None else [(body, literal_type)]
    for inner_body, inner_type in waiting:
        elements = parts(inner_body)
        if elements and elements[0].type != "keyed_element":
            _note_fields_in_order(context, inner_body, inner_type, len(elements), scope, is_elided=inner_body != body)
        for position, element in enumerate(elements):
            waiting += _read_element(context, element, position, inner_type, scope)
    return literal_type


def _note_fields_in_order(
    context: Context, body: Node, literal_type: Expr, count: int, scope: Scope, is_elided: bool
) -> None:
    """A struct's literal with no keys has to give every field."""
    if (named := _declared_type(context, literal_type)) is None:
        if not _is_container(literal_type):
            demand(context, "fill", body, scope, literal_type, number=count)
        return
    name = context.facts[named.index].name if isinstance(named, Defined) else named.name
    context.use(name, named, scope, body, filling(count) if is_elided else Usage("calls", "fill", CallShape(count)))


def _read_element(
    context: Context, element: Node, position: int, literal_type: Expr, scope: Scope
) -> list[tuple[Node, Expr]]:
    """Returns the literals in it that leave out their types, each with its type."""
    if element.type not in ("keyed_element", "literal_element"):
        context.visit(element, scope)
        return []
    elided: list[tuple[Node, Expr]] = []
    *keys, value = (
        [first_part(side) for side in parts(element)] if element.type == "keyed_element" else [first_part(element)]
    )
    field: Expr = None
    for key in filter(None, keys):
        if key.type == "literal_value":
            elided.append((key, None if literal_type is None else bounded(Member(literal_type, KEY))))
        elif key.type == "identifier":
            field = _read_key(context, key, literal_type, scope)
        else:
            context.visit(key, scope)
    if value is not None and value.type == "literal_value":
        return [*elided, (value, _element_type(literal_type))]
    given = context.visit(value, scope)
    if context.state.demands is not None and value is not None:
        if keys:
            demand(context, "convert", value, scope, given, First((field, Index(literal_type))))
        else:
            demand(context, "give", value, scope, given, literal_type, position)
    return elided


def _read_key(context: Context, node: Node, literal_type: Expr, scope: Scope) -> Expr:
    """A name before a colon is a field in a struct's literal, but a constant or a variable in any other.

    Returns the field that it may be.
    """
    name = context.text(node)
    if literal_type is None or _is_container(literal_type):
        if literal_type is not None and not scope.declaring(name):
            context.use(name, Name(name), scope, node)
        return None
    named = literal_type.type if isinstance(literal_type, InstanceOf) else None
    package = named.base if isinstance(named, Member) else None
    field = Member(literal_type, name)
    if package not in context.state.packages_without_generics:
        context.use(name, field, scope, node, _AS_A_KEY)
    if scope.declaring(name) or (isinstance(named, Defined) and context.facts[named.index].kind != "type"):
        return field
    target: Expr = Name(name)
    if is_exported(name) or package is None:
        # For a struct the first option is known, which hides the name. It leads to no definition.
        target = First((Unwrap(literal_type, KEYED_BY_VALUES), target))
    context.use(name, target, scope, node)
    return field


def _is_container(literal_type: Expr) -> bool:
    """Whether it is written as an array, a slice or a map."""
    named = literal_type.type if isinstance(literal_type, InstanceOf) else None
    return isinstance(named, Name) and named.scope == PRELUDE


def _element_type(container: Expr) -> Expr:
    if isinstance(container, InstanceOf) and container.arguments and _is_container(container):
        return pointee(container.arguments[-1])
    return None if container is None else bounded(Index(container))


def _declared_type(context: Context, literal_type: Expr) -> Name | Member | Defined | None:
    """The name that a literal's type is written as, if that may lead to the repository."""
    named = literal_type.type if isinstance(literal_type, InstanceOf) else None
    if isinstance(named, Defined):
        return named if context.facts[named.index].is_symbol else None
    if isinstance(named, Member):
        return None if named.base in context.state.packages_without_generics else named
    return named if isinstance(named, Name) and named.scope != PRELUDE else None
