"""Whether a call, a construction or a method reference has an overload to go to."""

from collections.abc import Sequence

from graphd.facts.arguments import accepts
from graphd.facts.definitions import ABSTRACT, IN_HEIRS, INTRODUCED, PER_CLASS, WRAPPED
from graphd.facts.expressions import Call, First, InstanceOf, Lambda, Member, This
from graphd.facts.sites import CallShape
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.reading import values_at
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.signatures import all_parameters, signature_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import ClassObject, Function, Instance, Signature, Type, Value
from graphd.graph.symbols import Symbol
from graphd.languages.java.names import AS_A_BASE
from graphd.languages.java.rules.access import are_in_one_package, can_see, hidden, lacks_an_instance
from graphd.languages.java.rules.certainty import is_never_a, may_be_a_librarys
from graphd.strategies import crowds, most_specific, subtyping
from graphd.strategies.rules.arguments import Overload, misfit
from graphd.strategies.rules.wording import counted, named


class CallsFit(UseRule):
    """Some overload takes the arguments, can be seen, and has an instance if it needs one."""

    roles = frozenset({"call", "construct"})

    @crowds.trying_the_likely_first
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if not isinstance(use.expression, Call):
            return None
        faults = [_fault(graph, use, use.expression, callee) for callee in values_at(graph, use.places)]
        return faults[0] if faults and all(faults) else None

    def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool:
        """If the overload that has gone overrode a library's, the call now goes there."""
        for callee in values_at(before, earlier.places):
            if not (isinstance(callee, Function) and callee.receiver and isinstance(earlier.expression, Call)):
                continue
            taken = overloads_taking(before, callee, Arguments(before, earlier.file, earlier.expression))
            for heir in classes_behind(before, callee.receiver):
                if lineage.may_have_more(before, heir) and not any(
                    method.flags & INTRODUCED or not may_be_a_librarys(before, heir, method) for method in taken
                ):
                    return False
        return True


def _fault(graph: Graph, use: Occurrence, call: Call, callee: Value) -> Fault | None:
    function = function_of(graph, callee)
    if function is None or use.shape is None:
        return None
    if isinstance(callee, ClassObject) and call.expected != AS_A_BASE:
        made = classes_behind(graph, callee)[0]
        if made.flags & ABSTRACT:
            return Fault("signature", made, f"{named(made)} is abstract, and can have no instance of its own.")
    taking = overloads_taking(graph, function, Arguments(graph, use.file, call))
    if not taking:
        return _refusal(graph, use.shape, function)
    visible = [method for method in taking if _can_call(graph, use, call, method)]
    if not visible:
        return hidden(taking[0])
    if isinstance(callee, ClassObject):
        return None
    return lacks_an_instance(graph, use.holder, call.callee, function.receiver, visible)


def function_of(graph: Graph, callee: Value) -> Function | None:
    """A class stands for its constructors. It is itself the default one, or a record's canonical one."""
    if not isinstance(callee, ClassObject):
        return callee if isinstance(callee, Function) else None
    made = callee.instance.symbol if isinstance(callee.instance, Instance) else None
    if made is None or made.file.is_library or made.flags & WRAPPED:
        return None
    written = members.constructors(graph, made)
    return Function((*written, made) if graph.detail(made).parameters or not written else written, callee.instance)


def _can_call(graph: Graph, use: Occurrence, call: Call, method: Symbol) -> bool:
    if use.role == "construct" and method.flags & IN_HEIRS and not method.is_class:
        return call.expected == AS_A_BASE or are_in_one_package(use.holder, method)
    return method.is_class or can_see(graph, use.holder, method)


def overloads_taking(graph: Graph, function: Function, arguments: Arguments) -> list[Symbol]:
    """The overloads that may take the arguments. A library's parameters are only a sketch."""

    def takes(method: Symbol) -> bool:
        written, types = all_parameters(graph, method)
        match = arguments.match(written)
        if match.misfits or method.file.is_library:
            return not match.misfits or lineage.is_described_in_part(method.parent or method)
        wanted = [most_specific.erased(graph, types[at or 0], function.receiver, method) for at in match.parameter_of]
        return not any(_is_refused(graph, arguments, position, type_) for position, type_ in enumerate(wanted))

    return list(filter(takes, function.overloads))


def _is_refused(graph: Graph, arguments: Arguments, position: int, wanted: Type) -> bool:
    written, actual = arguments.call.arguments[position], most_specific.argument(arguments, position)
    if any(isinstance(value, Signature | Function | ClassObject) for value in actual):
        is_ours = all(isinstance(value, Instance) and not value.symbol.file.is_library for value in wanted)
        return is_ours and not subtyping.fit(graph, wanted, actual)
    if not is_never_a(graph, actual, wanted):
        return False
    # What is worked out, and not declared, may be only a bound of the argument's type.
    return isinstance(written, InstanceOf | This | Lambda) or not (actual and subtyping.fit(graph, actual, wanted))


def _refusal(graph: Graph, shape: CallShape, function: Function) -> Fault:
    ours = [method for method in function.overloads if not method.file.is_library] or function.overloads
    by_count = misfit([Overload(method, graph.detail(method).parameters) for method in ours], shape)
    return by_count or Fault("signature", ours[0].owner, f"{named(ours[0])} does not take arguments of these types.")


class ReferencesFit(UseRule):
    """A method reference takes as many arguments as the interface that it stands for passes."""

    roles = frozenset({"read", "construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        reference, callees = use.expression, values_at(graph, use.places)
        if not (isinstance(reference, Call) and reference.has_more and len(callees) == 1):
            return None
        function = function_of(graph, callees[0])
        signatures = [signature_of(graph, value) for value in evaluate(graph, use.file, reference.expected)]
        counts = [len(signature.parameters) for signature in signatures if signature is not None]
        if function is None or len(counts) != 1 or len(signatures) != 1:
            return None
        if _any_takes(graph, function.overloads, counts[0], _names_a_class(graph, use, reference)):
            return None
        method = function.overloads[0]
        detail = f"{named(method)} does not take the {counted(counts[0], 'argument')} that it is passed here."
        return Fault("signature", method.owner, detail, not any(other.file.is_library for other in function.overloads))


def _names_a_class(graph: Graph, use: Occurrence, reference: Call) -> bool:
    qualifier = reference.callee.base if isinstance(reference.callee, Member) and use.role == "read" else None
    written = evaluate(graph, use.file, qualifier.options[-1]) if isinstance(qualifier, First) else ()
    return any(isinstance(value, ClassObject) for value in written)


def _any_takes(graph: Graph, methods: Sequence[Symbol], count: int, names_a_class: bool) -> bool:
    """In `Cart::total`, the first argument is the instance."""
    counts = {method: count - (names_a_class and not method.flags & PER_CLASS) for method in methods}
    return any(
        passed >= 0 and accepts(graph.detail(method).parameters, CallShape(passed)) for method, passed in counts.items()
    )
