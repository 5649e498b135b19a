"""What a call returns, which overload it picks, and what it expects of its arguments."""

from collections.abc import Iterator, Sequence

from graphd.facts.arguments import Match, match_arguments
from graphd.facts.definitions import CONSTRUCTOR, RECEIVER, Parameter
from graphd.facts.expressions import Call, Lambda
from graphd.facts.sites import CallShape
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import compatibility, evaluation, generics, members, overloads
from graphd.graph.resolve.values import (
    UNKNOWN,
    ClassObject,
    Foreign,
    Function,
    Instance,
    Signature,
    Type,
    Unknown,
    Value,
    Variable,
    every_part,
    is_known,
    union,
    variables_in,
)
from graphd.graph.symbols import SourceFile, Symbol

_WRONG_COUNT, _WRONG_TYPE, _FITS = range(3)


class Arguments:
    """A call's arguments, each evaluated when it is first needed."""

    def __init__(self, graph: Graph, file: SourceFile, call: Call) -> None:
        self.graph, self.file, self.call = graph, file, call
        self.count = len(call.arguments)
        self.types: dict[int, Type] = {}

    def __getitem__(self, position: int) -> Type:
        if position not in self.types:
            self.types[position] = evaluation.evaluate(self.graph, self.file, self.call.arguments[position])
        return self.types[position]

    def matched(self, parameters: Sequence[Parameter]) -> Match:
        call = self.call
        return match_arguments(parameters, CallShape(self.count - len(call.keywords), call.keywords, call.has_more))

    def paired(self, parameters: Sequence[Parameter]) -> Iterator[tuple[int, int | None]]:
        """Each argument's position with that of its parameter, if it has one."""
        return enumerate(self.matched(parameters).parameter_of)


def result(graph: Graph, callee: Value, arguments: Arguments) -> Type:
    if type(callee) is Unknown and not callee.likely:
        return UNKNOWN
    if type(callee) is Function and len(callee.overloads) == 1:
        return _returned(graph, callee, callee.overloads[0], arguments)
    if isinstance(callee, Function):
        first, *others = dict.fromkeys(
            _returned(graph, callee, it, arguments) for it in _meant(graph, callee, arguments)
        )
        return evaluation.as_likely(first) if others else first
    if isinstance(callee, ClassObject):
        return (_constructed(graph, callee, arguments),)
    if isinstance(callee, Signature):
        return callee.result
    if isinstance(callee, Foreign):
        return _from_a_library(callee, arguments)
    if isinstance(callee, Unknown):
        return evaluation.as_likely(
            union([each for guess in callee.likely for each in result(graph, guess, arguments)])
        )
    return union([each for inner in _when_called(graph, callee) for each in result(graph, inner, arguments)]) or UNKNOWN


def _returned(graph: Graph, callee: Function, symbol: Symbol, arguments: Arguments) -> Type:
    returned = evaluation.declared(graph, symbol)
    wanted = variables_in(returned)
    return generics.apply(graph, returned, _solve(graph, callee, symbol, arguments, wanted)) if wanted else returned


def _meant(graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
    """Of several overloads."""
    if arguments.file.language.rules.overloading:
        return overloads.contenders(graph, function, arguments) or function.overloads[:1]
    chosen = choose(graph, function, arguments)
    if chosen.file.is_library:  # its overloads are described too loosely to tell
        return (chosen,)
    fits = _fit(graph, function, chosen, arguments) == _FITS
    # Where none is seen to fit, any may be meant.
    return (chosen, *(_rivals(graph, function, chosen, arguments) if fits else function.overloads))


def _rivals(graph: Graph, function: Function, chosen: Symbol, arguments: Arguments) -> list[Symbol]:
    """The other overloads that fit, if `chosen` asks for a class where an argument's is not known."""
    parameters, types = explicit_parameters(graph, chosen, function.receiver)
    is_a_guess = any(
        all(isinstance(each, Instance) for each in types[index or 0])
        and arguments[position]
        and not is_known(arguments[position])
        for position, index in arguments.paired(parameters)
    )
    return (
        [each for each in function.overloads if _fit(graph, function, each, arguments) == _FITS] if is_a_guess else []
    )


def expected(graph: Graph, callee: Value, arguments: Arguments, position: int) -> Type:
    functions = _constructors(graph, callee) if isinstance(callee, ClassObject) else _when_called(graph, callee)
    for function in functions:
        if isinstance(function, Signature) and position < len(function.parameters):
            return function.parameters[position]
        if isinstance(function, Function):
            symbol = choose(graph, function, arguments)
            parameters, types = explicit_parameters(graph, symbol, function.receiver)
            if (index := dict(arguments.paired(parameters)).get(position)) is not None:
                return _expected_type(graph, function, symbol, arguments, types[index])
    return UNKNOWN


def _expected_type(graph: Graph, function: Function, symbol: Symbol, arguments: Arguments, type_: Type) -> Type:
    # A callback's own type is often a parameter, whose bound gives its signature.
    bare = len(type_) == 1 and isinstance(type_[0], Variable) and type_[0].symbol.parent is symbol
    if bare and isinstance(type_[0], Variable) and is_known(limit := generics.bound(graph, type_[0].symbol)):
        type_ = limit
    return generics.apply(graph, type_, _solve(graph, function, symbol, arguments, variables_in(type_)))


def signature_of(graph: Graph, value: Value) -> Signature | None:
    if isinstance(value, ClassObject):
        return Signature((), (value.instance,))
    for function in _when_called(graph, value):
        if isinstance(function, Signature):
            return function
        if isinstance(function, Function):
            symbol = function.overloads[0]
            bindings = generics.receiver_bindings(graph, function.receiver, symbol.parent)
            types = (*explicit_parameters(graph, symbol, function.receiver)[1], evaluation.declared(graph, symbol))
            *parameters, returned = (generics.apply(graph, each, bindings) for each in types)
            return Signature(tuple(parameters), returned)
    return None


def choose(graph: Graph, function: Function, arguments: Arguments) -> Symbol:
    """The overload that the arguments fit best, and of equals the first."""
    if len(function.overloads) == 1:
        return function.overloads[0]
    if arguments.file.language.rules.overloading:
        return _meant(graph, function, arguments)[0]
    return max(function.overloads, key=lambda symbol: _fit(graph, function, symbol, arguments))


def _fit(graph: Graph, function: Function, symbol: Symbol, arguments: Arguments) -> int:
    """How far the overload is from being ruled out."""
    parameters, types = explicit_parameters(graph, symbol, function.receiver)
    match = arguments.matched(parameters)
    if match.misfits:
        return _WRONG_COUNT
    for position, index in enumerate(match.parameter_of):
        wanted, argument = types[index or 0], arguments.call.arguments[position]
        actual = (Signature((), UNKNOWN),) if isinstance(argument, Lambda) else arguments[position]
        if not compatibility.may_accept(graph, wanted, actual):
            return _WRONG_TYPE
        if _is_a_guard(wanted) and not _is_a_guard([signature_of(graph, each) for each in arguments[position]]):
            return _WRONG_TYPE
    return _FITS


def _is_a_guard(functions: Sequence[Value | None]) -> bool:
    results = (value for each in functions if isinstance(each, Signature) for value in each.result)
    classes = (each.symbol for each in results if isinstance(each, Instance) and each.symbol.file.is_library)
    return any(each.name == each.file.language.rules.guard_class for each in classes)


def explicit_parameters(
    graph: Graph, symbol: Symbol, receiver: Value | None
) -> tuple[tuple[Parameter, ...], tuple[Type, ...]]:
    """The parameters that a caller passes, and their types."""
    parameters, types = all_parameters(graph, symbol)
    start = int(passes_receiver(symbol, receiver))
    return parameters[start:], types[start:]


def passes_receiver(symbol: Symbol, receiver: Value | None) -> bool:
    return bool(symbol.flags & RECEIVER) and receiver is not None and not isinstance(receiver, ClassObject)


@inferred(((), ()))
def all_parameters(graph: Graph, symbol: Symbol) -> tuple[tuple[Parameter, ...], tuple[Type, ...]]:
    parameters = graph.detail(symbol).parameters
    return parameters, tuple([evaluation.evaluate(graph, symbol.file, each.type) for each in parameters])


def _solve(
    graph: Graph, function: Function, symbol: Symbol, arguments: Arguments, wanted: Sequence[Symbol]
) -> dict[Symbol, Type]:
    """Bind type parameters from the receiver, then from type arguments, then from arguments."""
    fixed = generics.receiver_bindings(graph, function.receiver, symbol.parent)
    for parameter, given in zip(generics.type_parameters(graph, symbol), arguments.call.type_arguments, strict=False):
        if is_known(type_ := evaluation.evaluate(graph, arguments.file, given)):
            fixed[parameter] = type_
    if all(each in fixed for each in wanted):
        return fixed
    solved = dict(fixed)
    if function.receiver is not None and passes_receiver(symbol, function.receiver):
        for own_type in all_parameters(graph, symbol)[1][:1]:
            generics.match(graph, own_type, (function.receiver,), solved)
    parameters, types = explicit_parameters(graph, symbol, function.receiver)
    for position, index in arguments.paired(parameters):
        if index is not None and any(not is_known(solved.get(each, ())) for each in variables_in(types[index])):
            generics.match(graph, types[index], arguments[position], solved)
    if arguments.call.expected is not None and not all(is_known(solved.get(each, ())) for each in wanted):
        made = symbol.parent if symbol.flags & CONSTRUCTOR and symbol.parent is not None else symbol
        returned = generics.bound(graph, made) if made.is_class else evaluation.declared(graph, symbol)
        generics.match(graph, returned, evaluation.evaluate(graph, arguments.file, arguments.call.expected), solved)
    return solved


def _constructed(graph: Graph, callee: ClassObject, arguments: Arguments) -> Value:
    instance = callee.instance
    if not isinstance(instance, Instance) or instance.arguments:
        return instance
    parameters = generics.type_parameters(graph, instance.symbol)
    if not parameters:
        return instance
    if given := arguments.call.type_arguments:
        return Instance(instance.symbol, tuple([evaluation.evaluate(graph, arguments.file, each) for each in given]))
    [function] = _constructors(graph, callee)
    solved = _solve(graph, function, choose(graph, function, arguments), arguments, parameters)
    return Instance(instance.symbol, tuple([generics.apply(graph, (Variable(each),), solved) for each in parameters]))


def _constructors(graph: Graph, callee: ClassObject) -> list[Function]:
    """A class with no constructor may list parameters itself."""
    return [
        Function(members.constructors(graph, each.symbol) or (each.symbol,), each)
        for each in members.instances_of(graph, callee)
        if isinstance(each, Instance)
    ]


def _when_called(graph: Graph, value: Value) -> list[Function | Signature]:
    if isinstance(value, (Function, Signature)):
        return [value]
    found: list[Value] = []
    for each in members.instances_of(graph, value):
        name = each.symbol.file.language.rules.call_member if isinstance(each, Instance) else ""
        found += evaluation.values_at(graph, members.member(graph, value, name)) if name else [each]
    return [each for each in found if isinstance(each, (Function, Signature))]


def _from_a_library(callee: Foreign, arguments: Arguments) -> Type:
    if arguments.file.language.rules.dynamic:
        is_class = not callee.is_instance and callee.name[:1].isupper()
        return (Foreign(callee.name, is_instance=True, opaque=True),) if is_class else UNKNOWN
    # A generic function can hand back what it was given.
    given = tuple([value for position in range(arguments.count) for value in arguments[position]])
    return UNKNOWN if arguments.call.type_arguments or may_be_ours(given) else (Foreign("", is_instance=True),)


def may_be_ours(type_: Type) -> bool:
    """Whether a value of the repository's own types may be in it."""
    return any(
        isinstance(part, (Unknown, Variable, Function))
        or (isinstance(part, Instance) and not part.symbol.file.is_library)
        or (isinstance(part, Foreign) and part.opaque)
        for part in every_part(type_)
    )
