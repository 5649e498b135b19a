"""What a file defines."""

from typing import Final, Literal, TypeAlias

import msgspec

from graphd.facts.expressions import ANY_SPACE, CALLABLES, TYPES, VALUES, Expr

Kind: TypeAlias = Literal[
    # Symbols: these have an id, and are the ends of edges.
    "file",
    "function",  # value: what it returns
    "method",
    "class",  # value, when it has no type_parameter children: a tuple of its type variables
    "interface",
    "type",  # like a class, unless it has the flag TYPE_ALIAS
    "variable",  # value: what it holds
    "field",  # value: what it holds. It is a symbol only if flagged ADDRESSABLE.
    "package",  # an outside dependency. Queries make these, and no file defines one.
    # The rest only take part in resolution.
    "alias",  # value: the thing itself, under another name. Imports and re-exports.
    "wildcard",  # value: a module or class whose names this scope takes in. The last has priority.
    "namespace",  # an inline module
    "extension",  # value: an instance of the type that it adds its children and bases to. Named as that type is.
    "anonymous",  # a class with no name, which adds nothing to its members' ids
    "type_parameter",  # value: its bound
]
SYMBOL_KINDS: Final = frozenset({"file", "function", "method", "class", "interface", "type", "variable"})

# A definition's flags. The lowest bits are the name spaces that it is absent from.
NOT_A_VALUE: Final = VALUES
NOT_A_TYPE: Final = TYPES
NOT_CALLABLE: Final = CALLABLES
UNREACHABLE: Final = ANY_SPACE
"""No name finds it: it is shadowed, or it is only reached by index."""
LOCAL: Final = 1 << 3
"""Other modules cannot see it."""
EXPORT_ONLY: Final = 1 << 4
"""Only other modules can see it."""
NO_WILDCARD: Final = 1 << 5
"""A wildcard import passes it over, unless the file's `exports` list it."""
PRIVATE: Final = 1 << 6
"""It cannot be part of a published API."""
PROPERTY: Final = 1 << 7
"""A method that is called by being read."""
CONSTRUCTOR: Final = 1 << 8
RECEIVER: Final = 1 << 9
"""The first of its parameters is the receiver."""
STATIC: Final = 1 << 10
"""A method that neither overrides nor can be overridden, or a class that can have no subclass."""
TYPE_ALIAS: Final = 1 << 11
"""A `type` whose value is an instance of what it stands for."""
TYPE_VARIABLE: Final = 1 << 12
"""A `variable` that acts as a type parameter."""
STRUCTURAL: Final = 1 << 13
"""A type that is implemented by whatever has its members."""
INFERRED: Final = 1 << 14
"""A field with no declared type: a declaration in a base class prevails."""
ASSIGNED: Final = 1 << 15
"""A field that is only assigned through the receiver: any member of a base class prevails."""
ENTRY: Final = 1 << 16
"""Something other than a use by name runs it: the runtime, a framework, or a library's interface."""
TEST: Final = 1 << 17
"""A test, if its file is one that the language runs tests from."""
FIXTURE: Final = 1 << 18
"""It runs for each test in the scope around it."""
INJECTED: Final = 1 << 19
"""A test runner passes its result to whatever asks for it by name."""
OPTIONAL: Final = 1 << 20
"""A member that an implementation of a structural type may lack, or a SUPPLIED field that may be left out."""
ENLISTS: Final = 1 << 21
"""A class whose subclasses are put to use by being defined."""
SELECTIVE: Final = 1 << 22
"""A member of an extension that holds only for some type arguments, of its class or of its interface."""
ABSTRACT: Final = 1 << 23
"""A class whose instances are all its subclasses', or a member that each of those has to supply."""
GENERIC: Final = 1 << 24
"""It may have type parameters. The builder sets this."""
ADDRESSABLE: Final = 1 << 25
"""A field that the source declares in a named type, and so a symbol. The builder sets this."""
SUPPLIED: Final = 1 << 26
"""A field whose value is given by the code that constructs its class, as an argument or in a literal."""
VARIANT: Final = 1 << 27
"""A field that is one of the values of an enum, or a constant that is numbered by its place."""
WRAPPED: Final = 1 << 28
"""Something, such as a decorator, may have changed which arguments it takes."""
INTRODUCED: Final = 1 << 29
"""A member that overrides nothing in a library's base, so that no use of it can outlive it."""
OVERRIDES: Final = 1 << 30
"""A member that says that it overrides or implements another."""
READ_ONLY: Final = 1 << 31
"""A field that only its own class can assign to, or a method that no subclass may override."""
# How far a member can be seen, if not from everywhere. The language's rules say what each of these takes in.
IN_CLASS: Final = 1 << 32
IN_HEIRS: Final = 1 << 33
IN_MODULE: Final = 1 << 34
IN_PARENT_MODULE: Final = 1 << 35
IN_PACKAGE: Final = 1 << 36
PER_CLASS: Final = 1 << 37
"""A member that is declared to belong to its class, and needs no instance."""
SEALED: Final = 1 << 38
"""A class whose direct subclasses are all known, so that a match can cover them."""
ANNOTATED: Final = 1 << 39
"""A function that has type annotations although they are optional, and so is probably checked."""
TRANSPARENT: Final = 1 << 40
"""A decorator, or a maker of one, after which a function takes the arguments that it did."""
ERASED: Final = 1 << 41
"""An import or an export that only the checker sees, so that it gives no value when the code runs."""
PROTOTYPE: Final = 1 << 49
"""It only announces what is defined elsewhere. `Layout.variants` leads from it to that definition."""
OFFERS: Final = 1 << 50
"""A file with a wire that hands a definition to a framework."""
PARTIAL: Final = 1 << 53
"""One of several declarations, in any files, that together make one class or one method."""

ONLY_A_TYPE: Final = NOT_A_VALUE | NOT_CALLABLE
ONLY_A_VALUE: Final = NOT_A_TYPE | NOT_CALLABLE
ONLY_CALLABLE: Final = NOT_A_TYPE | NOT_A_VALUE

Passing: TypeAlias = Literal[
    "position",  # by position or, where the language has keyword arguments, by name
    "position_only",
    "rest",  # takes the arguments by position that are left over
    "keyword",  # by name only
    "keywords",  # takes the arguments by name that are left over
]


class Parameter(msgspec.Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    name: str
    type: Expr = None
    """For a rest parameter, the type of each argument."""
    optional: bool = False
    passing: Passing = "position"


class Detail(msgspec.Struct, array_like=True, omit_defaults=True, gc=False):
    value: Expr = None
    parameters: tuple[Parameter, ...] = ()
    bases: tuple[Expr, ...] = ()
    """Instances of the types that it inherits from, in the order in which members are sought.

    For a method, those that it says it throws.
    """
    decorators: tuple[Expr, ...] = ()
    """Those for which it is flagged WRAPPED, without their arguments."""


class Definition(msgspec.Struct, array_like=True, gc=False):
    name: str
    kind: Kind
    parent: int
    flags: int
    detail: Detail
    owner: int = 0
    """The symbol that stands for it in answers: the first with its id, or the one around it.

    A field and a method of one name share an id, but each stands for itself.
    """

    @property
    def is_symbol(self) -> bool:
        return self.kind in SYMBOL_KINDS or bool(self.flags & ADDRESSABLE)
