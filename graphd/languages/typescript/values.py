"""The expressions that stand for the language's own types and operations."""

from typing import Final

import msgspec
from tree_sitter import Node

from graphd.facts.definitions import UNREACHABLE
from graphd.facts.expressions import (
    ANY_SPACE,
    FILE,
    NOTHING,
    PRELUDE,
    Defined,
    Expr,
    First,
    Import,
    InstanceOf,
    Member,
    Name,
    TupleOf,
    Unwrap,
    builtin,
    call_member,
    either,
)
from graphd.languages.kit import bounded
from graphd.languages.typescript.conventions import AWAITED, ELEMENT, JOINED, LOOSELY, WHOLE
from graphd.languages.typescript.state import Context, Scope

STRING: Final = builtin("String")
NUMBER: Final = builtin("Number")
BOOLEAN: Final = builtin("Boolean")
LOOSE: Final = builtin(LOOSELY)

THIS_POSITION: Final = 7
"""Where a function type keeps the type of `this`, past the parameters that callbacks really have."""

_MAX_INLINE_BYTES: Final = 700
_encode = msgspec.msgpack.Encoder().encode


def shared(context: Context, value: Expr) -> Expr:
    """A value that is about to be repeated. A large one is put in a field, since chains double at each link."""
    if value is None or isinstance(value, (Name, Defined)) or len(_encode(value)) <= _MAX_INLINE_BYTES:
        return value
    return Defined(context.facts.define("", "field", FILE, UNREACHABLE, bounded(value)))


def joined(*operands: Expr) -> Expr:
    """A value that is all the operands at once."""
    return either(*operands, builtin(JOINED, *[NOTHING] * len(operands)))


def loosely(type_: Expr) -> Expr:
    """The type, as one that a literal need not keep to."""
    return type_ and either(type_, LOOSE)


def awaited(value: Expr) -> Expr:
    return value and Unwrap(value, AWAITED)


def element_of(value: Expr, is_async: bool = False) -> Expr:
    """What a loop over the value yields."""
    if value is None:
        return None
    plain = Member(call_member(value, "[Symbol.iterator]"), ELEMENT)
    return awaited(First((Member(call_member(value, "[Symbol.asyncIterator]"), ELEMENT), plain))) if is_async else plain


def apply(context: Context, operation: str, operand: Expr, scope: Scope, node: Node) -> Expr:
    """Record that syntax runs a method of the operand, unless that is plainly built in. Returns the operand."""
    is_built_in = type(operand) is InstanceOf and type(operand.type) is Name and operand.type.scope == PRELUDE
    if not (operand is None or is_built_in or type(operand) is TupleOf):
        context.imply(operation, operand, scope, node)
    return operand


def required(specifier: str) -> Expr:
    """What `require` gives."""
    return First((Member(Import(specifier), WHOLE), Import(specifier)))


def in_any_space(value: Expr) -> Expr:
    """An export carries a name's type along with its value."""
    return msgspec.structs.replace(value, space=ANY_SPACE) if isinstance(value, (Name, Member)) else value
