"""What the extractor remembers about a file, and about each scope in it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Final, Literal, NamedTuple, Self, TypeAlias, cast

import tree_sitter_python
from tree_sitter import Language as Grammar
from tree_sitter import Node

from graphd.facts.expressions import FILE, Expr, Name
from graphd.languages import kit
from graphd.languages.kit.builder import FactsBuilder
from graphd.languages.kit.flow import Flow

GRAMMAR: Final = Grammar(tree_sitter_python.language())

ScopeKind: TypeAlias = Literal["module", "class", "function", "inline"]
"""A lambda, a comprehension and a definition's header are inline: they see the locals around them as they are."""


@dataclass(slots=True)
class Frame:
    """What Python adds to a scope, whose `names` say what each local holds at the point being read."""

    kind: ScopeKind
    flow: Flow
    class_index: int | None = None
    """The class whose receiver is in reach."""
    sought_outside: set[str] = field(default_factory=set)
    """Names that were read as globals, which a later assignment may yet make local."""
    annotated: dict[str, Expr] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)
    """Locals that a definition or an import binds. Their uses are edges."""
    outside: dict[str, str] = field(default_factory=dict)
    """For each name that is declared `global` or `nonlocal`, that keyword."""


@dataclass(slots=True)
class ReceiverField:
    """An attribute that methods assign through `self` or `cls`. The nodes are those of the first assignment."""

    name: Node
    statement: Node
    values: list[Expr]


@dataclass(slots=True)
class Guards:
    """What one definition's code allows to be missing or refused."""

    asked_for: set[str] = field(default_factory=set)
    """The members that `hasattr` has asked for, on which its other uses of those names may depend."""
    errors_by_row: dict[int, set[bytes]] = field(default_factory=dict)
    """Those that are caught or expected there."""


class ClassField(NamedTuple):
    """An attribute that a class's body assigns or annotates."""

    definition: int
    statement: Node


@dataclass(slots=True)
class State:
    is_stub: bool
    is_annotated: bool
    module: Frame = field(init=False)
    origins: dict[str, str] = field(default_factory=dict)
    """The dotted name that each imported name stands for."""
    spellings: dict[Expr, str] = field(default_factory=dict)
    """The name under which to index the uses of a definition or a local import."""
    has_wildcard: bool = False
    may_compute_imports: bool = False
    declared_global: set[str] = field(default_factory=set)
    """Names of the file that its functions may assign to."""
    receiver_fields: dict[int, dict[str, ReceiverField]] = field(default_factory=dict)
    """By class and by name."""
    class_fields: dict[int, list[ClassField]] = field(default_factory=dict)
    record_styles: dict[Expr, str] = field(default_factory=dict)
    """For each class that is or may be a record, its mark."""
    guards: defaultdict[int, Guards] = field(default_factory=lambda: defaultdict(Guards))
    """By holder."""
    strings: set[bytes] = field(default_factory=set)
    overloads: set[Expr] = field(default_factory=set)
    globals: dict[str, Name] = field(default_factory=dict)
    """One expression for each global, so that its hash is computed once."""
    unfinished: "dict[type, Unfinished]" = field(default_factory=dict)


class Unfinished(ABC):
    """What a plugin gathers while a file is read, and records once all of it is."""

    @classmethod
    def of(cls, context: "Context") -> Self:
        if cls not in context.state.unfinished:
            context.state.unfinished[cls] = cls()
        return cast(Self, context.state.unfinished[cls])

    @abstractmethod
    def finish(self, context: "Context") -> None: ...


Context: TypeAlias = kit.Context[State]
Scope: TypeAlias = kit.Scope[Expr, Frame]


def module_scope(facts: FactsBuilder) -> Scope:
    flow = Flow({}, facts, FILE)
    scope: Scope = kit.Scope(Frame("module", flow))
    scope.names = flow.values
    return scope


def inner_scope(outer: Scope, kind: ScopeKind, definition: int | None = None) -> Scope:
    scope = outer.inside(definition)
    class_index = definition if kind == "class" else outer.frame.class_index
    sought_outside = outer.frame.sought_outside if kind == "inline" else set()
    scope.frame = Frame(kind, Flow(scope.names, outer.frame.flow.facts, scope.parent), class_index, sought_outside)
    return scope


def kinds(*names: str) -> frozenset[int]:
    """The ids of some kinds of node, for code so hot that comparing names would show. One name can have several."""
    return frozenset(kind for kind in range(GRAMMAR.node_kind_count) if GRAMMAR.node_kind_for_id(kind) in names)


IDENTIFIER: Final = kinds("identifier")
ATTRIBUTE: Final = kinds("attribute")
