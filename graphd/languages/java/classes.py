"""Classes of every kind, with `new` and enum constants, either of which may declare an anonymous one."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ABSTRACT, ENTRY, ONLY_A_TYPE, PRIVATE, STATIC, UNREACHABLE
from graphd.facts.expressions import TYPES, Defined, Expr, First, InstanceOf, Member, This, builtin
from graphd.facts.sites import CallShape
from graphd.languages.java import fields
from graphd.languages.java.calls import visit_arguments
from graphd.languages.java.expressions import visit_expecting
from graphd.languages.java.modifiers import is_registered, read_modifiers, visibility
from graphd.languages.java.names import CALL_MEMBER
from graphd.languages.java.state import ClassFrame, Context, Scope, TypeName
from graphd.languages.java.types import (
    array_of,
    look_up_type,
    read_class_type,
    read_type_parameters,
    split_type,
    use_constructor,
    use_type,
)
from graphd.languages.kit import INHERIT, Table, child, constructing, parts

reads = Table()

_INTERFACES: Final = ("interface_declaration", "annotation_type_declaration")
_GENERATING_GETTERS: Final = frozenset({"Getter", "Data", "Value"})
"""Lombok's annotations."""


@reads("class_declaration", "enum_declaration", "record_declaration", *_INTERFACES)
def read_class(context: Context, node: Node, scope: Scope) -> None:
    name_node, body = child(node, "name"), child(node, "body")
    if name_node is None or body is None or name_node.is_missing:
        return
    name, is_interface = context.text(name_node), node.type in _INTERFACES
    signature = context.source[name_node.start_byte : body.start_byte]
    index = context.define_symbol(name_node, "interface" if is_interface else "class", scope.holder, node, 0, signature)
    is_local = scope.holder != scope.frame.index
    # A member class is found through its owner, but it must hide a type parameter or a local class further out.
    scope.types[name] = Defined(index) if is_local else None

    # The header sees the names around the class, and not its members.
    definition, header = context.facts[index], scope.inside(index)
    modifiers = read_modifiers(context, node, header)
    definition.flags = (UNREACHABLE | PRIVATE if is_local else ONLY_A_TYPE) | visibility(modifiers, scope.frame)
    if "final" in modifiers.keywords:
        definition.flags |= STATIC
    if is_interface or "abstract" in modifiers.keywords:
        definition.flags |= ABSTRACT
    read_type_parameters(context, node, header)
    frame = ClassFrame(index, name, scope.frame, is_interface, is_hidden=bool(definition.flags & PRIVATE))
    definition.detail.bases = _read_bases(context, node, header, frame)
    if is_registered(modifiers) or (frame.superclass and frame.superclass.text.endswith("ResourceBundle")):
        definition.flags |= ENTRY

    inner = header.inside(index, frame)
    components = fields.define_components(context, node, inner) if node.type == "record_declaration" else []
    _read_members(context, body, inner, generates_getters=not modifiers.annotations.isdisjoint(_GENERATING_GETTERS))
    _define_implied_members(context, node, components, inner)


def _read_bases(context: Context, node: Node, header: Scope, frame: ClassFrame) -> tuple[Expr, ...]:
    bases: list[Expr] = []
    if node.type == "enum_declaration":
        bases.append(builtin("Enum", InstanceOf(Defined(frame.index))))
    for clause in node.named_children:
        kind = clause.type
        if kind == "permits":
            context.visit(clause, header)
        elif kind == "superclass":
            for written in parts(clause):
                name, arguments = split_type(context, written, header)
                frame.superclass = look_up_type(context, name, header)
                use_type(context, frame.superclass, header, INHERIT)
                bases.append(InstanceOf(frame.superclass.target, arguments))
        elif kind in ("super_interfaces", "extends_interfaces"):
            for type_list in parts(clause):
                bases += [read_class_type(context, written, header, INHERIT) for written in parts(type_list)]
    # The library spells primitive types as classes whose names start with a dollar sign.
    is_root = context.state.is_library and (frame.name == "Object" or frame.name.startswith("$"))
    return tuple(bases if is_root or frame.superclass else [*bases, builtin("Object")])


def _read_members(context: Context, body: Node, scope: Scope, generates_getters: bool = False) -> None:
    """Fields are defined first, since code can use those that are declared below it."""
    members = parts(body)
    if members and members[-1].type == "enum_body_declarations":  # all that follows the constants
        members += parts(members.pop())
    initialisers, others = [], []
    for member in members:
        kind = member.type
        if kind in ("field_declaration", "constant_declaration"):
            initialisers += fields.define_fields(context, member, scope, generates_getters)
        elif kind == "enum_constant":
            name, enum = child(member, "name") or member, InstanceOf(Defined(scope.frame.index))
            initialisers.append(fields.Initialiser(fields.define_field(context, name, member, scope, enum), member))
        else:
            others.append(member)
    for field, value in initialisers:
        visit_expecting(context, value, scope.inside(field), context.facts[field].detail.value)
    for member in others:
        context.visit(member, scope)


def _define_implied_members(context: Context, node: Node, components: list[Node], scope: Scope) -> None:
    frame = scope.frame
    if frame.is_interface and len(frame.abstract_methods) == 1:
        context.facts.define(CALL_MEMBER, "alias", frame.index, value=Defined(frame.abstract_methods[0]))
    elif node.type == "enum_declaration":
        constant = InstanceOf(Defined(frame.index))
        fields.define_generated_method(context, "values", scope, array_of(constant))
        fields.define_generated_method(context, "valueOf", scope, constant, parameters=1)
    elif components:
        fields.define_accessors(context, components, scope)
    elif frame.superclass and not frame.has_constructor:  # The default constructor calls `super()`.
        use_constructor(context, frame.superclass, scope, CallShape(), edge="inherits")


@reads("object_creation_expression")
def read_new(context: Context, node: Node, scope: Scope) -> Expr:
    written = child(node, "type")
    if written is None or child(node, "arguments") is None:
        return None
    name, type_arguments = split_type(context, written, scope)
    first, last = node.children[0], node.children[-1]
    if first.type == "new":
        named = look_up_type(context, name, scope)
    else:  # `outer.new Inner()`
        named = TypeName(context.text(name), name, Member(context.visit(first, scope), context.text(name), TYPES))
    call = visit_arguments(context, node, scope, named.target, type_arguments)
    use_type(context, named, scope, constructing(CallShape(len(call.arguments))))
    instance: Expr = InstanceOf(named.target, type_arguments)
    if written.type == "generic_type" and not type_arguments:  # `<>` leaves them to the constructor's arguments.
        instance = First((call, instance))
    return _read_anonymous_class(context, last, scope, named, instance) if last.type == "class_body" else instance


@reads("enum_constant")
def read_enum_constant(context: Context, node: Node, scope: Scope) -> None:
    read_modifiers(context, node, scope)
    enum = TypeName(scope.frame.name, node, Defined(scope.frame.index))
    call = visit_arguments(context, node, scope, enum.target)
    use_constructor(context, enum, scope, CallShape(len(call.arguments)))
    if body := child(node, "body"):
        _read_anonymous_class(context, body, scope, enum._replace(node=body), InstanceOf(enum.target))


def _read_anonymous_class(context: Context, body: Node, scope: Scope, base: TypeName, base_instance: Expr) -> Expr:
    index = context.facts.define("", "anonymous", scope.holder, UNREACHABLE | PRIVATE)
    context.facts[index].detail.bases = (base_instance,)
    inner = scope.inside(index, ClassFrame(index, outer=scope.frame, is_hidden=True))
    use_type(context, base, inner, INHERIT)
    _read_members(context, body, inner)
    return This(index)
