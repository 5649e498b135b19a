"""The words of C and C++, and those that the extractor and the resolver agree on."""

from typing import Final, TypedDict

from graphd.facts.expressions import CALLABLES, TYPES, VALUES, Expr, InstanceOf, Name, builtin
from graphd.facts.heads import Heads, after, ahead
from graphd.facts.names import words

SOURCES: Final = (".c", ".cc", ".cpp", ".cxx", ".c++")
HEADERS: Final = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp", ".tcc")

# Flags that only this language gives a definition.
MACRO: Final = 1 << 56
VIRTUAL: Final = 1 << 57
LEAKS: Final = 1 << 58
"""It is also a name of the scope around its own, as a plain enum's constants are."""
CONDITIONAL: Final = 1 << 59
"""It stands in an arm of an `#if`."""
UNSPECIFIED: Final = 1 << 60
"""A function written with `()`, which in C says nothing of its parameters."""
EXPORTED: Final = 1 << 61
"""It is marked for a shared library's users."""

# A name's space, by where it stands.
CALLED: Final = CALLABLES
PASSED: Final = VALUES | TYPES
"""It is a whole argument. If a macro takes it, it may be anything, such as a field's name."""

# The ways of a `Lookup`.
QUALIFIED: Final = "::"
"""The name in the class or the namespace `base`. With no base, in the global namespace."""
QUALIFIER: Final = "qualifier"
"""The class that `base` names ahead of a `::`, if it is no namespace."""
EXPANDED: Final = "expanded"
"""`base` is a name in a macro or in unread code, so it need not be visible where it stands."""
DEFINITION: Final = "definition"
"""The definition of the prototype `base`."""
INSIDE: Final = "inside"
"""What `->`, `*`, `[]` or a loop, as the name says, gets out of `base`."""
OPERATOR: Final = "operator"
"""The overloaded operator of this name, for the tuple of operands `base`."""
STORED: Final = "stored"
"""`base` is a pair: a field, and the value that is stored in it."""
HELD: Final = "held"
"""The field `base`, and the functions that are stored in it anywhere."""

AN_ENUM: Final = "enum"
"""It is among the announced names if a class announces a plain enum, whose constants are its names too."""
LOOP: Final = "for"
POINTER: Final = "$pointer"
INT, FLOAT, CHAR, BOOL, VOID = (builtin(f"${name}") for name in ("int", "float", "char", "bool", "void"))

PRIMITIVES: Final = words(b"void char short int long float double signed unsigned bool _Bool _Complex auto __int64")
SPECIFIERS: Final = words(
    b"static extern inline const volatile register restrict typedef virtual explicit friend mutable constexpr "
    b"consteval constinit thread_local _Thread_local _Noreturn _Atomic __inline __inline__ __forceinline __restrict "
    b"__restrict__ __extension__ __thread typename noexcept override final"
)
TAGS: Final = words(b"struct union enum class")
STATEMENTS: Final = words(
    b"if else for while do switch case default return goto break continue sizeof new delete throw try catch this true "
    b"false nullptr NULL defined __VA_ARGS__ __VA_OPT__ alignof _Alignof typeof __typeof__ decltype typeid "
    b"static_assert _Static_assert static_cast dynamic_cast const_cast reinterpret_cast co_await co_return co_yield "
    b"operator requires concept and or not asm __asm__"
)
OPENERS: Final = words(b"namespace template using public private protected")
KEYWORDS: Final = PRIMITIVES | SPECIFIERS | TAGS | STATEMENTS | OPENERS

FIXTURE_METHODS: Final = ("SetUp", "TearDown", "SetUpTestSuite", "TearDownTestSuite")

_TYPES_AND_MAIN: Final = Heads(
    *after(b"class struct union enum", rb'(?:::|[\w\s$()\[\]"/*\x80-\xff]){0,200}+'),  # macros may come first
    *after(b"using"),
    rb"(main)\s*+[()/]",
)
_TYPEDEFS: Final = Heads(*after(b"typedef", rb"[^;{]{0,600}+"), rb"\}" + ahead(rb"[^;{}]{0,200}+"))


class Notes(TypedDict):
    """What a file tells those that include it. Namespaces are dotted paths."""

    includes: list[str]
    """Each starts with its opening `"` or `<`."""
    directives: list[tuple[str, str]]
    """For each `using namespace`, where it stands and what it names."""
    namespace_aliases: dict[str, str]
    has_aliases: bool
    """Whether it has a `using` of one name outside classes."""
    announced: list[str]
    """The classes that it declares without their members."""
    unread: list[str]
    """The names among its declarations that a macro takes, or that could not be parsed. Any may be defined there."""
    framework: str
    """Of its tests."""


def pointer_to(value: Expr) -> Expr:
    return builtin(POINTER, value)


def is_built_in(value: Expr) -> bool:
    """Whether it is plainly a number or a pointer."""
    return type(value) is InstanceOf and type(value.type) is Name and value.type.name.startswith("$")


def implied_names(source: bytes) -> list[str]:
    names = ["operator", *_TYPES_AND_MAIN.marks(source), *(_TYPEDEFS.marks(source) if b"typedef" in source else ())]
    return [*names, *FIXTURE_METHODS] if b"TEST_" in source else names
