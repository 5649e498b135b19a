"""Methods and constructors."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    ENTRY,
    INTRODUCED,
    ONLY_CALLABLE,
    OPTIONAL,
    OVERRIDES,
    STATIC,
    SUPPLIED,
    UNREACHABLE,
    Parameter,
)
from graphd.facts.expressions import InstanceOf, either
from graphd.languages.java.modifiers import declared_flags, method_role, read_modifiers
from graphd.languages.java.state import ClassFrame, Context, Modifiers, Scope
from graphd.languages.java.types import read_type_parameters, read_variable, use_constructor, with_dimensions
from graphd.languages.kit import Table, child, field_parts

reads = Table()

_ACCESSOR: Final = re.compile(r"(?:get|set|is)([A-Z])(.*)")
_OF_EVERY_CONSTRAINT: Final = ("message", "groups", "payload")
"""Bean Validation rejects an annotation that lacks one of these."""
_OF_EVERY_OBJECT: Final = frozenset({("equals", 1), ("hashCode", 0), ("toString", 0)})
"""By name and number of parameters. An interface may repeat these and still be one that a lambda can implement."""


@reads("method_declaration", "annotation_type_element_declaration")
@reads("constructor_declaration", "compact_constructor_declaration")
def read_method(context: Context, node: Node, scope: Scope) -> None:
    name_node, result, body = child(node, "name"), child(node, "type"), child(node, "body")
    if name_node is None or name_node.is_missing:
        return
    name, owner = context.text(name_node), scope.frame
    start = (child(node, "type_parameters") or result or name_node).start_byte
    signature = context.source[start : node.end_byte if body is None else body.start_byte]
    index = context.define_symbol(name_node, "method" if owner.index else "function", owner.index, node, 0, signature)
    method, inner = context.facts[index], scope.inside(index)

    modifiers = read_modifiers(context, node, inner)
    read_type_parameters(context, node, inner)
    method.detail.value = inner.body.expected = with_dimensions(context, context.visit(result, inner), node)
    parameters = method.detail.parameters = read_parameters(context, node, inner)

    may_be_junit3 = owner.superclass is not None and not parameters and not context.state.annotates_tests
    method.flags = declared_flags(modifiers, owner)
    if not context.state.is_library:
        method.flags |= method_role(name, modifiers, may_be_junit3)
    if "public" in modifiers.keywords and _property_of(name) in owner.fields:
        method.flags |= ENTRY  # Serialisers and templates find it by the property's name.
    if name in _OF_EVERY_CONSTRAINT and node.type.startswith("annotation") and b"@Constraint" in context.source:
        method.flags |= ENTRY
    if result is None:
        method.flags |= CONSTRUCTOR | UNREACHABLE
        _start_constructor(context, node, name_node, inner)
    else:
        method.flags |= ONLY_CALLABLE | _inheritance_flags(context, node, modifiers, owner, (name, len(parameters)))
        owner.methods.add((name, len(parameters)))
    if method.flags & ABSTRACT:
        owner.abstract_methods.append(index)

    if b"throws" in signature:
        clauses = (part for part in node.named_children if part.type == "throws")
        method.detail.bases = tuple([thrown for clause in clauses for thrown in context.visit_parts(clause, inner)])
    if body is None:
        context.visit_field(node, "value", inner)  # the default of an annotation's element
    else:
        context.visit_children(body, inner)


def _inheritance_flags(
    context: Context, node: Node, modifiers: Modifiers, owner: ClassFrame, name_and_arity: tuple[str, int]
) -> int:
    """How a method stands to those of its class's bases and heirs."""
    keywords = modifiers.keywords
    if not keywords.isdisjoint(("static", "private")):
        return STATIC | INTRODUCED
    if node.type == "annotation_type_element_declaration":
        return INTRODUCED | SUPPLIED | (OPTIONAL if child(node, "value") else 0)
    is_implied = owner.is_interface and "default" not in keywords and name_and_arity not in _OF_EVERY_OBJECT
    flags = ABSTRACT if "abstract" in keywords or (is_implied and child(node, "body") is None) else 0
    if "Override" in modifiers.annotations:
        name, arity = name_and_arity
        is_accessor = not arity and name in owner.fields and context.facts[owner.index].detail.parameters
        return flags if is_accessor else flags | OVERRIDES  # A record may mark an accessor so.
    may_override = not (context.state.marks_overrides or keywords.isdisjoint(("public", "protected")))
    return flags if may_override and owner.superclass else flags | INTRODUCED


def _property_of(method: str) -> str | None:
    """The name of the field that a getter or a setter is named for."""
    match = _ACCESSOR.match(method)
    return match[1].lower() + match[2] if match else None


def parameter_nodes(declaration: Node) -> list[Node]:
    written = child(declaration, "parameters")
    if written is None:
        return []
    return [part for part in written.named_children if part.type in ("formal_parameter", "spread_parameter")]


def read_parameters(context: Context, declaration: Node, scope: Scope) -> tuple[Parameter, ...]:
    """Each is also bound as a local."""
    parameters = []
    for node in parameter_nodes(declaration):
        name_node, written = read_variable(context, node, scope)
        name = context.text(name_node)
        scope.names[name] = written
        if node.type == "spread_parameter" and isinstance(written, InstanceOf):  # It takes an array, or its items.
            parameters.append(Parameter(name, either(written, *written.arguments), passing="rest"))
        else:
            parameters.append(Parameter(name, written))
    return tuple(parameters)


def _start_constructor(context: Context, node: Node, name: Node, scope: Scope) -> None:
    owner = scope.frame
    owner.has_constructor = True
    if node.type == "compact_constructor_declaration":  # It takes the record's components.
        context.facts[scope.holder].detail.parameters = context.facts[owner.index].detail.parameters
    statements = field_parts(node, "body")
    if owner.superclass and not any(statement.type == "explicit_constructor_invocation" for statement in statements):
        use_constructor(context, owner.superclass._replace(node=name), scope)  # the implicit `super()`
