"""A piece of code, as a recogniser sees it in any language."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Final, NamedTuple, Protocol

from tree_sitter import Node

from graphd.facts.expressions import Defined, Expr
from graphd.facts.wires import Local, Place, Text
from graphd.languages.kit.finder import Finder
from graphd.languages.wiring.shapes import (
    Bound,
    Choice,
    Function,
    Joined,
    Keyed,
    Listed,
    Named,
    Quoted,
    Returned,
    Shape,
    Wrapped,
    text_of,
)

MAX_STEPS: Final = 24
"""Through locals, choices and joined lists."""
_MAX_OCCURRENCES: Final = 200
"""Of the statements that bind one name, or that return."""


class Source(Protocol):
    """What a term needs to know of its file."""

    source: bytes
    finder: Finder

    def shape(self, node: Node) -> Shape | None: ...
    def term(self, node: Node) -> "Term": ...
    def texts(self, term: "Term | None") -> list[Text]: ...
    def bindings_of(self, spelling: bytes) -> "list[Binding]": ...
    def target_at(self, name: Node) -> Expr: ...
    def definition_at(self, name: Node) -> int | None: ...
    def holder_at(self, node: Node) -> int: ...
    def origin_of(self, target: Expr) -> str: ...
    def number(self, node: Node) -> int: ...


class Binding(NamedTuple):
    at: int
    """The offset of the name."""
    statement: "Term"
    value: "Term | None"


class Parameter(NamedTuple):
    function: "Term"
    position: int


class Term:
    """There is one for each node, so terms are compared with `is`."""

    def __init__(self, file: Source, node: Node, shape: Shape | None) -> None:
        self.file, self.node, self.shape = file, node, shape

    def __repr__(self) -> str:
        return f"<term {self.code}>"

    @property
    def code(self) -> str:
        return text_of(self.node)

    # Names and calls.

    @cached_property
    def name(self) -> str:
        """The last one of `a.b.name` or `a.b.name(...)`, as it is written."""
        return text_of(self.shape.name) if isinstance(self.shape, Named) else ""

    @property
    def receiver(self) -> "Term | None":
        shape = self.shape
        return self.file.term(shape.receiver) if isinstance(shape, Named) and shape.receiver else None

    @property
    def is_call(self) -> bool:
        return isinstance(self.shape, Named) and self.shape.arguments is not None

    @property
    def target(self) -> Expr:
        """What the name denotes, or that of the callee. None for a local."""
        shape = self.shape
        return self.file.target_at(shape.name) if isinstance(shape, Named) and shape.name else None

    @property
    def origin(self) -> str:
        """The module that the name is imported from and its path in there, as in `web.urls.path`. Else empty."""
        return self.file.origin_of(self.target)

    @cached_property
    def arguments(self) -> "list[Term]":
        """Those that are passed by position."""
        return [part for part in self._parts if not isinstance(part.shape, Keyed)]

    @cached_property
    def keywords(self) -> "Mapping[str, Term]":
        """The arguments that are passed by name, or the entries of a map or an object."""
        entries = (part.shape for part in self._parts if isinstance(part.shape, Keyed))
        term = self.file.term
        return {term(entry.key).literal or text_of(entry.key): term(entry.value) for entry in entries}

    def argument(self, position: int | None, *names: str) -> "Term | None":
        """Its name comes first, as a spread may stand at its position."""
        named = next((self.keywords[name] for name in names if name in self.keywords), None)
        is_by_position = named is None and position is not None and position < len(self.arguments)
        return self.arguments[position or 0] if is_by_position else named

    @cached_property
    def _parts(self) -> "list[Term]":
        shape = self.shape
        nodes = shape.items if isinstance(shape, Listed) else shape.arguments if isinstance(shape, Named) else None
        return [self.file.term(node) for node in nodes or ()]

    # Literals.

    @property
    def literal(self) -> str | None:
        """The string that it is written as, if there is no code in that."""
        pieces = self.shape.pieces if isinstance(self.shape, Quoted) else [self.node]
        return "".join(map(str, pieces)) if all(isinstance(piece, str) for piece in pieces) else None

    @property
    def is_list(self) -> bool:
        return isinstance(self.shape, Listed)

    def items(self) -> "list[Term]":
        """The items of the list that it gives, through locals, choices and joins. Any other value is its own item."""
        found, waiting, seen = [], [self], set()
        while waiting:
            term = waiting.pop().value
            if term in seen:
                continue
            seen.add(term)
            if isinstance(term.shape, Joined | Choice):
                waiting += map(self.file.term, reversed(term.shape[0]))
            else:
                found += term.arguments if term.is_list else [term]
        return found

    @property
    def operands(self) -> "list[Term]":
        """The parts of a join, or the options of a choice."""
        return list(map(self.file.term, self.shape[0])) if isinstance(self.shape, Joined | Choice) else []

    def literals(self) -> list[str]:
        """Those among its `items`."""
        return [literal for item in self.items() if (literal := item.value.literal) is not None]

    # What is around it.

    @property
    def holder(self) -> int:
        """The index of the definition whose code it is in."""
        return self.file.holder_at(self.node)

    @cached_property
    def outer(self) -> "Term | None":
        """The nearest code around it that has a shape."""
        node = self.file.finder.parent(self.node)
        while node is not None and isinstance(self.file.shape(node), Wrapped | None):
            node = self.file.finder.parent(node)
        return None if node is None else self.file.term(node)

    def ancestors(self) -> "Iterator[Term]":
        term = self.outer
        while term is not None:
            yield term
            term = term.outer

    @property
    def is_function(self) -> bool:
        return isinstance(self.shape, Function)

    @cached_property
    def function(self) -> "Term | None":
        """The function that it is in."""
        passed, found = [], None
        for term in self.ancestors():
            if term.is_function or "function" in vars(term):
                found = term if term.is_function else term.function
                break
            passed.append(term)
        for term in passed:  # or each link of a chain would climb all of it
            term.function = found
        return found

    @property
    def definition(self) -> int | None:
        """The index of the function that it is, or of the definition whose value it is."""
        name = self.shape.name if isinstance(self.shape, Function) else None
        if name is not None and (index := self.file.definition_at(name)) is not None:
            return index
        if (named := self.bound_to) is None:
            return None
        last = named.shape.name if isinstance(named.shape, Named) else None
        return (self.file.definition_at(last) if last else None) or self.file.definition_at(named.node)

    @property
    def bound_to(self) -> "Term | None":
        """The variable, the field or the key that it is the value of."""
        around = self.outer.shape if self.outer else None
        is_its_value = isinstance(around, Bound | Keyed) and around.value and self.file.term(around.value) is self
        return self.file.term(around[0]) if is_its_value and isinstance(around, Bound | Keyed) else None

    @property
    def parameters(self) -> "list[Term]":
        """The names of a function's."""
        return list(map(self.file.term, self.shape.parameters)) if isinstance(self.shape, Function) else []

    @cached_property
    def results(self) -> "list[Term]":
        """What a function returns."""
        if not isinstance(self.shape, Function):
            return []
        found = [self.file.term(self.shape.result)] if self.shape.result else []
        for node in self._occurrences(b"return", self.node.start_byte, self.node.end_byte):
            statement = None if node.is_named else self.file.finder.parent(node)
            shape = self.file.shape(statement) if statement else None
            if isinstance(shape, Returned) and (value := self.file.term(shape.value)).function is self:
                found.append(value)
        return found

    # Locals.

    @property
    def value(self) -> "Term":
        """What a local was last given, through any number of others. Any other term is its own value."""
        term = self
        for _ in range(MAX_STEPS):
            if not isinstance(term.given, Term):
                break
            term = term.given
        return term

    @cached_property
    def given(self) -> "Term | Parameter | None":
        """Where a name gets its value in the functions around it. None if it is no local."""
        if not self.name or self.is_call or (self.receiver is None and self.target is not None):
            return None
        spelling, function = self.file.source[self.node.start_byte : self.node.end_byte], self.function
        while function is not None and isinstance(function.shape, Function):
            bindings = list(self._bindings(spelling, function.node.start_byte, self.node.start_byte))
            own = [value for statement, value in bindings if statement.function is function]
            names = list(map(text_of, function.shape.parameters))
            if not own and self.code in names:
                return Parameter(function, names.index(self.code))
            if own or self.receiver is not None:  # one that is only declared may be set by a function inside
                return next(filter(None, [*own[:1], *(value for _, value in bindings)]), None)
            function = function.function
        return None

    @property
    def parameter(self) -> "Term | None":
        """For a name that means a parameter, that parameter's own."""
        given = self.given
        return given.function.parameters[given.position] if isinstance(given, Parameter) else None

    @cached_property
    def assigned(self) -> "Term":
        """Like `value`, but it also looks into the variables at the top of the file."""
        term = self.value
        if not term.name or term.is_call or term.given is not None:
            return term
        bindings = self._bindings(term.code.encode(), 0, len(self.file.source))
        return next((value for statement, value in bindings if value and statement.function is None), term)

    def _bindings(self, spelling: bytes, start: int, end: int) -> "Iterator[tuple[Term, Term | None]]":
        """The statements that bind a name, each with its value. The last comes first."""
        found = self.file.bindings_of(spelling)
        first, last = (bisect_left(found, at, key=lambda one: one.at) for at in (start, end))
        for _, statement, value in reversed(found[max(first, last - _MAX_OCCURRENCES) : last]):
            if not _holds(statement.node, self.node):
                yield statement, value

    def _occurrences(self, spelling: bytes, start: int, end: int) -> Iterator[Node]:
        source = self.file.source
        for _ in range(_MAX_OCCURRENCES):
            if (at := source.rfind(spelling, start, end)) < 0:
                return
            end = at
            node = self.file.finder.spanning(at, at + len(spelling))
            if node is not None and node.byte_range == (at, at + len(spelling)):
                yield node

    # Routers and clients.

    @cached_property
    def ends(self) -> "dict[object, Term]":
        """For a recogniser to note where each of its ways to walk from here has led."""
        return {}

    @cached_property
    def place(self) -> Place:
        """The same for a value and for every name of it."""
        term = self.value
        if isinstance(term.given, Parameter):
            return term.given.function.place
        if term.name and not term.is_call:
            return term.target
        if (index := term.definition) is not None:
            return Defined(index)
        function = term.function
        if function is not None and any(result.value is term for result in function.results):
            return function.place
        return Local(self.file.number(term.node), term.target)

    @property
    def subject(self) -> Expr:
        """The definition that a handler is: what it names, or the one that holds it if it is written in place."""
        term = self.value
        if not term.is_function:
            return term.target
        return Defined(term.holder if term.definition is None else term.definition)


def _holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte
