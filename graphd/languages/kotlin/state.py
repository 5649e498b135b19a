"""What the extractor remembers about a file, and about the code around one point."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from graphd.facts.expressions import FILE, Expr
from graphd.languages import kit


@dataclass(slots=True)
class FileState:
    is_library: bool
    package: str = ""
    expectations: dict[str, bool] = field(default_factory=dict)
    """The top-level names that are `expect` (True) or `actual` (False)."""
    cast_names: set[str] = field(default_factory=set)
    """The last names of the properties that a type test narrows somewhere."""


class Frame(NamedTuple):
    owner: int = FILE
    """The class around."""
    names_from: int = FILE
    """The definition from which names are sought."""
    this: Expr = None
    receivers: tuple[Expr, ...] = ()
    """Those that no definition around gives: lambdas' and narrowed ones, innermost first."""
    properties: frozenset[str] = frozenset()
    """The bare names that surely mean a property of Kotlin's, and no accessor of Java's."""


class Modifiers(NamedTuple):
    keywords: frozenset[str] = frozenset()
    annotations: frozenset[str] = frozenset()
    jvm_name: str = ""


Context: TypeAlias = kit.Context[FileState]
Scope: TypeAlias = kit.Scope[Expr, Frame]
"""Its `types` hold type parameters, labelled receivers under `@label`, and narrowed properties under `is path`."""


def name_of(context: Context, node: Node | None) -> str:
    """Without the backticks that let a name hold spaces or be a keyword."""
    if node is None:
        return ""
    text = context.texts[context.source[node.start_byte : node.end_byte]]
    return text[1:-1] if "`" in text else text


def part_of(node: Node, kind: str) -> Node | None:
    """The grammar has few fields, so most children are found by their kind."""
    for part in node.named_children:
        if part.type == kind:
            return part
    return None


def parts_of(node: Node | None, kind: str) -> list[Node]:
    return [] if node is None else [part for part in node.named_children if part.type == kind]


def value_after(node: Node, token: str) -> Node | None:
    """The first part that follows a token, as a default follows `=`."""
    is_past = False
    for part in node.children:
        if is_past and part.is_named and not part.is_extra:
            return part
        is_past = is_past or part.type == token
    return None
