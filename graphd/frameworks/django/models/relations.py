"""The relations that point to a model, and so give it members that its class does not declare."""

from typing import Final, NamedTuple

from graphd.facts.definitions import ADDRESSABLE
from graphd.facts.expressions import First, Lookup
from graphd.facts.keys import EXTENDS, PASSES_ON
from graphd.frameworks.django.models.registry import app_label, classes_in, is_model, user_models
from graphd.frameworks.django.models.vocabulary import ABSTRACT_MODEL, RELATION, USER_GETTER, USER_SETTING, Relation
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.symbols import Symbol

_NAMES_FOR_USERS: Final = (USER_SETTING, USER_GETTER, "User")
"""A relation to the model of users need not spell its name."""


class Incoming(NamedTuple):
    field: Symbol
    source: Symbol
    """The model that has the field, or that inherits it from an abstract one."""
    kind: str
    accessor: str
    query_name: str


def relation_of(graph: Graph, field: Symbol) -> Lookup | None:
    value = graph.detail(field).value
    value = value.options[0] if isinstance(value, First) else value
    return value if isinstance(value, Lookup) and value.way == RELATION else None


def pointing_to(graph: Graph, model: Symbol) -> list[Incoming]:
    """Those that point to one of its bases too."""
    ancestors = lineage.of(graph, model).ancestors
    return [found for ancestor in ancestors if is_model(graph, ancestor) for found in _pointing_to(graph, ancestor)]


@inferred(())
def _pointing_to(graph: Graph, model: Symbol) -> tuple[Incoming, ...]:
    names = {model.name, model.name.lower(), *(_NAMES_FOR_USERS if _may_be_the_user(graph, model) else ())}
    paths = {path for name in names for path in graph.holding(EXTENDS, name, "python")}
    paths.update(() if model.file.is_library else (model.path,))
    return tuple([found for path in sorted(paths) for target, found in _declared_in(graph, path) if target is model])


def _may_be_the_user(graph: Graph, model: Symbol) -> bool:
    return model.file.is_library or model in user_models(graph, model.file)


@inferred(())
def _declared_in(graph: Graph, path: str) -> tuple[tuple[Symbol, Incoming], ...]:
    """Each relation that a file declares, after the model that it points to."""
    found = []
    for model in classes_in(graph, path):
        for field in model.members_flagged(ADDRESSABLE):
            if (lookup := relation_of(graph, field)) is None:
                continue
            relation = Relation.unpack(lookup.name)
            targets = [
                own for value in evaluate(graph, model.file, lookup.base) for own in classes_behind(graph, value)
            ]
            for source in _concrete(graph, model):
                app = app_label(graph, source.path) if "%(app_label)s" in lookup.name else ""
                names = relation.accessor(source.name, app), relation.query_name(source.name, app)
                found += [(target, Incoming(field, source, relation.kind, *names)) for target in targets]
    return tuple(found)


@inferred(())
def _concrete(graph: Graph, model: Symbol) -> tuple[Symbol, ...]:
    """The model itself or, for an abstract one, the nearest heirs that are not."""
    if ABSTRACT_MODEL not in model.members:
        return (model,)
    classes = (own for path in graph.holding(PASSES_ON, model.name, "python") for own in classes_in(graph, path))
    heirs = [own for own in classes if own is not model and model in lineage.of(graph, own).ancestors]
    concrete = dict.fromkeys(found for heir in heirs for found in _concrete(graph, heir))
    return tuple([own for own in concrete if concrete.keys().isdisjoint(list(lineage.of(graph, own).ancestors)[1:])])
