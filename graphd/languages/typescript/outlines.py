"""Which properties a type has and requires, once its marks are heeded. `conventions` says what marks are."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from graphd.facts.definitions import OPTIONAL, STATIC, SUPPLIED
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.values import Instance, Record, Signature, Tuple, Type, Value
from graphd.graph.symbols import Symbol
from graphd.languages.typescript.conventions import DEFAULT, JOINED, LOOSELY, MARKS, ONLY, OPTIONALLY, WITHOUT

_NO_PLAIN_OBJECTS: Final = frozenset({"String", "Number", "Boolean", "Array", "Promise"})


class Outline(NamedTuple):
    """A type, or one member of a union."""

    names: frozenset[str]
    required: dict[str, Symbol]
    is_open: bool = False
    """It may have other properties than `names`."""


_UNKNOWN: Final = Outline(frozenset(), {}, is_open=True)


def is_mark(value: Value, *names: str) -> bool:
    """With no names, any mark counts."""
    return isinstance(value, Instance) and value.symbol.file.is_library and value.symbol.name in (names or MARKS)


def has_mark(type_: Type, *names: str) -> bool:
    return any(is_mark(value, *names) for value in type_)


def texts_of(type_: Type) -> list[str] | None:
    """The strings that a union of literals allows. None for any other type."""
    texts: list[str] = []
    for value in type_:
        listed = value.arguments[0] if isinstance(value, Instance) and value.arguments else ()
        if not (is_mark(value, "String") and listed and isinstance(listed[0], Record)):
            return None
        texts += listed[0].names
    return texts


def keys_of(value: Value) -> list[str] | None:
    """The keys of a `Record`, if its type lists them."""
    if isinstance(value, Instance) and is_mark(value, "Record") and value.arguments:
        return texts_of(value.arguments[0]) or None
    return None


def alternatives(graph: Graph, type_: Type) -> list[Outline]:
    """What an object may be in order to be of the type. An intersection of unions counts as a union of its parts."""
    marks = [value for value in type_ if isinstance(value, Instance) and is_mark(value)]
    options = [value for value in type_ if value not in marks]
    joins = sum(len(mark.arguments) - 1 for mark in marks if mark.symbol.name == JOINED)
    # The declarations of one interface are merged.
    by_type = {_merged_as(option): option for option in options}
    if len(by_type) == joins + 1:
        found = [_joined(_outline(graph, option) for option in by_type.values())]
    else:
        found = [_outline(graph, option) for option in by_type.values() if not _is_no_plain_object(option)]
    for mark in marks:
        found = [_marked(outline, mark) for outline in found]
    return found


def whole(graph: Graph, type_: Type) -> Outline:
    """The properties that any alternative has, and those that all require."""
    first, *others = alternatives(graph, type_) or [_UNKNOWN]
    required = {name: field for name, field in first.required.items() if all(name in to.required for to in others)}
    return _joined([first, *others])._replace(required=required)


def _merged_as(value: Value) -> object:
    return value.symbol.owner if isinstance(value, Instance) and value.symbol.kind != "anonymous" else value


def _is_no_plain_object(value: Value) -> bool:
    return isinstance(value, Signature | Tuple) or is_mark(value, *_NO_PLAIN_OBJECTS)


def _outline(graph: Graph, value: Value) -> Outline:
    if isinstance(value, Record):
        return Outline(frozenset(value.names), {})
    if keys := keys_of(value):
        return Outline(frozenset(keys), {})
    if not isinstance(value, Instance) or (value.symbol.file.is_library and value.symbol.kind != "interface"):
        return _UNKNOWN
    return _of_class(graph, value.symbol)


@inferred(_UNKNOWN)
def _of_class(graph: Graph, symbol: Symbol) -> Outline:
    bodies = [symbol] if symbol.kind == "anonymous" else [body for body in symbol.definitions() if body.is_class]
    own = [member for body in bodies for named in body.members.values() for member in named]
    names = frozenset([member.name for member in own if not member.flags & STATIC and member.kind != "type_parameter"])
    bases = [evaluate(graph, symbol.file, base) for body in bodies for base in graph.detail(body).bases]
    inherited = _joined(whole(graph, base) for base in bases)
    required = {name: field for name, field in inherited.required.items() if name not in names}
    if not symbol.file.is_library:
        required |= {member.name: member for member in own if member.flags & (SUPPLIED | OPTIONAL) == SUPPLIED}
    return Outline(names | inherited.names, required, inherited.is_open or DEFAULT in names)


def _joined(outlines: Iterable[Outline]) -> Outline:
    result = Outline(frozenset(), {})
    for part in outlines:
        result = Outline(result.names | part.names, part.required | result.required, result.is_open or part.is_open)
    return result


def _marked(outline: Outline, mark: Instance) -> Outline:
    """Which of the options a mark came with is not known, so it excuses properties of them all."""
    kind = mark.symbol.name
    if kind == JOINED:
        return outline
    keys = texts_of(mark.arguments[0]) if kind in (WITHOUT, ONLY) and mark.arguments else None
    if kind in (OPTIONALLY, LOOSELY) or keys is None:
        return outline._replace(required={})
    kept = {name: field for name, field in outline.required.items() if (name in keys) == (kind == ONLY)}
    return outline._replace(required=kept)
