"""What Angular's templates use: their component's members, and other components, directives, inputs and pipes.

Nothing in a file of HTML says that it is Angular's. So a template is read only when a query needs it, through the
component that names it.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final
from zlib import crc32

from graphd.facts.expressions import FILE, Defined
from graphd.facts.wires import Ask, Offer, Wire
from graphd.frameworks.framework import Framework
from graphd.frameworks.javascript import code
from graphd.frameworks.javascript.angular_markup import names_used
from graphd.frameworks.templates import TEMPLATE
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Convention, Target
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import wired_files, wires_in
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_KIND: Final = "angular"
"""The name of each wire is its role, and then what is offered or asked for."""
_BINDERS: Final = ("input", "output", "model", "outputFromObservable")
_SELECTOR: Final = re.compile(r"([\w-]*)((?:\[[^][]*\])*)(?::not\([^()]*\))*")
_EXTENDS: Final = re.compile(rb"\bclass\b[^{]{0,200}\bextends\b")
"""A class's bases also hold the interfaces that it implements, which give it no members."""
_NOUNS: Final = {"member": "member", "pipe": "pipe", "element": "component", "attribute": "input, output or directive"}


def _classes(reading: "Reading") -> None:
    for call, index in reading.markers("Component", "Directive", "Pipe"):
        options, whole = code.entries(call.argument(0)), Defined(index)
        for role in ("selector", "name", "templateUrl"):
            if (value := options.get(role)) and (text := value.assigned.literal):
                reading.add(value, Offer(_KIND, whole, (role, text)))
                if role == "templateUrl":
                    reading.add(value, Ask(TEMPLATE, (f"./{text}",)))
        if (template := options.get("template")) and template.literal is not None:
            reading.add(template, Offer(_KIND, whole, ("template", template.code[1:-1])))
        listed = (item.partition(":") for key in ("inputs", "outputs") for item in _literals(options.get(key)))
        aliases = {name.strip(): alias.strip() or name.strip() for name, _, alias in listed}
        for name, member in _members(call):
            reading.add(name, Offer(_KIND, Defined(member), ("member", name.code)))
            for alias in [aliases[name.code]] if name.code in aliases else _signal_names(name):
                reading.add(name.outer or name, Offer(_KIND, Defined(member), ("binding", alias)))
    for call, index in reading.markers("Input", "Output"):
        alias = _alias(call.arguments) or "".join(_literals(call.argument(0)))
        reading.add(call, Offer(_KIND, Defined(index), ("binding", alias or reading.facts[index].name)))


def _literals(term: "Term | None") -> list[str]:
    return term.literals() if term else []


def _members(marker: "Term") -> "Iterator[tuple[Term, int]]":
    """The name and the index of each. Those of a constructor's parameters that are fields count too."""
    declaration = marker.node.parent and marker.node.parent.parent
    declaration = declaration and (declaration.child_by_field_name("declaration") or declaration)
    body = declaration and declaration.child_by_field_name("body")
    for member in body.named_children if body else ():
        name = member.child_by_field_name("name")
        names = [marker.file.term(name)] if name else []
        names = code.parameters(marker.file.term(member)) if names and names[0].code == "constructor" else names
        yield from ((one, index) for one in names if (index := marker.file.definition_at(one.node)) is not None)


def _signal_names(name: "Term") -> list[str]:
    """Under which a field such as `size = input.required()` is bound."""
    node = name.node.parent and name.node.parent.child_by_field_name("value")
    value = name.file.term(node) if node else name
    maker = value.receiver if value.name == "required" and value.receiver else value
    if not value.is_call or maker.name not in _BINDERS:
        return []
    alias = _alias(value.arguments) or name.code
    return [alias, f"{alias}Change"] if maker.name == "model" else [alias]


def _alias(arguments: "list[Term]") -> str:
    return "".join(literal for one in arguments for literal in _literals(code.entries(one).get("alias")))


@dataclass
class _Offers:
    components: dict[str, list[Symbol]] = field(default_factory=dict)
    """By the path of their template."""
    pipes: dict[str, list[Symbol]] = field(default_factory=dict)
    selectors: dict[str, list[tuple[str, set[str], Symbol]]] = field(default_factory=dict)
    """Each tag, attributes and class, under the first of those attributes or else the tag."""
    members: dict[tuple[Symbol | None, str, str], Symbol] = field(default_factory=dict)
    """By class, role and name."""


def _offered(graph: Graph, file: SourceFile) -> Iterator[tuple[Wire, str, str, Symbol]]:
    for wire in wires_in(graph, file, _KIND):
        if isinstance(offer := wire.says, Offer) and isinstance(offer.subject, Defined):
            yield wire, str(offer.name[0]), str(offer.name[1]), file.symbols[offer.subject.index]


@memoised
def _offers(graph: Graph) -> _Offers:
    found = _Offers()
    for file in wired_files(graph, _KIND):
        for _, role, text, symbol in _offered(graph, file):
            if role == "templateUrl":
                path = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), text))
                found.components.setdefault(path, []).append(symbol)
            elif role == "name":
                found.pipes.setdefault(text, []).append(symbol)
            elif role == "selector":
                for match in filter(None, (_SELECTOR.fullmatch(one.strip()) for one in text.split(","))):
                    names = re.findall(r"\[([\w-]+)", match[2])
                    found.selectors.setdefault([*names, match[1]][0], []).append((match[1], set(names), symbol))
            elif role != "template":
                found.members[symbol.parent, role, text] = symbol if symbol.kind == "field" else symbol.owner
    return found


@memoised
def _asks(graph: Graph, file: SourceFile) -> list[Wire]:
    if file.is_resource:
        return list(_asks_in(graph.source(file), FILE, 1, 0)) if file.path in _offers(graph).components else []
    inline = (one for one in _offered(graph, file) if one[1] == "template")
    return [ask for at, _, text, own in inline for ask in _asks_in(text.encode(), own.index, at.line, at.column + 1)]


def _asks_in(text: bytes, holder: int, line: int, column: int) -> Iterator[Wire]:
    counted, line_start = 0, -column
    for used in sorted(names_used(text), key=lambda used: used.offset):
        if breaks := text.count(b"\n", counted, used.offset):
            line, line_start = line + breaks, text.rfind(b"\n", counted, used.offset) + 1
        counted, digest = used.offset, crc32(f"{used.role} {used.name}".encode())
        yield Wire(Ask(_KIND, (used.role, used.name, *used.element)), holder, line, used.offset - line_start, digest)


class _Templates(Convention):
    kind = _KIND
    edge = "references"
    offered_by = (_KIND,)

    def askers(self, graph: Graph) -> Iterable[SourceFile]:
        templates = map(graph.body, sorted(_offers(graph).components))
        return [*wired_files(graph, _KIND), *(file for file in templates if file and file.is_resource)]

    def wires(self, graph: Graph, file: SourceFile) -> Sequence[Wire]:
        may_ask = file.path.endswith((".html", ".svg")) if file.is_resource else wires_in(graph, file, _KIND)
        return _asks(graph, file) if may_ask else ()

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        role, name, *element = map(str, wire.says.name)
        offers = _offers(graph)
        if role == "member":
            found = _members_of(graph, _components(graph, file, wire), role, name)
        elif role == "pipe":
            pipes = _nearest(file, offers.pipes.get(name, []))
            found = [*pipes, *_members_of(graph, pipes, "member", "transform")]
        else:
            tag, attributes = element[0], set(element[1:])
            fitting = [
                (own_attributes, symbol)
                for key in dict.fromkeys(element)
                for own_tag, own_attributes, symbol in offers.selectors.get(key, ())
                if own_tag in ("", tag) and own_attributes <= attributes
            ]
            found = _nearest(file, [one for own, one in fitting if (name in own if role == "attribute" else not own)])
            if role == "attribute":
                found += _nearest(file, _members_of(graph, [one for _, one in fitting], "binding", name))
        return [Target(symbol, name) for symbol in found]

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """A library may have a component or a pipe of that name, and a base class the member."""
        assert isinstance(wire.says, Ask)
        role, name = map(str, wire.says.name[:2])
        components = _components(graph, file, wire) if role == "member" else []
        is_sure = any(name not in one.members and not _EXTENDS.search(graph.code_of(one)) for one in components)
        return f"There is no {_NOUNS[role]} `{name}` now.", is_sure


def _components(graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Symbol]:
    return _offers(graph).components.get(file.path, ()) if file.is_resource else [file.symbols[wire.holder]]


def _members_of(graph: Graph, classes: Iterable[Symbol], role: str, name: str) -> list[Symbol]:
    offered, found = _offers(graph).members, []
    for one in classes:
        inherited = (offered.get((ancestor, role, name)) for ancestor in lineage.of(graph, one).ancestors)
        found += [member] if (member := next(filter(None, inherited), None)) else []
    return found


def _nearest(file: SourceFile, symbols: list[Symbol]) -> list[Symbol]:
    """A test's stand-in serves only its own file."""
    symbols = [symbol for symbol in symbols if symbol.file is file or not symbol.file.is_test_code]
    paths = nearest_to(file.path, {symbol.path for symbol in symbols})
    return [symbol for symbol in symbols if symbol.path in paths]


ANGULAR: Final = Framework(
    name="Angular",
    conventions=(_Templates(),),
    recognisers=(
        Recogniser(
            family=code.FAMILY,
            signs=(b"@angular/core",),
            pattern=rb"@(?:Component|Directive|Pipe)\(",
            kinds=(_KIND, TEMPLATE),
            read=_classes,
        ),
    ),
)
