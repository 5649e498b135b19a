"""The few forms of code that frameworks care about. A language's `Notation` says which form a node has."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tree_sitter import Node


class Named(NamedTuple):
    """`name`, `receiver.name`, or a call of either. Constructing is a call, and so is a marker with arguments."""

    name: Node | None
    """None for a call of what `receiver` gives."""
    receiver: Node | None = None
    arguments: Sequence[Node] | None = None


class Keyed(NamedTuple):
    """An argument that is passed by name, or an entry of a map or an object."""

    key: Node
    value: Node


class Listed(NamedTuple):
    """A list, a tuple, a map or an object."""

    items: Sequence[Node]


class Quoted(NamedTuple):
    pieces: Sequence[str | Node]
    """Text without its escapes, and the code between."""


class Joined(NamedTuple):
    """Strings or lists, end to end."""

    parts: Sequence[Node]


class Filled(NamedTuple):
    """A format, whose `Notation.placeholder`s take the values in turn."""

    format: Node
    values: Sequence[Node]


class Choice(NamedTuple):
    options: Sequence[Node]


class Wrapped(NamedTuple):
    """Brackets, a cast, a spread, `await` and all else that stands for what is inside it."""

    inner: Node


class Function(NamedTuple):
    parameters: Sequence[Node]
    """Their names, without the receiver."""
    name: Node | None = None
    result: Node | None = None
    """An expression whose value it returns without a `return`."""


class Bound(NamedTuple):
    """A declaration or an assignment."""

    name: Node
    value: Node | None


class Returned(NamedTuple):
    value: Node


class Marking(NamedTuple):
    """A decorator, an annotation or an attribute that stands on the definition called `name`."""

    name: Node
    marker: Named | Node


Shape: TypeAlias = (
    Named | Keyed | Listed | Quoted | Joined | Filled | Choice | Wrapped | Function | Bound | Returned | Marking
)


@dataclass(frozen=True, kw_only=True)
class Notation:
    shapes: Mapping[str, Callable[[Node], Shape | None]]
    """By the kind of node. A syntax error can leave out any child."""
    placeholder: re.Pattern[str] = field(default=re.compile(r"%(?:\(\w+\))?[-+ #0-9.]*[a-z]|\{[^{}]*\}"))
    conversions: frozenset[str] = frozenset()
    """The functions and methods whose result reads as their argument, or their receiver, does."""
    incidental: frozenset[str] = frozenset()
    """The ways of the `Lookup`s whose uses stand at a name, and are not what it denotes."""


def text_of(node: Node | None) -> str:
    return "" if node is None or node.text is None else node.text.decode(errors="replace")
