"""A source file as a recogniser reads it, once its extractor has been through it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module
from typing import Any, Final, NamedTuple
from zlib import crc32

from tree_sitter import Node

from graphd.facts.definitions import OFFERS, TEST
from graphd.facts.expressions import FILE, OPERATION, Call, Defined, Expr, First, Import, Lookup, Member, Name, either
from graphd.facts.wires import Ask, Relay, Request, Statement, Text, Wire, Wiring, takes_arguments
from graphd.languages import kit
from graphd.languages.wiring.recognisers import Recogniser
from graphd.languages.wiring.shapes import Bound, Function, Keyed, Marking, Named, Notation, Shape, Wrapped, text_of
from graphd.languages.wiring.terms import MAX_STEPS, Binding, Term
from graphd.languages.wiring.texts import MAX_TEXTS, Texts

_MAX_CLIMB: Final = 4
"""From a name to the call that it is the callee of."""
_MAX_TEXT_BYTES: Final = 600
"""A longer constant, or a function that returns a longer string, is not kept."""
_MAX_FUNCTION_BYTES: Final = 1500


class Marker(NamedTuple):
    term: Term
    """It reads as a call or as a name."""
    definition: int
    """The index of the definition that it stands on."""


class Reading:
    def __init__(self, context: kit.Context[Any], package: str, recognisers: Sequence[Recogniser]) -> None:
        self.source, self.root, self.facts = context.source, context.root, context.facts
        self.finder = context.finder
        self._notation: Notation = import_module(f"{package}.notation").NOTATION
        self._texts = Texts(self._notation, {name: read for one in recognisers for name, read in one.texts.items()})
        self._wires: list[Wire] = []
        self._shapes: dict[Node, Shape | None] = {}
        self._terms: dict[Node, Term] = {}
        self._numbers: dict[Node, int] = {}
        self._bindings: dict[bytes, list[Binding]] = {}

    # Finding code.

    def calls(self, *names: str) -> list[Term]:
        """Of the functions and methods with these names, in the order of the source. An alias counts as its name."""
        return [call for name in self._nodes_spelling(names) if (call := self.call_of(name))]

    def call_of(self, name: Node) -> Term | None:
        return next((term for term in self._named_by(name) if term.is_call), None)

    def function_around(self, term: Term) -> tuple[int | None, tuple[str, ...]]:
        """Its index, and the names of its parameters."""
        function = term.function
        if function is None or not isinstance(function.shape, Function):
            return None, ()
        return function.definition, tuple(map(text_of, function.shape.parameters))

    def markers(self, *names: str) -> list[Marker]:
        """The decorators, annotations and attributes with these names that stand on definitions."""
        found = ((term, self.definition_at(name.node)) for term, name in self.markings(*names))
        return [Marker(term, index) for term, index in found if index is not None]

    def markings(self, *names: str) -> list[tuple[Term, Term]]:
        """Those on parameters too, each with the name that it stands on."""
        found = []
        for name in self._nodes_spelling(names):
            terms = list(self._named_by(name))
            marking = terms[-1].outer if terms else None
            shape = marking.shape if marking else None
            if marking and isinstance(shape, Marking):
                marker = shape.marker
                term = Term(self, marking.node, marker) if isinstance(marker, Named) else self.term(marker)
                if isinstance(term.shape, Named) and term.shape.name == name:
                    found.append((term, self.term(shape.name)))
        return found

    def bindings(self, *names: str) -> list[tuple[Term, Term]]:
        """Each variable, field, keyword and key with one of these names, and what it is given there."""
        found = []
        for name in self._nodes_spelling(names):
            named = [self.term(name), *self._named_by(name)][-1]
            named = named if named.shape else named.outer or named  # a key may be a string
            shape = named.outer.shape if named.outer else None
            shape = named.shape if isinstance(named.shape, Keyed) else shape
            if isinstance(shape, Bound | Keyed) and shape.value and shape[0].start_byte <= name.start_byte:
                found += [(self.term(shape[0]), self.term(shape.value))] if name.end_byte <= shape[0].end_byte else []
        return found

    def terms_matching(self, pattern: re.Pattern[bytes]) -> list[Term]:
        """The smallest term around each match, for what the methods above cannot find."""
        nodes = (self.finder.spanning(*match.span(), named=True) for match in pattern.finditer(self.source))
        terms = (self.term(node) for node in nodes if node is not None and not node.is_extra)
        return list(dict.fromkeys(term if term.shape else term.outer or term for term in terms))

    def texts(self, term: Term | None) -> list[Text]:
        """The strings that it may give. An argument that is left out gives the empty one."""
        return [()] if term is None else self._texts(term)

    def text(self, term: Term | None) -> Text:
        """The first of them."""
        return self.texts(term)[0]

    def passed_by(self, call: Term) -> Sequence[Expr]:
        """The values of its arguments, where the extractor keeps them."""
        name = call.shape.name if isinstance(call.shape, Named) else None
        return self._arguments.get(name.start_point, ()) if name else ()

    def name_of(self, definition: int) -> Term | None:
        """None if the source does not spell it."""
        point = self._name_points.get(definition)
        name = point and self.root.named_descendant_for_point_range(point, (point[0], point[1] + 1))
        return self.term(name) if name else None

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """Of each definition."""
        found: dict[int, list[int]] = {}
        for index, definition in enumerate(self.facts.definitions[1:], 1):
            found.setdefault(definition.parent, []).append(index)
        return found

    # Recording.

    def add(self, at: Term, says: Statement, whole: Term | None = None) -> None:
        """`at` is where answers show it. An edit of `whole`, or else of `at`, counts as a change of it."""
        row, column = at.node.start_point
        if self.facts.regions is not None:
            row, column = self.facts.regions.point_in_file((row, column))
        wire = Wire(says, at.holder, row + 1, column, self.digest(whole or at))
        self._wires.append(wire)
        if wire.subject is not None:
            self.facts[FILE].flags |= OFFERS

    def relay(self, at: Term, says: Ask | Request) -> None:
        """Like `add`. If the text is made from a parameter, the function's callers say it too. That needs `RELAY`."""
        self.add(at, says)
        function, parameters = self.function_around(at)
        if function is not None and takes_arguments(says.name if isinstance(says, Ask) else says.url):
            self.add(at, Relay(function, parameters, says))

    def digest(self, term: Term) -> int:
        return crc32(b"".join(self.source[term.node.start_byte : term.node.end_byte].split()))

    def use(self, at: Term, name: str, target: Expr, usage: kit.Usage = kit.READ, offset: int = 0) -> None:
        """Record an ordinary use that a string or a keyword stands for. The file must spell `name`."""
        self.facts.uses.add_within(name, target, kit.Scope(None, at.holder), at.node, offset, usage)

    def probe(self, at: Term, name: str, target: Expr) -> None:
        """Like `use`, where the framework may do without the target. Its loss is then a suspect, and never broken."""
        self.use(at, name, target, kit.Usage("references", "probe"))

    def wiring(self, with_texts: bool = False) -> Wiring:
        wires = sorted(dict.fromkeys(self._wires), key=lambda wire: (wire.line, wire.column))
        return Wiring(wires, dict(self._constants()) if wires or with_texts else {})

    def close(self) -> None:
        """Terms and their file refer to one another, and would keep the syntax tree until a collection."""
        for term in self._terms.values():
            vars(term).clear()
        vars(self).clear()

    def _constants(self) -> Iterator[tuple[int, list[Text]]]:
        """The definitions that hold or return a string, or only name another."""
        extents = dict(self.facts.outliner.extents())
        for point, index in self._definitions.items():
            kind = self.facts[index].kind
            if kind in ("function", "method"):  # one that makes a URL is short
                start, end = extents.get(index, (0, 0))
                if end - start > _MAX_FUNCTION_BYTES or (self.facts[index].flags & TEST):
                    continue
            elif kind not in ("variable", "field"):
                continue
            if (name := self.root.named_descendant_for_point_range(point, (point[0], point[1] + 1))) is None:
                continue
            around = [self.term(name), *self._named_by(name)][-1].outer
            if around and isinstance(around.shape, Bound | Keyed) and around.shape.value:
                around = self.term(around.shape.value)
            values = [] if around is None else around.results if around.is_function else [around]
            small = [value for value in values if value.node.end_byte - value.node.start_byte <= _MAX_TEXT_BYTES]
            texts = [text for value in small for text in self._texts(value) if _may_be_known(value, text)]
            if texts:
                yield index, texts[:MAX_TEXTS]

    def _nodes_spelling(self, names: Sequence[str]) -> Iterator[Node]:
        aliases = [alias for alias, value in self._aliases.items() if _last_name(value) in names]
        for match in _words((*names, *aliases)).finditer(self.source):
            node = self.finder.spanning(*match.span(), named=True)
            if node is not None and node.byte_range == match.span():
                yield node

    def _named_by(self, name: Node) -> Iterator[Term]:
        """The name itself, then the member that it ends, then the call of that."""
        node: Node | None = name
        for _ in range(_MAX_CLIMB):
            if node is None:
                return
            shape = self.shape(node)
            if isinstance(shape, Named) and shape.name == name:
                yield self.term(node)
            node = self.finder.parent(node)

    # For terms: the protocol `Source`.

    def shape(self, node: Node) -> Shape | None:
        if node not in self._shapes:
            read = self._notation.shapes.get(node.type) if node.is_named else None
            self._shapes[node] = None if read is None else read(node)
        return self._shapes[node]

    def term(self, node: Node) -> Term:
        while isinstance(shape := self.shape(node), Wrapped):
            node = shape.inner
        if node not in self._terms:
            self._terms[node] = Term(self, node, shape)
        return self._terms[node]

    def bindings_of(self, spelling: bytes) -> list[Binding]:
        """In the order of the source. A router's name may be used a thousand times, so they are sought once."""
        if spelling not in self._bindings:
            found = self._bindings[spelling] = []
            for match in re.finditer(rb"%b(?![\w$])" % re.escape(spelling), self.source):
                node = self.finder.spanning(*match.span())
                statement = self.term(node).outer if node and node.byte_range == match.span() else None
                if statement and isinstance(shape := statement.shape, Bound) and shape.name == node:
                    found.append(Binding(match.start(), statement, shape.value and self.term(shape.value)))
        return self._bindings[spelling]

    def target_at(self, name: Node) -> Expr:
        targets = self._targets.get(name.start_point)
        return either(*targets) if targets else None

    def definition_at(self, name: Node) -> int | None:
        return self._definitions.get(name.start_point)

    def holder_at(self, node: Node) -> int:
        extents = self._extents
        position = bisect_right(extents, node.start_byte, key=lambda extent: extent.start) - 1
        while extents[position].end < node.end_byte and position:
            position = extents[position].outer
        return extents[position].definition

    def origin_of(self, target: Expr) -> str:
        path = ""
        for _ in range(MAX_STEPS):
            if isinstance(target, Import):
                return target.specifier + path
            if isinstance(target, Member):
                path, target = f".{target.name}{path}", target.base
            elif isinstance(target, First):
                target = target.options[0]
            elif isinstance(target, Name):
                target = self._aliases.get(target.name)
            elif isinstance(target, Defined) and self.facts[target.index].kind == "alias":
                target = self.facts[target.index].detail.value
            else:
                break
        return ""

    def number(self, node: Node) -> int:
        return self._numbers.setdefault(node, len(self._numbers))

    @cached_property
    def _targets(self) -> dict[tuple[int, int], list[Expr]]:
        found: dict[tuple[int, int], list[Expr]] = {}
        incidental = {OPERATION, *self._notation.incidental}
        for point, target in self.facts.uses.targets():
            if not (isinstance(target, Lookup) and target.way in incidental):
                found.setdefault(point, []).append(target.callee if isinstance(target, Call) else target)
        return found

    @cached_property
    def _definitions(self) -> dict[tuple[int, int], int]:
        return self.facts.outliner.by_name_point()

    @cached_property
    def _name_points(self) -> dict[int, tuple[int, int]]:
        return {index: point for point, index in self._definitions.items()}

    @cached_property
    def _arguments(self) -> dict[tuple[int, int], Sequence[Expr]]:
        return {point: target.arguments for point, target in self.facts.uses.targets() if isinstance(target, Call)}

    @cached_property
    def _aliases(self) -> dict[str, Expr]:
        return {one.name: one.detail.value for one in self.facts.definitions if one.kind == "alias"}

    @cached_property
    def _extents(self) -> "list[_Extent]":
        return _nested(self.facts.outliner.extents())


class _Extent(NamedTuple):
    start: int
    end: int
    definition: int
    outer: int
    """The position in the list of the one around it."""


def _nested(extents: Iterable[tuple[int, tuple[int, int]]]) -> list[_Extent]:
    found: list[_Extent] = []
    for index, (start, end) in sorted(extents, key=lambda item: (item[1][0], -item[1][1], item[0])):
        outer = len(found) - 1
        while outer > 0 and found[outer].end < end:
            outer = found[outer].outer
        found.append(_Extent(start, end, index, max(outer, 0)))
    return found


def _may_be_known(value: Term, text: Text) -> bool:
    """Most calls give no string, and are not worth their room."""
    is_a_call = value.is_call and len(text) == 1 and isinstance(text[0], Name | Member | Defined)
    return text != (None,) and not is_a_call


def _last_name(target: Expr) -> str:
    target = target.options[0] if isinstance(target, First) else target
    return target.name if isinstance(target, Member) else ""


@cache
def _words(names: tuple[str, ...]) -> re.Pattern[bytes]:
    """It also finds the ends of longer names, which are no nodes. To look behind would make it several times slower."""
    return re.compile(rb"(?:%b)(?![\w$])" % b"|".join(re.escape(name.encode()) for name in names))
