"""The methods of Eloquent's models that code reaches under another name, or as a property."""

import re
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import NOT_A_VALUE, ONLY_A_VALUE, ONLY_CALLABLE, WRAPPED
from graphd.facts.expressions import Defined
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_SCOPE: Final = re.compile(r"scope([A-Z])(\w*)")
_ACCESSOR: Final = re.compile(r"[gs]et([A-Z]\w*)Attribute")
_WORD_START: Final = re.compile(r"(?<=.)(?=[A-Z])")
_RELATIONS: Final = (
    *("hasOne", "hasMany", "belongsTo", "belongsToMany", "hasOneThrough", "hasManyThrough"),
    *("morphTo", "morphOne", "morphMany", "morphToMany", "morphedByMany"),
)


def _members(reading: "Reading") -> None:
    facts = reading.facts
    for call in reading.calls(*_RELATIONS):
        if facts[call.holder].kind == "method":
            facts[call.holder].flags &= ~NOT_A_VALUE
    for _, index in reading.markers("Scope"):  # Eloquent passes the query, and calls it whatever its visibility
        facts[index].flags |= WRAPPED
    attributes = {call.holder for call in reading.calls("Attribute", "make", "get") if "Attribute" in call.code[:16]}
    for index, method in list(enumerate(facts.definitions)):
        if method.kind != "method":
            continue
        if scope := _SCOPE.fullmatch(method.name):
            method.flags |= WRAPPED
            _alias(reading, index, scope[1].lower() + scope[2], ONLY_CALLABLE)
        elif (accessor := _ACCESSOR.fullmatch(method.name)) or index in attributes:
            method.flags = method.flags & ~NOT_A_VALUE | WRAPPED
            _alias(reading, index, _WORD_START.sub("_", accessor[1] if accessor else method.name).lower(), ONLY_A_VALUE)


def _alias(reading: "Reading", index: int, alias: str, flags: int) -> None:
    from graphd.languages import kit  # it loads a parser

    method, name = reading.facts[index], reading.name_of(index)
    if name is not None and alias != method.name:
        reading.facts.define(alias, "alias", method.parent, flags, Defined(index))
        reading.facts.uses.add(method.name, Defined(index), kit.Scope(None, index), name.node, kit.IMPORT, alias)


RECOGNISER: Final = Recogniser(family="php", signs=(b"Eloquent", b"Authenticatable", b"function scope"), read=_members)
