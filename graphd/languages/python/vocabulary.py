"""Names that the extractor and the resolver agree on."""

from typing import Final

CONSTRUCTORS: Final = ("__init__", "__new__", "__post_init__")

# Marks are made-up members, which say something of their class or module and are inherited like any other.
DATACLASS: Final = "<dataclass>"
"""Its constructor is generated from its fields. Those of an heir count only if that has the mark too."""
STRUCT: Final = "<struct>"
"""It and each of its heirs get a constructor from their fields."""
BY_NAME: Final = "<by name>"
"""Like a struct, but the constructor takes only keywords."""
TYPED_DICT: Final = "<typed dict>"
"""Like `BY_NAME`, and its fields are keys."""
MODEL: Final = "<model>"
"""Its constructor takes its fields by name, and it is not known which of them it needs."""
RECORD_STYLES: Final = (DATACLASS, STRUCT, BY_NAME, TYPED_DICT, MODEL)
ABC_META: Final = "<abc>"
ORDERED: Final = "<ordered>"
"""It has each of the four comparisons of order by way of the one that it defines."""
ANSWERS: Final = "<answers>"
"""It may have any member. Followed by a name, its `__getattr__` answers for that one."""

# The ways of a `Lookup`.
KEYWORD: Final = "="
"""The field that a keyword sets when the base is called."""
KEY: Final = "[]"
"""The field of a `TypedDict`."""
ENTRY_KEY: Final = "{}"
"""The same in a display, which has to be a `TypedDict` only if nothing else is expected that it could be."""
CALLED: Final = "()"
"""What a call runs without naming it. It leads only to values, so it makes no edge."""
DECORATED: Final = "@"
"""The base, if it is a function that a decorator has turned into an object with further ways to run it."""
REGISTERED: Final = "model"
"""The only model of this name, as a library finds one that a string names."""
FIXTURE_NAME: Final = "fixture"
"""A pytest fixture. The base is the class around the request, or the fixture that asks for the one it overrides."""

# Operations that run a special method.
ARITHMETIC: Final = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "|": "or",
    "&": "and",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
}
"""Each binary operator, with the stem of its methods' names."""
BUILT_IN_OPERATIONS: Final = {
    **{name: f"{name}()" for name in ("abs", "aiter", "anext", "bool", "bytes", "complex", "dir", "float", "format")},
    **{name: f"{name}()" for name in ("hash", "int", "iter", "len", "next", "repr", "reversed", "round", "str")},
    **dict.fromkeys(("all", "any", "enumerate", "frozenset", "list", "set", "sorted", "sum", "tuple"), "for"),
    "ascii": "repr()",
    "print": "str()",
    "zip": "for",
}
"""What a built-in function does with its first argument, or with each in the case of the last two."""


def is_named_like_a_class(name: str) -> bool:
    return name[:1].isupper() and not name.isupper()


def may_construct(callee: str) -> bool:
    """Whether the keywords of a call of this name are recorded as uses of fields."""
    return callee.lstrip("_")[:1].isupper()
