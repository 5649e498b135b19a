"""What code takes for granted of a value.

There are about as many of these as there are uses, and few diffs concern them. So they are not among a file's facts:
a language reads them from the file's text when a diff puts them in doubt.
"""

from typing import Literal, NamedTuple, TypeAlias

from graphd.facts.expressions import Expr

DemandKind: TypeAlias = Literal[
    "convert",  # `value` stands where a value of the type `other` belongs
    "assert",  # `other` is tested for having the type `value`
    "pass",  # `value` is the argument at `number` in a call of `other`
    "give",  # `value` is the element at `number` in a literal of the type `other`
    "fill",  # a literal of the type `value` has `number` elements, and no keys
    "call",  # `value` is called with `number` arguments
    "spread",  # `value` is called with `number` arguments, of which the last is spread
    "invoke",  # `value` is a whole call, made where the exceptions that `other` names are handled
    "unpack",  # `number` results are taken from a call of `value`
    "forward",  # the results of a call of `value` are all the arguments in a call of `other`
    "instantiate",  # the type `value` is given `number` type arguments
]


class Demand(NamedTuple):
    kind: DemandKind
    value: Expr
    other: Expr
    number: int
    holder: int
    """The index of the definition whose code it is in."""
    name: str
    """The word at which a fault is reported."""
    line: int
    column: int
