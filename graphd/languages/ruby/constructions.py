"""What the parameters of an `initialize` hold, by what the product's own calls of `new` pass."""

from typing import Final

from graphd.facts.expressions import Call, Defined, Lookup
from graphd.facts.keys import EXTENDS
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve.evaluation import Arguments, evaluate
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Instance, Type, Value, Variable, union
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.ruby import constants
from graphd.languages.ruby.vocabulary import CONSTRUCTION

_MAX_FILES: Final = 20
"""A class that more files construct takes too many things for this to be worth reading them."""


def passed(graph: Graph, file: SourceFile, lookup: Lookup) -> Type:
    """These are only some of the values: the extractor adds an unknown one."""
    return _passed(graph, file.symbols[lookup.base.index], lookup.name) if isinstance(lookup.base, Defined) else ()


@inferred(())
def _passed(graph: Graph, method: Symbol, parameter: str) -> Type:
    owner, parameters = method.parent, graph.detail(method).parameters
    if owner is None or owner.kind != "class":
        return ()
    files = [file for path in graph.holding(EXTENDS, owner.name, "ruby") if (file := graph.file(path))]
    files = [file for file in files if file is method.file or not file.is_test_code]
    openings = constants.bodies(graph, owner)
    values: list[Value] = []
    for file in files if len(files) <= _MAX_FILES else ():
        for noted in file.symbols[0].members.get(CONSTRUCTION + owner.name, ()):
            call = graph.detail(noted).value
            if not isinstance(call, Call):
                continue
            if any(
                made in openings for one in evaluate(graph, file, call.callee) for made in classes_behind(graph, one)
            ):
                arguments = Arguments(graph, file, call)
                for position, index in enumerate(arguments.match(parameters).parameter_of):
                    if index is not None and parameters[index].name == parameter:
                        values += arguments[position]
    # The `self` of the caller is not the `self` of the class that is constructed.
    return union([Instance(value.symbol) if isinstance(value, Variable) else value for value in values])
