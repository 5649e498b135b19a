"""Classes, interfaces, type aliases and enums."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    INTRODUCED,
    OPTIONAL,
    PRIVATE,
    PROPERTY,
    READ_ONLY,
    STATIC,
    STRUCTURAL,
    SUPPLIED,
    TYPE_ALIAS,
    UNREACHABLE,
    VARIANT,
)
from graphd.facts.expressions import FILE, NOTHING, ClassOf, Defined, Expr, InstanceOf, Lambda, This
from graphd.languages.kit import INHERIT, Table, bounded, child, field_parts, first_part, has_token, parts
from graphd.languages.typescript.conventions import CALL, DEFAULT, INDEX
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.functions import read_function
from graphd.languages.typescript.jsdoc import declared_type, define_templates, doc_of, documented_type
from graphd.languages.typescript.members import member_flags, place_function
from graphd.languages.typescript.names import NESTED, member_name, use_as_value
from graphd.languages.typescript.nodes import FUNCTIONS, operands, property_name, unwrapped
from graphd.languages.typescript.object_types import define_tags, define_typed_field, mapped_clause, written_parameters
from graphd.languages.typescript.state import Binding, Context, Frame, ReceiverField, Scope, Superclass
from graphd.languages.typescript.types import (
    NAMED_TYPES,
    base_type,
    define_type_parameters,
    type_arguments,
)

reads = Table()

_METHODS: Final = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS: Final = frozenset({"public_field_definition", "field_definition", "property_signature"})
_WITH_A_TEMPLATE: Final = (b"@Component", b"@Directive", b"@Pipe")
"""Decorators of classes whose members are used from markup."""
_ASSIGNS_TO_THIS: Final = re.compile(rb"\bthis\.[\w$]+\s*=[^=]")


def is_class(context: Context, name: str, node: Node) -> bool:
    """Whether the node is a class, or a function that JavaScript uses as one."""
    if not context.state.is_javascript or node.type not in ("function_declaration", "function_expression"):
        return node.type == "class"
    if name in context.state.names_with_prototypes:
        return True
    return name[:1].isupper() and _ASSIGNS_TO_THIS.search(context.source, node.start_byte, node.end_byte) is not None


def read_definition(context: Context, index: int, node: Node, whole: Node, scope: Scope, expected: Expr = None) -> None:
    """Fill in the definition of any class, type or function. `whole` is its statement."""
    kind = node.type
    if kind in ("class", "class_declaration", "abstract_class_declaration"):
        _class(context, index, node, whole, scope)
    elif kind == "interface_declaration":
        _interface(context, index, node, scope)
    elif kind == "type_alias_declaration":
        _type_alias(context, index, node, scope)
    elif kind == "enum_declaration":
        _enum(context, index, node, scope)
    elif context.facts[index].kind == "class":
        read_function(context, index, node, scope, Frame(This(index), index))
    else:
        read_function(context, index, node, scope, expected=expected)


@reads("class")
def _class_value(context: Context, node: Node, scope: Scope) -> Expr:
    if (defined := context.state.properties.pop(node.id, None)) is not None:
        index = defined.definition
    elif (name := child(node, "name")) is not None:
        index = context.define_symbol(name, "class", scope.parent, node, NESTED)
        use_as_value(context, index, name, scope)
    else:
        index = context.facts.define("", "anonymous", scope.parent, NESTED)
    _class(context, index, node, node, scope)
    return Defined(index)


def _class(context: Context, index: int, node: Node, whole: Node, scope: Scope) -> None:
    inner, definition = scope.inside(index, Frame(ClassOf(This(index)), index)), context.facts[index]
    if node.type == "class" and (name := context.text(child(node, "name"))):
        inner.names[name] = inner.types[name] = Binding(Defined(index), definition.name)
    doc = doc_of(context, node)
    define_type_parameters(context, node, inner)
    define_templates(context, doc, inner)
    decorators = node.children_by_field_name("decorator")
    if whole != node:  # They may stand ahead of `export`.
        decorators = whole.children_by_field_name("decorator") + decorators
    _decorate(context, index, decorators, inner)
    bases: list[Expr] = []
    clauses = _parts_of_clauses(node, "class_heritage")
    if all(clause.type == "implements_clause" for clause in clauses):
        definition.flags |= INTRODUCED  # It has no superclass. Its members take the flag from it.
    if node.type == "abstract_class_declaration":
        definition.flags |= ABSTRACT
    for clause in clauses:
        if clause.type == "implements_clause":
            bases += [base_type(context, part, inner) for part in parts(clause)]
        else:
            extended = _superclass(context, index, clause, inner)
            bases.append(documented_type(context, doc, "extends", inner) or extended)
    definition.detail.bases = tuple(map(bounded, bases))
    first_member = len(context.facts.definitions)
    _members(context, field_parts(node, "body"), inner)
    if any(context.source.startswith(_WITH_A_TEMPLATE, decorator.start_byte) for decorator in decorators):
        for member in context.facts.definitions[first_member:]:
            if not member.flags & PRIVATE:
                member.flags |= ENTRY


def _parts_of_clauses(node: Node, kind: str) -> list[Node]:
    return [part for clause in node.named_children if clause.type == kind for part in parts(clause)]


def _superclass(context: Context, index: int, clause: Node, scope: Scope) -> Expr:
    node = child(clause, "value") if clause.type == "extends_clause" else clause
    if node is None:
        return None
    base = visit_used(context, node, scope, INHERIT)
    last_name = child(node, "property") or node
    if last_name.type.endswith("identifier"):
        binding = scope.find(context.text(node)) if node.type == "identifier" else None
        context.state.superclasses[index] = Superclass(binding.spelling if binding else context.text(last_name), base)
    return base and InstanceOf(base, type_arguments(context, clause, scope))


def _decorate(context: Context, index: int, decorators: list[Node], scope: Scope) -> None:
    """A decorator may hand what it decorates to a framework."""
    for decorator in decorators:
        context.facts[index].flags |= ENTRY
        context.visit(decorator, scope)


def _members(context: Context, nodes: list[Node], scope: Scope) -> None:
    leading_decorators: list[Node] = []
    overloaded: set[tuple[str, bool]] = set()
    for node in nodes:
        kind = node.type
        if kind == "decorator":
            leading_decorators.append(node)
            continue
        if kind in _METHODS or kind in _FIELDS:
            _member(context, node, leading_decorators, overloaded, scope)
        elif kind == "index_signature":
            entry = context.visit(node, scope)
            context.facts.define(INDEX, "field", scope.parent, OPTIONAL, Lambda((), entry))
            context.facts.define(DEFAULT, "field", scope.parent, OPTIONAL, entry)
        elif kind in ("call_signature", "construct_signature"):
            index = context.facts.define(CALL, "field", scope.parent, 0, context.visit(node, scope))
            context.facts[index].detail.parameters = written_parameters(context, node)
        else:
            context.visit(node, scope)
        leading_decorators = []


def _member(context: Context, node: Node, leading: list[Node], overloaded: set[tuple[str, bool]], scope: Scope) -> None:
    """`overloaded` has the name of each method signature so far, and whether it is static."""
    owner, key = scope.parent, child(node, "name") or child(node, "property")
    if key is None:
        return
    name = member_name(context, key, scope)
    flags = member_flags(context, node, name) | context.facts[owner].flags & INTRODUCED
    if name and context.facts[owner].kind in ("interface", "type"):
        flags |= SUPPLIED
    is_static = bool(flags & STATIC)
    frame = Frame(ClassOf(This(owner)) if is_static else This(owner), owner)
    decorators = leading + node.children_by_field_name("decorator")
    function = node
    if node.type in _FIELDS:
        function = unwrapped(child(node, "value") or node)
        if function.type not in FUNCTIONS:
            _field(context, node, key, name, flags, decorators, scope.inside(frame=frame))
            return
    if node.type == "method_signature" and not flags & PROPERTY:
        overloaded.add((name, is_static))
    elif (name, is_static) in overloaded:
        flags |= UNREACHABLE  # callers see only the overloads
    index = context.facts.define(name or context.text(key), "method", owner, flags if name else flags | ENTRY)
    place_function(context, index, node, key, function, leading[0] if leading else None)
    header = scope.inside(index)
    _decorate(context, index, decorators, header)
    read_function(context, index, function, scope, frame, context.visit_field(node, "type", header))


def _field(
    context: Context, node: Node, key: Node, name: str, flags: int, decorators: list[Node], scope: Scope
) -> None:
    for decorator in decorators:
        context.visit(decorator, scope)
    annotation, initial = child(node, "type"), child(node, "value")
    if annotation is None:
        index, declared = FILE, declared_type(context, node, scope)
    else:
        index = define_typed_field(context, node, key, name, flags, scope, decorators)
        declared = context.facts[index].detail.value
    value = context.visit_as(initial, scope, declared)
    if index:
        return
    is_constant = initial is not None and (initial.type == "as_expression" or has_token(node, "readonly"))
    define_tags(context, name, initial if is_constant else None, node, flags, scope)
    if declared is None and (initial is None or value is NOTHING):
        found = context.state.receiver_fields.setdefault((scope.parent, name), ReceiverField(key, node))
        found.name, found.declaration, found.flags = key, node, flags
        return
    index = context.facts.define(name, "field", scope.parent, flags, bounded(declared or value))
    context.facts.place_field(index, node, key, first=decorators[0] if decorators else None)


def _interface(context: Context, index: int, node: Node, scope: Scope) -> None:
    inner = scope.inside(index, Frame(None, index))
    define_type_parameters(context, node, inner)
    _structural_type(context, index, _parts_of_clauses(node, "extends_type_clause"), field_parts(node, "body"), inner)


def _structural_type(context: Context, index: int, bases: list[Node], members: list[Node], scope: Scope) -> None:
    definitions = context.facts.definitions
    definitions[index].detail.bases = tuple([bounded(base_type(context, base, scope)) for base in bases])
    first_member = len(definitions)
    _members(context, members, scope)
    # Everything fits a type that asks for nothing, which makes nothing an implementation of it.
    if any(member.parent == index and not member.flags & OPTIONAL for member in definitions[first_member:]):
        definitions[index].flags |= STRUCTURAL


def _type_alias(context: Context, index: int, node: Node, scope: Scope) -> None:
    """An alias that lists members, alone or joined with named types, is as good as an interface."""
    inner, value = scope.inside(index, Frame()), child(node, "value")
    define_type_parameters(context, node, inner)
    pieces = operands(value) if value and value.type == "intersection_type" else node.children_by_field_name("value")
    bodies = [piece for piece in pieces if piece.type == "object_type"]
    bases = [piece for piece in pieces if piece.type != "object_type"]
    lists_members = bodies and not any(mapped_clause(first_part(body)) for body in bodies)
    if lists_members and all(base.type in NAMED_TYPES and context.text(base) not in inner.types for base in bases):
        _structural_type(context, index, bases, [member for body in bodies for member in parts(body)], inner)
    else:
        context.facts[index].flags |= TYPE_ALIAS
        context.facts[index].detail.value = bounded(context.visit(value, inner))
        context.facts[index].detail.parameters = written_parameters(context, value)


def _enum(context: Context, index: int, node: Node, scope: Scope) -> None:
    inner = scope.inside(index)
    for member in field_parts(node, "body"):
        key = child(member, "name") or member
        name = property_name(context, key)
        context.visit_field(member, "value", inner)
        inner.names[name] = Binding()
        variant = context.facts.define(name, "field", index, STATIC | VARIANT | READ_ONLY, InstanceOf(Defined(index)))
        context.facts.place_field(variant, member, key)
