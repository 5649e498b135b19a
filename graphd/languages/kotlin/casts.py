"""Smart casts: what a condition shows about the types of variables, properties and `this`."""

from typing import Final, TypeAlias

from tree_sitter import Node

from graphd.facts.expressions import Narrow
from graphd.languages.kit import bounded, child, first_part, has_token
from graphd.languages.kotlin.state import Context, Scope, name_of

Test: TypeAlias = tuple[Node, Node]
"""What is tested, and the type that it has."""

_MAX_TESTS: Final = 8
_MAX_PATH_BYTES: Final = 100


def narrowing(condition: Node | None, holds: bool) -> list[Test]:
    """The tests that have passed wherever the condition is known to hold, or not to."""
    found: list[Test] = []
    waiting = [(condition, holds)]
    for node, is_true in waiting:
        if node is None or len(waiting) > 4 * _MAX_TESTS:
            continue
        kind = node.type
        if kind == "is_expression":
            subject, tested = child(node, "left"), child(node, "right")
            if subject is not None and tested is not None and has_token(node, "is") == is_true:
                found.append((subject, tested))
        elif kind == "binary_expression" and has_token(node, "&&" if is_true else "||"):
            waiting += [(child(node, "left"), is_true), (child(node, "right"), is_true)]
        elif kind == "parenthesized_expression":
            waiting.append((first_part(node), is_true))
        elif kind == "unary_expression" and has_token(node, "!"):
            waiting.append((child(node, "argument"), not is_true))
    return found[:_MAX_TESTS]


def narrowed(context: Context, scope: Scope, tests: list[Test]) -> Scope:
    return narrow(context, scope.block(), tests)


def narrow(context: Context, scope: Scope, tests: list[Test]) -> Scope:
    """For the rest of the scope."""
    for subject, tested in tests:
        kind = subject.type
        is_stable = kind in ("identifier", "this_expression") or (
            kind == "navigation_expression"
            and subject.end_byte - subject.start_byte < _MAX_PATH_BYTES
            and not context.spells(subject, b"(")
        )
        if not is_stable:
            continue
        with context.facts.uses.muted():
            value = bounded(Narrow(context.visit(subject, scope), context.visit(tested, scope)))
        path = name_of(context, subject)
        if kind == "this_expression":
            frame = scope.frame
            scope.frame = frame._replace(this=value, receivers=(value, *frame.receivers), properties=frozenset())
        elif scope.declaring(path) is not None:
            scope.names[path] = value
        else:
            context.state.cast_names.add(path.rpartition(".")[2])
            scope.types[f"is {path}"] = value
    return scope
