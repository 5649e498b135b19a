"""What the extractor remembers about a file, and about the locals at one point of it."""

import re
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from tree_sitter import Node

from graphd.facts.demands import Demand, DemandKind
from graphd.facts.expressions import NOTHING, Expr, Import, TupleOf
from graphd.languages import kit
from graphd.languages.go.packages import Notes

Scope: TypeAlias = kit.Scope[Expr, None]
"""Local types and values share `names`, as they do in Go. A name that is not there is the package's or Go's own."""


@dataclass(slots=True)
class FileState:
    notes: Notes
    linked_names: set[str]
    """What a compiler directive hands to C, to the linker or to a WebAssembly host."""
    demands: list[Demand] | None = None
    """None unless the file is being read for these."""
    packages: dict[str, Import] = field(default_factory=dict)
    """The imports, by their alias or the end of their path."""
    packages_without_generics: set[Expr] = field(default_factory=set)
    extensions: dict[tuple[str, ...], Scope] = field(default_factory=dict)
    """The scope that a type's methods share, by the names of the type and its type parameters."""


Context: TypeAlias = kit.Context[FileState]

_WORD: Final = re.compile(rb"\w+|\S|")


def demand(
    context: Context, kind: DemandKind, node: Node, scope: Scope, value: Expr, other: Expr = None, number: int = 0
) -> None:
    """Record what the code takes for granted of the value at `node`, if the file is being read for that."""
    demands = context.state.demands
    if demands is not None and value is not None and value is not NOTHING:
        word, (row, column) = _WORD.match(context.source, node.start_byte), node.start_point
        name = word[0].decode(errors="replace") if word else ""
        demands.append(Demand(kind, value, other, number, scope.holder, name, row + 1, column))


def declare(scope: Scope, name: str, value: Expr) -> None:
    """Bind a local. If its block has declared it already, `:=` only assigns it, and it keeps its type."""
    if name != "_" and name not in scope.names:
        scope.names[name] = kit.bounded(value)


def result_types(scope: Scope) -> tuple[Expr, ...]:
    """What the function around returns."""
    expected = scope.body.expected
    return expected.items if isinstance(expected, TupleOf) else (expected,)


def is_top_level(scope: Scope) -> bool:
    return scope.outer is None
