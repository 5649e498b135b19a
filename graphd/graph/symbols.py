"""A file's declarations, decoded when they are first needed."""

import sys
from collections.abc import Iterator, Mapping
from itertools import count, repeat
from types import MappingProxyType
from typing import Any, Final

import msgspec

from graphd.facts.definitions import ADDRESSABLE, SYMBOL_KINDS, TYPE_ALIAS, Kind
from graphd.facts.language import LIBRARY_ROOT, Language
from graphd.facts.packed import Declarations, PackedFacts
from graphd.facts.resources import PLAIN

WILDCARDS: Final = "*"
"""The key of `Symbol.members` under which a scope has its wildcard imports."""

_UNSET: Any = None
_UNREAD = object()
_NO_MEMBERS: Any = MappingProxyType({})


class Symbol(msgspec.Struct, eq=False):
    """A definition in one version of a file's declarations."""

    name: str
    kind: Kind
    flags: int
    index: int
    file: "SourceFile"
    path: str
    parent: "Symbol | None" = None
    owner: "Symbol" = _UNSET
    """The symbol that stands for this definition in answers."""
    members: "Mapping[str, tuple[Symbol, ...]]" = _NO_MEMBERS
    """Its children by name. Wildcards and extensions are under keys that no name can be."""
    _id: str = ""

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id}>"

    @property
    def is_symbol(self) -> bool:
        return self.kind in SYMBOL_KINDS or bool(self.flags & ADDRESSABLE)

    @property
    def is_class(self) -> bool:
        return self.kind in _CLASS_KINDS and not self.flags & TYPE_ALIAS

    @property
    def parent_index(self) -> int:
        return 0 if self.parent is None else self.parent.index

    @property
    def dotted_name(self) -> str:
        return self.id if self.kind == "package" else self.id[len(self.path) + 2 :]

    @property
    def id(self) -> str:
        if not self._id:
            names = [outer.name for outer in (self, *self.ancestors()) if outer.kind not in ("anonymous", "file")]
            self._id = f"{self.path}::{'.'.join(reversed(names))}" if self.index else self.path
        return self._id

    def definitions(self) -> "list[Symbol]":
        """The overloads and redefinitions that share its id."""
        return self.file.twins.get(self.owner.index) or [self.owner]

    def members_flagged(self, flags: int) -> "list[Symbol]":
        """Its children that have any of the flags, in the order of their definitions."""
        found = [member for named in self.members.values() for member in named if member.flags & flags]
        return sorted(found, key=lambda member: member.index)

    def ancestors(self) -> "Iterator[Symbol]":
        symbol = self.parent
        while symbol is not None:
            yield symbol
            symbol = symbol.parent


_CLASS_KINDS = frozenset({"class", "interface", "type", "anonymous"})
_GROUPS = {"wildcard": WILDCARDS, "extension": "+"}
_FLAGS: dict[int, int] = {}


class SourceFile:
    """A source file, a manifest or a file that is no code. It lives as long as its declarations stand.

    Any other edit swaps `_facts` in place, so only the graph may read those: it records who did.
    """

    __slots__ = (
        "_alias_names",
        "_facts",
        "_notes",
        "_symbols",
        "exports",
        "is_library",
        "is_manifest",
        "is_resource",
        "is_test_code",
        "language",
        "may_hold_tests",
        "path",
        "twins",
    )

    def __init__(self, path: str, language: Language, facts: PackedFacts, is_manifest: bool = False) -> None:
        self.path = path
        self.language = language
        self._facts = facts
        self.is_manifest = is_manifest
        self.is_resource = language is PLAIN
        """It is no code, and has only the file's own symbol."""
        self.is_library = path.startswith(LIBRARY_ROOT)
        self.may_hold_tests = language.tests.runs_tests_from(path)
        self.is_test_code = language.tests.is_test_code(path)
        self.exports: frozenset[str] | None = None
        self._symbols: list[Symbol] | None = None
        self._alias_names: frozenset[str] | None = None
        self._notes: Any = _UNREAD
        self.twins: dict[int, list[Symbol]] = {}
        """The definitions that share an id, by the index of the first."""

    @property
    def symbols(self) -> list[Symbol]:
        """Every definition, the file's own first."""
        if self._symbols is None:
            self._symbols = self._decode()
        return self._symbols

    @property
    def notes(self) -> Any:
        if self._notes is _UNREAD:
            self._notes = _decode_notes(self._facts.declarations).notes if self._facts.declarations else None
        return self._notes

    @property
    def alias_names(self) -> frozenset[str]:
        if self._alias_names is None:
            self._alias_names = frozenset([symbol.name for symbol in self.symbols if symbol.kind == "alias"])
        return self._alias_names

    def named_symbols(self) -> list[Symbol]:
        """One definition for each id, or two where a field and a method share it."""
        return [symbol for symbol in self.symbols if symbol.owner is symbol]

    def named(self, name: str) -> list[Symbol]:
        """The definitions of symbols with this name, at any depth."""
        return [symbol for symbol in self.symbols if symbol.name == name and symbol.is_symbol]

    def release(self) -> None:
        """Undo the cycles among its symbols, which must not be used again. Full collections are slow, and so rare."""
        for symbol in self._symbols or ():
            symbol.owner, symbol.members = _UNSET, _NO_MEMBERS
        self._symbols, self.twins = None, {}

    def _decode(self) -> list[Symbol]:
        if self.is_manifest:
            return []
        found = _decode_declarations(self._facts.declarations)
        self._notes, self.exports = found.notes, None if found.exports is None else frozenset(found.exports)
        flags = map(_FLAGS.setdefault, found.flags, found.flags)  # so that equal ones are one object
        names = map(sys.intern, found.names)
        symbols = list(map(Symbol, names, found.kinds, flags, count(), repeat(self), repeat(self.path)))
        symbols[0].owner = symbols[0]
        for symbol, parent_index, owner_index in zip(symbols[1:], found.parents[1:], found.owners[1:], strict=True):
            owner = symbol.owner = symbols[owner_index]
            if owner is not symbol and symbol.is_symbol:
                self.twins.setdefault(owner_index, [owner]).append(symbol)
            parent = symbol.parent = symbols[parent_index]
            name = _GROUPS.get(symbol.kind, symbol.name)
            members: Any = parent.members
            if members is _NO_MEMBERS:
                parent.members = {name: (symbol,)}
            else:
                members[name] = (*members[name], symbol) if name in members else (symbol,)
        return symbols


class _Notes(msgspec.Struct, array_like=True):
    """The start of `Declarations`."""

    notes: Any


_decode_declarations = msgspec.msgpack.Decoder(Declarations).decode
_decode_notes = msgspec.msgpack.Decoder(_Notes).decode
