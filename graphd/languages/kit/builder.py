"""Collects one file's facts, and packs them."""

from collections.abc import Iterable
from typing import Any, Final

from graphd.facts.compression import compress
from graphd.facts.definitions import (
    ADDRESSABLE,
    EXPORT_ONLY,
    GENERIC,
    PROTOTYPE,
    RECEIVER,
    STRUCTURAL,
    Definition,
    Detail,
    Kind,
)
from graphd.facts.expressions import FILE, Expr
from graphd.facts.heads import ANY_NAME, has_marks, introduced
from graphd.facts.keys import (
    DECLARES,
    EXTENDS,
    GLOBALS,
    INTRODUCES,
    MARKS,
    PASSES_ON,
    QUOTES,
    RE_EXPORTS,
    REQUIRES,
    SEPARATOR,
    USES,
    Namespace,
    join_keys,
)
from graphd.facts.names import anchor, words
from graphd.facts.packed import PackedFacts, pack_definitions, pack_parts
from graphd.facts.words import words_of_spans
from graphd.languages.kit.outliner import Outliner
from graphd.languages.kit.regions import Regions
from graphd.languages.kit.uses import Uses

_TYPE_KINDS: Final = ("class", "interface", "type", "anonymous", "variable")
_NAMED_TYPES: Final = ("class", "interface", "type")
_STAND_INS: Final = ("variable", "type")
"""`Base = Model` and `type Base = Model` give a class another name, from which other files may inherit."""


class FactsBuilder:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.code = source
        """What `Syntax.without_comments` leaves of it. The file is indexed under no other words."""
        self.definitions = [Definition("", "file", FILE, 0, Detail())]
        self.uses = Uses()
        self.exports: list[str] | None = None
        """The only names that a wildcard import of this file brings, if the file says."""
        self.notes: Any = None
        """Plain data for the language's layout."""
        self.quoted: set[str] = set()
        """Names in strings through which a symbol may be reached. One ending in `_` may be a prefix."""
        self.regions: Regions | None = None
        """If the source was put together from a file of another format, the way back to that."""
        self.extended: set[str] = set()
        """The names of types that it gives members by other means than an extension."""
        self.outliner = Outliner(source)
        self.place_whole = self.outliner.place_whole
        self.place = self.outliner.place
        self.place_field = self.outliner.place_field

    def __getitem__(self, index: int) -> Definition:
        return self.definitions[index]

    def define(self, name: str, kind: Kind, parent: int, flags: int = 0, value: Expr = None) -> int:
        """Add a definition and return its index. A symbol must also be given its `place`."""
        self.definitions.append(Definition(name, kind, parent, flags, Detail(value)))
        return len(self.definitions) - 1

    def pack(
        self, syntax_errors: bool, implied_names: Iterable[str], strings: Iterable[tuple[int, int]]
    ) -> PackedFacts:
        self._flag_generics()
        self._flag_addressable_fields()
        holders = self._holders()
        self._assign_owners(holders)
        implied = frozenset(implied_names)
        spelled, text = words(self.code) | implied, self.source
        if (regions := self.regions) is not None:
            spelled, text = regions.names, regions.container
            strings = [*map(regions.span_in_file, strings), *regions.unread]
            syntax_errors |= regions.has_errors
            self.uses.relocate(regions.point_in_file)
            self.outliner.relocate(regions)
        uses = self.uses.by_name(holders, self.outliner.start_lines(self.definitions))
        if syntax_errors:  # Any word may be a use that was lost, and a query for it should name this file.
            uses.update({name: [] for name in sorted(spelled) if name not in uses})
        used = _indexable(uses, spelled)
        keys = [USES + name for name in used]
        for namespace, names in self._other_names(spelled).items():
            keys += [namespace + name for name in _indexable(sorted(names), spelled)]
        if has_marks(implied):
            keys += [INTRODUCES + name for name in sorted(self._introduced() & spelled)]
        declarations, details = pack_definitions(self.definitions, self.exports, self.notes)
        return PackedFacts(
            keys=join_keys(keys),
            declarations=declarations,
            details=details,
            outline=self.outliner.pack(self.definitions),
            uses=pack_parts([uses[name] for name in used]),
            text=compress(text),
            words=words_of_spans(self.code if regions is None else text, strings),
            syntax_errors=syntax_errors,
        )

    def _other_names(self, spelled: frozenset[str]) -> dict[Namespace, set[str]]:
        """The names that the file is indexed under, besides those that it uses."""
        definitions = self.definitions
        methods = (definition for definition in definitions if definition.kind == "method")
        stand_ins = {index for index, definition in enumerate(definitions) if definition.kind in _STAND_INS}
        symbols = [definition for definition in definitions[1:] if definition.is_symbol]
        return {
            DECLARES: {symbol.name for symbol in symbols},
            GLOBALS: {own.name for own in symbols if own.parent == FILE} if MARKS[GLOBALS] in spelled else set(),
            RE_EXPORTS: self.uses.imported_or_renamed() if MARKS[RE_EXPORTS] in spelled else set(),
            EXTENDS: {definition.name for definition in definitions if definition.kind == "extension"} | self.extended,
            REQUIRES: {method.name for method in methods if definitions[method.parent].flags & STRUCTURAL},
            PASSES_ON: self.uses.passed_on(stand_ins),
            QUOTES: self.quoted,
        }

    def _introduced(self) -> set[str]:
        symbols = (own for own in self.definitions[1:] if own.is_symbol or own.kind == "extension")
        names = [own.name for own in symbols if own.kind not in ("method", "field") or own.flags & RECEIVER]
        names += [own.name for own in self.definitions if own.kind == "alias" and own.flags & EXPORT_ONLY]
        return set(map(introduced, (*names, ANY_NAME)))

    def _flag_generics(self) -> None:
        for definition in self.definitions:
            if definition.kind == "type_parameter":
                self.definitions[definition.parent].flags |= GENERIC
            elif definition.kind in _TYPE_KINDS and definition.detail.value is not None:
                definition.flags |= GENERIC

    def _flag_addressable_fields(self) -> None:
        """The fields of named types, and the fields of those in turn. An object's properties are no symbols."""
        for index in sorted(self.outliner.placed_fields()):
            field = self.definitions[index]
            parent = self.definitions[field.parent]
            if parent.kind == "anonymous":  # the object type that a field or a type alias is declared with
                parent = self.definitions[parent.parent] if parent.flags & STRUCTURAL else parent
            if parent.kind in _NAMED_TYPES or parent.flags & ADDRESSABLE:
                field.flags |= ADDRESSABLE

    def _holders(self) -> list[int]:
        """For each definition, the one that holds its code. What a field's declaration uses belongs to its class."""
        holders: list[int] = []
        for index, definition in enumerate(self.definitions):
            holders.append(holders[definition.parent] if definition.flags & ADDRESSABLE else index)
        return holders

    def _assign_owners(self, holders: list[int]) -> None:
        dotted_names = [""]
        first_named: dict[str, int] = {}
        first_fields: dict[str, int] = {}
        prototypes = []
        for index, definition in enumerate(self.definitions[1:], 1):
            prefix = dotted_names[definition.parent]
            dotted = prefix if definition.kind == "anonymous" else f"{prefix}.{definition.name}"
            dotted_names.append(dotted)
            if definition.flags & PROTOTYPE:
                prototypes.append(index)
            elif definition.is_symbol:
                definition.owner = (first_fields if definition.kind == "field" else first_named).setdefault(
                    dotted, index
                )
        for index in prototypes:  # they come first in the file, but the definition stands for the symbol
            self.definitions[index].owner = first_named.setdefault(dotted_names[index], index)
        for definition, dotted in zip(self.definitions, dotted_names, strict=True):
            if not definition.is_symbol:
                around = self.definitions[holders[definition.parent]].owner
                definition.owner = first_named.get(dotted, around) if definition.kind == "extension" else around


def _indexable(names: Iterable[str], spelled: frozenset[str]) -> list[str]:
    """A lagging file is matched to queries by its words, so it may be indexed only under names that it spells."""
    return [name for name in names if name in spelled or (anchor(name) in spelled and SEPARATOR not in name)]
