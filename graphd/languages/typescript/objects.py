"""Object literals. One that is named or returned has its functions as symbols; any other is only a value."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import STATIC, UNREACHABLE
from graphd.facts.expressions import (
    FILE,
    VALUES,
    Defined,
    Expr,
    InstanceOf,
    MembersOf,
    RecordOf,
    This,
    either,
    member_of,
)
from graphd.languages.kit import READ, Table, bounded, parts
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.literals import use_keys
from graphd.languages.typescript.members import member_flags, place_function
from graphd.languages.typescript.names import names_a_definition, use_as_value
from graphd.languages.typescript.nodes import (
    FUNCTIONS_AND_METHODS,
    entries,
    literal_in,
    may_define,
    property_name,
    unwrapped,
)
from graphd.languages.typescript.state import Context, Frame, Property, Scope
from graphd.languages.typescript.types import base_type
from graphd.languages.typescript.values import loosely, shared

reads = Table()

_MAX_RECORD: Final = 64
"""A literal with more properties than this is data, and its value is unknown."""
_MAX_NESTING: Final = 4
_ASSERTION: Final = re.compile(rb"\bas\s+(?!const\b)")


@reads("object")
def _object(context: Context, node: Node, scope: Scope) -> Expr:
    if node.id in context.state.merged and _only_names_definitions(context, node, scope):
        index = context.facts.define("", "anonymous", scope.parent, UNREACHABLE)
        define_properties(context, index, node, scope)
        return MembersOf(index)
    expected = wanted = context.expected(node)
    if expected is not None and may_define(context, node):
        expected = shared(context, expected)
    members: dict[str, Expr] = {}
    spread: list[Expr] = []
    for _, key, value in entries(node):
        if key is None:
            spread.append(context.visit_as(value, scope, loosely(expected)))
        elif name := property_name(context, key):
            members[name] = context.visit_as(value, scope, member_of(expected, name, VALUES))
        else:
            context.visit(key, scope)
            context.visit(value, scope)
    if len(members) > _MAX_RECORD:
        return None
    use_keys(context, node, scope, wanted, spread)
    return either(RecordOf(tuple(members), tuple(members.values())), *spread)


def _only_names_definitions(context: Context, literal: Node, scope: Scope) -> bool:
    verdicts = [key and value and names_a_definition(context, value, scope) for _, key, value in entries(literal)]
    return bool(verdicts) and all(verdicts)


def holds_code(context: Context, node: Node, scope: Scope, depth: int = 0) -> bool:
    """Whether the node is an object literal with a function, or the name of a definition, among its values."""
    if node.type != "object" or depth > _MAX_NESTING:
        return False
    for _, key, value in entries(node):
        if key is not None and value is not None:
            value = unwrapped(value)
            is_code = value.type in FUNCTIONS_AND_METHODS or names_a_definition(context, value, scope)
            if is_code or holds_code(context, value, scope, depth + 1):
                return True
    return False


def define_object(
    context: Context, node: Node, scope: Scope, parent: int, expected: Expr = None, annotation: Node | None = None
) -> Defined:
    """Define an anonymous class for a literal that `holds_code`. Its members' ids start with that of `parent`."""
    index = context.facts.define("", "anonymous", parent, UNREACHABLE)
    literal = literal_in(context, node)
    wrapper = literal.parent if literal != node else None
    is_asserted = _ASSERTION.search(context.source, literal.end_byte, node.end_byte)
    if annotation is None and wrapper is not None and wrapper.type in ("as_expression", "satisfies_expression"):
        annotation = next(iter(parts(wrapper)[1:]), None)
    if annotation is not None:
        header = scope.block()
        header.holder = index
        expected = base_type(context, annotation, header)
        context.facts[index].detail.bases = (bounded(expected),)
    if is_asserted:
        expected = loosely(expected)
    spreads = define_properties(context, index, literal, scope, shared(context, expected))
    use_keys(context, literal, scope, expected, spreads)
    return Defined(index)


def define_properties(context: Context, owner: int, literal: Node, scope: Scope, expected: Expr = None) -> list[Expr]:
    """Returns the values that the literal spreads."""
    spreads = []
    for part, key, value in entries(literal):
        if key is None:
            spreads.append(bounded(context.visit(value, scope)))
            detail = context.facts[owner].detail
            detail.bases = (spreads[-1], *detail.bases)
        elif value is not None and (name := property_name(context, key)):
            define_property(context, owner, key, value, part, scope, member_of(expected, name, VALUES))
        else:
            context.visit(key, scope)
            context.visit(value, scope)
    return spreads


def define_property(
    context: Context,
    owner: int,
    key: Node,
    node: Node,
    whole: Node,
    scope: Scope,
    expected: Expr = None,
    flags: int = 0,
) -> None:
    """Define a property of an object, a prototype or a function, whose value is at `node`."""
    facts, state = context.facts, context.state
    name, value, owner_kind = property_name(context, key), literal_in(context, node), facts[owner].kind
    if value.type in FUNCTIONS_AND_METHODS:
        if owner_kind in ("anonymous", "class"):
            flags |= member_flags(context, value, name)
            index = facts.define(name, "method", owner, flags)
            frame = Frame(Defined(owner) if flags & STATIC else This(owner), owner)
        else:
            index = facts.define(name, "function", owner, flags)
            frame = Frame(MembersOf(owner))
        place_function(context, index, whole, key, value)
        state.properties[value.id] = Property(index, None if value.type == "arrow_function" else frame)
        context.visit_as(value, scope, expected)
        if owner_kind in ("anonymous", "namespace"):
            use_as_value(context, index, key, scope.inside(state.functions_of_namespaces.get(owner, owner)))
    elif value.type == "class":
        index = facts.define(name, "class", owner, flags)
        facts.place(index, whole, key)
        state.properties[value.id] = Property(index)
        context.visit(value, scope)
        if owner_kind == "anonymous":
            use_as_value(context, index, key, scope.inside(owner))
    elif value is node and names_a_definition(context, value, scope):
        facts.define(name, "alias", owner, flags, bounded(visit_used(context, value, scope, READ, alias=name)))
    else:
        index = facts.define(name, "field", owner, flags)
        facts.place_field(index, whole, key)
        # Each level of nesting is a field and its anonymous class.
        if holds_code(context, value, scope) and _depth_of(context, owner) < 2 * _MAX_NESTING:
            held: Expr = InstanceOf(define_object(context, node, scope, index, expected))
        else:
            held = context.visit_as(node, scope, expected)
        facts[index].detail.value = None if value.type in ("null", "undefined") else bounded(held)


def _depth_of(context: Context, index: int) -> int:
    depth = 0
    while index != FILE:
        index, depth = context.facts[index].parent, depth + 1
    return depth
