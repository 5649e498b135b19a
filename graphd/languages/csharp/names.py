"""The names that the extractor and the resolver agree on, and that no source spells."""

import re
from collections.abc import Iterable
from typing import Final

from graphd.facts.expressions import NOTHING
from graphd.facts.heads import Heads, after, marks_of
from graphd.facts.keys import IMPLIED
from graphd.facts.names import words

NAMESPACE: Final = "#"
"""Ahead of a namespace, in the name of the wildcard that opens it. What the file defines after that lies in it."""
STATIC_USING: Final = "+"
"""The name of the wildcard of a `using static`. That of any other `using` is the namespace that it takes in."""
GLOBAL: Final = "global"
"""The files that have a `global using` are indexed as users of this name."""
ROOT: Final = "::"
"""What `global::` stands for."""
TARGET_TYPED: Final = "__target_typed_new"
"""Indexes each `new()` whose class only another declaration names."""

CALL_MEMBER: Final = "()"
INDEXER: Final = "this[]"
CONVERSION: Final = "operator implicit"
AWAITED: Final = "__awaited"
AS_A_BASE: Final = NOTHING
"""What is expected of a constructor that runs for another one. Of any other, the record of what is initialised."""

# The ways of a `Lookup`.
MADE: Final = "made"
ATTRIBUTE: Final = "attribute"
IMPLEMENTED: Final = "implemented"
ELEMENT: Final = "element"
OPERATED: Final = "operated"
PART: Final = "part"
"""Of a value that is taken apart. The name is the position."""
MAX_ARITY: Final = 17

_HEADS: Final = Heads(*after(b"class struct interface enum record"), *after(b"delegate", rb"[^;{]{0,1000}+"))
_EXTENDS: Final = re.compile(
    rb"(?:[(\]\n]|\*/)[ \t]*+(?:(?:ref|in|scoped|readonly)\s++){0,3}this\b\s*+[^.,)\[;]|extension\s*+[(</]"
)
_TARGET_TYPED: Final = re.compile(rb"\bnew\b(?! +\w)|\bbase\b(?!\.)")


def generic_way(arity: int) -> str:
    """`Cart` and `Cart<T>` are two types, so a generic one is sought by its number of type parameters too."""
    return f"<{arity}>"


def implied_names(source: bytes, attributes: Iterable[str] | None = None) -> list[str]:
    """`[Route]` means the class `RouteAttribute`. Until a file is parsed, any of its words may stand so."""
    classes = [f"{word}Attribute" for word in (words(source) if attributes is None else attributes)]
    may_extend = b"static" in source and _EXTENDS.search(source)
    marks = marks_of(source) if may_extend else _HEADS.marks(source)
    return [*marks, IMPLIED, *([TARGET_TYPED] if _TARGET_TYPED.search(source) else []), *classes]
