"""From code that publishes an event to the listeners of its type."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import Defined, Expr, InstanceOf
from graphd.facts.wires import Ask, Offer
from graphd.frameworks.keys import Keys
from graphd.frameworks.spring.classes import FAMILY, key_of, label_of, supertypes, type_name, types_of, values_of
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_EVENT: Final = "spring_event"
_PUBLISHING: Final = ("publishEvent", "registerEvent", "andEvent")
_LISTENING: Final = ("EventListener", "TransactionalEventListener", "ApplicationModuleListener")
_EXACT: Final = "new"
"""The event is made on the spot, so it is of no subtype."""
_BELOW: Final = "below"


def _read(reading: "Reading") -> None:
    facts = reading.facts
    for marker, index in reading.markers(*_LISTENING):
        listed: list[Expr] = [InstanceOf(term.target) for term in values_of(marker, "classes")]
        for type_ in listed or [parameter.type for parameter in facts[index].detail.parameters[:1]]:
            reading.add(marker, Offer(_EVENT, Defined(index), about=type_))
    for index, method in enumerate(facts.definitions):
        if method.name == "onApplicationEvent" and method.detail.parameters and (name := reading.name_of(index)):
            reading.add(name, Offer(_EVENT, Defined(index), about=method.detail.parameters[0].type))
    for call in reading.calls(*_PUBLISHING):
        if len(call.arguments) == 1 and (passed := reading.passed_by(call)):
            event = call.arguments[0].value
            is_exact = event.is_call and event.name == type_name(passed[0])
            reading.add(call, Ask(_EVENT, (_EXACT,) * is_exact, passed[0], is_optional=True))


RECOGNISER: Final = Recogniser(
    family=FAMILY,
    signs=(b"publishEvent", b"org.springframework"),
    pattern="|".join((*_PUBLISHING, *_LISTENING, "onApplicationEvent")).encode(),
    kinds=(_EVENT,),
    read=_read,
)


class _Events(Keys):
    """A variable may hold an event of a subtype, so a listener is also offered below each of its type's supertypes."""

    def offered_keys(self, graph: Graph, file: SourceFile, offer: Offer) -> Iterable[tuple[Hashable, str]]:
        for type_ in types_of(graph, file, offer.about):
            keys = [key_of(type_), *((_BELOW, key) for key in supertypes(graph, type_))]
            yield from ((key, label_of(type_)) for key in keys)

    def asked_keys(self, graph: Graph, file: SourceFile, ask: Ask) -> Iterable[Hashable]:
        for type_ in types_of(graph, file, ask.about):
            yield from supertypes(graph, type_)
            if not ask.name:
                yield _BELOW, key_of(type_)


EVENTS: Final = _Events(kind=_EVENT, noun="listener of", edge="calls", finds_all=True)
