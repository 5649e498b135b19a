"""Whether an object literal, or an element of JSX, gives all that its type requires."""

from graphd.facts.definitions import VARIANT
from graphd.facts.expressions import Expr, Lookup, Tagged, TupleOf
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import instances_of
from graphd.graph.resolve.values import Instance, Type, Variable
from graphd.graph.symbols import Symbol
from graphd.languages.typescript.conventions import JOINED, TAGS_OF
from graphd.languages.typescript.outlines import alternatives, has_mark, is_mark, whole
from graphd.languages.typescript.rules.expectations import Strictness, strictness
from graphd.languages.typescript.rules.narrowing import types_before_tests
from graphd.languages.typescript.rules.switches import choices_of
from graphd.strategies.rules.wording import listed, named


class PropertiesGiven(UseRule):
    roles = frozenset({"fill"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        literal = use.expression
        if use.shape is None or not (isinstance(literal, Lookup) and isinstance(literal.base, TupleOf)):
            return None
        expected, *spreads = literal.base.items
        given = set(use.shape.keywords)
        for spread in spreads:
            values = [part for value in evaluate(graph, use.file, spread) for part in instances_of(graph, value)]
            if (outline := whole(graph, tuple(values))).is_open:
                return None
            untested = [whole(graph, type_).names for type_ in types_before_tests(graph, use.file, spread)]
            given = given.union(outline.names, *untested)
        type_ = evaluate(graph, use.file, _chosen(expected, literal.name))
        if any(isinstance(value, Variable) for value in type_):
            return None
        if has_mark(type_, JOINED) and len(alternatives(graph, evaluate(graph, use.file, expected))) > 1:
            # The mark may belong to a member of the union that the tag has ruled out.
            type_ = tuple([value for value in type_ if not is_mark(value, JOINED)])
        keys = _keys_of_record(type_, given)
        required = [keys] if keys else [outline.required for outline in alternatives(graph, type_)]
        missing = min(([name for name in names if name not in given] for names in required), key=len, default=[])
        if not missing or (how := strictness(graph, use.file, expected)) == Strictness.NONE:
            return None
        target = next(fields[missing[0]] for fields in required if missing[0] in fields)
        owner = target if target.parent is None or not target.parent.is_class else target.parent
        detail = f"This lacks {listed(missing)}, {'of' if keys else 'required by'} {named(owner)}."
        return Fault("unimplemented", target, detail, how >= Strictness.AT_LEAST)


def _chosen(expected: Expr, tagged: str) -> Expr:
    """The members of a union that a property such as `kind: "circle"` leaves."""
    name, _, tag = tagged.partition("=")
    return Tagged(expected, TAGS_OF + name, (tag,)) if tag else expected


def _keys_of_record(type_: Type, given: set[str]) -> dict[str, Symbol]:
    """`Record<Colour, T>` requires a key for each colour."""
    record = type_[0] if len(type_) == 1 else None
    if not (isinstance(record, Instance) and is_mark(record, "Record") and len(record.arguments) == 2):
        return {}
    keys = {tag[1:]: symbol for tag, symbol in choices_of(record.arguments[0]).items()}
    # A key may also be spelled as the value of an enum's member, which is not known.
    is_by_value = any(symbol.flags & VARIANT for symbol in keys.values()) and not given <= keys.keys()
    return {} if is_by_value else keys
