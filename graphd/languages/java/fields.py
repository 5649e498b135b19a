"""Fields, enum constants and record components, with the accessors that are generated for them."""

from typing import NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, LOCAL, ONLY_A_VALUE, ONLY_CALLABLE, PRIVATE, Parameter
from graphd.facts.expressions import Defined, Expr, Lambda
from graphd.languages.java.methods import parameter_nodes, read_parameters
from graphd.languages.java.modifiers import read_modifiers
from graphd.languages.java.names import component_member
from graphd.languages.java.state import Context, Scope
from graphd.languages.java.types import with_dimensions
from graphd.languages.kit import child


class Initialiser(NamedTuple):
    field: int
    value: Node


def define_fields(context: Context, node: Node, scope: Scope, generates_getters: bool) -> list[Initialiser]:
    """Define the fields of one declaration. Their initial values are left to the caller."""
    modifiers = read_modifiers(context, node, scope)
    flags = LOCAL if "private" in modifiers.keywords else 0
    shared_type = context.visit_field(node, "type", scope)
    initialisers = []
    for declarator in node.children_by_field_name("declarator"):
        name, field_type = declarator.children[0], with_dimensions(context, shared_type, declarator)
        index = define_field(context, name, node, scope, field_type, flags)
        if generates_getters or "Getter" in modifiers.annotations:
            text = context.text(name)
            define_generated_method(context, f"get{text[:1].upper()}{text[1:]}", scope, field_type)
        if value := child(declarator, "value"):
            initialisers.append(Initialiser(index, value))
    return initialisers


def define_field(context: Context, name: Node, whole: Node, scope: Scope, field_type: Expr, flags: int = 0) -> int:
    text = context.text(name)
    scope.frame.fields[text] = field_type
    if scope.declaring(text):  # It hides a local of the method around its class.
        scope.names[text] = field_type
    return context.define_field(name, scope.frame.index, whole, field_type, ONLY_A_VALUE | flags, child(whole, "type"))


def define_generated_method(context: Context, name: str, scope: Scope, result: Expr, parameters: int = 0) -> None:
    """A method that the compiler or Lombok supplies. It has no text, so it is a field and no symbol."""
    index = context.facts.define(name, "field", scope.frame.index, ONLY_CALLABLE, Lambda((), result))
    context.facts[index].detail.parameters = (Parameter(""),) * parameters


def define_components(context: Context, record: Node, scope: Scope) -> list[Node]:
    """A record's components are its fields and its parameters. Returns their names."""
    owner, as_locals = scope.frame, scope.block()
    parameters = context.facts[owner.index].detail.parameters = read_parameters(context, record, as_locals)
    names = []
    for position, (node, parameter) in enumerate(zip(parameter_nodes(record), parameters, strict=True)):
        name = child(node, "name") or node.children[-1]
        if not name.is_missing:
            field_type = as_locals.names[parameter.name]
            define_field(context, name, node, scope, field_type)
            context.facts.define(component_member(position), "field", owner.index, ONLY_A_VALUE, field_type)
            names.append(name)
    return names


def define_accessors(context: Context, components: list[Node], scope: Scope) -> None:
    """Those that a record does not write out. Each stands at its component's name, and depends on the record."""
    record = scope.frame
    members = (member for member in context.facts.definitions[record.index :] if member.parent == record.index)
    written = {member.name for member in members if member.kind == "method" and not member.detail.parameters}
    flags = ONLY_CALLABLE | ENTRY | (PRIVATE if record.is_hidden else 0)
    for name in components:
        if context.text(name) not in written:
            index = context.define_symbol(name, "method", record.index, name, flags)
            context.facts[index].detail.value = record.fields[context.text(name)]
            context.use(record.name, Defined(record.index), scope.inside(index), name)
