"""Where a call leads and what it returns, and the other look-ups that the extractor writes down."""

from collections.abc import Sequence
from typing import Final

from graphd.facts.definitions import PER_CLASS, READ_ONLY
from graphd.facts.expressions import Defined, Expr, Lookup, Member, builtin
from graphd.graph import hierarchy
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import declared, evaluate, locate
from graphd.graph.resolve.operations import Operations, Outcome, Step
from graphd.graph.resolve.semantics import Extensions, Lookups, semantics_of
from graphd.graph.resolve.values import (
    UNKNOWN,
    Above,
    Absent,
    Bindings,
    ClassObject,
    Foreign,
    Found,
    Function,
    Instance,
    Place,
    Places,
    Type,
    Unknown,
    Value,
    Variable,
    as_likely,
    substitute,
    union,
    variables_in,
)
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.ruby import ancestry, constants, constructions, names
from graphd.languages.ruby import vocabulary as v

_GIVE_AN_ITEM: Final = frozenset(
    ["first", "last", "find", "detect", "sample", "min_by", "max_by", "pop", "shift", "fetch"]
)
_STAND_FOR_OTHERS: Final = frozenset({"SimpleDelegator", "Delegator", "OpenStruct", "WeakRef"})
_DESCRIBED: Final = frozenset({"Array", "Hash", "String", "Proc", "Regexp"})


def class_of(value: Value) -> Symbol | None:
    instance = value.instance if type(value) is ClassObject else value
    return instance.symbol if type(instance) is Instance or type(instance) is Variable else None


def core_class(graph: Graph, file: SourceFile, name: str) -> Symbol:
    [symbol] = filter(None, map(class_of, evaluate(graph, file, builtin(name))))
    return symbol


def steps_of(graph: Graph, file: SourceFile, value: Value) -> Sequence[ancestry.Step]:
    """For one of Ruby's own classes, what the repository adds to it comes first."""
    if (owner := class_of(value)) is None:
        return ()
    if not owner.file.is_library:
        return ancestry.of(graph, owner, type(value) is ClassObject).steps
    return [*_added_to(graph, file, owner.name), ancestry.Step(owner, 0)]


def _added_to(graph: Graph, file: SourceFile, core: str) -> Sequence[ancestry.Step]:
    opened = constants.definitions(graph, core, file)
    return ancestry.of(graph, opened[0], False).steps if opened and opened[0].is_class else ()


def _first_offered(steps: Sequence[ancestry.Step], name: str) -> tuple[Symbol, ...]:
    for step in steps:
        if (name in step.body.members or name.endswith("=")) and (found := ancestry.methods_at(step, name)):
            return found
    return ()


def find_method(graph: Graph, file: SourceFile, value: Value, name: str, is_on_self: bool = False) -> Place:
    """`Absent.foreign` says that the method is surely Ruby's or a library's. Any other that is absent is possible."""
    if isinstance(value, Unknown):
        guesses = [find_method(graph, file, guess, name) for guess in value.likely]
        methods = [Function(place.symbols, place.receiver) for place in guesses if isinstance(place, Found)]
        return Unknown(tuple(methods), value.is_past_limit)
    if found := _first_offered(steps_of(graph, file, value), name):
        return Found(found, value)
    if (owner := class_of(value)) is not None:
        for access in semantics_of(file).member_access:
            if supplied := access.supplied(graph, value, owner, name):
                return supplied[0]
    if found := _first_offered([*_added_to(graph, file, "Object"), *_added_to(graph, file, "Kernel")], name):
        return Found(found)
    if is_on_self and (found := _at_the_top(graph, file, value, name)):
        return Found(found)
    is_rubys = name in core_class(graph, file, "Object").members
    if type(value) is ClassObject:
        is_rubys |= name in core_class(graph, file, "Module").members
    is_a_core_value = owner is not None and owner.file.is_library and owner.name != "Object"
    return Absent(value, is_rubys or is_a_core_value or isinstance(value, Foreign))


def _at_the_top(graph: Graph, file: SourceFile, receiver: Value, name: str) -> tuple[Symbol, ...]:
    """A method at the top of a file is every object's. Another file's counts if it can have no rival."""
    if own := tuple([one for one in file.symbols[0].members.get(name, ()) if one.kind == "function"]):
        return own
    owner = class_of(receiver)
    if owner is None or (not file.is_test_code and ancestry.of(graph, owner, False).libraries):
        return ()
    files = [other for path in graph.declaring(name) if (other := graph.file(path)) and other.language is file.language]
    if len(files) != 1 or files[0].may_hold_tests or (files[0].is_test_code and not file.is_test_code):
        return ()
    return tuple([one for one in files[0].symbols[0].members.get(name, ()) if one.kind == "function"])


class OpenClasses(Extensions):
    """Any file may open a class again, and each class has methods of its own besides those of its instances."""

    def bodies(self, graph: Graph, symbol: Symbol) -> dict[Symbol, Bindings]:
        return {body: {} for body in constants.bodies(graph, symbol)[1:]}

    def own_members(self, graph: Graph, symbol: Symbol, name: str) -> list[Symbol]:
        return [member for body in constants.bodies(graph, symbol) for member in body.members.get(name, ())]

    def count_bases(self, graph: Graph, symbol: Symbol) -> int:
        return sum(len(graph.detail(body).bases) for body in constants.bodies(graph, symbol))

    def member(self, graph: Graph, file: SourceFile, value: Value, name: str, space: int) -> Places:
        place = find_method(graph, file, value, name, space == v.ON_SELF)
        if isinstance(place, Absent) and not place.foreign and (supplied := _from_includers(graph, value, name)):
            return (supplied, *UNKNOWN)  # an object may also take the module in where that cannot be seen
        return (place,)


def _from_includers(graph: Graph, value: Value, name: str) -> Found | None:
    """A module may call what it lacks. That leads somewhere if all the classes that take it in agree."""
    itself = value.instance if isinstance(value, ClassObject) else value
    if not (isinstance(itself, Variable) and itself.symbol.flags & v.MODULE):
        return None
    found: dict[tuple[Symbol, ...], Value] = {}
    for includer, extends in ancestry.includers(graph, itself.symbol):
        is_the_class = extends or value is not itself
        if methods := _first_offered(ancestry.of(graph, includer, is_the_class).steps, name):
            found.setdefault(methods, ClassObject(Variable(includer)) if is_the_class else Variable(includer))
    return Found(*found.popitem()) if len(found) == 1 else None


def _held(graph: Graph, symbol: Symbol, receiver: Value | None) -> Type:
    """What a method returns or a field holds, with `self` in it replaced by the receiver."""
    held = declared(graph, symbol)
    if receiver is None or not (variables := variables_in(held)):
        return held
    itself = receiver.instance if symbol.flags & PER_CLASS and isinstance(receiver, ClassObject) else receiver
    itself = Variable(itself.symbol) if isinstance(itself, Above) else itself
    return substitute(held, {variable: (itself,) for variable in variables if variable is symbol.parent})


def _result(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    values: list[Value] = []
    for place in locate(graph, file, lookup.base):
        values += _result_at(graph, file, place, lookup.name)
    return union(values) or UNKNOWN


def _result_at(graph: Graph, file: SourceFile, place: Place, name: str) -> Type:
    if isinstance(place, Found):
        first, receiver = place.symbols[0], place.receiver
        if first.file.is_library and name in _GIVE_AN_ITEM and isinstance(receiver, Instance) and receiver.arguments:
            return receiver.arguments[0]
        held = tuple([value for symbol in place.symbols for value in _held(graph, symbol, receiver)])
        if name == "new" and isinstance(receiver, ClassObject):  # a class's own `new` nearly always gets to `super`
            return (receiver.instance, *held)
        # An override may return something else.
        may_differ = (
            type(receiver) in (Variable, ClassObject) and len(hierarchy.methods_named(graph, file.language, name)) > 1
        )
        return (*held, *UNKNOWN) if may_differ and not _is_exact(receiver) else held
    if isinstance(place, Absent):
        return _by_default(graph, file, place.receiver, name)
    if isinstance(place, Unknown):
        guesses = [Found(guess.overloads, guess.receiver) for guess in place.likely if isinstance(guess, Function)]
        return as_likely(tuple([value for guess in guesses for value in _result_at(graph, file, guess, name)]))
    return (place,)


def _is_exact(receiver: Value | None) -> bool:
    return isinstance(receiver, ClassObject) and isinstance(receiver.instance, Instance)


def _by_default(graph: Graph, file: SourceFile, receiver: Value, name: str) -> Type:
    """The result of a method that every object or every class has."""
    if isinstance(receiver, Foreign):
        if name != "new" or receiver.is_instance or receiver.name in _STAND_FOR_OTHERS:
            return UNKNOWN
        is_described = receiver.name in _DESCRIBED
        return evaluate(graph, file, builtin(receiver.name)) if is_described else (Foreign(receiver.name, True, True),)
    if name in ("new", "allocate", "instance"):
        return (receiver.instance,) if isinstance(receiver, ClassObject) else UNKNOWN
    if name == "class":
        return (ClassObject(receiver),) if isinstance(receiver, Instance | Variable) else UNKNOWN
    methods = core_class(graph, file, "Object").members.get(name, ())
    return _held(graph, methods[0], receiver) if methods else UNKNOWN


def _instance_variable(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Every field of that name among the ancestors. One that has a writer may hold anything."""
    places: list[Place] = []
    for value in evaluate(graph, file, lookup.base):
        steps = steps_of(graph, file, value)
        named = [(one, step.side) for step in steps for one in step.body.members.get(lookup.name, ())]
        fields = [one for one, side in named if one.kind == "field" and one.flags & PER_CLASS == side & PER_CLASS]
        if variables := tuple([field for field in fields if field.flags & v.VARIABLE]):
            places += [Found((variable,), value) for variable in variables]
        else:
            places.append(Absent(value, foreign=True) if steps and not fields else UNKNOWN[0])
        if variables and any(not field.flags & (v.VARIABLE | READ_ONLY) for field in fields):
            places.append(Absent(value, foreign=True))
    return places


def _attribute(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places = locate(graph, file, Member(lookup.base, f"{lookup.name}=", v.ON_OTHER))
    return [place for place in places if not isinstance(place, Found) or place.symbols[0].kind == "field"]


def _constructed(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Under a class's name it leads to the class. Where the code names none, it leads to `initialize`."""
    places: list[Place] = []
    for value in evaluate(graph, file, lookup.base):
        owner = class_of(value)
        if owner is None or not isinstance(value, ClassObject):
            places += UNKNOWN if isinstance(value, Unknown) and lookup.name == "initialize" else ()
        elif owner.name == lookup.name:
            main = None if constants.library_name(graph, owner) else owner
            found = [body for body in constants.bodies(graph, owner) if body is main or "initialize" in body.members]
            places += [Found(tuple(found))] if found else []
        elif lookup.name == "initialize":
            places.append(find_method(graph, file, value.instance, "initialize"))
        else:  # a constant that holds the class
            places.append(Found((owner,)))
    return places


def _above(graph: Graph, file: SourceFile, method: Expr, name: str) -> Places:
    if not isinstance(method, Defined) or (owner := (symbol := file.symbols[method.index]).parent) is None:
        return UNKNOWN
    own, steps = constants.bodies(graph, owner), ancestry.of(graph, owner, bool(symbol.flags & PER_CLASS)).steps
    after = steps[max(at for at, step in enumerate(steps) if step.body in own or not at) + 1 :]
    if found := _first_offered(after, name):
        return (Found(found, Above(owner)),)
    return (Absent(Above(owner), foreign=not owner.flags & v.MODULE),)


def _item(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    values = evaluate(graph, file, lookup.base)
    return [
        item
        for one in values
        for item in (one.arguments[0] if isinstance(one, Instance) and one.arguments else UNKNOWN)
    ]


def _instances(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    values = evaluate(graph, file, lookup.base)
    return [value.instance if isinstance(value, ClassObject) else value for value in values] or UNKNOWN


def _shared_examples(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Those of the file itself, or else those at the top of any."""
    paths = graph.declaring(lookup.name)
    groups = [
        one
        for path in paths
        for one in graph.definitions(path)
        if one.name == lookup.name and one.flags & v.SHARED_GROUP
    ]
    found = [one for one in groups if one.path == file.path] or [one for one in groups if not one.parent_index]
    return (Found(tuple(found)),) if found else (Foreign(lookup.name, unbound=True),)


class Operators(Operations):
    """Each operator is the method of its left operand that has its name."""

    def outcomes(self, graph: Graph, file: SourceFile, use: Lookup) -> list[Outcome]:
        operand, outcomes = use.base, []
        for name in (method for attempt in self.table[use.name].attempts for method in attempt.methods):
            if isinstance(operand, Lookup) and operand.way == v.SUPER:
                places = _above(graph, file, operand.base, name)
            else:
                places = locate(graph, file, Member(operand, name, v.ON_OTHER))
            outcomes += [Outcome([Step(name, place)]) for place in places if isinstance(place, Found | Absent)]
        return outcomes


LOOKUPS: Final[Lookups] = {
    v.CONSTANT: names.qualified,
    v.OPENINGS: lambda graph, file, lookup: names.with_all_openings(graph, file, lookup.base),
    v.RESULT: _result,
    v.INSTANCE_VARIABLE: _instance_variable,
    v.ATTRIBUTE: _attribute,
    v.CONSTRUCTED: _constructed,
    v.SUPER: lambda graph, file, lookup: _above(graph, file, lookup.base, lookup.name),
    v.PASSED: constructions.passed,
    v.ITEM: _item,
    v.SHARED: _shared_examples,
    **dict.fromkeys((v.INHERITS, v.INCLUDES, v.PREPENDS, v.EXTENDS, v.EXTENDS_INCLUDERS), _instances),
}
