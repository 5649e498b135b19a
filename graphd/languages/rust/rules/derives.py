"""Whether a type's fields have the traits that it derives."""

from typing import Final

from graphd.facts.definitions import SUPPLIED, VARIANT
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.values import Instance, Record, Signature, Type, inner_types
from graphd.graph.symbols import Symbol
from graphd.languages.rust.rules.absence import generators, trait_names, written_name
from graphd.languages.rust.rules.forms import definitions_at
from graphd.strategies.rules.wording import named

_ASKED_OF_FIELDS: Final = words(b"Clone Copy Debug Eq Hash Ord PartialEq PartialOrd")
_OF_ANY_REFERENCE: Final = ("Clone", "Copy")
_CONTAINERS: Final = words(b"Box Option Vec VecDeque")
"""These have such a trait only if what they hold has it."""


class DerivesHold(UseRule):
    roles = frozenset({"read"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        outer, found = use.holder, definitions_at(use.places)
        if outer.kind != "class" or len(found) != 1 or found[0].kind != "class":
            return None
        inner = found[0]
        lacking = _ASKED_OF_FIELDS.intersection(map(written_name, graph.detail(outer).bases))
        lacking -= set(trait_names(graph, inner))
        for field in outer.members_flagged(SUPPLIED | VARIANT) if lacking else ():
            held = declared(graph, field)
            if field.flags & VARIANT:
                payload = (type_ for value in held if isinstance(value, Signature) for type_ in value.parameters)
                held = tuple([value for type_ in payload for value in type_])
            wanted = lacking.difference(_OF_ANY_REFERENCE) if _may_be_borrowed(graph, field) else lacking
            if wanted and _holds(held, inner):
                detail = f"{named(inner)} does not implement `{min(wanted)}`, which {named(outer)} derives."
                return Fault("unimplemented", inner, detail, is_sure=not any(generators(graph, inner.name)))
        return None


def _holds(type_: Type, inner: Symbol) -> bool:
    for value in type_:
        if isinstance(value, Instance) and value.symbol is inner:
            return True
        is_a_container = (
            isinstance(value, Instance) and value.symbol.file.is_library and value.symbol.name in _CONTAINERS
        )
        if (is_a_container or isinstance(value, Record)) and any(_holds(part, inner) for part in inner_types(value)):
            return True
    return False


def _may_be_borrowed(graph: Graph, field: Symbol) -> bool:
    """Types do not tell a reference from what it refers to, so the text has to."""
    return b"&" in graph.code_of(field)
