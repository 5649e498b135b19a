"""The uses of a parameter, a result or a field whose type is plainly another. They are suspects: no type is checked."""

from collections.abc import Iterator
from itertools import product

from graphd.facts.arguments import match_arguments
from graphd.facts.definitions import CONSTRUCTOR, PROPERTY, STRUCTURAL
from graphd.graph import Graph
from graphd.graph.dependents import links_into
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import declared
from graphd.graph.resolve.rules import Fault
from graphd.graph.resolve.signatures import Parameters, explicit_parameters
from graphd.graph.resolve.values import Foreign, Instance, Signature, Tuple, Type, Unknown, Value, inner_types
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.found import Break
from graphd.queries.breaks.versions import Versions


def uses_of_retyped(versions: Versions, earlier: Symbol, symbol: Symbol) -> Iterator[Break]:
    """Code that the diff itself has edited is left out, as it has probably been brought up to date."""
    graph = versions.now
    if symbol.is_class or len(symbol.definitions()) > 1 or len(earlier.definitions()) > 1:
        return
    is_called = symbol.kind in ("function", "method") and not symbol.flags & PROPERTY
    held_before, held = declared(versions.before, earlier), declared(graph, symbol)
    holds_another = not symbol.flags & CONSTRUCTOR and _differ(versions, held_before, held)
    parameters = explicit_parameters(graph, symbol, Unknown())
    parameters_before = explicit_parameters(versions.before, earlier, Unknown())
    retyped = _retyped_parameters(versions, parameters_before, parameters)
    is_resized = len(parameters.written) != len(parameters_before.written)
    for link, edge in links_into(graph, symbol) if holds_another or retyped or is_resized else ():
        if edge == "imports" or (edge == "dispatch" and not symbol.flags & CONSTRUCTOR):
            continue
        for site in link.located(graph):
            if versions.is_edited(link.file) and not versions.has_same_text(site.holder.owner):
                continue
            if site.role == "cover" or (site.role == "match" and site.shape is not None and site.shape.spreads):
                continue  # the pattern leaves the payload out
            passed = [] if site.shape is None else match_arguments(parameters.written, site.shape).parameter_of
            if index := [index for index in retyped if index in passed]:
                what = f"The parameter `{parameters.written[index[0]].name}` of `{symbol.dotted_name}`"
                detail = f"{what} is now `{spelled(parameters.types[index[0]])}`, and was `{retyped[index[0]]}`."
            elif is_resized and site.role == "read" and site.shape is not None:  # a callback that has to fit exactly
                detail = f"`{symbol.dotted_name}` takes another number of arguments than it did."
            elif holds_another:
                what = f"The result of `{symbol.dotted_name}`" if is_called else f"`{symbol.dotted_name}`"
                detail = f"{what} is now `{spelled(held)}`, and was `{spelled(held_before)}`."
            else:
                continue
            fault = Fault("signature", symbol, detail, is_sure=False)
            yield Break(fault, site.holder.owner, link.name, site.line, site.column, edge)


def _retyped_parameters(versions: Versions, before: Parameters, now: Parameters) -> dict[int, str]:
    """By its present index, the type that each had. One is known by its name or, if that is new, by its place."""
    by_name = {parameter.name: type_ for parameter, type_ in zip(*before, strict=True)}
    retyped = {}
    for index, (parameter, type_) in enumerate(zip(*now, strict=True)):
        in_its_place = before.types[index] if len(before.types) == len(now.types) else ()
        if _differ(versions, was := by_name.get(parameter.name, in_its_place), type_):
            retyped[index] = spelled(was)
    return retyped


def _differ(versions: Versions, before: Type, now: Type) -> bool:
    """Whether both are known, and no value can be of both."""
    return bool(before and now) and all(_are_apart(versions, *pair) for pair in product(before, now))


def _are_apart(versions: Versions, before: Value, now: Value) -> bool:
    if not (_name_of(before) and _name_of(now)):
        return False
    if _name_of(before) == _name_of(now):
        pairs = zip(inner_types(before), inner_types(now), strict=False)
        is_resized = isinstance(before, Tuple) and len(inner_types(before)) != len(inner_types(now))
        return is_resized or any(_differ(versions, *pair) for pair in pairs)
    if isinstance(before, Instance) and not before.symbol.file.is_library and versions.later(before.symbol) is None:
        return False  # the type itself has been renamed, or its own uses are broken
    return not (_may_be_a(versions.before, before, now) or _may_be_a(versions.now, now, before))


def _may_be_a(graph: Graph, value: Value, other: Value) -> bool:
    if isinstance(other, Instance) and other.symbol.flags & STRUCTURAL:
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


def _name_of(value: Value) -> str:
    """Empty if the value's type is not known."""
    if isinstance(value, Instance):
        return value.symbol.name
    if isinstance(value, Foreign):
        return value.name
    return "tuple" if isinstance(value, Tuple) else "function" if isinstance(value, Signature) else ""


def spelled(type_: Type) -> str:
    def one(value: Value) -> str:
        inner = ", ".join(map(spelled, inner_types(value))) if _name_of(value) else ""
        return (_name_of(value).lstrip("$") or "?") + (f"[{inner}]" if inner.strip("?,[] ") else "")

    # The library's private types are marks on the others.
    return " | ".join(dict.fromkeys(one(value) for value in type_ if not _name_of(value).startswith("__"))) or "nothing"
