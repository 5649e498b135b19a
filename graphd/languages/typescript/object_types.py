"""Object types that have no name of their own, and the fields that are declared with a type."""

import re
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import OPTIONAL, PROPERTY, STATIC, STRUCTURAL, SUPPLIED, UNREACHABLE, Parameter
from graphd.facts.expressions import NOTHING, Defined, Expr, InstanceOf, RecordOf, TupleOf, builtin, either
from graphd.languages.kit import Table, bounded, child, field_parts, first_part, parts
from graphd.languages.typescript.conventions import TAGS_OF
from graphd.languages.typescript.members import member_flags
from graphd.languages.typescript.names import member_name
from graphd.languages.typescript.nodes import is_optional_parameter, property_name
from graphd.languages.typescript.state import Context, Scope
from graphd.languages.typescript.tags import allowed_tags
from graphd.languages.typescript.types import function_type, inlined_types
from graphd.languages.typescript.values import STRING, joined, loosely

reads = Table()

_BRACED: Final = re.compile(rb"\{(?:.*\}|.*)", re.DOTALL)
_COPYING_MAPPED_TYPE: Final = re.compile(
    rb"\{\s*(?:[-+]?readonly\s+)?\[(?P<key>\w+) in keyof (?P<type>\w+)\][-+]?\??:\s*"
    rb"(?P<wrapper>(?:Deep|Recursive|NonNullable)\w*<)?(?P=type)\[(?P=key)\](?(wrapper)>)"
    rb"(?:\s*\|\s*(?:null|undefined))*[\s;,]*\}"
)


def copied_type(context: Context, node: Node) -> str:
    """The `T` of a mapped type that keeps the names and the types of `T`'s members, such as a deep `Partial`."""
    match = _COPYING_MAPPED_TYPE.match(context.source, node.start_byte, node.end_byte)
    return match["type"].decode() if match else ""


@reads("object_type")
def _object(context: Context, node: Node, scope: Scope) -> Expr:
    if (copied := copied_type(context, node)) and (binding := scope.find_type(copied)):
        context.visit_children(node, scope)
        return loosely(binding.value and InstanceOf(binding.value))
    members: list[tuple[Node, Node]] = []
    others: list[Expr] = []
    for part in parts(node):
        if part.type == "index_signature":
            others.append(_entries(context, part, scope))
        elif (key := child(part, "name")) is None:
            others.append(context.visit(part, scope))
        else:
            members.append((part, key))
    state = context.state
    if members and not (state.inlines_types or state.is_javascript or state.dialect == "library"):
        others.append(_defined(context, node, members, scope))
    elif members or not others:
        others.append(_record(context, members, scope))
    return joined(*others) if members and len(others) > 1 else either(*others)


def _entries(context: Context, signature: Node, scope: Scope) -> Expr:
    """An index signature or a mapped type, as a `Record`. A third argument says that any key may be left out."""
    entry, clause = context.visit(signature, scope), mapped_clause(signature)
    if clause is None or child(clause, "alias") is not None:
        return builtin("Record", STRING, entry)
    with context.facts.uses.muted(), inlined_types(context):
        keys = context.visit_field(clause, "type", scope)
    return builtin("Record", bounded(keys), entry, NOTHING)


def mapped_clause(signature: Node | None) -> Node | None:
    clause = first_part(signature) if signature is not None and signature.type == "index_signature" else None
    return clause if clause is not None and clause.type == "mapped_type_clause" else None


def _record(context: Context, members: list[tuple[Node, Node]], scope: Scope) -> Expr:
    types: dict[str, Expr] = {}
    for member, key in members:
        if member.type == "property_signature":
            name, annotation = member_name(context, key, scope), child(member, "type")
            types[name] = context.visit(annotation, scope)
            if tags := allowed_tags(context, annotation, member):
                types[TAGS_OF + name] = tags
        else:
            types.setdefault(property_name(context, key), function_type(context, member, scope))
    return RecordOf(tuple(types), tuple(types.values()))


def _defined(context: Context, node: Node, members: list[tuple[Node, Node]], scope: Scope) -> Expr:
    """An anonymous class, which is generic in the type parameters around it that it names."""
    variables = _type_variables(context, node, scope)
    inner = scope.block()
    inner.parent = context.facts.define(
        "", "anonymous", scope.parent, UNREACHABLE | STRUCTURAL, TupleOf(variables) if variables else None
    )
    for member, key in members:
        name = member_name(context, key, scope)
        flags = member_flags(context, member, name) & ~PROPERTY | (SUPPLIED if name else 0)
        define_typed_field(context, member, key, name, flags, inner)
    return InstanceOf(Defined(inner.parent), variables)


def _type_variables(context: Context, node: Node, scope: Scope) -> tuple[Expr, ...]:
    found: list[Expr] = []
    outer: Scope | None = scope
    while outer is not None and outer not in context.state.top_scopes:
        for name, binding in outer.types.items():
            value = binding.value
            is_parameter = isinstance(value, Defined) and context.facts[value.index].kind == "type_parameter"
            if is_parameter and context.spells(node, name.encode()):
                found.append(InstanceOf(value))
        outer = outer.outer
    return tuple(found)


def define_typed_field(
    context: Context, node: Node, key: Node, name: str, flags: int, scope: Scope, decorators: Sequence[Node] = ()
) -> int:
    """Define a property with an annotation, or the method of an object type. It holds its own object types."""
    is_method = node.type == "method_signature"
    annotation = node if is_method else child(node, "type")
    index = context.facts.define(name, "field", scope.parent, flags)
    inner, detail = scope.block(), context.facts[index].detail
    inner.parent = index
    detail.value = bounded(function_type(context, node, inner) if is_method else context.visit(annotation, inner))
    detail.parameters = written_parameters(context, annotation)
    signature, has_own_fields = context.bytes_of(annotation), len(context.facts.definitions) > index + 1
    if has_own_fields:  # An edit of one of those changes that alone.
        signature = _BRACED.sub(b"{}", signature)
    context.facts.place_field(index, node, key, signature, decorators[0] if decorators else None)
    define_tags(context, name, None if is_method else annotation, node, flags, scope)
    return index


def define_tags(context: Context, name: str, written: Node | None, member: Node, flags: int, scope: Scope) -> None:
    if tags := allowed_tags(context, written, member):
        context.facts.define(TAGS_OF + name, "alias", scope.parent, flags & (STATIC | OPTIONAL), tags)


def written_parameters(context: Context, annotation: Node | None) -> tuple[Parameter, ...]:
    """Those of an annotation that is a function type. Their types are in its value."""
    function = first_part(annotation) if annotation and annotation.type == "type_annotation" else annotation
    if function is None or function.type not in ("function_type", "method_signature", "call_signature"):
        return ()
    found = []
    for node in field_parts(function, "parameters"):
        name = context.text(child(node, "pattern"))
        if name.startswith("..."):
            found.append(Parameter(name[len("...") :], None, True, "rest"))
        elif name != "this":
            found.append(Parameter(name if name.isidentifier() else "", None, is_optional_parameter(context, node)))
    return tuple(found)
