"""The patterns that take a value apart, and the locals that they bind."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from tree_sitter import Node

from graphd.facts.expressions import Expr, First, Index, Member, first_known
from graphd.languages.kit import IMPORT, MATCH, WRITE, Usage, child, first_part, parts
from graphd.languages.typescript.conventions import indexed_name
from graphd.languages.typescript.expressions import visit_used
from graphd.languages.typescript.names import use_property
from graphd.languages.typescript.nodes import PATTERN_NAMES
from graphd.languages.typescript.reassignments import widen_if_reassigned
from graphd.languages.typescript.state import Binding, Context, Scope
from graphd.languages.typescript.values import element_of, shared

Bind: TypeAlias = Callable[[Context, Node, Expr, Scope], None]
"""Gives the name at a node its value."""


def destructure(context: Context, pattern: Node, whole: Expr, scope: Scope, bind: Bind, usage: Usage = MATCH) -> None:
    """Give each name in a pattern its part of `whole`. `usage` is that of the properties that it picks."""
    waiting = [(pattern, whole)]
    for node, value in waiting:
        kind = node.type
        if kind in PATTERN_NAMES:
            bind(context, node, value, scope)
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            default = context.visit_as(child(node, "right"), scope, value)
            waiting.append((node.named_children[0], value and first_known(value, default)))
        elif kind == "object_pattern":
            value = shared(context, value)
            waiting += [_picked_property(context, part, value, scope, usage) for part in parts(node)]
        elif kind == "array_pattern":
            waiting += _picked_items(node, shared(context, value))
        elif kind == "rest_pattern":
            waiting += [(part, value) for part in parts(node)]
        else:  # as in `[this.first] = items`
            visit_used(context, node, scope, WRITE)


def _picked_property(context: Context, node: Node, value: Expr, scope: Scope, usage: Usage) -> tuple[Node, Expr]:
    if node.type == "rest_pattern":
        return node, value
    key = node if node.type in PATTERN_NAMES else first_part(node) or node
    target = child(node, "value") or node
    alias = context.text(target) if usage is IMPORT and target.type == "identifier" else ""
    picked = use_property(context, value, key, scope, usage, alias)
    if picked is None and key.type.endswith(("identifier", "pattern")):
        picked = Member(None, context.text(key))  # A call of the local may still be one of any method so named.
    return target, picked


def _picked_items(pattern: Node, value: Expr) -> Iterator[tuple[Node, Expr]]:
    position = 0
    for node in pattern.children:
        if node.type == ",":  # Items may be left out, so it is the commas that count.
            position += 1
        elif node.type == "rest_pattern":
            yield node, value
        elif node.is_named:
            yield node, value and First((Index(value, position), element_of(value)))


def bind_local(context: Context, node: Node, value: Expr, scope: Scope) -> None:
    binding = scope.names[context.text(node)] = Binding()
    set_local(context, binding, value)
    widen_if_reassigned(context, node, value, scope)


def set_local(context: Context, binding: Binding, value: Expr) -> None:
    value = shared(context, value)
    binding.value, binding.is_set = value, True
    binding.assigned += (value,)
    if isinstance(value, Member):
        binding.spelling, binding.is_copy = indexed_name(value.name), True
