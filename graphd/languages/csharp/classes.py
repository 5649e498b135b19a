"""Classes, structs, records, interfaces, enums and delegates."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    FIXTURE,
    INTRODUCED,
    NOT_A_TYPE,
    ONLY_A_TYPE,
    ONLY_A_VALUE,
    PARTIAL,
    PER_CLASS,
    STATIC,
    SUPPLIED,
    VARIANT,
    Kind,
)
from graphd.facts.expressions import Defined, Expr, InstanceOf, Lambda, builtin
from graphd.languages.csharp.creations import use_constructor
from graphd.languages.csharp.members import read_parameters
from graphd.languages.csharp.modifiers import declared_flags, read_modifiers
from graphd.languages.csharp.names import CALL_MEMBER
from graphd.languages.csharp.state import Context, Frame, Scope
from graphd.languages.csharp.types import (
    HANDED_OVER,
    NAMED_TYPES,
    instance_of,
    look_up_type,
    read_type_parameters,
    use_type,
    visit_type,
)
from graphd.languages.kit import INHERIT, Table, child, field_parts, has_token, parts

reads = Table()

_KINDS: Final[dict[str, Kind]] = {
    **dict.fromkeys(("class_declaration", "struct_declaration", "record_declaration", "enum_declaration"), "class"),
    "union_declaration": "class",
    "interface_declaration": "interface",
    "delegate_declaration": "type",
}
_IMPLIED_BASES: Final = {
    "struct_declaration": "ValueType",
    "enum_declaration": "Enum",
    "delegate_declaration": "Delegate",
}
_INTERFACE_NAME: Final = re.compile(r"I[A-Z]")
"""One file does not show whether a first base is a class. If that is misjudged, only an unwritten `base()` is lost."""


@reads(*_KINDS)
def read_type(context: Context, node: Node, scope: Scope) -> None:
    name, body, written = child(node, "name"), child(node, "body"), node.named_children
    if name is None or name.is_missing:
        return
    kind, start = _KINDS[node.type], (child(node, "type") or name).start_byte
    signature = context.source[start : (body.start_byte if body else node.end_byte)] + context.state.namespace.encode()
    index = context.define_symbol(name, kind, scope.frame.index, node, 0, signature)
    definition, header = context.facts[index], scope.inside(index)  # The header does not see the members.
    read_type_parameters(context, written, header)
    frame = Frame(index, index, context.text(name), is_interface=kind == "interface")
    inner = header.inside(index, frame)
    modifiers = read_modifiers(context, written, inner)
    definition.flags = ONLY_A_TYPE | declared_flags(modifiers, scope.frame) | (ABSTRACT if frame.is_interface else 0)
    root = _IMPLIED_BASES.get("struct_declaration" if has_token(node, "struct") else node.type, "Object")
    if root != "Object" or not modifiers.keywords.isdisjoint(("sealed", "static")):
        definition.flags |= STATIC

    listed, with_parameters = next((part for part in written if part.type == "parameter_list"), None), inner.block()
    parameters = definition.detail.parameters = read_parameters(context, listed, with_parameters)
    bases, arguments = _read_bases(context, written, header, frame) if root != "Enum" else ([], None)
    is_root = context.state.is_library and frame.name == "Object"
    definition.detail.bases = () if is_root else (*bases, builtin(root))
    if kind == "type":
        signature_type = Lambda(
            tuple([own.type for own in parameters]), visit_type(context, child(node, "type"), inner)
        )
        for caller in (CALL_MEMBER, "Invoke"):
            context.facts.define(caller, "field", index, NOT_A_TYPE, signature_type)
        definition.detail.parameters = ()
    elif listed is not None:
        _take_in_parameters(context, node, listed, with_parameters, inner)

    for member in field_parts(node, "body"):
        context.visit(member, inner)
    has_default_constructor = not (listed or frame.constructors or definition.flags & PARTIAL)
    if frame.superclass is not None and (listed or has_default_constructor):
        use_constructor(context, frame.superclass, arguments, with_parameters, edge="inherits")
    if frame.has_tests:  # xUnit makes an instance for each test.
        for constructor in frame.constructors:
            context.facts[constructor].flags |= FIXTURE | ENTRY


def _read_bases(context: Context, written: list[Node], header: Scope, frame: Frame) -> tuple[list[Expr], Node | None]:
    """Also returns the arguments that a primary constructor passes on."""
    bases: list[Expr] = []
    arguments = None
    for part in (part for listed in written if listed.type == "base_list" for part in parts(listed)):
        for base in parts(part) if part.type == "primary_constructor_base_type" else [part]:
            if base.type == "argument_list":
                arguments = base
            elif base.type in NAMED_TYPES:
                named = look_up_type(context, base, header, HANDED_OVER)
                use_type(context, named, header, INHERIT)
                if not (bases or frame.is_interface):
                    frame.superclass = named
                bases.append(instance_of(named))
    if frame.superclass is not None and arguments is None and _INTERFACE_NAME.match(frame.superclass.text):
        frame.superclass = None
    frame.has_bases = bool(bases)
    return bases, arguments


def _take_in_parameters(context: Context, node: Node, listed: Node, with_parameters: Scope, inner: Scope) -> None:
    """A record has a property for each. In any other type they are locals that all members see. Members hide both."""
    members = field_parts(node, "body")
    variables = (part for member in members if member.type == "field_declaration" for part in parts(parts(member)[-1]))
    declared = {context.text(child(member, "name")) for member in (*members, *variables)}
    for part in listed.named_children:
        name = child(part, "name") if part.type == "parameter" else part if part.type == "identifier" else None
        text = context.text(name)
        if name is None or text in declared or text not in with_parameters.names:
            continue
        if node.type == "record_declaration":
            flags = NOT_A_TYPE | SUPPLIED | INTRODUCED
            context.define_field(name, inner.frame.index, part, with_parameters.names[text], flags, child(part, "type"))
        else:
            inner.names[text] = with_parameters.names[text]


@reads("enum_member_declaration")
def read_enum_member(context: Context, node: Node, scope: Scope) -> None:
    read_modifiers(context, node.named_children, scope)
    if name := child(node, "name"):
        flags = ONLY_A_VALUE | VARIANT | PER_CLASS | INTRODUCED
        context.define_field(name, scope.frame.index, node, InstanceOf(Defined(scope.frame.index)), flags)
    context.visit_field(node, "value", scope)


@reads("extension_declaration")
def read_extension_block(context: Context, node: Node, scope: Scope) -> None:
    """Its members belong to the class around it, and take the receiver as their first parameter."""
    inner = scope.inside(frame=Frame(scope.frame.lookup, scope.frame.index, scope.frame.name))
    for part in node.named_children:
        if part.type == "type_parameter_list":  # A call does not settle them, so nothing is known of them.
            inner.types.update({context.text(child(one, "name")): Lambda((), None) for one in parts(part)})
        elif part.type == "receiver_parameter":
            inner.frame.receiver = visit_type(context, child(part, "type"), inner) or builtin("Object")
            inner.names[context.text(child(part, "name"))] = inner.frame.receiver
        elif part.type == "extension_body":
            context.visit_children(part, inner)
