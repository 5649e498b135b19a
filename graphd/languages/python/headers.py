"""What classes and functions share: a name, type parameters and decorators."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from tree_sitter import Node

from graphd.facts.definitions import ENTRY, LOCAL, WRAPPED, Kind
from graphd.facts.expressions import Call, Defined, Expr
from graphd.facts.sites import CallShape
from graphd.languages.kit import Usage, bounded, child, parts
from graphd.languages.python.annotations import annotation
from graphd.languages.python.bindings import define, symbol_flags
from graphd.languages.python.names import last_name, visit_used
from graphd.languages.python.operators import apply
from graphd.languages.python.state import Context, Scope, inner_scope
from graphd.languages.python.vocabulary import is_named_like_a_class

_PLAIN_DECORATOR: Final = re.compile(
    r"(abstract|class|static)method|(async)?contextmanager|(lru_)?cache|.*property|getter|setter|deleter"
    r"|dataclass|final|overload|override|runtime_checkable|total_ordering|wraps"
)
"""Decorators that are known neither to register what they decorate, nor to replace it."""
_DECORATING: Final = Usage("references", "call", CallShape(1))


@dataclass(slots=True)
class Header:
    index: int
    scope: Scope
    """In which its bases, annotations and defaults are evaluated."""
    decorators: list[str]
    """The last name of each."""
    is_plain: bool
    """No decorator may register or replace it."""
    wrapped: Expr
    """What its decorators make of it."""


def read_header(
    context: Context, node: Node, kind: Kind, scope: Scope, whole: Node, decorators: Sequence[Node]
) -> Header | None:
    """Define a class or a function. If a syntax error took its name, only its uses are recorded."""
    name = child(node, "name")
    if name is None:
        context.visit_children(node, scope)
        return None
    last = child(node, "return_type") or child(node, "superclasses" if kind == "class" else "parameters") or name
    signature = context.source[node.start_byte : last.end_byte]
    is_local = scope.frame.kind == "function" and context.text(name) not in scope.frame.outside
    flags = symbol_flags(context.text(name)) | LOCAL * is_local
    index = context.define_symbol(name, kind, scope.parent, whole, flags, signature)
    inner = inner_scope(scope, "inline", index)
    if (type_parameters := child(node, "type_parameters")) is not None:
        define_type_parameters(context, type_parameters, inner)

    names = []
    wrapped: Expr = Defined(index)
    is_plain = True
    for expression in [part for decorator in reversed(decorators) for part in parts(decorator)]:
        decorator = last_name(context, expression.named_children[0] if expression.type == "call" else expression)
        names.append(decorator)
        if decorator in ("getter", "setter", "deleter"):  # `@size.setter` is no use of `size`
            continue
        applied = visit_used(context, expression, inner, _DECORATING)
        if type(applied) is Call and is_named_like_a_class(decorator):
            apply(context, "()", applied, inner, expression)
        if not _PLAIN_DECORATOR.fullmatch(decorator):
            wrapped, is_plain = bounded(Call(applied, (wrapped,))), False
            definition = context.facts[index]
            definition.flags |= ENTRY | WRAPPED
            definition.detail.decorators += (applied.callee if isinstance(applied, Call) else applied,)
    return Header(index, inner, names, is_plain, wrapped)


def define_type_parameters(context: Context, node: Node, scope: Scope) -> None:
    for parameter in parts(node):
        name_and_bound = [piece for part in parts(parameter) for piece in parts(part) or [part]]
        if name_and_bound:
            index = define(context, context.text(name_and_bound[0]), "type_parameter", scope)
            if len(name_and_bound) > 1:
                context.facts[index].detail.value = annotation(context, name_and_bound[-1], scope)
