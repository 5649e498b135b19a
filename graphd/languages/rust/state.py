"""What the extractor knows about a whole file, and at one point of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node, Parser

from graphd.facts.expressions import CALLABLES, VALUES, Expr
from graphd.languages import kit

# Rust has more name spaces than the graph, but no scope can hold both a field and a macro.
FIELDS: Final = VALUES
MACROS: Final = VALUES
TERMS: Final = CALLABLES
"""Functions, constants and variants."""


class Items(Struct):
    """The items of one module or block. Unlike locals, they are seen from the items inside it."""

    index: int
    """The definition that holds them."""
    outer: "Items | None"
    is_module: bool
    names: set[str] = set()
    """Those of modules, types and imports, which hide a crate's."""
    originals: dict[str, str] = {}
    """For each renaming import and type alias, the name that it stands for."""
    macros: dict[str, int] = {}


class Binding(Struct, gc=False):
    """What the name of a local or of a type parameter stands for."""

    value: Expr
    is_open: bool = False
    """Its type is left for a later statement to tell, as after `let mut all = Vec::new()`."""


class Frame(Struct, frozen=True):
    """The items and macros around a point of the file."""

    items: Items
    folder: str = ""
    """What the inline modules around add to the directory in which `mod name;` looks."""
    self_type: Expr = None
    self_name: str = ""
    associated: dict[str, Expr] = {}
    """The associated types of the impl block."""
    member_flags: int | None = None
    """The flags of every member. It is set only directly inside a trait or an impl block."""
    macro_name: str = ""
    """That of the macro in whose arguments the items stand."""
    macro_flags: int = 0
    """The flags that this macro gives them."""
    macro_depth: int = 0
    conditions: tuple[str, ...] = ()
    """The `cfg` predicates that choose the branch of a `cfg_if!` in which the items stand."""
    is_opaque: bool = False
    """It is in the arguments of a macro that may put them anywhere, not only where an expression belongs."""
    is_template: bool = False
    """It is in the body of a `macro_rules!`, where items are not yet definitions."""


Scope: TypeAlias = kit.Scope[Binding, Frame]


class Template(NamedTuple):
    """A `macro_rules!` whose rules are yet to be read."""

    node: Node
    scope: Scope


class Expansion(NamedTuple):
    """What a macro evaluates to."""

    value: Expr
    placeholder: Expr
    """What stands for the macro's first argument in `value`."""


@dataclass(slots=True)
class State:
    is_library: bool
    """The file describes the standard library or well-known crates, so its uses are not recorded."""
    parser: Parser
    scratch: bytearray
    """The copy of the source from which macros are parsed again. Edits to it must move nothing."""
    has_static_macros: bool
    attributes: dict[int, list[Node]] = field(default_factory=dict)
    """Those ahead of each item, by the id of its node."""
    modules_passed: set[tuple[int, Expr]] = field(default_factory=set)
    """The modules that each definition's paths are known to lead through."""
    notes: dict[str, list[Any]] = field(default_factory=dict)
    templates: dict[int, Template] = field(default_factory=dict)
    expansions: dict[int, Expansion] = field(default_factory=dict)


Context: TypeAlias = kit.Context[State]


def note(context: Context, key: str, value: Any) -> None:
    """Leave something for the layout, which reads it with `tree.notes`."""
    context.state.notes.setdefault(key, []).append(value)


def with_frame(scope: Scope, **changes: Any) -> Scope:
    inner = scope.block()
    inner.frame = replace(scope.frame, **changes)
    return inner


def item_scope(scope: Scope, holder: int) -> Scope:
    """The scope of an item, which sees the type parameters around it but no locals."""
    inner: Scope = kit.Scope(replace(scope.frame, member_flags=None, macro_flags=0), holder)
    for around in scopes_around(scope):
        if around.types:
            inner.types = around.types | inner.types
    return inner


def scopes_around(scope: Scope | None) -> Iterator[Scope]:
    while scope is not None:
        yield scope
        scope = scope.outer


def items_around(scope: Scope) -> Iterator[Items]:
    items: Items | None = scope.frame.items
    while items is not None:
        yield items
        items = items.outer


def declares(scope: Scope, name: str) -> bool:
    """Whether the nearest module, or a block on the way to it, has a module, type or import of this name."""
    items = scope.frame.items
    while name not in items.names:
        if items.is_module or items.outer is None:
            return False
        items = items.outer
    return True


def find_macro(scope: Scope, name: str) -> int | None:
    return next((items.macros[name] for items in items_around(scope) if name in items.macros), None)
