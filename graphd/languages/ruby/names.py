"""Where a constant leads: to the classes written around it, then to the ancestors of the innermost, then the top."""

from graphd.facts.expressions import PRELUDE, Expr, Lookup, Name
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import evaluate, locate
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import UNKNOWN, Absent, ClassObject, Foreign, Found, Place, Places, Variable
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.ruby import ancestry, constants
from graphd.languages.ruby import vocabulary as v
from graphd.strategies import Lexical


class Constants(Lexical):
    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if name.scope == PRELUDE:
            return self.outside(graph, file, name)
        return _bare(graph, file.symbols[name.scope], name.name)


def _found(definitions: list[Symbol]) -> Places:
    """One opening stands for its class as a value. A constant that is set in several places may hold any."""
    return (Found((definitions[0],) if definitions[0].is_class else tuple(definitions)),)


def _under(graph: Graph, outer: str, name: str, file: SourceFile) -> list[Symbol]:
    return list(constants.definitions(graph, constants.qualified(outer, name), file))


def _inherited(graph: Graph, owner: Symbol, name: str, file: SourceFile) -> list[Symbol]:
    for step in ancestry.of(graph, owner, False).steps:
        if step.body.kind == "class" and (found := _under(graph, constants.full_name(graph, step.body), name, file)):
            return found
    return []


@inferred((Foreign("", unbound=True),), UNKNOWN)
def _bare(graph: Graph, scope: Symbol, name: str) -> Places:
    file, around = scope.file, constants.nesting(scope)
    if constants.is_defined(graph, name):
        for outer in around:
            if found := _under(graph, constants.full_name(graph, outer), name, file):
                return _found(found)
        # Only a name that is also defined inside some class needs the ancestors, which rest on constants themselves.
        is_nested = bool(around) and constants.is_nested(graph, name)
        if found := (is_nested and _inherited(graph, around[0], name, file)) or _under(graph, "", name, file):
            return _found(found)
        if constants.is_nested(graph, name):  # a module may be included where that cannot be seen
            return (Foreign(name, unbound=True), *UNKNOWN)
    return (Foreign(name, unbound=True),)


def qualified(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    places: list[Place] = []
    for value in evaluate(graph, file, lookup.base):
        if isinstance(value, ClassObject) and (owners := classes_behind(graph, value)):
            found = _under(graph, constants.full_name(graph, owners[0]), lookup.name, file)
            found = found or _inherited(graph, owners[0], lookup.name, file)
            if found:
                places += _found(found)
            elif library := constants.library_name(graph, owners[0]):
                places.append(Foreign(f"{library}::{lookup.name}", unbound=True))
            else:
                places.append(Absent(value, bool(ancestry.of(graph, owners[0], False).libraries)))
            places += UNKNOWN if isinstance(value.instance, Variable) else ()  # `self::LIMIT` may be a subclass's
        elif isinstance(value, Foreign):
            if found := _in_unwritten_module(graph, file, lookup):
                return _found(found)
            places.append(Foreign(f"{value.name}::{lookup.name}", unbound=value.unbound))
        else:
            places += UNKNOWN
    return places


def _in_unwritten_module(graph: Graph, file: SourceFile, lookup: Lookup) -> list[Symbol]:
    """`class Admin::Users` needs no `module Admin` where a folder is autoloaded, or a library has the module."""
    path, base = lookup.name, lookup.base
    while isinstance(base, Lookup) and base.way == v.CONSTANT:
        path, base = f"{base.name}::{path}", base.base
    if not isinstance(base, Name):
        return []
    prefixes = [*(constants.full_name(graph, outer) for outer in constants.nesting(file.symbols[base.scope])), ""]
    return next(filter(None, (_under(graph, prefix, f"{base.name}::{path}", file) for prefix in prefixes)), [])


def with_all_openings(graph: Graph, file: SourceFile, constant: Expr) -> Places:
    places: list[Place] = []
    for place in locate(graph, file, constant):
        if isinstance(place, Found) and (first := place.symbols[0]).kind == "class":
            place = Found(tuple(constants.definitions(graph, constants.full_name(graph, first), file)) or (first,))
        places.append(place)
    return places
