"""Assignments, which at the top level and in a class define names that other files can see."""

from typing import Final, NamedTuple

from tree_sitter import Node

from graphd.facts.definitions import TYPE_VARIABLE
from graphd.facts.expressions import FILE, ClassOf, Defined, Expr, InstanceOf, Lambda, Member, first_known
from graphd.languages.kit import WRITE, Table, bounded, child, has_token, parts
from graphd.languages.python.annotations import annotation, special_form
from graphd.languages.python.bindings import (
    assign,
    bind,
    bind_defined,
    define,
    define_field,
    is_a_sequence,
    symbol_flags,
    unpacked,
)
from graphd.languages.python.calls import unread_call
from graphd.languages.python.imports import extend_exports
from graphd.languages.python.keywords import use_literal
from graphd.languages.python.names import last_name, origin_of, visit_used
from graphd.languages.python.operators import apply, apply_binary
from graphd.languages.python.state import IDENTIFIER, Context, Scope
from graphd.languages.python.vocabulary import ARITHMETIC, is_named_like_a_class

reads = Table()

_BINDS_NAMES: Final = ("identifier", "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern")


class _Contents(NamedTuple):
    """What an assignment at the top level says of its variables."""

    value: Expr
    declared: Expr = None
    flags: int = 0


@reads("assignment")
def assignment(context: Context, node: Node, scope: Scope) -> Expr:
    targets, right = [node.named_children[0]], child(node, "right")
    while right is not None and right.type == "assignment":
        targets.append(right.named_children[0])
        right = child(right, "right")
    if scope.frame.kind == "module" and any(target.type in _BINDS_NAMES for target in targets):
        _define_variables(context, node, targets, right, scope)
        return None
    declared = annotation(context, child(node, "type"), scope)
    value = context.visit(right, scope)
    if declared is not None:
        use_literal(context, right, declared, scope)
    for target in targets:
        if target.kind_id not in IDENTIFIER:
            assign(context, target, value, scope, node, declared)
        elif scope.frame.kind == "class":
            _define_member(context, node, target, declared, value, scope)
        else:
            if declared is not None:
                scope.frame.annotated[context.text(target)] = declared
            bind(context, target, value, scope)
    return value


@reads("augmented_assignment")
def augmented_assignment(context: Context, node: Node, scope: Scope) -> None:
    target, *rest = node.named_children
    held = visit_used(context, target, scope, WRITE)
    values = [context.visit(part, scope) for part in rest]
    if values and (operator := child(node, "operator")) is not None and operator.type[:-1] in ARITHMETIC:
        apply_binary(context, operator.type, held, values[-1], scope, operator)
    if scope.frame.kind == "module" and context.text(target) == "__all__":
        extend_exports(context, child(node, "right"))


@reads("delete_statement")
def delete_statement(context: Context, node: Node, scope: Scope) -> None:
    for targets in parts(node):
        for target, _ in unpacked(targets, None):
            visit_used(context, target, scope, WRITE)


def _define_member(context: Context, node: Node, target: Node, declared: Expr, value: Expr, scope: Scope) -> None:
    name = context.text(target)
    if _may_be_an_enum_member(context, node, name, value, scope):
        # The bases may be in other files, so it is for the resolver to find whether they have this member.
        member = Member(InstanceOf(Defined(scope.parent)), "__member__")
        value, declared = first_known(member, value), declared and first_known(member, declared)
    if declared is not None:
        scope.frame.annotated[name] = declared
        define_field(context, target, declared, scope, node)
    elif isinstance(value, Defined) and context.facts[value.index].kind == "method":
        define(context, name, "alias", scope, 0, value)
        context.use(context.facts[value.index].name, value, scope, target, alias=name)
    else:
        bind(context, target, value, scope, node)


def _may_be_an_enum_member(context: Context, node: Node, name: str, value: Expr, scope: Scope) -> bool:
    if not context.facts[scope.parent].detail.bases or name.startswith("_") or isinstance(value, (Defined, Lambda)):
        return False
    right = child(node, "right")
    return right is not None and right.type != "ellipsis"


def _define_variables(context: Context, node: Node, targets: list[Node], right: Node | None, scope: Scope) -> None:
    written_type = child(node, "type")
    signature = context.bytes_of(written_type)
    variables = {
        name: context.define_symbol(name, "variable", FILE, node, symbol_flags(context.text(name)), signature)
        for target in targets
        for name, _ in unpacked(target, None)
        if name.type == "identifier"
    }
    # The uses on the right side belong to each variable that it is given to.
    scope.holder, *others = variables.values() or [FILE]
    contents = _contents(context, written_type, right, scope)
    for index in others:
        scope.holder = index
        context.visit(right, scope)
    scope.holder = FILE

    if any(map(is_a_sequence, targets)):
        apply(context, "for", contents.value, scope, node)
    shares = [single for target in targets for single in unpacked(target, contents.value)]
    for target, share in shares:
        if target not in variables:
            assign(context, target, share, scope)
            continue
        variable = context.facts[variables[target]]
        if contents.declared is not None:
            scope.frame.annotated[variable.name] = contents.declared
        variable.flags |= contents.flags
        variable.detail.value = scope.frame.annotated.get(variable.name) or bounded(share)
        bind_defined(context, variable.name, Defined(variables[target]), variable.name, scope)
        if variable.name == "__all__":
            context.facts.exports = []
            extend_exports(context, right)


def _contents(context: Context, written_type: Node | None, right: Node | None, scope: Scope) -> _Contents:
    """The right side may be a type, rather than a value."""
    declared = annotation(context, written_type, scope)
    if right is None:
        return _Contents(None, declared)
    if context.text(written_type).endswith("TypeAlias") or (declared is None and _is_a_type(context, right)):
        return _Contents(ClassOf(annotation(context, right, scope)))
    maker = last_name(context, right.named_children[0]) if right.type == "call" else ""
    if maker == "TypeVar":
        return _Contents(_bound_of(context, right, scope), flags=TYPE_VARIABLE)
    if maker == "NewType":
        return _Contents(ClassOf(_bound_of(context, right, scope)))
    use_literal(context, right, declared, scope)
    return _Contents(context.visit(right, scope), declared)


def _bound_of(context: Context, call: Node, scope: Scope) -> Expr:
    """Read a call of `TypeVar` or `NewType`, and return the first type that follows the name."""
    visit_used(context, call.named_children[0], scope, unread_call(context, call))
    types = []
    for argument in parts(call.named_children[-1])[1:]:
        if argument.type != "keyword_argument":
            types.append(annotation(context, argument, scope))
        elif context.text(child(argument, "name")) in ("bound", "default"):
            types.append(annotation(context, child(argument, "value"), scope))
    return types[0] if types else None


def _is_a_type(context: Context, node: Node) -> bool:
    while node.type == "binary_operator" and has_token(node, "|"):
        node = node.named_children[0]
        name = last_name(context, node)
        if name in ("str", "int", "bytes") or is_named_like_a_class(name):
            return True
    if node.type != "subscript":
        return False
    head = node.named_children[0]
    is_container = context.text(head) in ("list", "dict", "set")
    return is_container or bool(special_form(context, head)) or origin_of(context, head).startswith("typing")
