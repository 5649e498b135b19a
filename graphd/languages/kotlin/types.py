"""Types as they are written, and type parameters."""

import re
from collections.abc import Sequence
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ONLY_A_TYPE
from graphd.facts.expressions import (
    TYPES,
    Defined,
    Expr,
    First,
    Import,
    InstanceOf,
    Lambda,
    Member,
    Name,
    builtin,
    either,
)
from graphd.languages.kit import READ, Table, Usage, parts
from graphd.languages.kotlin.names import RECEIVER_MARK
from graphd.languages.kotlin.state import Context, Scope, name_of, part_of, parts_of

reads = Table()

TYPE_KINDS: Final = frozenset(
    {"user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type"}
)
_DOTTED_NAME: Final = re.compile(rb"[\w.]+")
reads.wrappers("nullable_type", "parenthesized_type")


def written_type(context: Context, node: Node, scope: Scope) -> Expr:
    """The type among a node's parts, if it has one."""
    for part in node.named_children:
        if part.type in TYPE_KINDS:
            return context.visit(part, scope)
    return None


@reads("user_type")
def read_user_type(context: Context, node: Node, scope: Scope, usage: Usage = READ) -> Expr:
    target, name, arguments = split_type(context, node, scope)
    if name is not None and type(target) is not Defined:
        context.use(name_of(context, name), target, scope, name, usage)
    return InstanceOf(target, arguments)


def split_type(context: Context, node: Node, scope: Scope) -> tuple[Expr, Node | None, tuple[Expr, ...]]:
    """The class, its last name and its arguments. The uses of the names ahead of the last are recorded."""
    target: Expr = None
    last: Node | None = None
    names: list[str] = []
    arguments: tuple[Expr, ...] = ()
    for part in node.named_children:
        kind = part.type
        if kind == "identifier":
            if last is not None and names[-1][:1].isupper():
                context.use(names[-1], target, scope, last)
            names.append(name_of(context, part))
            target, last, arguments = _next_name(target, names, scope), part, ()
        elif kind == "type_arguments":
            arguments = read_type_arguments(context, part, scope)
        else:
            context.visit(part, scope)
    return target, last, arguments


def _next_name(outer: Expr, names: Sequence[str], scope: Scope) -> Expr:
    name = names[-1]
    if len(names) == 1:
        return scope.find_type(name) or Name(name, scope.frame.names_from, TYPES)
    if any(earlier[:1].isupper() for earlier in names[:-1]):
        return Member(outer, name, TYPES)
    in_package = Member(Import(".".join(names[:-1])), name, TYPES)
    return First((in_package, Member(Name(names[0], scope.frame.names_from, TYPES), name, TYPES)))


def read_type_arguments(context: Context, node: Node, scope: Scope) -> tuple[Expr, ...]:
    return tuple([_type_argument(context, part, scope) for part in parts(node)])


def _type_argument(context: Context, node: Node, scope: Scope) -> Expr:
    if node.named_child_count:
        return written_type(context, node, scope)
    spelled = _DOTTED_NAME.match(context.source, node.start_byte)  # It is a star, or `syntax` has made one of it.
    if spelled is None:
        return None
    target: Expr = None
    names: list[str] = []
    for name in spelled[0].decode().split("."):
        offset = sum(len(earlier) + 1 for earlier in names)
        names.append(name)
        if type(target := _next_name(target, names, scope)) is not Defined:
            context.facts.uses.add_within(name, target, scope, node, offset)
    return InstanceOf(target)


@reads("function_type")
def _function_type(context: Context, node: Node, scope: Scope) -> Expr:
    parameters: list[Expr] = []
    result, is_past_parameters = None, False
    for part in parts(node):
        if part.type == "function_type_parameters":
            is_past_parameters = True
            parameters += [
                written_type(context, one, scope) if one.type == "parameter" else context.visit(one, scope)
                for one in parts(part)
            ]
        elif part.type not in TYPE_KINDS:
            context.visit(part, scope)
        elif is_past_parameters:
            result = context.visit(part, scope)
        else:
            parameters.append(builtin(RECEIVER_MARK, context.visit(part, scope)))
    return Lambda(tuple(parameters), result)


@reads("non_nullable_type")
def _definitely_not_null(context: Context, node: Node, scope: Scope) -> Expr:
    return context.visit_operand(node, scope)


def read_type_parameters(context: Context, declaration: Node, listed: Node | None, scope: Scope) -> None:
    if listed is None:
        return
    bounding: dict[str, tuple[int, list[Node]]] = {}
    for node in parts_of(listed, "type_parameter"):
        name = name_of(context, part_of(node, "identifier"))
        index = context.facts.define(name, "type_parameter", scope.holder, ONLY_A_TYPE)
        scope.types[name], bounding[name] = Defined(index), (index, [node])
    for constraint in parts_of(part_of(declaration, "type_constraints"), "type_constraint"):
        if found := bounding.get(name_of(context, part_of(constraint, "identifier"))):
            found[1].append(constraint)
    for index, nodes in bounding.values():
        bounds = [bound for node in nodes if (bound := written_type(context, node, scope)) is not None]
        context.facts[index].detail.value = either(*bounds) if bounds else None
