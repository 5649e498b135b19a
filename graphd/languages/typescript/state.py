"""What the extractor remembers about a file, a function and a name."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from graphd.facts.expressions import FILE, Expr, Member, Name
from graphd.languages import kit


@dataclass(slots=True, eq=False)
class Binding:
    """What a name stands for."""

    value: Expr = None
    spelling: str = ""
    """The name under which its uses are indexed. A plain local has none, and its uses are no edges."""
    definition: int = FILE
    """FILE for a plain local."""
    is_copy: bool = False
    """It is a local that holds what `spelling` named, so that only a call of it is a further use."""
    is_set: bool = True
    """Its type is settled: it has been declared with one, or with a telling value."""
    is_open: bool = False
    """It is a top-level variable whose type is that of whatever is assigned to it."""
    is_reassigned: bool = False
    """It is a JavaScript local that holds `value` at first, and later any of `assigned`."""
    is_overloaded: bool = False
    read_as: Expr = None
    """What reading it gives, if that is not its value, as with a ref in a template."""
    original: Member | Name | None = None
    """What a top-level variable only renames, which a call of it calls too."""
    specifier: str = ""
    """The module that it stands for as a whole."""
    assigned: tuple[Expr, ...] = ()
    gathering_field: int = FILE
    """The made-up field that holds all of `assigned`, if the name is read before it is set or is reassigned."""
    properties: int = FILE
    """The definition that takes in the functions assigned to its properties."""


@dataclass(slots=True, eq=False)
class Frame:
    """What the scopes of one function, class or type share."""

    this: Expr = None
    class_index: int = FILE
    is_named: bool = False
    """It is a function that is a symbol, or is called where it stands."""
    compared: tuple[str, ...] = ()
    """The tags that its code has compared anything with so far."""


Scope: TypeAlias = kit.Scope[Binding, Frame]

Subject: TypeAlias = Binding | bytes
"""What a test can narrow: a name, or a path such as `this.x`."""
Narrowed: TypeAlias = dict[Subject, Expr]
"""What tests have shown each subject to hold."""


class Outcomes(NamedTuple):
    if_true: Narrowed
    if_false: Narrowed

    def negated(self) -> "Outcomes":
        return Outcomes(self.if_false, self.if_true)


class Assignment(NamedTuple):
    offset: int
    target: bytes


class Hoisted(NamedTuple):
    definition: int
    statement: Node


class Property(NamedTuple):
    """A function or a class that has been defined as the property of an object, and whose node is yet to be read."""

    definition: int
    frame: Frame | None = None


class Superclass(NamedTuple):
    name: str
    value: Expr


@dataclass(slots=True)
class ReceiverField:
    """A property with no declared type, which takes the type of what methods assign to it."""

    name: Node
    declaration: Node | None
    flags: int = 0
    values: list[Expr] = field(default_factory=list)


@dataclass(slots=True)
class State:
    dialect: str
    is_javascript: bool
    module: Scope
    is_commonjs: bool = False
    has_jsdoc_types: bool = False
    names_with_prototypes: frozenset[str] = frozenset()
    framework: object = None
    """In a component's file, what reads the framework's own syntax."""
    notes: dict[str, list[str]] = field(default_factory=dict)

    top_scopes: set[Scope] = field(default_factory=set)
    """The file's and the namespaces' scopes, whose definitions are found by name."""
    ambient_scopes: set[Scope] = field(default_factory=set)
    """The top scopes whose definitions are visible outside without `export`."""
    namespaces: dict[tuple[int, str], Scope] = field(default_factory=dict)
    """By parent and name."""
    inlines_types: bool = False
    """Object types are plain values here, as inside a function's body. Elsewhere their properties are defined."""
    narrowed: Narrowed = field(default_factory=dict)
    """What holds at the point that is being read."""
    read_before_set: list[Binding] = field(default_factory=list)
    assignments: list[Assignment] | None = None
    """In the order of the text. They are found when first needed, as is `ever_assigned`."""
    ever_assigned: set[bytes] | None = None
    jsdoc_types: dict[bytes, tuple[bytes, Node | None]] = field(default_factory=dict)
    """For each type in a comment, the text that was parsed for it and its node there."""

    # By the index of a definition.
    superclasses: dict[int, Superclass] = field(default_factory=dict)
    receiver_fields: dict[tuple[int, str], ReceiverField] = field(default_factory=dict)
    functions_of_namespaces: dict[int, int] = field(default_factory=dict)
    """For each namespace that keeps a function's properties, that function."""

    # By the id of a node.
    hoisted: dict[int, Hoisted] = field(default_factory=dict)
    properties: dict[int, Property] = field(default_factory=dict)
    outcomes: dict[int, Outcomes] = field(default_factory=dict)
    """What each test shows, until the condition around it asks."""
    selectors: set[int] = field(default_factory=set)
    """The callbacks that choose among a collection's items."""
    merged: set[int] = field(default_factory=set)
    """The arguments of `Object.assign`."""

    def note(self, key: str, name: str) -> None:
        self.notes.setdefault(key, []).append(name)


Context: TypeAlias = kit.Context[State]
