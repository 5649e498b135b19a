"""How Rust's values are spelled as expressions. A reference is what it refers to, and a tuple is a record."""

from collections.abc import Sequence
from typing import Final

from msgspec.structs import replace

from graphd.facts.expressions import (
    PRELUDE,
    TYPES,
    Call,
    ClassOf,
    Expr,
    Import,
    InstanceOf,
    Member,
    Name,
    RecordOf,
    first_known,
)
from graphd.languages.kit import bounded
from graphd.languages.rust.layout import SEPARATOR
from graphd.languages.rust.state import TERMS


def standard(name: str, *arguments: Expr) -> InstanceOf:
    """An instance of a type of the standard library."""
    return InstanceOf(Name(name, PRELUDE, TYPES), arguments)


_INTEGERS: Final = [sign + size for sign in "iu" for size in ("8", "16", "32", "64", "128", "size")]
PRIMITIVES: Final = {name: standard(name) for name in ("bool", "char", "str", "f32", "f64", *_INTEGERS)}
UNIT: Final = RecordOf((), ())
NUMBER: Final = standard("Number")
NONE: Final = standard("Option")
PAYLOADS: Final = {"Some": "__output", "Ok": "__output", "Err": "__error"}
"""For each variant of the prelude, the member under which the library's description has what it holds."""
_ARITHMETIC_TRAITS: Final = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Rem"}
_BITWISE_TRAITS: Final = {"&": "BitAnd", "|": "BitOr", "^": "BitXor", "<<": "Shl", ">>": "Shr"}
OPERATOR_TRAITS: Final = _ARITHMETIC_TRAITS | _BITWISE_TRAITS
MAX_BRANCHES: Final = 3
"""All branches have one type, so a few are enough to find it."""


def specifier(*words: str) -> Import:
    """A module, as `layout.find` reads it."""
    return Import(SEPARATOR.join(words))


def tuple_of(items: Sequence[Expr]) -> RecordOf:
    return RecordOf(tuple(map(str, range(len(items)))), tuple(items))


def class_of(instance: Expr) -> Expr:
    return None if instance is None else ClassOf(instance)


def first_distinct(*options: Expr) -> Expr:
    """`first_known`, for options that may be equal."""
    return first_known(*dict.fromkeys(options))


def any_branch(values: list[Expr]) -> Expr:
    """The value of something that may be any of these, from the ones that tell most."""
    telling = sorted(dict.fromkeys(value for value in values if value is not None), key=is_vague)
    return bounded(first_known(*telling[:MAX_BRANCHES])) or first_known(*telling[:1])


def path_name(path: Expr) -> str:
    return path.name if isinstance(path, (Name, Member)) else ""


def type_name(type_: Expr) -> str:
    """The last name of the path that a type is written with."""
    return path_name(type_.type) if isinstance(type_, InstanceOf) else ""


def is_type_member(path: Expr) -> bool:
    """Whether a path is spelled as a member of a type, as a variant may be and a struct never is."""
    return isinstance(path, Member) and (isinstance(path.base, ClassOf) or path_name(path.base)[:1].isupper())


def or_its_type(path: Expr) -> Expr:
    """A unit struct is a type with a constant of the same name, and among a macro's tokens a path may be either."""
    if isinstance(path, (Name, Member)) and path.name[:1].isupper() and not is_type_member(path):
        return replace(path, space=TERMS | TYPES)
    return path


def has_holes(type_: Expr) -> bool:
    """Whether some of a type is left to be inferred, as in `Vec<_>`."""
    return type_ is None or (isinstance(type_, InstanceOf) and any(map(has_holes, type_.arguments)))


def is_vague(value: Expr) -> bool:
    """Whether it is an empty container or the like, which does not tell what it would hold."""
    if isinstance(value, Call):
        if isinstance(value.callee, Name):
            return value.callee.name == "Err"
        return path_name(value.callee) in ("new", "default", "with_capacity") and is_type_member(value.callee)
    if isinstance(value, RecordOf):
        return any(map(is_vague, value.values))
    return value in (None, NONE, NUMBER) or (isinstance(value, InstanceOf) and value.arguments == (None,))
