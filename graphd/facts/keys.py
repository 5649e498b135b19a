"""The keys under which files are indexed, so that a query opens only the files that can matter to it."""

from collections.abc import Iterable
from typing import Final, NamedTuple, NewType

Namespace = NewType("Namespace", str)
"""What a file does with a name. It is one letter, because the index holds a key for every name of every file."""

USES: Final = Namespace("u")
DECLARES: Final = Namespace("d")
"""The file defines a symbol of this name, at any depth."""
INTRODUCES: Final = Namespace("i")
"""It is no plain member, and the language's `Heads` find it. `heads.introduced` gives the name."""
EXTENDS: Final = Namespace("x")
"""The file adds members to a type of this name, from outside the type's own definition."""
PASSES_ON: Final = Namespace("p")
"""The file inherits from the name, or gives it another name through which other code may inherit from it."""
REQUIRES: Final = Namespace("r")
"""A structural type in the file has a method of this name."""
QUOTES: Final = Namespace("q")
"""The name stands in a string, through which reflection or a setting may reach it."""
FILE_NAME: Final = Namespace("m")
"""The file itself has this name. Manifests are found so."""
WIRES: Final = Namespace("w")
"""The file has a wire of one kind. `wires.key_name` gives the name."""
GLOBALS: Final = Namespace("g")
"""The file defines the name at its top level, where others may see it without an import."""
RE_EXPORTS: Final = Namespace("e")
"""The file imports the name or gives it another, and may export what it imports."""

MARKS: Final = {GLOBALS: "__may_be_global", RE_EXPORTS: "__may_re_export"}
"""Only a file with the mark among its implied names has such keys. So to spell the name is not to be in scope."""

COMPUTED_IMPORT: Final = "__computed_import"
"""Indexes an import of a computed name or a glob. Its use is a `Lookup` whose name is for `Layout.may_load`."""

IMPLIED: Final = "__implied_call"
"""The word by which a file is found that may run a method without naming it. See `implied_name`."""

SEPARATOR: Final = "\0"
"""Between the keys of one file. A name may hold any other character, as a test's title does."""


class Key(NamedTuple):
    namespace: Namespace
    name: str

    @classmethod
    def parse(cls, stored: str) -> "Key":
        """A key is stored as one string, the namespace and then the name."""
        return cls(Namespace(stored[0]), stored[1:])


def implied_name(operation: str) -> str:
    """The name under which an operation's uses are indexed. IMPLIED is its longest word, and so its `anchor`."""
    return f"{IMPLIED} {operation}"


def join_keys(stored: Iterable[str]) -> str:
    return SEPARATOR.join(stored)


def split_keys(joined: str) -> list[str]:
    return joined.split(SEPARATOR) if joined else []


def names_in(namespace: Namespace, stored: Iterable[str]) -> list[str]:
    return [key[1:] for key in stored if key[0] == namespace]
