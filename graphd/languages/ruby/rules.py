"""What raises when it runs: a missing method or constant, the wrong arguments, a private method called from outside."""

from collections import Counter
from collections.abc import Iterator
from typing import Final

from msgspec.structs import replace

from graphd.facts.definitions import PRIVATE, WRAPPED
from graphd.facts.expressions import Lookup, Member
from graphd.facts.keys import DECLARES
from graphd.facts.sites import CallShape
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve.rules import Absence, Fault, Occurrence, Rules, UseRule
from graphd.graph.resolve.values import Absent, ClassObject, Found, Instance, Value
from graphd.graph.symbols import Symbol
from graphd.languages.ruby import ancestry, constants
from graphd.languages.ruby import vocabulary as v
from graphd.languages.ruby.lookups import class_of, find_method, steps_of
from graphd.strategies.rules.arguments import Overload, misfit
from graphd.strategies.rules.wording import named

_ADD_FEW_METHODS: Final = frozenset({"Forwardable", "Singleton"})


class _Missing(Absence):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        way = use.expression.way if isinstance(use.expression, Lookup) else ""
        if way == v.INSTANCE_VARIABLE:
            return None if use.role == "write" else False
        if way == v.SHARED:
            return False
        absent = [place for place in use.places if isinstance(place, Absent)]
        if way == v.OPENINGS:
            return _was_ours_alone(lost) and not any(place.foreign for place in absent)
        if way == v.SUPER or any(place.foreign for place in absent):
            return None if use.name == "initialize" or way != v.SUPER else False
        return not any(_may_answer(graph, use, place.receiver) for place in absent)

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """A definition that has turned up elsewhere may be mixed in, and a name in a string may be defined by it."""
        name = use.name.rstrip("?!=")
        found = Counter(f"declared in {path}" for path in graph.holding(DECLARES, use.name, "ruby") if graph.file(path))
        for path in graph.mentioning(name, in_code_alone=True):
            if (file := graph.file(path)) is not None and not file.is_test_code:
                found[f"quoted in {path}"] += 1
        return found


def _was_ours_alone(constant: Symbol) -> bool:
    """A file may only have opened a class or a module that a library defines."""
    if constant.name in v.CORE_CLASSES or constant.flags & v.WRAPPER:
        return False
    is_at_home = constant.path.rpartition("/")[2].replace("_", "") == f"{constant.name.lower()}.rb"
    is_a_patch = constant.file.is_test_code or any(word in constant.path for word in ("patch", "_ext", "initializers/"))
    return (
        constant.kind == "variable" or (is_at_home and not is_a_patch) or not (is_a_patch or constant.flags & v.MODULE)
    )


def _may_answer(graph: Graph, use: Occurrence, receiver: Value) -> bool:
    """Whether the receiver may have a method that none of its ancestors is seen to define."""
    owner, is_the_class = class_of(receiver), isinstance(receiver, ClassObject)
    if owner is None or owner.kind == "anonymous" or (owner.flags & v.MODULE and not is_the_class):
        return True
    if owner.file.is_library:
        return use.holder.kind != "function" and not use.holder.path.endswith(".rb")
    found = ancestry.of(graph, owner, is_the_class)
    if found.libraries - _ADD_FEW_METHODS or any(step.body.flags & v.COMPUTED for step in found.steps):
        return True
    # A class method that the body calls may define methods, as `attr_reader` does.
    if any(step.body.flags & v.COMPUTED for step in ancestry.of(graph, owner, True).steps):
        return True
    if not {step.body for step in found.steps}.isdisjoint(_given_from_outside(graph, use)):
        return True
    wanted = (use.name, f"{use.name}=", "method_missing")
    heirs = hierarchy.descendants(graph, owner)[1:]
    others = [step for heir in heirs for step in ancestry.of(graph, heir, is_the_class).steps]
    steps = [*steps_of(graph, use.file, receiver), *others]
    return any(
        ancestry.methods_at(step, name)
        for step in steps
        for name in wanted
        if step not in found.steps or name == wanted[2]
    )


def _given_from_outside(graph: Graph, use: Occurrence) -> Iterator[Symbol]:
    """The classes that get a method of the name as by `Base.include Waking`."""
    bodies = (method.parent for method in hierarchy.methods_named(graph, use.file.language, use.name))
    heirs = (heir for body in bodies if body and body.flags & v.MODULE for heir in hierarchy.descendants(graph, body))
    for joined in (heir for heir in heirs if heir.kind == "anonymous"):
        steps = ancestry.of(graph, joined, False).steps
        yield from [step.body for step in steps if step.body.kind == "class" and not step.body.flags & v.MODULE][:1]


class _ArgumentsFit(UseRule):
    roles = frozenset({"call", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None:
            return None
        faults = [_misfit(graph, use, place, use.shape) if isinstance(place, Found) else None for place in use.places]
        fault = next(filter(None, faults), None)
        return fault if fault is None or all(faults) else fault._replace(is_sure=False)


def _misfit(graph: Graph, use: Occurrence, place: Found, shape: CallShape) -> Fault | None:
    methods, first = place.symbols, place.symbols[0]
    if first.is_class:
        if isinstance(find_method(graph, use.file, ClassObject(Instance(first)), "new"), Found):
            return None
        found = find_method(graph, use.file, Instance(first), "initialize")
        if not isinstance(found, Found):
            return None if ancestry.of(graph, first, False).libraries else _refusal(graph, first, shape)
        methods = found.symbols
    if first.file.is_library or first.kind == "field":
        return None
    faults = [_refusal(graph, method, shape) for method in methods]
    if not all(faults) or (fault := faults[0]) is None:
        return None
    # The method of a module may always be overridden by the class that has it.
    owner = class_of(place.receiver) if place.receiver is not None else None
    is_sure = fault.is_sure and not (methods[0].flags & WRAPPED or _may_be_replaced(graph, methods[0], owner))
    return fault._replace(is_sure=is_sure)


def _may_be_replaced(graph: Graph, method: Symbol, owner: Symbol | None) -> bool:
    """By a method of the same name in another opening, or by an override that takes something else."""
    if method.parent is None or method.kind != "method" or method.name == "initialize":
        return False
    openings = [body for body in constants.bodies(graph, method.parent)[1:] if method.name in body.members]
    return bool(openings) or (
        owner is method.parent and bool(owner.flags & v.MODULE) and bool(hierarchy.overriders(graph, method.owner))
    )


def _refusal(graph: Graph, method: Symbol, shape: CallShape) -> Fault | None:
    parameters = graph.detail(method).parameters
    if (shape.keywords or shape.spreads_keywords) and not any("keyword" in one.passing for one in parameters):
        # They arrive as one hash in the last place.
        shape = CallShape(shape.positional + bool(shape.keywords), (), shape.spreads or not shape.keywords)
    elif shape.keywords:  # a keyword never fills a parameter that goes by position
        parameters = tuple(
            [
                one if "keyword" in one.passing or one.name not in shape.keywords else replace(one, name="")
                for one in parameters
            ]
        )
    return misfit([Overload(method, parameters)], shape)


class _NotPrivate(UseRule):
    roles = frozenset({"call", "write"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if not (isinstance(use.expression, Member) and use.expression.space == v.ON_OTHER):
            return None
        found = [place.symbols[-1] for place in use.places if isinstance(place, Found)]
        if not found or not all(method.flags & PRIVATE for method in found):
            return None
        may_be_opened = bool(graph.mentioning(use.name.rstrip("?!="), in_code_alone=True))  # as by `public :name`
        is_sure = len(found) == len(use.places) and not may_be_opened
        return Fault("hidden", found[0].owner, f"{named(found[0])} is private.", is_sure)


RULES: Final = Rules(absence=_Missing(), uses=(_ArgumentsFit(), _NotPrivate()))
