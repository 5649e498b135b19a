"""Code that allows for a name to be missing, or expects a call to be refused."""

import re
from functools import partial
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, Lookup, Member
from graphd.languages.kit import Usage
from graphd.languages.python.state import Context, Guards, Scope

PROBE: Final = Usage("references", "probe")
_ERRORS: Final = re.compile(rb"(?:Import|ModuleNotFound|Attribute|Name|Type|FrozenInstance)Error")
_IGNORE: Final = re.compile(rb"# (?:type|pyright|ty): ?ignore(?!\[)|ignore\[[^\]]*(?:[cC]all|[aA]ttr)")
_EXPECTS_AN_ERROR: Final = re.compile(rb"with [\w.]*(?:raises|assertRaises\w*|suppress)\(")


def guard_name(context: Context, name: str, scope: Scope) -> None:
    context.state.guards[scope.holder].asked_for.add(name)


def is_unchecked(context: Context, call: Node) -> bool:
    """Whether a comment silences the checker. Its author knows more of the receiver than its declared type."""
    line_end = context.source.find(b"\n", call.end_byte)
    return (
        _IGNORE.search(context.source, call.start_byte, line_end if line_end >= 0 else len(context.source)) is not None
    )


def guard_try(context: Context, body: Node, clauses: list[Node], first_new: int, scope: Scope) -> None:
    """`first_new` is the index of the first definition that the statement made."""
    caught = b" ".join(
        context.source[clause.start_byte : clause.named_children[-1].start_byte]
        for clause in clauses
        if clause.named_children
    )
    errors = set(_ERRORS.findall(caught))
    if b"," in caught or body.named_child_count > 1:  # then a TypeError is expected of something else
        errors.discard(b"TypeError")
    _guard(context, body, errors, first_new, scope)


def guard_with(context: Context, statement: Node, first_new: int, scope: Scope) -> None:
    if start := _EXPECTS_AN_ERROR.match(context.source, statement.start_byte):
        body = statement.named_children[-1]
        _guard(context, body, set(_ERRORS.findall(context.source, start.end(), body.start_byte)), first_new, scope)


def _guard(context: Context, body: Node, errors: set[bytes], first_new: int, scope: Scope) -> None:
    if not errors:
        return
    made = range(first_new, len(context.facts.definitions))
    guards = context.state.guards[scope.holder]
    for row in range(body.start_point[0], body.end_point[0] + 1):
        guards.errors_by_row[row] = errors.union(guards.errors_by_row.get(row, ()))
    context.state.guards.update((index, guards) for index in made if context.facts[index].kind == "variable")


def mark_guarded_uses(context: Context) -> None:
    """They become probes."""
    context.facts.uses.revise({holder: partial(_revised, own) for holder, own in context.state.guards.items()})


def _revised(guards: Guards, target: Expr, row: int, usage: Usage) -> Usage:
    is_guarded = isinstance(target, Member) and target.name in guards.asked_for
    if errors := guards.errors_by_row.get(row):
        if usage.edge == "imports":
            is_guarded |= b"ImportError" in errors or b"ModuleNotFoundError" in errors
        elif isinstance(target, Member):
            is_guarded |= b"AttributeError" in errors or b"FrozenInstanceError" in errors
        else:
            is_guarded |= (b"TypeError" if isinstance(target, Lookup) else b"NameError") in errors
        if b"TypeError" in errors and usage.role == "call":
            usage = Usage(usage.edge, usage.role)  # with no shape, no rule judges its arguments
    return _as_probe(usage) if is_guarded else usage


def _as_probe(usage: Usage) -> Usage:
    return Usage(usage.edge, "probe", usage.shape) if usage.role in ("read", "write", "call", "import") else usage
