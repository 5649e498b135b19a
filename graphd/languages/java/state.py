"""What the extractor remembers about a file, and about the class around one point of it."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from graphd.facts.demands import Demand
from graphd.facts.expressions import FILE, Expr
from graphd.languages import kit


class TypeName(NamedTuple):
    """The last name of a written type, and the class that it stands for."""

    text: str
    node: Node
    target: Expr


class Modifiers(NamedTuple):
    keywords: frozenset[str] = frozenset()
    annotations: frozenset[str] = frozenset()


@dataclass(slots=True)
class Field:
    index: int
    name: Node
    value: Node | None
    modifiers: Modifiers


@dataclass(slots=True)
class ClassFrame:
    """The class that is being read or, outside any, the file."""

    index: int = FILE
    name: str = ""
    outer: "ClassFrame | None" = None
    is_interface: bool = False
    is_hidden: bool = False
    """Other packages cannot name it."""
    superclass: TypeName | None = None
    fields: dict[str, Expr] = field(default_factory=dict)
    methods: set[tuple[str, int]] = field(default_factory=set)
    """The name and the number of parameters of each."""
    abstract_methods: list[int] = field(default_factory=list)
    has_constructor: bool = False


@dataclass(slots=True)
class FileState:
    is_library: bool
    uses_reflection: bool
    annotates_tests: bool
    """It imports JUnit 4 or 5, so a method's name does not make it a test."""
    marks_overrides: bool
    """It uses `@Override`, so a method without it is taken to override nothing."""
    demands: list[Demand] | None = None
    """None unless the file is being read for these."""
    package: str = ""
    exported: list[str] | None = None
    plain_modifiers: dict[bytes, Modifiers] = field(default_factory=dict)
    """The lists without annotations that have been read, by their text. A few make up nearly all."""


Context: TypeAlias = kit.Context[FileState]
Scope: TypeAlias = kit.Scope[Expr, ClassFrame]
"""`names` holds the types of locals and parameters. `types` holds type parameters and local classes."""
