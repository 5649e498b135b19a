"""Collects one file's definitions and uses, and packs them."""

import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Final
from zlib import compress, crc32

from tree_sitter import Node

from graphd.facts.definitions import (
    DECLARES,
    END_LINE,
    EXTENDS,
    GENERIC,
    OUTLINE_WIDTH,
    PASSES_ON,
    QUOTES,
    REQUIRES,
    SIGNATURE_HASH,
    SITE,
    START_LINE,
    STRUCTURAL,
    SYMBOL_KINDS,
    TEXT_HASH,
    USES,
    Definition,
    Detail,
    Kind,
    Use,
    UseKind,
)
from graphd.facts.expressions import FILE, Expr
from graphd.facts.names import anchor, words
from graphd.facts.packed import PackedFacts, pack, pack_definitions, pack_parts

MAX_EXPRESSION_BYTES: Final = 3000
"""A local stands for its whole history, which can double with each assignment. Past this it is unknown."""

_pack_site = SITE.pack
_TYPE_KINDS: Final = ("class", "interface", "type", "anonymous", "variable")
_STAND_INS: Final = ("variable", "type")
_BLANK_LINES = re.compile(rb"\n\s*\n")
_LEADING_BLANK_LINES = re.compile(rb"\A\s*\n")
_COMMENT_LINE = re.compile(rb"[ \t]*(?:#(?![\w\[!])|//(?!go:))")
_NO_ROW: Final = (0,) * OUTLINE_WIDTH


def bounded(expression: Expr) -> Expr:
    """The expression, or unknown if it has grown too large. Apply it to whatever a local is bound to."""
    return None if expression is None or len(pack(expression)) > MAX_EXPRESSION_BYTES else expression


class FactsBuilder:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.definitions = [Definition("", "file", FILE, 0, Detail())]
        self.exports: list[str] | None = None
        """The only names that a wildcard import of this file brings, if the file says."""
        self.notes: Any = None
        """Plain data for the language's layout."""
        self.quoted: set[str] = set()
        """Names in strings through which a symbol may be reached. One ending in `_` may be a prefix."""
        last_line = source.count(b"\n") + (not source.endswith(b"\n"))
        self._outline = [1, last_line, 1, 0, 0]
        self._passed_on: set[str] = set()
        self._extents = {FILE: (0, len(source))}
        self._uses: dict[tuple[str, Expr, UseKind, str], list[tuple[int, int, int]]] = {}

    def define(self, name: str, kind: Kind, parent: int, flags: int = 0, value: Expr = None) -> int:
        """Add a definition and return its index. A symbol must also be given its `place`."""
        self.definitions.append(Definition(name, kind, parent, flags, Detail(value)))
        self._outline += _NO_ROW
        return len(self.definitions) - 1

    def place(self, index: int, whole: Node, name: Node, signature: bytes = b"", first: Node | None = None) -> None:
        """Say where a symbol stands. `first` is where its text starts, if ahead of `whole`."""
        first = first or whole
        self._extents[index] = (first.start_byte, whole.end_byte)
        end_row, end_column = whole.end_point
        lines = (first.start_point[0] + 1, end_row + (end_column > 0), name.start_point[0] + 1)
        plain_signature = b"".join(signature.split()).replace(b",)", b")")
        self._outline[index * OUTLINE_WIDTH : (index + 1) * OUTLINE_WIDTH] = (*lines, 0, crc32(plain_signature))

    def use(
        self, name: str, target: Expr, kind: UseKind, source: int, node: Node, arguments: int = -1, alias: str = ""
    ) -> None:
        """Record that the definition `source` uses `target` by `name`, which stands at `node`.

        `name` must be the target's own name, or an `alias` that some use gives it: users are found by name.
        """
        site = (source, node.start_point[0] + 1, arguments)
        self._uses.setdefault((name, target, kind, alias), []).append(site)
        if alias or kind == "inherits" or (kind == "references" and self.definitions[source].kind in _STAND_INS):
            self._passed_on.add(name)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Record no uses, while a node is visited a second time for its value."""
        uses, self._uses = self._uses, {}
        try:
            yield
        finally:
            self._uses = uses

    def retract(self, name: str, target: Expr, source: int) -> None:
        """Forget a definition's uses of a name that has turned out to be a local."""
        kinds: tuple[UseKind, ...] = ("calls", "references")
        for key in [(name, target, kind, "") for kind in kinds]:
            if kept := [site for site in self._uses.pop(key, []) if site[0] != source]:
                self._uses[key] = kept

    def pack(self, syntax_errors: bool, implied_names: Iterable[str] = ()) -> PackedFacts:
        self._flag_generics()
        self._assign_owners()
        self._hash_own_texts()
        spelled = words(self.source).union(implied_names)

        # A lagging file is matched to queries by its words, so it may be indexed under no other name.
        def indexable(names: Iterable[str]) -> list[str]:
            return [name for name in names if name in spelled or (" " not in name and anchor(name) in spelled)]

        starts = [self._outline[each.owner * OUTLINE_WIDTH + START_LINE] for each in self.definitions]
        by_name: dict[str, list[Use]] = {}
        for (name, target, kind, alias), sites in self._uses.items():
            if len(sites) == 1:  # most are, and a comprehension would cost more than the packing
                source, line, count = sites[0]
                packed = _pack_site(source, line - starts[source], count)
            else:
                packed = b"".join([_pack_site(source, line - starts[source], count) for source, line, count in sites])
            by_name.setdefault(name, []).append(Use(target, kind, packed, alias))
        if syntax_errors:  # Any word may be a use that was lost, and a query for it should name this file.
            by_name.update({name: [] for name in sorted(spelled) if name not in by_name})
        used = indexable(by_name)
        declared = {each.name for each in self.definitions[1:] if each.kind in SYMBOL_KINDS}
        extended = {each.name for each in self.definitions if each.kind == "extension"}
        methods = (each for each in self.definitions if each.kind == "method")
        required = {each.name for each in methods if self.definitions[each.parent].flags & STRUCTURAL}
        keys = [USES + name for name in used]
        for letter, names in (
            (DECLARES, declared),
            (EXTENDS, extended),
            (REQUIRES, required),
            (PASSES_ON, self._passed_on),
            (QUOTES, self.quoted),
        ):
            keys += [letter + name for name in indexable(sorted(names))]
        declarations, details = pack_definitions(self.definitions, self.exports, self.notes)
        return PackedFacts(
            keys=" ".join(keys),
            declarations=declarations,
            details=details,
            outline=array("I", self._outline).tobytes(),
            uses=pack_parts([by_name[name] for name in used]),
            text=compress(self.source, 1),
            syntax_errors=syntax_errors,
        )

    def _flag_generics(self) -> None:
        for definition in self.definitions:
            if definition.kind == "type_parameter":
                self.definitions[definition.parent].flags |= GENERIC
            elif definition.kind in _TYPE_KINDS and definition.detail.value is not None:
                definition.flags |= GENERIC

    def _assign_owners(self) -> None:
        dotted_names = [""]
        first_named: dict[str, int] = {}
        for index, definition in enumerate(self.definitions[1:], 1):
            prefix = dotted_names[definition.parent]
            dotted = prefix if definition.kind == "anonymous" else f"{prefix}.{definition.name}"
            dotted_names.append(dotted)
            if definition.kind in SYMBOL_KINDS:
                definition.owner = first_named.setdefault(dotted, index)
        for definition, dotted in zip(self.definitions, dotted_names, strict=True):
            if definition.kind not in SYMBOL_KINDS:
                around = self.definitions[definition.parent].owner
                definition.owner = first_named.get(dotted, around) if definition.kind == "extension" else around

    def _hash_own_texts(self) -> None:
        """A symbol's own text leaves out the symbols inside it, with their comments and the blank space around."""
        inner: dict[int, list[tuple[int, int]]] = {}
        around = [FILE]
        for index, (start, end) in sorted(self._extents.items(), key=lambda item: (item[1][0], -item[1][1], item[0])):
            if index == FILE:
                continue
            while around[-1] != FILE and self._extents[around[-1]][1] < end:
                around.pop()
            # Symbols that share one statement, as in `a, b = pair()`, are not inside one another.
            if around[-1] == FILE or self._extents[around[-1]] != (start, end):
                inner.setdefault(around[-1], []).append((start, end))
                around.append(index)
        outline = self._outline
        for index, (start, end) in sorted(self._extents.items()):
            definition = self.definitions[index]
            text = self._text_between(start, end, inner.get(index, ()))
            if definition.kind in ("file", "class", "interface"):
                text = _BLANK_LINES.sub(b"\n", text)
            row, owner_row = index * OUTLINE_WIDTH, definition.owner * OUTLINE_WIDTH
            # Hashes are added up, so that the order of the definitions that share an id does not matter.
            outline[owner_row + TEXT_HASH] = (outline[owner_row + TEXT_HASH] + crc32(text)) % 2**32
            if row != owner_row:
                signatures = outline[owner_row + SIGNATURE_HASH] + outline[row + SIGNATURE_HASH]
                outline[owner_row + SIGNATURE_HASH] = signatures % 2**32
                outline[owner_row + END_LINE] = max(outline[owner_row + END_LINE], outline[row + END_LINE])

    def _text_between(self, start: int, end: int, holes: Iterable[tuple[int, int]]) -> bytes:
        pieces = []
        for hole_start, hole_end in (*holes, (end, end)):
            piece = self.source[start:hole_start]
            if piece := (piece if hole_start == hole_end else _without_last_comment(piece)).rstrip():
                pieces.append(_LEADING_BLANK_LINES.sub(b"", piece) if piece[0] <= ord(" ") else piece)
            start = hole_end + self.source.startswith((b",", b";"), hole_end)  # a separator goes with its symbol
        return b"\n".join(pieces)


def _without_last_comment(text: bytes) -> bytes:
    """The text ahead of a symbol, less the comment right above it, which comes, goes and moves with the symbol."""
    end = text.rfind(b"\n")
    rest = text[end + 1 :]
    while end > 0:
        start = text.rfind(b"\n", 0, end) + 1
        if not _COMMENT_LINE.match(text, start, end):
            opening = text.rfind(b"/*", 0, end) if text.endswith(b"*/", start, end) else -1
            start = text.rfind(b"\n", 0, max(opening, 0)) + 1
            if opening < 0 or text[start:opening].strip():
                break
        end = start - 1
    return text[: end + 1] + rest
