"""The limit on the size of an expression."""

from typing import Final

from graphd.facts.expressions import Expr
from graphd.facts.packed import pack

MAX_EXPRESSION_BYTES: Final = 3000
"""A local is replaced by the expression that it was given, so expressions can double with each assignment."""


def bounded(expression: Expr) -> Expr:
    """The expression, or unknown if it has grown too large. Apply it to whatever a local is bound to."""
    return None if expression is None or len(pack(expression)) > MAX_EXPRESSION_BYTES else expression
