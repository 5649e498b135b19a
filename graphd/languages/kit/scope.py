"""What names stand for at one point of a file."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar, final

from graphd.facts.expressions import FILE, Expr

Binding = TypeVar("Binding")
"""What a language knows about a local. An expression, its value, is enough for most."""
Frame = TypeVar("Frame")
"""Whatever else a language tracks, such as the class around. Inner scopes share it until one is given another."""


@dataclass(slots=True)
class Body:
    """The body of the function or lambda that is being read."""

    expected: Expr = None
    """The type that it should return."""
    returns: list[Expr] = field(default_factory=list)
    yields: list[Expr] = field(default_factory=list)


@final
class Scope(Generic[Binding, Frame]):
    """One block's own names, and the way out to the blocks around it."""

    __slots__ = ("body", "frame", "holder", "names", "outer", "parent", "types")

    def __init__(self, frame: Frame, holder: int = FILE) -> None:
        """An outermost scope, from which no other scope's locals are seen."""
        self.frame = frame
        self.holder = holder
        """The definition that the uses found here belong to."""
        self.parent = holder
        """The definition that new definitions become children of. It is nearly always the holder."""
        self.outer: Scope[Binding, Frame] | None = None
        self.body = Body()
        self.names: dict[str, Binding] = {}
        self.types: dict[str, Binding] = {}
        """For a language that keeps the names of types apart from those of values."""

    def block(self) -> "Scope[Binding, Frame]":
        """A scope inside this one, with the same holder."""
        inner: Scope[Binding, Frame] = object.__new__(Scope)  # `__init__` would make a `Body` for every block
        inner.frame, inner.holder, inner.parent, inner.body = self.frame, self.holder, self.parent, self.body
        inner.outer, inner.names, inner.types = self, {}, {}
        return inner

    def inside(self, definition: int | None = None, frame: Frame | None = None) -> "Scope[Binding, Frame]":
        """The scope of a definition's code or, with none, of a lambda's. Either has a `body` of its own."""
        inner = self.block()
        inner.body = Body()
        if definition is not None:
            inner.holder = inner.parent = definition
        if frame is not None:
            inner.frame = frame
        return inner

    def skip_empty_blocks(self) -> None:
        """Once those around it have been read. Each `else if` of a chain adds one, which every name is sought in."""
        scope = self
        while (outer := scope.outer) is not None and outer.body is self.body:
            beyond = outer.outer
            is_a_block = beyond is not None and beyond.body is outer.body and beyond.frame is outer.frame
            if is_a_block and not (outer.names or outer.types):
                scope.outer = beyond
            else:
                scope = outer

    def declaring(self, name: str) -> "Scope[Binding, Frame] | None":
        """The innermost scope that has the name. Use this where None is a binding too: a local of unknown type."""
        scope: Scope[Binding, Frame] | None = self
        while scope is not None and name not in scope.names:
            scope = scope.outer
        return scope

    def find(self, name: str) -> Binding | None:
        scope: Scope[Binding, Frame] | None = self
        while scope is not None:
            if name in scope.names:
                return scope.names[name]
            scope = scope.outer
        return None

    def find_type(self, name: str) -> Binding | None:
        scope: Scope[Binding, Frame] | None = self
        while scope is not None:
            if name in scope.types:
                return scope.types[name]
            scope = scope.outer
        return None
