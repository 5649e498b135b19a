"""Functions, constructors and their parameters."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import (
    ABSTRACT,
    CONSTRUCTOR,
    ENTRY,
    INTRODUCED,
    LOCAL,
    ONLY_CALLABLE,
    OVERRIDES,
    PER_CLASS,
    RECEIVER,
    STATIC,
    UNREACHABLE,
    Parameter,
)
from graphd.facts.expressions import NOTHING, Expr, Lambda, builtin
from graphd.languages.kit import Table, bounded, child, first_part
from graphd.languages.kotlin.modifiers import declared_flags, define_jvm_name, read_modifiers
from graphd.languages.kotlin.state import Context, Modifiers, Scope, name_of, part_of
from graphd.languages.kotlin.types import TYPE_KINDS, read_type_parameters, written_type

reads = Table()

UNIT: Final = builtin("Unit")
_RUN_BY_THE_PLATFORM: Final = ("main", "readResolve", "writeReplace", "readObject", "writeObject", "finalize")


@reads("function_declaration")
def _function(context: Context, node: Node, scope: Scope) -> Expr:
    name_node = child(node, "name")
    if name_node is None or name_node.is_missing:
        return None
    name, parent = name_of(context, name_node), scope.parent
    found = _Parts(node, name_node)
    is_member = parent != 0 and parent == scope.frame.owner
    index = context.facts.define(name, "method" if is_member else "function", parent)
    start = (found.type_parameters or found.receiver or name_node).start_byte
    signature = context.source[start : node.end_byte if found.body is None else found.body.start_byte]
    context.facts.place(index, node, name_node, signature)
    if parent and not is_member:  # From here on, names are sought among the local functions too.
        scope.frame = scope.frame._replace(names_from=parent)
    function, inner = context.facts[index], scope.inside(index)

    modifiers = read_modifiers(context, node, inner)
    function.flags = ONLY_CALLABLE | declared_flags(context, modifiers, name, parent)
    function.flags |= member_flags(context, modifiers, parent, found.body is not None) if is_member else PER_CLASS
    if name in _RUN_BY_THE_PLATFORM:
        function.flags |= ENTRY
    define_jvm_name(context, modifiers, index, name_node, inner)
    read_type_parameters(context, node, found.type_parameters, inner)
    receiver = take_receiver(context, found.receiver, inner)
    function.detail.parameters = (*receiver, *read_parameters(context, found.parameters, inner))
    result = context.visit(found.result, inner)
    value = read_body(context, found.body, inner, result)
    function.detail.value = result or bounded(value)
    return NOTHING


class _Parts:
    """Of a function's declaration. A type ahead of its name is its receiver's."""

    __slots__ = ("body", "parameters", "receiver", "result", "type_parameters")

    def __init__(self, node: Node, name: Node) -> None:
        found: dict[str, Node] = {}
        for part in node.named_children:
            kind = part.type
            if kind in TYPE_KINDS:
                kind = "receiver" if part.start_byte < name.start_byte else "result"
            found[kind] = part
        self.receiver, self.result, self.body = found.get("receiver"), found.get("result"), found.get("function_body")
        self.parameters, self.type_parameters = found.get("function_value_parameters"), found.get("type_parameters")


def member_flags(context: Context, modifiers: Modifiers, owner: int, has_body: bool) -> int:
    """How a method or a property stands to those of its class's bases and heirs."""
    keywords = modifiers.keywords
    flags = OVERRIDES if "override" in keywords else INTRODUCED
    if "abstract" in keywords or (context.facts[owner].kind == "interface" and not has_body):
        flags |= ABSTRACT
    return flags | (STATIC if "private" in keywords else 0) | (PER_CLASS if "JvmStatic" in modifiers.annotations else 0)


def take_receiver(context: Context, written: Node | None, scope: Scope) -> tuple[Parameter, ...]:
    """Make the definition that holds `scope` an extension of a type, if one is written. It is its first parameter."""
    if written is None:
        return ()
    receiver, definition, frame = context.visit(written, scope), context.facts[scope.holder], scope.frame
    definition.flags |= RECEIVER
    receivers = (receiver, *frame.receivers) if frame.receivers else ()
    scope.frame = frame._replace(names_from=scope.holder, this=receiver, receivers=receivers, properties=frozenset())
    scope.types[f"@{definition.name}"] = receiver
    return (Parameter("", receiver, passing="position_only"),)


def read_parameters(context: Context, listed: Node | None, scope: Scope) -> list[Parameter]:
    """Each is also bound as a local."""
    parameters: list[Parameter] = []
    is_vararg = False
    for part in () if listed is None else listed.named_children:
        if part.type == "parameter":
            name = name_of(context, first_part(part))
            parameters.append(bind_parameter(name, written_type(context, part, scope), is_vararg, scope))
            is_vararg = False
        elif part.type == "parameter_modifiers":
            is_vararg = any(context.text(modifier) == "vararg" for modifier in part.named_children)
            context.visit_children(part, scope)
        elif parameters and not part.is_extra:  # its default
            last = parameters[-1]
            context.visit_as(part, scope, last.type)
            parameters[-1] = Parameter(last.name, last.type, True, last.passing)
        else:
            context.visit(part, scope)
    return parameters


def bind_parameter(name: str, written: Expr, is_vararg: bool, scope: Scope, optional: bool = False) -> Parameter:
    scope.names[name] = builtin("Array", written) if is_vararg else written
    return Parameter(name, written, optional, "rest" if is_vararg else "position")


def read_body(context: Context, body: Node | None, scope: Scope, result: Expr) -> Expr:
    """Returns the value of a body that is an expression."""
    scope.body.expected = result
    value = None if body is None else first_part(body)
    if value is None or value.type == "block":
        context.visit(body, scope)
        return UNIT
    return context.visit_as(value, scope, result)


@reads("anonymous_function")
def _anonymous_function(context: Context, node: Node, scope: Scope) -> Expr:
    listed, inner = part_of(node, "function_value_parameters"), scope.inside()
    found = _Parts(node, listed or node)
    if found.receiver is not None:
        receiver = context.visit(found.receiver, inner)
        inner.frame = inner.frame._replace(this=receiver, receivers=(receiver, *inner.frame.receivers))
    parameters = read_parameters(context, listed, inner)
    result = context.visit(found.result, inner)
    value = read_body(context, found.body, inner, result)
    return Lambda(tuple([parameter.type for parameter in parameters]), result or bounded(value))


def define_constructor(context: Context, node: Node, parameters: Node | None, scope: Scope) -> Scope:
    """It has its class's name, as in Java. Returns the scope of its code."""
    owner = scope.frame.owner
    index = context.facts.define(context.facts[owner].name, "method", owner)
    context.facts.place(index, node, parameters or node, context.bytes_of(parameters))
    inner = scope.inside(index)
    modifiers = read_modifiers(context, node, inner)
    flags = declared_flags(context, modifiers, "", owner) & ~LOCAL
    context.facts[index].flags = CONSTRUCTOR | UNREACHABLE | flags | context.facts[owner].flags & ENTRY
    return inner
