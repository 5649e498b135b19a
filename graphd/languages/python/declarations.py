"""Classes, type aliases and decorated definitions."""

from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENLISTS, STRUCTURAL, TYPE_ALIAS, UNREACHABLE
from graphd.facts.expressions import (
    PRELUDE,
    Defined,
    Expr,
    InstanceOf,
    Member,
    Name,
    This,
    TupleOf,
    builtin,
    either,
    options_of,
)
from graphd.languages.kit import INHERIT, Table, bounded, field_parts, first_part, parts
from graphd.languages.python.annotations import annotation, generic
from graphd.languages.python.bindings import bind_defined, define, mark
from graphd.languages.python.functions import function_definition
from graphd.languages.python.headers import define_type_parameters, read_header
from graphd.languages.python.names import last_name, origin_of, visit_used
from graphd.languages.python.plugins import ClassBody, readers
from graphd.languages.python.records import describe_fields
from graphd.languages.python.state import Context, Scope, inner_scope
from graphd.languages.python.statements import visit_errors
from graphd.languages.python.values import ITEMS
from graphd.languages.python.vocabulary import ABC_META, ORDERED

reads = Table()

_ENUM_BASES: Final = frozenset(("enum", name) for name in ("Enum", "Flag", "IntEnum", "IntFlag", "ReprEnum", "StrEnum"))
"""By package and name. They may not lead to the stub's `Enum`, as `enum` may be in the repository."""
_NETWORK_LIBRARIES: Final = ("asyncio", "twisted")
"""Their `Protocol` is an ordinary class."""
_ENUM: Final = InstanceOf(Member(Name("_enum", PRELUDE), "Enum"))


@reads("decorated_definition")
def decorated_definition(context: Context, node: Node, scope: Scope) -> None:
    *decorators, definition = parts(node)
    if definition.type == "class_definition":
        class_definition(context, definition, scope, node, decorators)
    elif definition.type == "function_definition":
        function_definition(context, definition, scope, node, decorators)
    else:
        context.visit_children(node, scope)


@reads("class_definition")
def class_definition(
    context: Context, node: Node, scope: Scope, whole: Node | None = None, decorators: Sequence[Node] = ()
) -> None:
    header = read_header(context, node, "class", scope, whole or node, decorators)
    if header is None:
        return
    _inherit(context, field_parts(node, "superclasses"), header.index, header.scope)
    if "total_ordering" in header.decorators:
        mark(context, ORDERED, header.index)
    body = inner_scope(header.scope, "class", header.index)
    context.visit_field(node, "body", body)
    visit_errors(context, node, body)
    hide_shadowed(context, body)
    is_enum = _ENUM in context.facts[header.index].detail.bases
    whole_class = ClassBody(node, header.index, decorators, context.state.class_fields.get(header.index, []), body)
    describe_fields(context, whole_class, is_enum, scope)
    for read in readers().classes if context.facts[header.index].detail.bases else ():
        read(context, whole_class)
    name = context.facts[header.index].name
    bind_defined(context, name, Defined(header.index), name, scope)


def hide_shadowed(context: Context, scope: Scope) -> None:
    """At the end of a class or a file, leave reachable only the definitions that their names can still hold."""
    options = (option for value in scope.names.values() for option in options_of(value))
    held = {option.index for option in options if isinstance(option, Defined)}
    first = scope.parent + 1
    for index, definition in enumerate(context.facts.definitions[first:], first):
        if index not in held and definition.parent == scope.parent and definition.name in scope.names:
            definition.flags |= UNREACHABLE


def _inherit(context: Context, arguments: list[Node], index: int, scope: Scope) -> None:
    definition = context.facts[index]
    bases: list[Expr] = []
    type_variables: list[Expr] = []
    for node in arguments:
        if node.type == "keyword_argument":
            context.visit(node, scope)
            if context.text(node).endswith("ABCMeta"):
                mark(context, ABC_META, index)
            elif context.text(node).startswith("metaclass"):
                definition.flags |= ENLISTS
            continue
        head, *items = parts(node) if node.type == "subscript" else [node]
        name = last_name(context, head)
        base = generic(context, head, items, scope, INHERIT) if items else visit_used(context, head, scope, INHERIT)
        if items and isinstance(base, InstanceOf):
            # Their order in `Generic[...]`, where it is given, is that of the class's own parameters.
            position = 0 if name in ("Generic", "Protocol") else len(type_variables)
            type_variables[position:position] = base.arguments
        if isinstance(base, TupleOf):
            context.facts.define(ITEMS, "field", index, 0, bounded(base))
            type_variables += base.items
            base = builtin("tuple", either(*base.items))
        elif name == "NamedTuple":
            context.postpone(_define_items, context, index)
        bases.append(bounded(base if items or base is None else InstanceOf(base)))
        if name == "Protocol" and not origin_of(context, head).startswith(_NETWORK_LIBRARIES):
            definition.flags |= STRUCTURAL
        elif (
            known := (origin_of(context, head).partition(".")[0], name)
        ) in _ENUM_BASES or known in readers().enum_bases:
            bases.append(_ENUM)
    definition.detail.bases = tuple(bases)
    definition.detail.value = TupleOf(tuple(type_variables)) if type_variables else None


def _define_items(context: Context, index: int) -> None:
    """A named tuple's items are its fields."""
    later = context.facts.definitions[index:]
    items = [Member(This(index), member.name) for member in later if member.parent == index and member.kind == "field"]
    context.facts.define(ITEMS, "field", index, 0, TupleOf(tuple(items)))


@reads("type_alias_statement")
def type_alias_statement(context: Context, node: Node, scope: Scope) -> None:
    left, *_, right = parts(node)
    head = first_part(left) or left
    name, *type_parameters = parts(head) if head.type == "generic_type" else [head]
    if name.type != "identifier":  # the grammar takes `type(x).y = z` for an alias
        context.visit_children(node, scope)
        return
    index = define(context, context.text(name), "type", scope, TYPE_ALIAS)
    context.facts.place(index, node, name)
    inner = inner_scope(scope, "inline", index)
    for listed in type_parameters:
        define_type_parameters(context, listed, inner)
    context.facts[index].detail.value = annotation(context, right, inner)
