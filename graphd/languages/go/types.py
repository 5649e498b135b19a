"""Type literals and type declarations. The containers that they stand for are described in library/builtin.stub."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    OPTIONAL,
    PRIVATE,
    RECEIVER,
    STRUCTURAL,
    SUPPLIED,
    TYPE_ALIAS,
    UNREACHABLE,
    Kind,
)
from graphd.facts.expressions import ClassOf, Defined, Expr, InstanceOf, builtin
from graphd.languages.go.functions import describe_function, read_type_parameters
from graphd.languages.go.grammar import whole_declaration
from graphd.languages.go.names import as_type, demand_type_arguments, pointer_to, visit_name, visit_type
from graphd.languages.go.state import Context, Scope, declare, is_top_level
from graphd.languages.go.vocabulary import BASIC_TYPES, SIGNATURE, UNDERLYING, visibility
from graphd.languages.kit import INHERIT, Table, child, first_part, has_token, named_in, parts

reads = Table()
reads.wrappers("negated_type")  # The constraint `~T` is read as `T`.

_KINDS: Final[dict[str, Kind]] = {"struct_type": "class", "interface_type": "interface"}
_CONTAINERS: Final = ("slice_type", "array_type", "map_type", "channel_type")
_WITHOUT_MEMBERS: Final = BASIC_TYPES.keys() - {"any", "comparable", "error"}
_EMBEDDABLE: Final = ("type_identifier", "qualified_type", "generic_type")


@reads("pointer_type")
def read_pointer_type(context: Context, node: Node, scope: Scope) -> Expr:
    pointer = pointer_to(visit_type(context, first_part(node), scope))
    return None if pointer is None else ClassOf(pointer)


@reads("type_elem", "type_constraint")
def read_union(context: Context, node: Node, scope: Scope) -> Expr:
    """`A | B` has no members, so only a union of one type is known."""
    terms = context.visit_parts(node, scope)
    return terms[0] if len(terms) == 1 else None


@reads("slice_type", "array_type", "implicit_length_array_type")
def read_slice_type(context: Context, node: Node, scope: Scope) -> Expr:
    context.visit_field(node, "length", scope)
    return ClassOf(builtin("slice", visit_type(context, child(node, "element"), scope)))


@reads("map_type")
def read_map_type(context: Context, node: Node, scope: Scope) -> Expr:
    key = visit_type(context, child(node, "key"), scope)
    return ClassOf(builtin("table", key, visit_type(context, child(node, "value"), scope)))


@reads("channel_type")
def read_channel_type(context: Context, node: Node, scope: Scope) -> Expr:
    return ClassOf(builtin("channel", visit_type(context, child(node, "value"), scope)))


@reads("struct_type")
def read_unnamed_struct(context: Context, node: Node, scope: Scope) -> Expr:
    if not _fields_of(node):
        return ClassOf(builtin("empty"))
    index = context.facts.define("struct", "anonymous", scope.holder, UNREACHABLE)
    _read_fields(context, node, scope.inside(index))
    return ClassOf(InstanceOf(Defined(index)))


@reads("interface_type")
def read_unnamed_interface(context: Context, node: Node, scope: Scope) -> Expr:
    elements = parts(node)
    if not elements:
        return ClassOf(builtin("any"))
    if len(elements) == 1 and elements[0].type == "type_elem":
        return context.visit(elements[0], scope)
    # Calls are dispatched through its methods, so it needs a name for their ids.
    index = context.facts.define("interface", "interface", scope.holder, UNREACHABLE | STRUCTURAL | PRIVATE | ENTRY)
    context.facts.place(index, node, node)
    _read_interface_elements(context, node, scope.inside(index))
    return ClassOf(InstanceOf(Defined(index)))


@reads("type_declaration")
def read_type_declaration(context: Context, node: Node, scope: Scope) -> None:
    for spec in parts(node):
        name, literal = child(spec, "name"), child(spec, "type")
        if name is None or literal is None:
            context.visit(spec, scope)
            continue
        text, kind = context.text(name), _KINDS.get(literal.type, "type")
        signature = context.source[name.end_byte : spec.end_byte if kind == "type" else literal.start_byte]
        flags = visibility(text)
        # In `type A = struct{...}`, `A` is the only name that the struct has, so it counts as the struct itself.
        if spec.type == "type_alias" and (kind == "type" or literal.named_child_count == 0):
            kind, flags = "type", flags | TYPE_ALIAS
        elif kind == "interface":
            flags |= STRUCTURAL
        index = context.define_symbol(name, kind, scope.holder, whole_declaration(node, spec), flags, signature)
        if not is_top_level(scope):
            declare(scope, text, Defined(index))
        inner = scope.inside(index)
        read_type_parameters(context, spec, inner)
        _read_underlying_type(context, literal, inner)


def _read_underlying_type(context: Context, literal: Node, scope: Scope) -> None:
    declared = context.facts[scope.holder]
    if declared.flags & TYPE_ALIAS:
        declared.detail.value = visit_type(context, literal, scope)
    elif literal.type == "struct_type":
        _read_fields(context, literal, scope)
    elif literal.type == "interface_type":
        _read_interface_elements(context, literal, scope)
    elif literal.type in _CONTAINERS:
        declared.detail.bases = (visit_type(context, literal, scope),)
    elif context.text(literal) in _WITHOUT_MEMBERS:
        context.visit(literal, scope)
    else:
        # It has the fields and operators of the other type, but implements nothing through that type's methods.
        member = SIGNATURE if literal.type == "function_type" else UNDERLYING
        context.facts.define(member, "field", scope.holder, value=visit_type(context, literal, scope))


def _fields_of(struct: Node) -> list[Node]:
    return [field for body in parts(struct) for field in parts(body)]


def _read_fields(context: Context, struct: Node, scope: Scope) -> None:
    for field in _fields_of(struct):
        names, written_type = named_in(field, "name"), child(field, "type")
        context.visit_field(field, "tag", scope)
        if names or written_type is None:
            field_type = visit_type(context, written_type, scope)
        else:  # An embedded `pkg.Base[T]` is also a field, named `Base`.
            base = _embed(context, written_type, scope)
            field_type = pointer_to(base) if has_token(field, "*") else base
            without_arguments = child(written_type, "type") or written_type
            names = [child(without_arguments, "name") or without_arguments]
            written_type = field if has_token(field, "*") else written_type
        for name in names:
            flags = SUPPLIED | OPTIONAL | visibility(context.text(name))
            context.define_field(name, scope.holder, field, field_type, flags, written_type)


def _read_interface_elements(context: Context, interface: Node, scope: Scope) -> None:
    for element in parts(interface):
        if element.type == "method_elem" and (name := child(element, "name")):
            text = context.text(name)
            method = context.facts.define(text, "method", scope.holder, RECEIVER | visibility(text))
            describe_function(context, element, name, scope.inside(method))
        elif len(terms := parts(element)) != 1:
            context.visit(element, scope)
        elif terms[0].type in _EMBEDDABLE:
            _embed(context, terms[0], scope)
        else:  # A constraint such as `~[]E`.
            context.facts.define(UNDERLYING, "field", scope.holder, OPTIONAL, visit_type(context, terms[0], scope))


def _embed(context: Context, written_type: Node, scope: Scope) -> Expr:
    named = visit_name(context, written_type, scope, INHERIT)
    demand_type_arguments(context, written_type, scope, named)
    base = as_type(named)
    context.facts[scope.holder].detail.bases += (base,)
    return base
