"""Where a name leads: to the first of its candidates that applies."""

from collections.abc import Iterator, Sequence

from graphd.facts.definitions import ABSTRACT, GENERIC, OVERRIDES, RECEIVER
from graphd.facts.expressions import ANY_SPACE, TYPES, Call, Expr, Lookup, Name, TupleOf
from graphd.facts.keys import DECLARES
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import calls, lineage, modules
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.semantics import NameLookup
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import (
    PAST_LIMIT,
    UNKNOWN,
    Absent,
    Foreign,
    Found,
    Function,
    Instance,
    Place,
    Places,
    Unknown,
    Value,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.java.interop import boxed, boxed_parameters, is_a_property
from graphd.languages.kotlin import candidates
from graphd.languages.kotlin.candidates import UNDETERMINED, Level, Sought, Step, values_of
from graphd.languages.kotlin.fitting import Candidate, best, can_be_called
from graphd.languages.kotlin.names import UNLESS_LOCAL
from graphd.languages.kotlin.standard import is_a_librarys, may_be_standard
from graphd.strategies import MostSpecific, crowds
from graphd.strategies.fit import Fit

_NO_ARGUMENTS = Call(None)


class NearestThatApplies(NameLookup):
    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        return chosen(graph, file, name, None)


class AmongAllCandidates(MostSpecific):
    """Arguments choose not only among overloads, but between members, extensions and top-level functions."""

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        call = arguments.call
        if type(call.callee) is Lookup and call.callee.way == UNLESS_LOCAL and type(call.callee.base) is TupleOf:
            if not any(isinstance(place, Found | Absent) for place in places):
                return places
            callee = call.callee.base.items[0]
        elif candidates.sought_by(arguments.file, call.callee) is None:
            return places
        else:
            callee = call.callee
        passed = Call(None, call.arguments, call.keywords, has_more=call.has_more)
        return chosen(graph, arguments.file, callee, passed)

    def contenders(self, graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
        found = best(graph, function.overloads, function.receiver, arguments)
        return [candidate.symbol for candidate in found] or function.overloads[:1]

    def take_the_same(self, graph: Graph, method: Symbol, base: Symbol) -> bool:
        if not method.flags & OVERRIDES:
            return False
        count = len(graph.detail(method).parameters)
        if count != len(graph.detail(base).parameters):
            return False
        # It says that it overrides something, so types matter only where there is a choice.
        namesakes = (own for side in (method, base) if side.parent for own in side.parent.members[method.name])
        has_choice = sum(len(graph.detail(own).parameters) == count for own in namesakes) > 2
        if not has_choice or boxed_parameters(graph, method) == boxed_parameters(graph, base):
            return True
        return super().take_the_same(graph, method, base)


def unless_local(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """A local hides a function only if it can be called."""
    named, local = lookup.base.items if isinstance(lookup.base, TupleOf) else (None, None)
    held = values_of(graph, file, local)
    if any(can_be_called(graph, value) for value in held):
        return held
    places = chosen(graph, file, named, None)
    is_known_to_be_plain = all(isinstance(value, Instance) for value in held)
    return places if is_known_to_be_plain or any(isinstance(place, Found) for place in places) else UNKNOWN


@inferred(UNKNOWN, PAST_LIMIT)
def chosen(graph: Graph, file: SourceFile, expression: Expr, call: Call | None) -> Places:
    """Without a call, all the overloads of the first level that has any for the receiver."""
    arguments = None if call is None else Arguments(graph, file, call)
    places: list[Place] = []
    for sought, steps, is_bare in searches(graph, file, expression):
        places += _first_that_applies(graph, sought, steps, arguments, is_bare)
    if len(places) > 1 and any(isinstance(place, Found) for place in places):
        places = [place for place in places if not isinstance(place, Absent)]
    return tuple(dict.fromkeys(places))


def searches(graph: Graph, file: SourceFile, expression: Expr) -> Iterator[tuple[Sought, Iterator[Step], bool]]:
    """One for each value that the receiver may have. The last part says that no receiver is written."""
    if (found := candidates.sought_by(file, expression)) is None:
        return
    sought, written = found
    if not written:
        yield sought, candidates.bare(graph, sought), True
        return
    receivers = values_of(graph, file, written[0]) or UNKNOWN
    if isinstance(receivers[0], Foreign | Unknown) and (package := _dotted(file, written[0])):
        modules_named = modules.imported(graph, file, package)
        places = (place for one in modules_named for place in candidates.on_receiver(graph, sought, one))
        receivers = modules_named if next(places, None) else receivers
    for receiver in receivers:
        yield sought, candidates.on_receiver(graph, sought, boxed(graph, receiver)), False


def _dotted(file: SourceFile, expression: Expr) -> str:
    """The package that a chain of plain names may be."""
    names: list[str] = []
    while (found := candidates.sought_by(file, expression)) is not None and found[0].name.name[:1].islower():
        names.append(found[0].name.name)
        if not found[1]:
            return ".".join(reversed(names))
        expression = found[1][0]
    return ""


def _first_that_applies(
    graph: Graph, sought: Sought, steps: Iterator[Step], arguments: Arguments | None, is_bare: bool
) -> Places:
    passed: list[Place] = []
    """The receivers that lack the name, or of which too little is known to tell."""
    refusing: Level | None = None
    for step in steps:
        if not isinstance(step, Level):
            if isinstance(step, Absent | Unknown):
                passed.append(step)
                continue
            return (step,)
        fitting = None
        if step.are_extensions or arguments:
            if (few := crowds.for_call(graph, step.symbols, step.receiver, arguments)) is None:
                return UNKNOWN
            step = step if few is step.symbols else step._replace(symbols=few)
            fitting = best(graph, few, step.receiver, arguments)
        if fitting is not None and not fitting:
            if refusing is None and not step.symbols[0].file.is_library and _takes_the_receiver(graph, step):
                refusing = step
            continue
        symbols = step.symbols if fitting is None else tuple(dict.fromkeys(one.symbol for one in fitting))
        if arguments is None and step.are_extensions and not is_a_property(symbols[0]):
            symbols = tuple([own for own in step.symbols if best(graph, (own,), step.receiver, None)])
        if _is_in_doubt(graph, sought, step, fitting or [], passed, steps, arguments):
            return (Unknown((Function(symbols, step.receiver),)),)
        return _places(graph, sought, step, symbols, arguments is not None)
    if unknown := [place for place in passed if isinstance(place, Unknown)]:
        return unknown[:1]
    absent = [place for place in passed if isinstance(place, Absent)]
    receivers = [place.receiver for place in absent if place.receiver is not UNDETERMINED]
    is_standard = may_be_standard(graph, sought.name, receivers, is_bare)
    if refusing is None:
        return (_nowhere(graph, sought, absent, is_bare, is_standard),)
    owners = [] if refusing.receiver is None else classes_behind(graph, refusing.receiver)
    if (
        is_standard
        or any(isinstance(one, Foreign) for one in receivers)
        or any(lineage.may_have_more(graph, one) for one in owners)
    ):
        return (Unknown(),)
    return (Found(refusing.symbols[:1], refusing.receiver),)  # A call that fits nothing is broken, and still a use.


def _takes_the_receiver(graph: Graph, level: Level) -> bool:
    if all(map(is_a_property, level.symbols)):
        return False
    return not level.are_extensions or any(one.is_sure for one in best(graph, level.symbols, level.receiver, None))


def _nowhere(graph: Graph, sought: Sought, absent: list[Absent], is_bare: bool, is_standard: bool) -> Place:
    """What no library is likely to have stays a possible use, as a smart cast that was not seen may lead to it."""
    name = sought.name.name
    if imported := [place for place in absent if place.receiver == Foreign(name, opaque=True)]:
        return Foreign(name, unbound=True) if is_bare else imported[0]
    if is_bare and (is_standard or name[:1].isupper() or not absent):
        return Foreign(name, unbound=True)
    if not absent or any(place.receiver is UNDETERMINED for place in absent):
        return Absent(UNKNOWN[0])
    foreign = (place for place in absent if place.foreign and (is_standard or is_a_librarys(graph, place.receiver)))
    return next(foreign, Absent(absent[0].receiver))


def _is_in_doubt(
    graph: Graph,
    sought: Sought,
    level: Level,
    fitting: list[Candidate],
    passed: list[Place],
    later: Iterator[Step],
    arguments: Arguments | None,
) -> bool:
    """Whether something else may be meant, as too little is known of a receiver or of the arguments."""
    symbol = level.symbols[0]
    if symbol.file.is_library:
        return isinstance(level.receiver, Unknown | Foreign) and any(one.fits[:1] == [Fit.MAYBE] for one in fitting)
    if symbol.parent is not None and symbol.parent.kind in ("function", "method", "variable"):
        return False  # It was written for the code around it.
    if any(isinstance(place, Unknown) for place in passed) and _is_a_members_name(graph, symbol):
        return True
    if not fitting or any(one.is_sure for one in fitting):
        return False
    if level.are_extensions and level.receiver and all(one.fits[0] == Fit.MAYBE for one in fitting):
        # The receiver may have a member of this name, unless the file shows that it wants the extension.
        is_wanted = level.is_imported or symbol.file is sought.file
        if isinstance(level.receiver, Foreign | Unknown) and not is_wanted:
            return True
        is_unknown = isinstance(level.receiver, Unknown)
        if (is_unknown or not is_wanted) and may_be_standard(graph, sought.name, [level.receiver], False):
            return True
        if is_unknown and len({one.symbol.owner for one in fitting}) > 1:
            return True
    rivals = (step for step in later if isinstance(step, Level) and not step.symbols[0].file.is_library)
    fits = (one for step in rivals for one in best(graph, step.symbols, step.receiver, arguments))
    return any(not _is_the_same(one.symbol, level) and not is_a_property(one.symbol) for one in fits)


def _is_a_members_name(graph: Graph, symbol: Symbol) -> bool:
    files = (graph.file(path) for path in graph.holding(DECLARES, symbol.name, symbol.file.language.family))
    namesakes = (own for file in files if file is not None for own in file.named(symbol.name))
    return any(own.kind in ("method", "field") and own.owner is not symbol.owner for own in namesakes)


def _is_the_same(symbol: Symbol, level: Level) -> bool:
    """One definition may be met again further out, or as an override."""
    return any(own.owner is symbol.owner for own in level.symbols) or bool(symbol.flags & OVERRIDES)


def _places(graph: Graph, sought: Sought, level: Level, symbols: tuple[Symbol, ...], is_called: bool) -> Places:
    first, receiver = symbols[0], level.receiver
    if sought.name.space not in (TYPES, ANY_SPACE) and is_a_property(first):
        symbols = symbols[:1]  # The others are those that it overrides.
    if level.is_getter or (first.file.is_library and first.flags & RECEIVER and is_a_property(first)):
        return read(graph, sought.file, Function(symbols, receiver))
    if is_called and any(own.is_class for own in symbols):
        symbols = symbols[:1] if first.is_class else tuple([own for own in symbols if not own.is_class])
    places: list[Place] = [Found(symbols, receiver)]
    if level.holder is not None and first.flags & (ABSTRACT | OVERRIDES) and not first.flags & GENERIC:
        places.append(Found(symbols[:1], level.holder))  # so that the call is dispatched
    return places


def read(graph: Graph, file: SourceFile, function: Value) -> Places:
    return calls.result(graph, function, Arguments(graph, file, _NO_ARGUMENTS))


def selected(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return chosen(graph, file, lookup, None)
