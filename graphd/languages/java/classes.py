"""Classes of every kind, with `new` and enum constants, either of which may declare an anonymous one."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    ENTRY,
    INTRODUCED,
    ONLY_A_TYPE,
    ONLY_A_VALUE,
    PER_CLASS,
    PRIVATE,
    SEALED,
    STATIC,
    UNREACHABLE,
)
from graphd.facts.expressions import TYPES, Call, Defined, Expr, First, InstanceOf, Member, This, builtin, either
from graphd.facts.sites import CallShape
from graphd.languages.java import fields, lombok
from graphd.languages.java.calls import visit_arguments
from graphd.languages.java.demands import demand_of_call
from graphd.languages.java.expressions import visit_expecting
from graphd.languages.java.modifiers import declared_flags, is_registered, read_modifiers
from graphd.languages.java.names import AS_A_BASE, CALL_MEMBER, PERMITTED
from graphd.languages.java.state import ClassFrame, Context, Field, Scope, TypeName
from graphd.languages.java.types import (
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


@reads("class_declaration", "enum_declaration", "record_declaration", *_INTERFACES)
def read_class(context: Context, node: Node, scope: Scope) -> None:
    name_node, body = child(node, "name"), child(node, "body")
    if name_node is None or body is None or name_node.is_missing:
        return
    name, is_interface = context.text(name_node), node.type in _INTERFACES
    signature = context.source[name_node.start_byte : body.start_byte]
    if not scope.holder:  # Its package is part of its name.
        signature += context.state.package.encode()
    index = context.define_symbol(name_node, "interface" if is_interface else "class", scope.holder, node, 0, signature)
    is_local = scope.holder != scope.frame.index
    # A member class is found through its owner, but it must hide a type parameter or a local class further out.
    scope.types[name] = Defined(index) if is_local else None

    # The header sees the names around the class, and not its members.
    definition, header = context.facts[index], scope.inside(index)
    modifiers = read_modifiers(context, node, header)
    definition.flags = (UNREACHABLE | PRIVATE if is_local else ONLY_A_TYPE) | declared_flags(modifiers, scope.frame)
    definition.flags |= INTRODUCED | (SEALED if "sealed" in modifiers.keywords else 0)
    if node.type != "class_declaration" or scope.frame.is_interface:
        definition.flags |= PER_CLASS
    if "final" in modifiers.keywords:
        definition.flags |= STATIC
    if is_interface or "abstract" in modifiers.keywords or _has_only_constants_with_bodies(body):
        definition.flags |= ABSTRACT
    read_type_parameters(context, node, header)
    frame = ClassFrame(index, name, scope.frame, is_interface, is_hidden=bool(definition.flags & PRIVATE))
    definition.detail.bases = _read_bases(context, node, header, frame)
    if is_registered(modifiers) or (frame.superclass and frame.superclass.text.endswith("ResourceBundle")):
        definition.flags |= ENTRY

    inner = header.inside(index, frame)
    components = fields.define_components(context, node, inner) if node.type == "record_declaration" else []
    declared = _read_members(context, body, inner)
    _define_implied_members(context, node, components, inner)
    lombok.define_members(context, node, name_node, modifiers.annotations, components or declared, inner)


def _has_only_constants_with_bodies(body: Node) -> bool:
    """Such an enum may leave a method to its constants."""
    if body.type != "enum_body":
        return False
    constants = [part for part in body.named_children if part.type == "enum_constant"]
    return bool(constants) and all(child(constant, "body") for constant in constants)


def _read_bases(context: Context, node: Node, header: Scope, frame: ClassFrame) -> tuple[Expr, ...]:
    bases: list[Expr] = []
    if node.type == "enum_declaration":
        bases.append(builtin("Enum", InstanceOf(Defined(frame.index))))
    for clause in node.named_children:
        kind = clause.type
        if kind == "permits":
            permitted = either(*(found for names in parts(clause) for found in context.visit_parts(names, header)))
            context.facts.define(PERMITTED, "field", frame.index, ONLY_A_VALUE, permitted)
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


def _read_members(context: Context, body: Node, scope: Scope) -> list[Field]:
    """Fields are defined first, since code can use those that are declared below it. Returns them."""
    members = parts(body)
    if members and members[-1].type == "enum_body_declarations":  # all that follows the constants
        members += parts(members.pop())
    declared, others = [], []
    for member in members:
        kind = member.type
        if kind in ("field_declaration", "constant_declaration"):
            declared += fields.define_fields(context, member, scope)
        elif kind == "enum_constant":
            declared.append(fields.define_constant(context, member, scope))
        else:
            others.append(member)
    for field in declared:
        if field.value is not None:
            visit_expecting(context, field.value, scope.inside(field.index), context.facts[field.index].detail.value)
    for member in others:
        context.visit(member, scope)
    return declared


def _define_implied_members(context: Context, node: Node, components: list[Field], scope: Scope) -> None:
    frame = scope.frame
    if frame.is_interface and len(frame.abstract_methods) == 1:
        context.facts.define(CALL_MEMBER, "alias", frame.index, value=Defined(frame.abstract_methods[0]))
    elif node.type == "enum_declaration":
        fields.define_enum_methods(context, scope)
    elif components:
        for component in components:
            name = context.text(component.name)
            fields.define_accessor(context, name, component, scope, frame.fields[name])
    elif frame.superclass and not frame.has_constructor:  # The default constructor calls `super()`.
        use_constructor(context, frame.superclass, scope, edge="inherits")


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
    made = Call(named.target, call.arguments, expected=AS_A_BASE if last.type == "class_body" else None)
    context.use(named.text, made, scope, named.node, constructing(CallShape(len(call.arguments))))
    demand_of_call(context, named.node, scope, made)
    instance: Expr = InstanceOf(named.target, type_arguments)
    if written.type == "generic_type" and not type_arguments:  # `<>` leaves them to the constructor's arguments.
        instance = First((call, instance))
    return _read_anonymous_class(context, last, scope, named, instance) if last.type == "class_body" else instance


@reads("enum_constant")
def read_enum_constant(context: Context, node: Node, scope: Scope) -> None:
    read_modifiers(context, node, scope)
    enum = TypeName(scope.frame.name, node, Defined(scope.frame.index))
    call = visit_arguments(context, node, scope, enum.target)
    use_constructor(context, enum, scope, call.arguments)
    if body := child(node, "body"):
        _read_anonymous_class(context, body, scope, enum._replace(node=body), InstanceOf(enum.target))


def _read_anonymous_class(context: Context, body: Node, scope: Scope, base: TypeName, base_instance: Expr) -> Expr:
    index = context.facts.define("", "anonymous", scope.holder, UNREACHABLE | PRIVATE)
    context.facts[index].detail.bases = (base_instance,)
    inner = scope.inside(index, ClassFrame(index, outer=scope.frame, is_hidden=True, superclass=base))
    use_type(context, base, inner, INHERIT)
    _read_members(context, body, inner)
    return This(index)
