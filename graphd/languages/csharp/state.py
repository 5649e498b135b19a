"""What the extractor remembers about a file, and about the class around one point of it."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.languages import kit


class TypeName(NamedTuple):
    """The last name of a written type, and the class that it stands for."""

    text: str
    node: Node
    target: Expr
    arguments: tuple[Expr, ...] = ()


class Modifiers(NamedTuple):
    keywords: frozenset[str]
    attributes: frozenset[str]
    """Without the suffix `Attribute`."""


@dataclass(slots=True)
class Frame:
    """The class that is being read or, outside any, the namespace."""

    lookup: int
    """The definition from which names are sought."""
    index: int = 0
    """Of the class."""
    name: str = ""
    is_interface: bool = False
    has_bases: bool = False
    superclass: TypeName | None = None
    constructors: list[int] = field(default_factory=list)
    has_tests: bool = False
    receiver: Expr = None
    """In an `extension` block, the type that it extends."""


@dataclass(slots=True)
class FileState:
    is_library: bool
    namespace: str = ""
    last_namespace: str = ""
    is_a_program: bool = False
    attributes: set[str] = field(default_factory=set)
    local_functions: dict[int, int] = field(default_factory=dict)
    """Their indices, by the ids of their nodes."""
    tested: dict[int, Expr] = field(default_factory=dict)
    """What stands ahead of each `?.`, by the offset of the dot."""


Context: TypeAlias = kit.Context[FileState]
Scope: TypeAlias = kit.Scope[Expr, Frame]
"""`names` holds the types of locals and parameters, and local functions. `types` holds type parameters."""
