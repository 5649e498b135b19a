"""What the extractor remembers about a file, and about the locals at one point of it."""

from dataclasses import dataclass, field
from typing import TypeAlias

from graphd.facts.expressions import Expr, Import
from graphd.languages import kit
from graphd.languages.go.packages import Notes

Scope: TypeAlias = kit.Scope[Expr, None]
"""Local types and values share `names`, as they do in Go. A name that is not there is the package's or Go's own."""


@dataclass(slots=True)
class FileState:
    notes: Notes
    linked_names: set[str]
    """What a compiler directive hands to C, to the linker or to a WebAssembly host."""
    packages: dict[str, Import] = field(default_factory=dict)
    """The imports, by their alias or the end of their path."""
    packages_without_generics: set[Expr] = field(default_factory=set)
    extensions: dict[tuple[str, ...], Scope] = field(default_factory=dict)
    """The scope that a type's methods share, by the names of the type and its type parameters."""


Context: TypeAlias = kit.Context[FileState]


def declare(scope: Scope, name: str, value: Expr) -> None:
    """Bind a local. If its block has declared it already, `:=` only assigns it, and it keeps its type."""
    if name != "_" and name not in scope.names:
        scope.names[name] = kit.bounded(value)


def is_top_level(scope: Scope) -> bool:
    return scope.outer is None
