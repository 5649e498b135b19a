"""What the extractor keeps track of, and the few things that all its parts record."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Final, TypeAlias

from tree_sitter import Node

from graphd.facts.definitions import PER_CLASS, Kind, Parameter
from graphd.facts.expressions import FILE, ClassOf, Expr, Lookup, Member, Name, This, builtin
from graphd.languages import kit
from graphd.languages.kit.flow import Flow
from graphd.languages.ruby.vocabulary import COMPUTED, ON_OTHER, ON_SELF, RESULT

_WORD: Final = re.compile(r"\w+")

MAIN: Final = builtin("Object")
"""`self` at the top of a file."""
ANY_ARGUMENTS: Final = (Parameter("", passing="rest"), Parameter("", passing="keywords"))
CALLED_SOMEHOW: Final = kit.calling(0, spreads=True, spreads_keywords=True)
PROBE: Final = kit.Usage("references", "probe")


@dataclass(slots=True)
class Frame:
    flow: Flow
    itself: Expr = MAIN
    owner: int = FILE
    """The class to which a `def` adds."""
    nesting: int = FILE
    """The class from which constants are sought. A block does not change it."""
    side: int = 0
    """The flags that the body gives to its methods, such as PER_CLASS in `class << self`."""
    visibility: int = 0
    """Those that a bare `private` or `module_function` gives to the methods after it."""
    method: int | None = None
    """None in the body of a class or a file."""
    described: Name | Lookup | None = None
    """The constant that `described_class` gives."""
    may_fail: bool = False
    """Nothing here is sure to be an error: `self` may be something else, or the code expects to raise."""


@dataclass(slots=True)
class State:
    is_library: bool
    readers: "Mapping[str, list[Reader]]"
    probed: set[str] = field(default_factory=set)
    """The names that the file has so far tested for, as with `respond_to?`."""
    members: dict[tuple[int, str], list[int]] = field(default_factory=dict)
    """The methods and attributes, by class and name."""
    variables: dict[tuple[int, int, str], int] = field(default_factory=dict)
    """The instance variables, by class, side and name."""
    assignments: list[tuple[int, str]] | None = None
    """The offsets at which each variable is assigned, once a loop or a block has asked."""


Context: TypeAlias = kit.Context[State]
Scope: TypeAlias = kit.Scope[Expr, Frame]


@dataclass(slots=True)
class CallSite:
    """A call of which only the receiver has been visited. A reader takes away the parts that it has dealt with."""

    node: Node
    name: str
    name_node: Node
    receiver: Node | None
    """None for `self`, written or not."""
    value: Expr
    """Of the receiver."""
    arguments: list[Node]
    block: Node | None
    scope: Scope
    result: Expr = None
    """If a reader knows better than the method does."""
    block_frame: Frame | None = None
    block_values: tuple[Expr, ...] = ()
    is_a_use: bool = True

    @property
    def is_in_a_class_body(self) -> bool:
        return self.receiver is None and self.scope.frame.method is None and self.scope.frame.owner != FILE


Reader: TypeAlias = Callable[[Context, CallSite], None]
"""It reads the calls of one name, such as `attr_reader`. A plugin's `READING` is a mapping of names to these."""


def by_name(table: Mapping[str, Reader]) -> dict[str, Reader]:
    """A key may list names between spaces."""
    return {name: reader for names, reader in table.items() for name in names.split()}


def self_in(owner: int, flags: int) -> Expr:
    return MAIN if owner == FILE else ClassOf(This(owner)) if flags & PER_CLASS else This(owner)


def within(scope: Scope, frame: Frame, definition: int | None = None) -> Scope:
    """With no definition, a `return` still leaves the method around."""
    inner = scope.block() if definition is None else scope.inside(definition)
    inner.frame = frame
    return inner


def with_no_locals(context: Context, frame: Frame) -> Frame:
    return replace(frame, flow=Flow({}, context.facts, FILE), visibility=0)


def literal(context: Context, node: Node | None) -> str | None:
    """The text of a symbol or a string with no code in it."""
    if node is None:
        return None
    kind = node.type
    if kind in ("simple_symbol", "hash_key_symbol"):
        return context.text(node).removeprefix(":")
    if kind in ("string", "delimited_symbol", "bare_symbol", "bare_string") and node.named_child_count == 1:
        content = node.named_children[0]
        return context.text(content) if content.type == "string_content" else None
    return None


def listed(node: Node | None) -> list[Node]:
    """The items of an array, or else the node itself."""
    if node is None:
        return []
    return kit.parts(node) if node.type in ("array", "symbol_array", "string_array") else [node]


def take_names(context: Context, site: CallSite) -> list[tuple[str, Node]]:
    """The arguments that are literal names. They are taken from the call, and so are no mentions."""
    read = [(literal(context, node), node) for node in site.arguments]
    site.arguments = [node for name, node in read if not name]
    return [(name, node) for name, node in read if name]


def options(context: Context, arguments: list[Node]) -> dict[str, Node]:
    """The arguments that are passed by name."""
    pairs = ((kit.child(node, "key"), kit.child(node, "value")) for node in arguments if node.type == "pair")
    return {name: value for key, value in pairs if value is not None and (name := literal(context, key))}


def metadata(context: Context, arguments: list[Node]) -> tuple[Expr, ...]:
    """RSpec's tags, such as `type: :model`, each as a name. They are kept as a definition's decorators."""
    tags = [node for node in arguments[1:] if node.type in ("pair", "simple_symbol")]
    return tuple([Name(" ".join(_WORD.findall(context.text(tag))).removesuffix(" true")) for tag in tags])


def define_member(
    context: Context, name: str, kind: Kind, owner: int, flags: int, whole: Node, at: Node, value: Expr = None
) -> int:
    """A method or an attribute that a call such as `attr_reader` defines."""
    index = context.facts.define(name, kind, owner, flags, value)
    (context.facts.place_field if kind == "field" else context.facts.place)(index, whole, at)
    context.facts[index].detail.parameters = () if kind == "field" else ANY_ARGUMENTS
    context.state.members.setdefault((owner, name), []).append(index)
    return index


def makes_unwritten_methods(context: Context, scope: Scope) -> None:
    if scope.frame.owner != FILE:
        context.facts[scope.frame.owner].flags |= COMPUTED


def call_method(
    context: Context, receiver: Expr, name: str, scope: Scope, at: Node, usage: kit.Usage, is_on_self: bool = True
) -> Expr:
    """Record a use of a method, and give its result."""
    member = Member(receiver, name, ON_SELF if is_on_self else ON_OTHER)
    if scope.frame.may_fail or name in context.state.probed:
        usage = kit.Usage(usage.edge, "probe", usage.shape)
    context.use(name, member, scope, at, usage)
    return None if receiver is None else Lookup(RESULT, member, name)
