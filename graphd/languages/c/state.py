"""What the extractor remembers while it reads a file."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeAlias, cast

from tree_sitter import Node

from graphd.facts.expressions import FILE, Expr
from graphd.languages import kit
from graphd.languages.c.preprocessor import Preprocessed
from graphd.languages.c.vocabulary import CONDITIONAL, Notes


class Frame(NamedTuple):
    home: int = FILE
    """The class or the namespace from which names are sought. The extractor itself resolves those of functions."""
    this: Expr = None
    flags: int = 0
    """For all that is defined here."""
    in_function: bool = False
    template: Node | None = None
    """The `template <...>` around the declaration that is being read."""


class _Span(NamedTuple):
    start_byte: int
    end_byte: int
    start_point: tuple[int, int]
    end_point: tuple[int, int]


@dataclass
class FileState:
    file: Preprocessed
    is_cpp: bool
    notes: Notes = field(
        default_factory=lambda: Notes(
            includes=[], directives=[], namespace_aliases={}, has_aliases=False, announced=[], unread=[], framework=""
        )
    )
    announced: set[str] = field(default_factory=set)
    unread: set[str] = field(default_factory=set)
    named_tests: set[int] = field(default_factory=set)
    """Where the arguments start that only give a test its name."""
    scopes: dict[tuple[int, str, str], int] = field(default_factory=dict)
    """The namespaces and extensions, by parent, kind and name. Each is defined once, however often it is opened."""
    classes: dict[int, Expr] = field(default_factory=dict)
    """By the id of its node, each class that has been read."""

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.file.code.split(b"\n")), initial=0))

    def span(self, start: int, end: int) -> Node:
        """Stands in for a node where the grammar has seen nothing. It has a place, and no children."""
        return cast(Node, _Span(start, end, self._point(start), self._point(end)))

    @cached_property
    def last_include(self) -> int:
        return max((own.start for own in self.file.directives if own.word == b"include"), default=0)

    def _point(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]

    def flags_at(self, offset: int) -> int:
        blocks = self.file.conditional
        before = bisect_right(blocks, (offset, 0))
        return CONDITIONAL if before and offset < blocks[before - 1][1] else 0

    def first_of(self, node: Node, scope: "Scope") -> Node:
        """Where a declaration starts, with its `template` and the macros ahead of it."""
        first = scope.frame.template or node
        start = self.file.starts.get(first.start_byte)
        return first if start is None else self.span(start, start)


Context: TypeAlias = kit.Context[FileState]
Scope: TypeAlias = kit.Scope[Expr, Frame]


def path_of(context: Context, index: int) -> str:
    """The dotted path of the namespace that a definition is in, or is."""
    names = []
    while index:
        definition = context.facts[index]
        names += [definition.name] if definition.kind == "namespace" else []
        index = definition.parent
    return ".".join(reversed(names))


def open_scope(context: Context, name: str, parent: int, extended: Expr = None) -> int:
    """A namespace or, given the class that it is for, an extension."""
    key = parent, "namespace" if extended is None else "extension", name
    if key not in context.state.scopes:
        context.state.scopes[key] = context.facts.define(
            name, "namespace" if extended is None else "extension", parent, value=extended
        )
    return context.state.scopes[key]
