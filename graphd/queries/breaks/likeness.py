"""Whether two types are plainly apart, and whether code that was written for the one suits the other."""

import re
from itertools import product
from typing import Final

from graphd.facts.definitions import STRUCTURAL
from graphd.facts.surroundings import Given, Surroundings
from graphd.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.values import Foreign, Found, Instance, Signature, Tuple, Type, Value, inner_types, is_known
from graphd.graph.symbols import SourceFile
from graphd.queries.breaks.versions import Versions

_NUMERIC: Final = re.compile(r"\$?(u?int\d*|[iuf]\d+|[iu]size|float\d*|byte|short|long|double|number)")
_DEFERRED: Final = frozenset({"Awaitable", "Coroutine", "Future", "Promise"})
"""The work is not done until one of these is waited for."""


def differ(versions: Versions, before: Type, now: Type) -> bool:
    """Whether both are known, and no value can be of both."""
    return bool(before and now) and all(_are_apart(versions, *pair) for pair in product(before, now))


def is_a_bound(type_: Type) -> bool:
    """Whether it only asks for a library's trait, which types of all kinds may have."""
    symbols = [value.symbol for value in type_ if isinstance(value, Instance) and value.symbol.file.is_library]
    return any(
        symbol.kind == "interface" and semantics_of(symbol.file).vocabulary.interfaces_are_bounds for symbol in symbols
    )


def still_takes(graph: Graph, file: SourceFile, given: Given | None, before: Type, now: Type) -> bool:
    """Whether a value that was given to the older type seems to suit the present one."""
    if given is None:
        return False
    actual = evaluate(graph, file, given.value)
    if given.is_number or not actual:  # a constant takes the type that is wanted, if that is of its sort
        is_named = any(isinstance(value, Instance) and value.symbol.kind == "type" and _is_ours(value) for value in now)
        if is_named or (_is_numeric(now) and (given.is_number or _is_numeric(before))):
            return True
    if not is_known(actual):
        return is_a_bound(before)
    if given.is_borrowed and any(_fits(graph, _targets(graph, value), now) for value in actual):
        return True
    return _fits(graph, actual, now)


def still_serves(versions: Versions, file: SourceFile, around: Surroundings, before: Type, now: Type) -> bool:
    """Whether what the code does with a result or a field can be done with its present type."""
    graph = versions.now
    if around.assigned is not None:
        return still_takes(graph, file, around.assigned, before, now)
    if around.fate == "discarded":
        return not any(_name_of(value) in _DEFERRED for value in now)
    if around.fate == "unwrapped":
        return list(map(_name_of, before)) == list(map(_name_of, now))
    if around.member:
        instances = [members.as_instance(graph, value, file) for value in now]
        places = [place for value in instances for place in members.member(graph, value, around.member)]
        return bool(places) and all(isinstance(place, Found) for place in places)
    if around.fate == "iterated" and len(before) == len(now) == 1 and not _is_a_mapping(now[0]):
        items = list(zip(inner_types(before[0])[:1], inner_types(now[0])[:1], strict=False))
        return bool(items) and not differ(versions, *items[0]) and _name_of(now[0]) not in _DEFERRED
    return False


def _is_a_mapping(value: Value) -> bool:
    return isinstance(value, Instance) and len(value.arguments) > 1


def _targets(graph: Graph, value: Value) -> Type:
    """What it hands its members on to, as a smart pointer does."""
    if not isinstance(value, Instance):
        return ()
    accesses = semantics_of(value.symbol.file).member_access
    return tuple([target for access in accesses for target in access.stand_ins(graph, value, value.symbol)])


def _fits(graph: Graph, actual: Type, wanted: Type) -> bool:
    def fits(value: Value, option: Value) -> bool:
        if not (_name_of(value) and _name_of(option)):
            return True
        if _name_of(value) != _name_of(option):
            return _may_be_a(graph, value, option)
        pairs = zip(inner_types(value), inner_types(option), strict=False)
        return not _is_resized(value, option) and all(_fits(graph, *pair) for pair in pairs if all(pair))

    return bool(actual) and all(any(fits(value, option) for option in wanted) for value in actual)


def _are_apart(versions: Versions, before: Value, now: Value) -> bool:
    if not (_name_of(before) and _name_of(now)):
        return False
    if _name_of(before) == _name_of(now):
        pairs = zip(inner_types(before), inner_types(now), strict=False)
        return _is_resized(before, now) or any(differ(versions, *pair) for pair in pairs)
    if isinstance(before, Instance) and _is_ours(before) and versions.later(before.symbol) is None:
        return False  # the type itself has been renamed, or its own uses are broken
    return not (_may_be_a(versions.before, before, now) or _may_be_a(versions.now, now, before))


def _may_be_a(graph: Graph, value: Value, other: Value) -> bool:
    if _name_of(other) == "any" or (isinstance(other, Instance) and other.symbol.flags & STRUCTURAL):
        return True
    if isinstance(value, Foreign):  # nothing is known of its bases, and it may be an alias
        return value.opaque and (not isinstance(other, Instance) or other.symbol.file.is_library)
    if not isinstance(value, Instance):
        return False
    found = lineage.of(graph, value.symbol)
    if found.has_unknown_base or (found.has_foreign_base and isinstance(other, Foreign)):
        return True
    names = [*(base.name for base in found.ancestors), *map(_name_of, members.converted(graph, value))]
    return _name_of(other) in names


def _is_resized(one: Value, other: Value) -> bool:
    return isinstance(one, Tuple) and len(inner_types(one)) != len(inner_types(other))


def _is_numeric(type_: Type) -> bool:
    return any(_NUMERIC.fullmatch(_name_of(value)) for value in type_)


def _is_ours(value: Instance) -> bool:
    return not value.symbol.file.is_library


def _name_of(value: Value) -> str:
    """Empty if the value's type is not known, or has no name."""
    if isinstance(value, Instance):
        return "" if value.symbol.kind == "anonymous" else value.symbol.name
    if isinstance(value, Foreign):
        return value.name
    return "tuple" if isinstance(value, Tuple) else "function" if isinstance(value, Signature) else ""
