"""Whether a function or a class can be called as it is."""

import re
from typing import Final

from msgspec.structs import replace

from graphd.facts.definitions import ABSTRACT, ASSIGNED, ENLISTS, TRANSPARENT, WRAPPED, Parameter
from graphd.facts.expressions import PRELUDE, Expr, Lookup, Member, Name
from graphd.facts.rewriting import parts_of
from graphd.facts.sites import CallShape
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate, locate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Foreign, Found, Function, Instance, Place, Places, Type, Value
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.python.constructors import Generated, generated
from graphd.languages.python.rules.libraries import LibraryBase, library_bases
from graphd.languages.python.vocabulary import ABC_META, may_construct
from graphd.strategies.rules.arguments import Overload, misfit, overloads_of
from graphd.strategies.rules.wording import listed, named

_KEEPS_THE_SIGNATURE: Final = re.compile(
    r"route|get|post|put|delete|websocket|errorhandler|(before|after|teardown)_\w+|template_\w+|receiver|register"
    r"|(login|permission)_required|csrf_\w+|require_\w+|never_cache|atomic|sensitive_\w+|display|action|hookimpl"
    r"|deprecated|retry|on_exception|singledispatch\w*|no_type_check|typechecked|beartype|validate_call|no_grad"
    r"|alru_cache|cached|skip\w*|xfail|inlineCallbacks|(field_|model_)?validator|unique|define|frozen|mutable|s"
)
"""The decorators of well-known libraries that leave a function's parameters as they are."""
_HAVE_ABC_META: Final = frozenset(
    {LibraryBase("ABC", True), LibraryBase("Protocol", True), LibraryBase("BaseModel", False)}
)
_PLAIN_ERRORS: Final = frozenset(
    LibraryBase(name, True)
    for name in ("BaseException", "Exception", "KeyError", "RuntimeError", "TypeError", "ValueError")
)


class CallsFit(UseRule):
    roles = frozenset({"call", "construct", "probe"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if (shape := use.shape) is None:
            return None
        name, places = use.name, use.places
        if isinstance(use.expression, Lookup):  # a local, or `partial`
            name, places = "", locate(graph, use.file, use.expression.base)
        callees = values_at(graph, map(_undecorated, places))
        if _binds_a_function(graph, places, callees):
            shape = replace(shape, positional=shape.positional + 1)
        elif name == "__new__" and shape.positional:  # its class is not among its parameters, but is passed by hand
            shape = replace(shape, positional=shape.positional - 1)
        faults = [_misfit(graph, callee, shape, name) for callee in callees]
        fault = next(filter(None, faults), None)
        # Where the name may hold several things, only some of which refuse the call, it may never hold those.
        is_guarded = use.role == "probe" and any(isinstance(own, Function) and own.receiver for own in callees)
        return fault if fault is None or (all(faults) and not is_guarded) else fault._replace(is_sure=False)


def _binds_a_function(graph: Graph, places: Places, callees: Type) -> bool:
    """A function that a class's body assigns is passed the instance that it is read from."""
    place = places[0] if places else None
    if not isinstance(place, Found) or place.receiver is None or isinstance(place.receiver, ClassObject):
        return False
    field = place.symbols[0]
    is_static = Name("staticmethod", PRELUDE) in parts_of(graph.detail(field).value)
    if field.kind != "field" or field.flags & ASSIGNED or is_static:
        return False
    is_in_a_class = field.parent is not None and field.parent.is_class
    return is_in_a_class and all(isinstance(own, Function) and own.overloads[0].kind == "function" for own in callees)


def _undecorated(place: Place) -> Place:
    """A decorated function's name also holds whatever its decorators return."""
    if not isinstance(place, Found) or not place.symbols[0].flags & WRAPPED:
        return place
    return Found(tuple([symbol for symbol in place.symbols if symbol.is_symbol]), place.receiver)


def _misfit(graph: Graph, callee: Value, shape: CallShape, name: str) -> Fault | None:
    if isinstance(callee, Function):
        return _function_misfit(graph, callee, shape)
    if isinstance(callee, Instance):
        found = members.in_class(graph, callee.symbol, "__call__")
        return _function_misfit(graph, Function(found, callee), shape) if found and found[0].kind == "method" else None
    classes = classes_behind(graph, callee) if isinstance(callee, ClassObject) else []
    return next(filter(None, (_class_misfit(graph, made, shape, name) for made in classes)), None)


def _function_misfit(graph: Graph, function: Function, shape: CallShape) -> Fault | None:
    fault = misfit(overloads_of(graph, function), shape)
    return fault and fault._replace(is_sure=all(keeps_its_signature(graph, own) for own in function.overloads))


def keeps_its_signature(graph: Graph, symbol: Symbol) -> bool:
    return all(_is_transparent(graph, symbol.file, decorator) for decorator in graph.detail(symbol).decorators)


def _is_transparent(graph: Graph, file: SourceFile, decorator: Expr) -> bool:
    values = evaluate(graph, file, decorator)
    if ours := [own for value in values if isinstance(value, Function) for own in value.overloads]:
        return all(own.flags & TRANSPARENT for own in ours)
    names = [value.name for value in values if isinstance(value, Foreign)]
    if isinstance(decorator, Member) and not any(isinstance(value, ClassObject | Instance) for value in values):
        names = [decorator.name]
    return bool(names) and all(map(_KEEPS_THE_SIGNATURE.fullmatch, names))


def _class_misfit(graph: Graph, made: Symbol, shape: CallShape, name: str) -> Fault | None:
    record = generated(graph, made)
    if record is not None and record.initialiser is None:
        return _record_misfit(made, record, shape, name)
    # Each of the two gets all the arguments.
    written = [found for method in ("__new__", "__init__") if (found := members.in_class(graph, made, method))]
    if written:
        functions = (Function(found, Instance(made)) for found in written if found[0].kind == "method")
        return next(filter(None, (_function_misfit(graph, function, shape) for function in functions)), None)
    ancestors = lineage.of(graph, made)
    if (bases := library_bases(graph, made)) and bases <= _PLAIN_ERRORS and not ancestors.has_unknown_base:
        parameters = [Parameter("args", None, True, "rest")]
    elif made.file.is_library or lineage.may_have_more(graph, made):
        return None
    else:
        parameters = []
    fault = misfit([Overload(made, parameters)], shape)
    may_be_generated = any(owner.flags & (WRAPPED | ENLISTS) for owner in ancestors.ancestors)
    return fault and fault._replace(is_sure=not may_be_generated)


def _record_misfit(made: Symbol, record: Generated, shape: CallShape, name: str) -> Fault | None:
    if not record.is_whole:
        return None
    parameters = sorted(record.parameters.values(), key=lambda parameter: parameter.passing == "keyword")
    aliases = {field: parameter.name for field, parameter in record.parameters.items() if parameter.name != field}
    if aliases:  # a setting may allow the field's own name too
        shape = replace(shape, keywords=tuple([aliases.get(keyword, keyword) for keyword in shape.keywords]))
    elif may_construct(name):  # a keyword that has lost its field is reported where it stands
        parameters.append(Parameter("", None, True, "keywords"))
    fault = misfit([Overload(made, parameters)], shape)
    return fault and fault._replace(is_sure=True)


class Concrete(UseRule):
    """A class that is called by its own name implements all its abstract methods."""

    roles = frozenset({"call"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        place = use.places[0]
        if use.shape is None or len(use.places) > 1 or not isinstance(place, Found) or not place.symbols[0].is_class:
            return None
        made = place.symbols[0]
        if not (missing := abstract_members(graph, made)):
            return None
        detail = f"{named(made)} is abstract, as it does not implement {listed([own.name for own in missing])}."
        found = lineage.of(graph, made)
        described = list(found.ancestors)[: found.foreign_from]  # a library's base that comes first may implement it
        return Fault("unimplemented", missing[0], detail, missing[0].parent in described)


def abstract_members(graph: Graph, symbol: Symbol) -> list[Symbol]:
    """Those that keep a class from having instances. Without `ABCMeta`, `abstractmethod` does nothing."""
    ancestors = lineage.of(graph, symbol).ancestors
    wanted = [own for owner in ancestors if not owner.file.is_library for own in owner.members_flagged(ABSTRACT)]
    if not wanted or not (members.in_class(graph, symbol, ABC_META) or library_bases(graph, symbol) & _HAVE_ABC_META):
        return []
    nearest = {own.name: next(owner for owner in ancestors if own.name in owner.members) for own in wanted}
    return [own for own in wanted if nearest[own.name] is own.parent and own.owner is own]
