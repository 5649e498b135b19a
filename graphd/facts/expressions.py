"""The small language in which every extractor says what a name or a receiver is.

An expression denotes the values that something may hold. A type annotation and a constructor call both
denote instances, so there is no separate language of types. `None` stands for "not known". Locals never
appear: the extractor puts what they hold in their place. Loops, `with`, `?` and the like are spelled as
calls of members that the language's library declares.
"""

from typing import Final, TypeAlias

import msgspec

# Name spaces, for languages in which a type, a value and a method may share a name.
VALUES: Final = 1
TYPES: Final = 2
CALLABLES: Final = 4
ANY_SPACE: Final = VALUES | TYPES | CALLABLES

FILE: Final = 0
"""The index of the definition that stands for the file itself."""
PRELUDE: Final = -1
"""As a scope: the language's own names, whatever the file calls its own."""


class _Node(
    msgspec.Struct, tag_field="op", array_like=True, frozen=True, cache_hash=True, omit_defaults=True, gc=False
):
    pass


class Name(_Node, tag=0, frozen=True):
    """A name, looked up from the definition `scope` outwards, and last in the prelude."""

    name: str
    scope: int = FILE
    space: int = ANY_SPACE


class Defined(_Node, tag=1, frozen=True):
    """A definition of this file, by index."""

    index: int


class Import(_Node, tag=2, frozen=True):
    """The module that the language's layout finds for a specifier."""

    specifier: str


class Member(_Node, tag=3, frozen=True):
    base: "Expr"
    name: str
    space: int = ANY_SPACE


class Call(_Node, tag=4, frozen=True):
    """The result of a call. The last arguments are passed by the names in `keywords`."""

    callee: "Expr"
    arguments: "tuple[Expr, ...]" = ()
    keywords: tuple[str, ...] = ()
    type_arguments: "tuple[Expr, ...]" = ()
    expected: "Expr" = None
    """What its place expects of the result. This settles the type parameters that the arguments leave open."""
    has_more: bool = False
    """It passes further arguments by position, as with a spread."""


class InstanceOf(_Node, tag=5, frozen=True):
    """An instance of the class, alias or type parameter that `type` names."""

    type: "Expr"
    arguments: "tuple[Expr, ...]" = ()


class ClassOf(_Node, tag=6, frozen=True):
    """The class of an instance, as a value."""

    instance: "Expr"


class This(_Node, tag=7, frozen=True):
    """The receiver inside a class or an extension: an instance of it or of a subclass."""

    index: int


class Super(_Node, tag=8, frozen=True):
    """The receiver inside a class, with that class's own members passed over."""

    index: int


class Either(_Node, tag=9, frozen=True):
    """Any of the options. With none, it is a value with no members, such as null."""

    options: "tuple[Expr, ...]" = ()


class First(_Node, tag=10, frozen=True):
    """The first option of which anything is known."""

    options: "tuple[Expr, ...]"


class TupleOf(_Node, tag=11, frozen=True):
    items: "tuple[Expr, ...]"


class Index(_Node, tag=12, frozen=True):
    """`base[...]`: an item of a tuple or a container, or a generic given its `arguments`."""

    base: "Expr"
    position: int | None = None
    arguments: "tuple[Expr, ...]" = ()


class RecordOf(_Node, tag=13, frozen=True):
    """An object or a struct whose type has no name."""

    names: tuple[str, ...]
    values: "tuple[Expr, ...]"


class Lambda(_Node, tag=14, frozen=True):
    """An anonymous function, or the type of one."""

    parameters: "tuple[Expr, ...]"
    result: "Expr"


class Expected(_Node, tag=15, frozen=True):
    """What `call` expects of one argument, given the others. Leave that argument itself unknown."""

    call: Call
    position: int


class ParameterOf(_Node, tag=16, frozen=True):
    """A parameter of a function type. With `Expected`, it types a callback's parameters by its callee."""

    function: "Expr"
    position: int


class Unwrap(_Node, tag=17, frozen=True):
    """The member `name` of the values that have it, and the other values as they are."""

    base: "Expr"
    name: str


class MembersOf(_Node, tag=18, frozen=True):
    """An object whose members are the children of a definition."""

    index: int


class Narrow(_Node, tag=19, frozen=True):
    """`base` after a type test: what in it is a `type` (else `type` itself), or with `negated` what is not."""

    base: "Expr"
    type: "Expr"
    negated: bool = False


class Likely(_Node, tag=20, frozen=True):
    """Unknown, but by convention probably `value`. It ranks possible calls and tests, and makes no edge."""

    value: "Expr"


class Tagged(_Node, tag=21, frozen=True):
    """`base` without the values that a test for one of `tags` rules out, or with `negated` those that must pass it.

    A value lists the tags that it may have as the names of the record in its member `name`. One with none stays.
    """

    base: "Expr"
    name: str
    tags: tuple[str, ...]
    negated: bool = False


class Lookup(_Node, tag=22, frozen=True):
    """A name that is sought from `base` in a way that only one language has. `way` is a key of its `lookups`."""

    way: str
    base: "Expr"
    name: str


class Pointer(_Node, tag=23, frozen=True):
    """A pointer to `value`. It has the same members, so it evaluates to the same; only rules tell the two apart."""

    value: "Expr"


Expr: TypeAlias = (
    Name
    | Defined
    | Import
    | Member
    | Call
    | InstanceOf
    | ClassOf
    | This
    | Super
    | Either
    | First
    | TupleOf
    | Index
    | RecordOf
    | Lambda
    | Expected
    | ParameterOf
    | Unwrap
    | MembersOf
    | Narrow
    | Likely
    | Tagged
    | Pointer
    | Lookup
    | None
)

NOTHING: Final = Either()
OPERATION: Final = "!"
"""The way of a `Lookup` for the methods that the operation `name` runs. The base is its operand, or a tuple of two."""


def either(*options: Expr) -> Expr:
    """The flattest expression for any of the options."""
    flat: dict[Expr, None] = {}
    for option in options:
        if isinstance(option, Either):
            flat.update(dict.fromkeys(option.options))
        else:
            flat[option] = None
    return next(iter(flat)) if len(flat) == 1 else Either(tuple(flat))


def builtin(name: str, *arguments: Expr) -> InstanceOf:
    """An instance of a type of the prelude."""
    return InstanceOf(Name(name, PRELUDE), arguments)


def call_member(base: Expr, name: str, *arguments: Expr) -> Expr:
    return None if base is None else Call(Member(base, name), arguments)


def member_of(base: Expr, name: str, space: int = ANY_SPACE) -> Expr:
    return None if base is None else Member(base, name, space)


def first_known(*options: Expr) -> Expr:
    """The shortest expression for the first of the options of which anything is known."""
    known = tuple([option for option in options if option is not None])
    if not known:
        return None
    return First(known) if len(known) > 1 else known[0]


def options_of(value: Expr) -> tuple[Expr, ...]:
    return value.options if isinstance(value, Either) else (value,)
