"""Fields, enum constants and record components, with the accessors that are generated for them."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    IN_CLASS,
    INTRODUCED,
    ONLY_A_VALUE,
    ONLY_CALLABLE,
    PER_CLASS,
    PRIVATE,
    READ_ONLY,
    SUPPLIED,
    VARIANT,
    Parameter,
)
from graphd.facts.expressions import Defined, Expr, InstanceOf, Lambda
from graphd.languages.java.methods import parameter_nodes, read_parameters
from graphd.languages.java.modifiers import declared_flags, is_registered, read_modifiers
from graphd.languages.java.names import component_member
from graphd.languages.java.state import Context, Field, Modifiers, Scope
from graphd.languages.java.types import array_of, with_dimensions
from graphd.languages.kit import child

_READ_BY_THE_PLATFORM: Final = ("serialVersionUID", "serialPersistentFields", "CREATOR")
_CONSTANT: Final = PER_CLASS | READ_ONLY


def define_fields(context: Context, node: Node, scope: Scope) -> list[Field]:
    """Define the fields of one declaration. Their initial values are left to the caller."""
    modifiers = read_modifiers(context, node, scope)
    flags = declared_flags(modifiers, scope.frame) | (_CONSTANT if scope.frame.is_interface else 0)
    shared_type = context.visit_field(node, "type", scope)
    defined = []
    for declarator in node.children_by_field_name("declarator"):
        name, field_type = declarator.children[0], with_dimensions(context, shared_type, declarator)
        role = ENTRY if is_registered(modifiers) or context.text(name) in _READ_BY_THE_PLATFORM else 0
        index = _define_field(context, name, node, scope, field_type, flags | role)
        defined.append(Field(index, name, child(declarator, "value"), modifiers))
    return defined


def define_constant(context: Context, node: Node, scope: Scope) -> Field:
    """One of an enum's. Its whole declaration is its initial value."""
    name, enum = child(node, "name") or node, InstanceOf(Defined(scope.frame.index))
    flags = VARIANT | _CONSTANT | (PRIVATE if scope.frame.is_hidden else 0)
    return Field(_define_field(context, name, node, scope, enum, flags), name, node, Modifiers())


def define_components(context: Context, record: Node, scope: Scope) -> list[Field]:
    """A record's components are its fields and its parameters."""
    owner, as_locals = scope.frame, scope.block()
    parameters = context.facts[owner.index].detail.parameters = read_parameters(context, record, as_locals)
    components = []
    for position, (node, parameter) in enumerate(zip(parameter_nodes(record), parameters, strict=True)):
        name = child(node, "name") or node.children[-1]
        if not name.is_missing:
            field_type = as_locals.names[parameter.name]
            index = _define_field(context, name, node, scope, field_type, SUPPLIED | READ_ONLY | PRIVATE | IN_CLASS)
            context.facts.define(component_member(position), "field", owner.index, ONLY_A_VALUE, field_type)
            components.append(Field(index, name, None, Modifiers()))
    return components


def _define_field(context: Context, name: Node, whole: Node, scope: Scope, field_type: Expr, flags: int) -> int:
    text = context.text(name)
    scope.frame.fields[text] = field_type
    flags |= ONLY_A_VALUE | INTRODUCED
    return context.define_field(name, scope.frame.index, whole, field_type, flags, child(whole, "type"))


def define_enum_methods(context: Context, scope: Scope) -> None:
    """The compiler supplies these. They have no text, so they are fields and no symbols."""
    enum, flags = scope.frame.index, ONLY_CALLABLE | PER_CLASS
    constant = InstanceOf(Defined(enum))
    context.facts.define("values", "field", enum, flags, Lambda((), array_of(constant)))
    value_of = context.facts.define("valueOf", "field", enum, flags, Lambda((), constant))
    context.facts[value_of].detail.parameters = (Parameter(""),)


def define_accessor(
    context: Context, name: str, field: Field, scope: Scope, result: Expr, takes_a_value: bool = False
) -> None:
    """A generated method, unless its class writes it out. It stands at its field's name, and uses the field."""
    owner, declared = scope.frame, context.facts[field.index]
    if (name, int(takes_a_value)) in owner.methods:
        return
    flags = ONLY_CALLABLE | ENTRY | INTRODUCED | (declared.flags & PER_CLASS) | (PRIVATE if owner.is_hidden else 0)
    index = context.facts.define(name, "method", owner.index, flags, result)
    context.facts.place(index, field.name, field.name)
    if takes_a_value:
        context.facts[index].detail.parameters = (Parameter(declared.name, declared.detail.value),)
    context.use(declared.name, Defined(field.index), scope.inside(index), field.name)
