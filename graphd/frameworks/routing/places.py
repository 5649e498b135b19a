"""Which router or client a wire means."""

from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias

from graphd.facts.expressions import Call, Defined, Member, Name
from graphd.facts.wires import Handed, Local, Place
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import definitions_at

_MAX_STEPS: Final = 6


class LocalValue(NamedTuple):
    file: SourceFile
    local: Local

    @property
    def path(self) -> str:
        return self.file.path


class HandedValue(NamedTuple):
    function: Symbol
    position: int

    @property
    def file(self) -> SourceFile:
        return self.function.file

    @property
    def path(self) -> str:
        return self.function.path


Value: TypeAlias = Symbol | LocalValue | HandedValue


def values_at(graph: Graph, file: SourceFile, place: Place) -> list[Value]:
    if isinstance(place, Local):
        return [LocalValue(file, place)]
    if isinstance(place, Handed):
        return [HandedValue(one.owner, place.position) for one in definitions_at(graph, file, place.function)]
    return list(dict.fromkeys(one.owner if one.is_symbol else one for one in definitions_at(graph, file, place)))


def traced(graph: Graph, value: Value, is_known: Callable[[Value], bool]) -> Value | None:
    """The value itself or, for one that is only handed on, the variable or the function that it comes from."""
    for _ in range(_MAX_STEPS):
        if is_known(value):
            return value
        if isinstance(value, HandedValue):
            break
        if isinstance(value, LocalValue):
            source = value.local.made_by
        else:
            source = graph.detail(value).value
            source = source.callee if isinstance(source, Call) else source
        found = values_at(graph, value.file, source) if isinstance(source, Name | Member | Defined) else []
        if not found:
            break
        value = found[0]
    return None
