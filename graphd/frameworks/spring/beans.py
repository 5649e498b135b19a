"""Injection: from a field or a parameter to the component or the `@Bean` method that Spring picks for it."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import ABSTRACT, PER_CLASS, READ_ONLY
from graphd.facts.expressions import Defined, Expr, InstanceOf
from graphd.facts.wires import Ask, Offer, Text, Wire
from graphd.frameworks.keys import Keys, offers_of
from graphd.frameworks.spring.classes import (
    FAMILY,
    application_of,
    constructors_of,
    function_at,
    key_of,
    label_of,
    marked,
    members_of,
    supertypes,
    type_name,
    types_of,
    values_of,
)
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.resolve import lineage
from graphd.graph.resolve.values import Instance, Value
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import known_strings
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_BEAN: Final = "bean"
_COMPONENTS: Final = (
    *("Component", "Service", "Repository", "Controller", "RestController", "ControllerAdvice", "RestControllerAdvice"),
    *("Configuration", "TestConfiguration", "SpringBootApplication"),
)
_INJECTING: Final = ("Autowired", "Inject", "Resource")
_HOLDERS: Final = ("List", "Set", "Collection", "Map", "Optional", "ObjectProvider", "ObjectFactory", "Provider")
_TOO_GENERAL: Final = ("", "Object", "String")

# A bean is offered under each of its names and these two, which no name can be.
_ANY: Final = "*"
_PRIMARY: Final = "!"
_PREFERRED: Final = "?"
"""Stands ahead of a variable's name, which counts only where several beans have its type."""


class _Reader:
    def __init__(self, reading: "Reading") -> None:
        self._reading, self._facts = reading, reading.facts
        self._qualifiers = {name: marker for marker, name in reading.markings("Qualifier", "Named")}
        self._settings = {name for _, name in reading.markings("Value")}
        self._primary = marked(reading, "Primary")

    def read(self) -> None:
        reading, facts = self._reading, self._facts
        injecting = marked(reading, *_INJECTING)
        generated = marked(reading, "RequiredArgsConstructor", "AllArgsConstructor")
        for owner, marker in marked(reading, *_COMPONENTS).items():
            if facts[owner].flags & ABSTRACT:
                continue
            constructors, name = constructors_of(reading, owner), facts[owner].name
            used = constructors if len(constructors) == 1 else [one for one in constructors if one in injecting]
            usual = name if name[:2].isupper() else name[:1].lower() + name[1:]
            self._offer(marker, owner, [owner, *used], InstanceOf(Defined(owner)), usual)
            for constructor in used:
                self._ask_for_parameters(constructor)
            for index, field in members_of(reading, owner, "field") if owner in generated else ():
                is_taken = field.flags & READ_ONLY or generated[owner].name.startswith("All")
                if is_taken and not field.flags & PER_CLASS:
                    self._ask(reading.name_of(index), field.detail.value)
        for index, marker in marked(reading, "Bean").items():
            self._offer(marker, index, [index], facts[index].detail.value, facts[index].name)
            self._ask_for_parameters(index)
        for index, marker in injecting.items():
            if facts[index].kind == "field":
                self._ask(reading.name_of(index), facts[index].detail.value, marker.argument(None, "name"))
            else:
                self._ask_for_parameters(index)

    def _offer(self, marker: "Term", index: int, makers: list[int], type_: Expr, usual_name: str) -> None:
        reading, own = self._reading, self._reading.name_of(index)
        names: list[Text] = [reading.text(name) for name in values_of(marker, "name")] or [(usual_name,)]
        said = [(marker, name) for name in (*names, (_ANY,))]
        if own in self._qualifiers:
            said += [(self._qualifiers[own], reading.text(name)) for name in values_of(self._qualifiers[own])]
        if index in self._primary:
            said.append((self._primary[index], (_PRIMARY,)))
        for maker in makers:
            for at, name in said:
                reading.add(at, Offer(_BEAN, Defined(maker), name, type_))
        if own is not None:  # so that a new name counts as a change of what is offered
            reading.add(own, Offer(_BEAN, Defined(index), (_ANY,), type_))

    def _ask_for_parameters(self, index: int) -> None:
        function = function_at(self._reading, index)
        types = {parameter.name: parameter.type for parameter in self._facts[index].detail.parameters}
        for parameter in function.parameters if function else ():
            self._ask(parameter, types.get(parameter.code))

    def _ask(self, variable: "Term | None", type_: Expr, name: "Term | None" = None) -> None:
        if variable is None or variable in self._settings:
            return
        name = name or next(iter(values_of(self._qualifiers.get(variable))), None)
        is_held = isinstance(type_, InstanceOf) and type_name(type_) in _HOLDERS and bool(type_.arguments)
        if is_held and isinstance(type_, InstanceOf):
            type_ = type_.arguments[-1]
        if type_name(type_) not in _TOO_GENERAL or name is not None:
            wanted = self._reading.text(name) or (_ANY if is_held else _PREFERRED + variable.code,)
            self._reading.add(variable, Ask(_BEAN, wanted, type_, is_optional=is_held), name)


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=(b"org.springframework",),
    pattern=rb"@(?:%b)\b" % "|".join((*_COMPONENTS, *_INJECTING, "Bean")).encode(),
    kinds=(_BEAN,),
    read=lambda reading: _Reader(reading).read(),
)


class _Beans(Keys):
    def offered_keys(self, graph: Graph, file: SourceFile, offer: Offer) -> Iterable[tuple[Hashable, str]]:
        for type_ in types_of(graph, file, offer.about):
            for name in known_strings(graph, file, offer.name):
                label = label_of(type_) if name in (_ANY, _PRIMARY) else name
                yield from (((name, key), label) for key in supertypes(graph, type_))

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        offers, found = offers_of(graph, self), list[Target]()
        for type_ in types_of(graph, file, wire.says.about) if offers else ():
            for wanted in known_strings(graph, file, wire.says.name):
                names = (_PRIMARY, wanted[1:], _ANY) if wanted.startswith(_PREFERRED) else (wanted,)
                choices = (_in_reach(graph, file, type_, offers.get((name, key_of(type_)), ())) for name in names)
                found += next(filter(None, choices), ())
        # What an edit changes is the bean that is found, whichever name it is found by.
        label = wire.says.name[0] if wire.says.name and isinstance(wire.says.name[0], str) else ""
        label = type_name(wire.says.about) if label[:1] in (_ANY, _PREFERRED, "") else label
        return [Target(symbol, label) for symbol in dict.fromkeys(target.symbol for target in found)]

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """A library's configuration may supply one."""
        return f"No bean is known for `{lost.label}` now. It was `{lost.symbol.dotted_name}`.", False


def _in_reach(graph: Graph, asker: SourceFile, wanted: Value, targets: Sequence[Target]) -> list[Target]:
    """Tests' beans are for tests alone, and a module's own come before those of others."""
    seen = [target for target in targets if asker.is_test_code or not target.symbol.file.is_test_code]
    seen = [target for target in seen if _has_arguments_of(graph, target, wanted)]
    application = application_of(asker.path)
    return [target for target in seen if application_of(target.symbol.path) == application] or seen


def _has_arguments_of(graph: Graph, bean: Target, wanted: Value) -> bool:
    """A `Store<Order>` is no `Store<User>`."""
    if not (isinstance(wanted, Instance) and wanted.arguments):
        return True
    symbol = bean.symbol
    if symbol.parent is not None and symbol.name == symbol.parent.name:  # a constructor
        symbol = symbol.parent
    made = [Instance(symbol)] if symbol.is_class else types_of(graph, symbol.file, graph.detail(symbol).value)
    for instance in (one for one in made if isinstance(one, Instance)):
        inherited = lineage.of(graph, instance.symbol).ancestors.get(wanted.symbol, {})
        given = instance.arguments if instance.symbol is wanted.symbol else inherited.values()
        for own, theirs in zip(given, wanted.arguments, strict=False):
            are_classes = own and theirs and isinstance(own[0], Instance) and isinstance(theirs[0], Instance)
            if are_classes and key_of(theirs[0]) not in supertypes(graph, own[0]):
                return False
    return True


BEANS: Final = _Beans(kind=_BEAN, noun="bean")
