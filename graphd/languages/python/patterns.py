"""`match` statements and their patterns."""

from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr, Index, InstanceOf, Member, Narrow, TupleOf, either
from graphd.languages.kit import MATCH, READ, Table, Usage, bounded, field_parts, first_part, parts
from graphd.languages.python.bindings import bind
from graphd.languages.python.exhaustion import cover_match
from graphd.languages.python.names import visit_used
from graphd.languages.python.state import Context, Scope

reads = Table()

_MAX_DEPTH: Final = 30
_BY_POSITION: Final = Usage("references", "construct")
"""A pattern that takes fields by position depends on them as a call of the class does."""


@reads("match_statement")
def match_statement(context: Context, node: Node, scope: Scope) -> None:
    subjects = node.children_by_field_name("subject")
    values = [context.visit(subject, scope) for subject in subjects]
    value = values[0] if len(values) == 1 else TupleOf(tuple(values))
    is_a_local = len(subjects) == 1 and subjects[0].type == "identifier" and scope.frame.kind == "function"
    flow = scope.frame.flow
    before = flow.snapshot()
    ends = [before]
    for case in field_parts(node, "body"):
        flow.resume(before)
        for part in case.named_children:
            if part.type != "case_pattern":
                context.visit(part, scope)
            elif (matched := _pattern(context, part, value, scope, 0)) is not value and is_a_local:
                flow.narrow({context.text(subjects[0]): bounded(matched)})
        flow.end_branch(ends)
    flow.join(ends)
    cover_match(context, node, scope)


def _pattern(context: Context, node: Node, value: Expr, scope: Scope, depth: int) -> Expr:
    """Bind a pattern's names. Returns what the subject is known to be once it has matched."""
    kind, inner = node.type, parts(node)
    if depth > _MAX_DEPTH or not (inner or kind == "identifier"):
        return value
    if kind == "identifier" or (kind == "dotted_name" and len(inner) == 1):
        bind(context, node, value, scope)
    elif kind == "dotted_name":
        _dotted_name(context, node, scope)
    elif kind == "class_pattern":
        usage = MATCH if all(map(_is_a_keyword, inner[1:])) else _BY_POSITION
        value = bounded(Narrow(value, InstanceOf(_dotted_name(context, inner[0], scope, usage))))
        for argument in inner[1:]:
            _pattern(context, argument, value if _is_a_keyword(argument) else None, scope, depth + 1)
    elif kind == "keyword_pattern":
        member = Member(value, context.text(inner[0]))
        context.use(member.name, member, scope, inner[0], MATCH)
        for part in inner[1:]:
            _pattern(context, part, member, scope, depth + 1)
    elif kind in ("case_pattern", "union_pattern"):
        return either(*[_pattern(context, option, value, scope, depth + 1) for option in inner])
    elif kind == "as_pattern":
        value = _pattern(context, inner[0], value, scope, depth + 1)
        bind(context, inner[-1], value, scope)
    else:
        is_sequence = kind in ("list_pattern", "tuple_pattern")
        for position, item in enumerate(inner):
            _pattern(context, item, Index(value, position) if is_sequence else None, scope, depth + 1)
    return value


def _is_a_keyword(argument: Node) -> bool:
    return (first := first_part(argument)) is not None and first.type == "keyword_pattern"


def captures(case: Node) -> Iterator[Node]:
    """The names that the patterns of a `case` bind."""
    waiting = [part for part in case.named_children if part.type == "case_pattern"]
    for node in waiting:
        inner = parts(node)
        if node.type == "identifier":
            yield node
        elif node.type in ("class_pattern", "keyword_pattern"):
            waiting += inner[1:]
        elif node.type != "dotted_name" or len(inner) == 1:
            waiting += inner


def _dotted_name(context: Context, node: Node, scope: Scope, usage: Usage = MATCH) -> Expr:
    """Its last name is matched, and those before it are read."""
    first, *rest = parts(node) or [node]
    value = visit_used(context, first, scope, READ if rest else usage)
    for name in rest:
        value = Member(bounded(value), context.text(name))
        context.use(value.name, value, scope, name, usage if name is rest[-1] else READ)
    return value
