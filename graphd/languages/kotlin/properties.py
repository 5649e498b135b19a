"""Properties, and local variables, which are written alike."""

from tree_sitter import Node

from graphd.facts.definitions import (
    ENTRY,
    LOCAL,
    NOT_A_TYPE,
    ONLY_A_VALUE,
    ONLY_CALLABLE,
    OVERRIDES,
    PER_CLASS,
    PROPERTY,
    READ_ONLY,
    STATIC,
    Kind,
)
from graphd.facts.expressions import FILE, NOTHING, VALUES, Defined, Expr, Lookup, Super
from graphd.languages.kit import Table, Usage, bounded, first_part, has_token
from graphd.languages.kotlin.calls import apply_operator, select
from graphd.languages.kotlin.functions import member_flags, read_body, take_receiver
from graphd.languages.kotlin.lambdas import bind_variable
from graphd.languages.kotlin.modifiers import declared_flags, read_modifiers
from graphd.languages.kotlin.names import RESULT, getter_names, setter_names
from graphd.languages.kotlin.state import Context, Modifiers, Scope, name_of, part_of, value_after
from graphd.languages.kotlin.types import TYPE_KINDS, read_type_parameters, written_type

reads = Table()


@reads("property_declaration")
def _local(context: Context, node: Node, scope: Scope) -> Expr:
    read_modifiers(context, node, scope)
    variable = part_of(node, "variable_declaration")
    written = None if variable is None else written_type(context, variable, scope)
    value = _initial_value(context, node, scope, written)
    if variable is not None:
        scope.names[name_of(context, part_of(variable, "identifier"))] = written or bounded(value)
    elif (several := part_of(node, "multi_variable_declaration")) is not None:
        bind_variable(context, several, scope, bounded(value))
    return NOTHING


def _initial_value(context: Context, node: Node, scope: Scope, written: Expr) -> Expr:
    if (initialiser := value_after(node, "=")) is not None:
        return context.visit_as(initialiser, scope, written)
    if (delegation := part_of(node, "property_delegate")) is None:
        return None
    delegate = bounded(context.visit(first_part(delegation), scope))
    if has_token(node, "var"):
        apply_operator(context, delegation, scope, delegate, "setValue", None, None, None)
    return apply_operator(context, delegation, scope, delegate, "getValue", None, None)


def read_property(context: Context, node: Node, scope: Scope, constructing: Scope) -> None:
    """Of a class or a file. `constructing` also has the constructor's parameters, which an initialiser can use."""
    found = {part.type: part for part in node.named_children}
    variable = found.get("variable_declaration")
    name_node = None if variable is None else part_of(variable, "identifier")
    if variable is None or name_node is None:
        context.visit(node, scope)
        return
    name, parent = name_of(context, name_node), scope.parent
    receiver = next((part for kind, part in found.items() if kind in TYPE_KINDS), None)
    accessors = [found[kind] for kind in ("getter", "setter") if kind in found]
    # One with code of its own is a symbol that other code can depend on through it.
    has_code = "property_delegate" in found or any(part_of(one, "function_body") for one in accessors)
    kind: Kind = "variable" if parent == FILE else "method" if has_code or receiver else "field"
    index = context.facts.define(name, kind, parent)
    place = context.facts.place_field if kind == "field" else context.facts.place
    signature = context.source[name_node.end_byte : variable.end_byte]
    place(index, node, name_node, context.bytes_of(receiver) + signature.lstrip(b": "))

    definition, inner = context.facts[index], scope.inside(index)
    modifiers = read_modifiers(context, node, inner)
    definition.flags = property_flags(context, modifiers, name, parent, has_code, has_token(node, "val"))
    if "property_delegate" in found and not context.spells(found["property_delegate"], b"by lazy"):
        definition.flags |= ENTRY  # Declaring it may register it, as with an option of a command.
    definition.flags |= PROPERTY if kind == "method" else 0
    read_type_parameters(context, node, found.get("type_parameters"), inner)
    definition.detail.parameters = take_receiver(context, receiver, inner)
    written = written_type(context, variable, inner)
    initialising = inner if constructing is scope or receiver else constructing.inside(index)
    value = written or bounded(_initial_value(context, node, initialising, written))
    if written is not None:
        _initial_value(context, node, initialising, written)
    for accessor in accessors:
        result = _read_accessor(context, accessor, inner.inside(), value)
        value = value or (bounded(result) if accessor.type == "getter" else None)
    definition.detail.value = value
    if receiver is None:
        use_overridden(context, index, name_node, inner)
    if parent == FILE and not (definition.flags & LOCAL or context.state.is_library):
        for accessor_name in {getter_names(name)[0], setter_names(name)[0]} - {name}:  # as Java reaches it
            context.facts.define(accessor_name, "alias", FILE, ONLY_CALLABLE, Defined(index))


def property_flags(context: Context, modifiers: Modifiers, name: str, parent: int, has_code: bool, is_val: bool) -> int:
    flags = declared_flags(context, modifiers, name, parent) | (READ_ONLY if is_val else 0)
    if parent == FILE:
        return flags | NOT_A_TYPE | PER_CLASS
    return flags | ONLY_A_VALUE | member_flags(context, modifiers, parent, has_code) & ~STATIC


def use_overridden(context: Context, index: int, name: Node, scope: Scope) -> None:
    """A property that overrides another needs it, whether each is a field or has code."""
    definition = context.facts[index]
    if definition.flags & OVERRIDES:
        target = select(Super(definition.parent), definition.name, VALUES, scope)
        context.use(definition.name, target, scope, name, Usage("references", "read"))
        if definition.detail.value is None:
            definition.detail.value = Lookup(RESULT, target, "")


def _read_accessor(context: Context, node: Node, scope: Scope, held: Expr) -> Expr:
    read_modifiers(context, node, scope)
    scope.names["field"] = held
    if (parameter := part_of(node, "identifier")) is not None:
        scope.names[name_of(context, parameter)] = held
    written = written_type(context, node, scope)
    value = read_body(context, part_of(node, "function_body"), scope, held if node.type == "getter" else None)
    return written or value
