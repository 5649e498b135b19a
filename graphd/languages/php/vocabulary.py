"""What the extractor, the library and the semantics agree to call things."""

from typing import Final

from graphd.facts.expressions import TYPES, Expr, Import, InstanceOf, Member, builtin
from graphd.facts.heads import NAME, Heads, after, ahead
from graphd.facts.keys import IMPLIED

# A specifier is a namespace, perhaps after one of these marks.
TENTATIVE: Final = "?"
"""A name that it lacks is sought in the global namespace, and so is not taken for a library's."""
INCLUDED: Final = "./"
"""The rest is a path from the folder of the file that includes it."""
IN_PROJECT: Final = "/"
"""The rest is a path from the nearest composer.json."""

CONSTRUCTOR_NAME: Final = "__construct"
ARRAY: Final = "__Array"

# Members that no source spells, and that only mark their class.
TRAIT: Final = "#trait"
CALLS_COMPUTED_NAMES: Final = "#computed"

# The ways of a `Lookup`.
EACH: Final = "each"
"""What `foreach` takes from the base."""
ITEM: Final = "item"
"""`base[name]`. The name is empty unless the key is a literal."""

_HEADS: Final = Heads(
    *after(rb"class(?<!\wclass) interface(?<!\winterface) trait enum function const", rb"&?\s{0,80}+" + NAME),
    *after(b"define", rb"\([^,]{0,400}+"),
    b"," + ahead(rb"[\w\x80-\xff]{1,1000}+(?=\s{0,80}+=[^=>])"),  # a further constant in a list
    ignores_case=True,
)


def implied_names(source: bytes) -> list[str]:
    return [*_HEADS.marks(source), IMPLIED]


def declared_as(qualified: str, space: int = TYPES) -> Member:
    namespace, _, name = qualified.rpartition("\\")
    return Member(Import(namespace), name, space)


def array_of(item: Expr) -> InstanceOf:
    return builtin(ARRAY, item)
