"""A `match`, or a chain of `if`, that ends in `assert_never` and so has to name every member of an enum."""

import re
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Member
from graphd.languages.kit import child, covering, field_parts, has_token, parts
from graphd.languages.python.state import Context, Scope

_UNREACHABLE: Final = re.compile(rb"(?:case [\w ]+|else):(?:\s|#.*\n)*(?:return |raise )?[\w.]*assert_never\(")
_GROUPS: Final = frozenset(
    {
        "case_pattern",
        "union_pattern",
        "as_pattern",
        "boolean_operator",
        "parenthesized_expression",
        "tuple",
        "list",
        "set",
    }
)


def cover_match(context: Context, node: Node, scope: Scope) -> None:
    *cases, last = field_parts(node, "body") or [node]
    if _UNREACHABLE.match(context.source, last.start_byte):
        unguarded = [case for case in cases if child(case, "guard") is None]
        _cover(context, [part for case in unguarded for part in parts(case) if part.type == "case_pattern"], scope)


def cover_if(context: Context, clauses: list[Node], scope: Scope) -> None:
    if _UNREACHABLE.match(context.source, clauses[-1].start_byte):
        _cover(context, [test for clause in clauses if (test := child(clause, "condition")) is not None], scope)


def _cover(context: Context, tests: list[Node], scope: Scope) -> None:
    members: list[list[Node]] = []
    """The parts of each one's dotted name."""
    for test in tests:  # the list grows meanwhile
        if test.type in _GROUPS:
            tests += parts(test)
        elif test.type == "comparison_operator" and any(has_token(test, token) for token in ("is", "==", "in")):
            tests += parts(test)[1:]
        elif test.type in ("dotted_name", "attribute") and test.named_child_count > 1:
            members.append(parts(test))
    if not members:
        return
    first, *rest = members[0]
    with context.facts.uses.muted():
        member = context.visit(first, scope)
    for name in rest:
        member = Member(member, context.text(name))
    names = tuple([context.text(dotted[-1]) for dotted in members])
    context.use(names[0], member, scope, members[0][-1], covering(names))
