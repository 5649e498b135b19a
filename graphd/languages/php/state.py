"""What the extractor remembers of a file, a class and a function."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from graphd.facts.expressions import Expr
from graphd.languages import kit
from graphd.languages.kit.flow import Flow


@dataclass(slots=True)
class FileState:
    may_hold_tests: bool
    has_one_namespace: bool = True
    """If not, the file's top level cannot hold its imports, and each name is qualified where it stands."""
    namespace: str = ""
    aliases: set[str] = field(default_factory=set)
    imports: dict[tuple[int, str], str] = field(default_factory=dict)
    """By name space and alias, the qualified name. PHP ignores the case of a class's or a function's alias."""
    declared: dict[str, list[str]] = field(default_factory=dict)
    is_script: bool = False
    has_annotations: bool = False
    statement: Node | None = None
    """The expression of the statement that was last begun."""
    test_properties: dict[str, Expr] = field(default_factory=dict)
    """What Pest's closures assign to `$this`, which they all share."""


@dataclass(slots=True)
class Class:
    index: int
    is_trait: bool = False
    parent: Expr = None
    has_bases: bool = False
    has_traits: bool = False
    untyped: dict[str, int] = field(default_factory=dict)
    """The properties that hold whatever is assigned to them."""
    calls_computed_names: bool = False


class Frame(NamedTuple):
    flow: Flow
    owner: Class | None = None


Context: TypeAlias = kit.Context[FileState]
Scope: TypeAlias = kit.Scope[Expr, Frame]


def function_scope(context: Context, outer: Scope, index: int | None = None) -> Scope:
    """With no locals. Without `index`, it is a closure's."""
    inner = outer.inside(index)
    inner.frame = Frame(Flow(inner.names, context.facts, inner.holder), outer.frame.owner)
    return inner
