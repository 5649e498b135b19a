"""Giving values to names, attributes and patterns of them."""

from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ASSIGNED, CONSTRUCTOR, ENTRY, INFERRED, NO_WILDCARD, PRIVATE, Kind
from graphd.facts.expressions import (
    FILE,
    Call,
    ClassOf,
    Defined,
    Either,
    Expr,
    First,
    InstanceOf,
    Member,
    Name,
    This,
    TupleOf,
    builtin,
    either,
    options_of,
)
from graphd.languages.kit import WRITE, bounded, child, has_token, parts
from graphd.languages.python.names import visit_used
from graphd.languages.python.operators import apply
from graphd.languages.python.state import ClassField, Context, ReceiverField, Scope
from graphd.languages.python.values import element_of, item_of

_SEQUENCES: Final = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
_STARRED: Final = ("list_splat_pattern", "list_splat")
_AROUND_A_TARGET: Final = ("as_pattern_target", "parenthesized_expression", *_STARRED)


def visibility(name: str) -> int:
    if not name.startswith("_"):
        return 0
    return NO_WILDCARD if name.endswith("__") else NO_WILDCARD | PRIVATE


def symbol_flags(name: str) -> int:
    """The interpreter itself uses a symbol with a special name."""
    is_special = name.startswith("__") and name.endswith("__")
    return visibility(name) | (ENTRY if is_special else 0)


def define(context: Context, name: str, kind: Kind, scope: Scope, flags: int = 0, value: Expr = None) -> int:
    """Add a definition to a scope, and bind its name to it."""
    index = context.facts.define(name, kind, scope.parent, flags | visibility(name), value)
    bind_defined(context, name, Defined(index), "" if kind in ("field", "type_parameter") else name, scope)
    return index


def define_field(context: Context, name: Node, value: Expr, scope: Scope, statement: Node, flags: int = 0) -> None:
    index = define(context, context.text(name), "field", scope, flags, value)
    context.facts.place_field(index, statement, name, context.bytes_of(child(statement, "type")))
    context.state.class_fields.setdefault(scope.parent, []).append(ClassField(index, statement))


def mark(context: Context, name: str, owner: int) -> None:
    """Give a class or the file one of the marks in `vocabulary`. It may change how the class is made."""
    context.facts.define(name, "alias", owner, NO_WILDCARD | CONSTRUCTOR)


def bind_defined(context: Context, name: str, value: Expr, spelling: str, scope: Scope) -> None:
    """Bind a name to a definition or an import, whose uses are indexed under `spelling` unless that is empty."""
    context.state.spellings[value] = spelling
    scope.frame.defined.add(name)
    bind_local(context, name, value, scope)


def bind_local(context: Context, name: str, value: Expr, scope: Scope) -> None:
    frame = scope.frame
    if name in frame.sought_outside and frame.kind == "function" and name not in frame.outside:
        frame.sought_outside.remove(name)
        context.facts.uses.retract(name, Name(name), scope.holder)
    frame.flow.assign(name, value)


def bind(context: Context, node: Node, value: Expr, scope: Scope, statement: Node | None = None) -> None:
    """Give a name a value. At the top level only `=` makes a symbol, so what is bound here is a field of the file."""
    name, frame = context.text(node), scope.frame
    value = bounded(value)
    if frame.kind == "class":
        if name not in frame.annotated:
            define_field(context, node, value, scope, statement or node, INFERRED)
    elif frame.kind == "module":
        define(context, name, "field", scope, 0, frame.annotated.get(name) or value)
    elif frame.outside.get(name) == "global":
        context.use(name, Name(name), scope, node, WRITE)
        if name not in context.state.module.annotated:
            context.facts.define(name, "field", FILE, visibility(name), value)
    else:
        declared = frame.annotated.get(name)
        bind_local(context, name, value if declared is None else _narrowed_by_assignment(declared, value), scope)


def _narrowed_by_assignment(declared: Expr, value: Expr) -> Expr:
    """A declared variable holds what it was given, unless the declaration says more."""
    is_generic = any(isinstance(option, InstanceOf) and option.arguments for option in options_of(declared))
    is_telling = isinstance(value, Call) or (isinstance(declared, Either) and value is not None)
    if is_telling and not is_generic:
        return bounded(First((value, declared))) or declared
    return declared


def assign(
    context: Context, target: Node, value: Expr, scope: Scope, statement: Node | None = None, declared: Expr = None
) -> None:
    """Give a value to any target. `statement` is the assignment, if it is one, and `declared` its annotation."""
    if value is not None and is_a_sequence(target):
        apply(context, "for", value, scope, target)
    for node, share in unpacked(target, value):
        if node.type == "identifier":
            bind(context, node, share, scope, statement)
        elif node.type == "attribute":
            _assign_attribute(context, node, bounded(share), scope, statement or node, declared)
        else:
            visit_used(context, node, scope, WRITE)


def is_a_sequence(target: Node) -> bool:
    return target.type in _SEQUENCES and has_token(target, ",")


def unpacked(target: Node, value: Expr) -> list[tuple[Node, Expr]]:
    """The single targets inside a target, each with its share of the value."""
    waiting, singles = [(target, value)], []
    for node, share in waiting:
        kind = node.type
        if kind in _SEQUENCES:
            waiting += _shares(node, share)
        elif kind in _AROUND_A_TARGET:
            waiting += [(part, share) for part in parts(node)]
        else:
            singles.append((node, share))
    return singles


def _shares(sequence: Node, value: Expr) -> list[tuple[Node, Expr]]:
    targets = parts(sequence)
    if sequence.type == "tuple_pattern" and len(targets) == 1 and not has_token(sequence, ","):
        return [(targets[0], value)]
    value = bounded(value)
    shares: list[tuple[Node, Expr]] = []
    is_after_star = False
    for position, target in enumerate(targets):
        if target.type in _STARRED:
            is_after_star = True
            shares.append((target, builtin("list", element_of(value))))
        elif isinstance(value, TupleOf) and len(value.items) == len(targets):
            shares.append((target, value.items[position]))
        else:
            index = position - len(targets) if is_after_star else position
            shares.append((target, value and First((item_of(value, index), element_of(value)))))
    return shares


def _assign_attribute(context: Context, node: Node, value: Expr, scope: Scope, statement: Node, declared: Expr) -> None:
    children = node.named_children
    receiver, name_node = context.visit(children[0], scope), children[-1]
    member = Member(receiver, context.text(name_node))
    context.use(member.name, member, scope, name_node, WRITE)

    frame, owner = scope.frame, scope.frame.class_index
    if owner is not None and not {This(owner), ClassOf(This(owner))}.isdisjoint(options_of(receiver)):
        if declared is not None:
            context.define_field(name_node, owner, statement, declared, written_type=child(statement, "type"))
        fields = context.state.receiver_fields.setdefault(owner, {})
        fields.setdefault(member.name, ReceiverField(name_node, statement, [])).values.append(value)

    if isinstance(value, Call) and declared is None and frame.kind == "function":
        frame.flow.narrow({context.text(node): bounded(First((value, member)))})
    elif frame.flow.has_paths:
        frame.flow.forget(context.text(node))


def define_receiver_fields(context: Context) -> None:
    """Once every method is read, define the attributes that they assign and their class does not declare."""
    definitions = context.facts.definitions
    declared = {(member.parent, member.name) for member in definitions if not member.flags & INFERRED}
    for owner, fields in context.state.receiver_fields.items():
        for name, field in fields.items():
            if (owner, name) not in declared:
                value = bounded(either(*field.values))
                context.define_field(field.name, owner, field.statement, value, INFERRED | ASSIGNED)
