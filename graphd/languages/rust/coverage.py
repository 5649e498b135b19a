"""Where patterns that must be exhaustive rely on an enum's having no further variant.

Patterns are rows of a matrix, which is split by one position at a time, as rustc does. What is not understood is taken
to match anything, which can hide a gap but never makes one.
"""

from typing import Final, NamedTuple, TypeAlias

from tree_sitter import Node

from graphd.languages.kit import child, covering, has_token, parts
from graphd.languages.rust.paths import last_name, name_of, record_path, resolve_path
from graphd.languages.rust.patterns import TRANSPARENT, field_patterns, positions
from graphd.languages.rust.state import TERMS, Context, Scope
from graphd.languages.rust.values import is_type_member

_Position: TypeAlias = tuple[str, ...]
"""The constructors and fields on the way from the matched value to a part of it."""
_Row: TypeAlias = dict[_Position, list["_Case"]]
"""The alternatives at each position that not every value matches."""

_TUPLE: Final = "()"
_PAIRS: Final = (("Some", "None"), ("Ok", "Err"), ("true", "false"))
_BUILT_IN: Final = {_TUPLE: (_TUPLE,)} | {name: pair for pair in _PAIRS for name in pair}
_LITERALS: Final = frozenset({"char_literal", "integer_literal", "negative_literal", "string_literal"})
_MAX_DEPTH: Final = 8
_MAX_SPLITS: Final = 500


class _Case(NamedTuple):
    constructor: str
    inside: _Row


def record_coverage(context: Context, patterns: list[Node], scope: Scope) -> None:
    """`patterns` are those with no guard."""
    matrix, rows = _Matrix(context), []
    for pattern in reversed(patterns):  # One that matches anything most often comes last.
        if not (row := matrix.row(pattern, ())):
            return
        rows.append(row)
    if not any(any(paths.values()) for paths in matrix.constructors.values()):
        return
    for position in sorted(matrix.gaps(rows) or ()):
        variants = matrix.constructors[position]
        paths = [path for path in variants.values() if path is not None]
        if not paths or matrix.splits_left < 0:
            continue
        first = min(paths, key=lambda path: path.start_byte)
        with context.facts.uses.muted():
            target = resolve_path(context, first, scope, TERMS)
        if len(variants) > 1 or is_type_member(target):  # A lone name is a struct's.
            record_path(context, first, target, scope, covering(tuple(sorted(variants))))


class _Matrix:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.constructors: dict[_Position, dict[str, Node | None]] = {}
        """Those that any pattern has at a position, each with a path that spells it."""
        self.splits_left = _MAX_SPLITS

    def row(self, pattern: Node | None, position: _Position) -> _Row:
        cases: list[_Case] = []
        waiting = [pattern]
        for node in waiting:
            if node is None or len(position) > 2 * _MAX_DEPTH:
                return {}
            kind = node.type
            if kind == "or_pattern" and node.children[-1].is_named:  # `_` is not named
                waiting += parts(node) if node.children[0].type != "_" else [None]
            elif kind in TRANSPARENT or (kind == "tuple_pattern" and not has_token(node, ",")):
                waiting.append(node.children[-2 if kind == "tuple_pattern" else -1])
            elif kind not in _LITERALS:  # Literals are too many to cover a type.
                if (case := self._case(node, position)) is None:
                    return {}
                cases.append(case)
        return {position: cases}

    def _case(self, node: Node, position: _Position) -> _Case | None:
        context, kind = self._context, node.type
        path = child(node, "type") or node
        if kind in ("tuple_pattern", "boolean_literal"):
            name = _TUPLE if kind == "tuple_pattern" else context.text(node)
        elif not (name := last_name(context, path))[:1].isupper():
            return None
        known = self.constructors.setdefault(position, {})
        known.update(dict.fromkeys(_BUILT_IN[name]) if name in _BUILT_IN and path.child_count < 2 else {name: path})
        if kind == "tuple_pattern":
            known[name] = None
        inside: _Row = {}
        if kind == "struct_pattern":
            for label, pattern in field_patterns(node):
                inside |= self.row(pattern, (*position, name, name_of(context, label)))
        elif kind in ("tuple_pattern", "tuple_struct_pattern"):
            for pattern, index in positions(node):
                inside |= {} if index is None else self.row(pattern, (*position, name, str(index)))
        return _Case(name, inside)

    def gaps(self, rows: list[_Row]) -> set[_Position] | None:
        """The positions at which another constructor would match no row. None if even the known ones may not."""
        if not rows:
            return None
        if not all(rows):
            return set()
        self.splits_left -= 1
        if self.splits_left < 0:
            return None
        position = min(rows[0])
        for_any = [row for row in rows if position not in row]
        by_constructor = {name: list(for_any) for name in self.constructors.get(position, ())}
        for row in rows:
            rest = {other: cases for other, cases in row.items() if other != position}
            for case in row.get(position, ()):
                by_constructor[case.constructor].append(rest | case.inside)
        if not by_constructor:
            return self.gaps(for_any)
        found = set() if _TUPLE in by_constructor or self.gaps(for_any) is not None else {position}
        for branch in by_constructor.values():
            if (inner := self.gaps(branch)) is None:
                return None
            found |= inner
        return found
