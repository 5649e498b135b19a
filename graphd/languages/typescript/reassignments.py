"""Assignments further on in the text, whose effect a loop or a closure brings to the code that is being read."""

import re
from bisect import bisect_left
from typing import Final

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.languages.typescript.nodes import FUNCTIONS_AND_METHODS
from graphd.languages.typescript.state import Assignment, Context, Scope, Subject

# The text is searched, as that is far quicker than a second walk of the tree. The tree confirms each match.
_ASSIGNMENT: Final = re.compile(
    rb"(?<![\w$.\x80-\xff])(?P<declared>(?:const|let|var)\s*(?<!\w))?"
    rb"(?P<targets>[\w$.\x80-\xff]++|[\[{][\w$.\x80-\xff\s,:]*+[\]}])\s*+(?:\|\||\?\?|&&)?=(?![=>])"
)
_FUNCTIONS: Final = frozenset({*FUNCTIONS_AND_METHODS, "function_declaration", "generator_function_declaration"})
_TARGET: Final = re.compile(rb"[\w$\x80-\xff][\w$.\x80-\xff]*")


def assigned_between(context: Context, start: int, end: int) -> set[bytes]:
    """The names, and the paths such as `this.x`, that the text between two offsets assigns to."""
    state = context.state
    if state.assignments is None:
        state.assignments = [
            Assignment(match.start(), target)
            for match in _ASSIGNMENT.finditer(context.source)
            if not match["declared"] and _is_assignment_sign(context, match.end() - 1)
            for target in _TARGET.findall(match["targets"])
        ]
    first, last = (bisect_left(state.assignments, Assignment(offset, b"")) for offset in (start, end))
    return {assignment.target for assignment in state.assignments[first:last]}


def _is_assignment_sign(context: Context, offset: int) -> bool:
    """An `=` may also give a default or a JSX attribute, or stand in a string or a comment."""
    sign = context.finder.spanning(offset, offset + 1)
    around = context.finder.parent(sign) if sign is not None and not sign.is_named else None
    return around is not None and around.type.endswith("assignment_expression")


def widen_if_reassigned(context: Context, name: Node, first_value: Expr, scope: Scope) -> None:
    """Let a JavaScript variable also hold whatever its function assigns to it. TypeScript keeps to the first type."""
    state = context.state
    if not state.is_javascript or first_value is None:  # calls on an unknown value are possible calls already
        return
    if state.ever_assigned is None:
        state.ever_assigned = assigned_between(context, 0, len(context.source))
    spelling = context.bytes_of(name)
    if spelling not in state.ever_assigned or (binding := scope.find(context.text(name))) is None:
        return
    if binding.definition:
        binding.is_open, binding.assigned = True, (first_value,)
    else:
        function = _function_around(context, name)
        binding.is_reassigned = spelling in assigned_between(context, function.start_byte, function.end_byte)


def _function_around(context: Context, node: Node) -> Node:
    around = context.finder.parent(node)
    while around is not None and around.type not in _FUNCTIONS:
        around = context.finder.parent(around)
    return around or context.root


def forget_tests_of(context: Context, targets: set[bytes], scope: Scope) -> None:
    """What tests have shown no longer holds for these names and paths, nor for the paths that start with them."""
    lost: set[Subject | None] = {*targets, *(scope.find(context.texts[target]) for target in targets)}
    prefixes = tuple([target + b"." for target in targets])
    context.state.narrowed = {
        subject: shown
        for subject, shown in context.state.narrowed.items()
        if subject not in lost and not (isinstance(subject, bytes) and subject.startswith(prefixes))
    }


def enter_loop(context: Context, loop: Node, scope: Scope) -> None:
    """From the second round on, the whole loop comes after its own assignments."""
    if context.state.narrowed:
        forget_tests_of(context, assigned_between(context, loop.start_byte, loop.end_byte), scope)


def enter_closure(context: Context, closure: Node, scope: Scope) -> None:
    """A closure may run after any later assignment of the function around it."""
    if context.state.narrowed:
        end = _function_around(context, closure).end_byte
        forget_tests_of(context, assigned_between(context, closure.start_byte, end), scope)
