"""Whether a switch that has to be exhaustive has a case for every value."""

from graphd.facts.definitions import VARIANT
from graphd.facts.expressions import Expr, Lookup, Member, Narrow, TupleOf
from graphd.facts.rewriting import parts_of
from graphd.graph.graph import Graph
from graphd.graph.resolve import members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Fault, Occurrence, UseRule
from graphd.graph.resolve.signatures import signature_of
from graphd.graph.resolve.values import Instance, Record, Scope, Type
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.typescript.conventions import TAGS_OF
from graphd.languages.typescript.outlines import texts_of
from graphd.languages.typescript.rules.expectations import Strictness, strictness
from graphd.languages.typescript.tags import ENUM, NULLISH
from graphd.strategies.rules.wording import listed


class CasesCover(UseRule):
    roles = frozenset({"cover"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        switch = use.expression
        if use.shape is None or not (isinstance(switch, Lookup) and isinstance(switch.base, TupleOf)):
            return None
        tested, receiver = switch.base.items
        signatures = [signature_of(graph, value) for value in evaluate(graph, use.file, receiver)]
        if not (signatures and all(found and found.parameters[:1] == ((),) for found in signatures)):
            return None
        choices = _tags_of_union(graph, use.file, tested) or choices_of(evaluate(graph, use.file, tested))
        missing = [tag for tag in choices if tag not in (*use.shape.keywords, *NULLISH, ENUM)]
        if not missing or strictness(graph, use.file, tested) == Strictness.NONE:
            return None
        names = [tag.removeprefix(ENUM).removeprefix("'") for tag in missing]
        detail = f"The switch has no case for {listed(names)}."
        is_guarded = any(isinstance(part, Narrow) for part in parts_of(tested))
        return Fault("unimplemented", choices[missing[0]], detail, not is_guarded)


def choices_of(type_: Type) -> dict[str, Symbol]:
    """The tags of an enum or of a union of strings, each with the definition that lists it. Empty for other types."""
    choices: dict[str, Symbol] = {}
    for value in type_:
        if not isinstance(value, Instance):
            return {}
        if variants := value.symbol.members_flagged(VARIANT):
            choices |= {ENUM + variant.name: variant for variant in variants}
        elif (texts := texts_of((value,))) and isinstance(home := value.arguments[1][0], Scope):
            choices |= {f"'{text}": home.symbol.owner for text in texts}
        else:
            return {}
    return choices


def _tags_of_union(graph: Graph, file: SourceFile, tested: Expr) -> dict[str, Symbol]:
    """For `shape.kind`, the tag of each member of the union."""
    if not isinstance(tested, Member):
        return {}
    return {
        tag: option.symbol.owner
        for option in evaluate(graph, file, tested.base)
        if isinstance(option, Instance)
        for tags in members.read_member(graph, option, TAGS_OF + tested.name)
        if isinstance(tags, Record)
        for tag in tags.names
    }
