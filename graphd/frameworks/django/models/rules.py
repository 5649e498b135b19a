"""What goes wrong when a field or a setting is lost, where Python's own rules would not know."""

from graphd.facts.definitions import ASSIGNED, INTRODUCED
from graphd.facts.expressions import Lookup
from graphd.facts.keys import USES
from graphd.frameworks.django import settings
from graphd.frameworks.django.models.lookups import rows_behind
from graphd.frameworks.django.models.members import has_no_objects, is_the_settings
from graphd.frameworks.django.models.registry import is_model
from graphd.frameworks.django.models.vocabulary import ANNOTATION
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage
from graphd.graph.resolve.rules import Fault, Occurrence, SpecialAbsence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Found, Unknown
from graphd.graph.symbols import Symbol


class MissingSetting(SpecialAbsence):
    def covers(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        return any(isinstance(place, Absent) and is_the_settings(place.receiver) for place in use.places)

    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        return use.role != "write" and not settings.may_have_unseen_names(graph, use.file)


class AnnotatedName(SpecialAbsence):
    """Some query of the model makes up a name that a field had, so the rows at hand may have it still."""

    def covers(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        models = {own for model in _models_lacking(graph, use) for own in lineage.of(graph, model).ancestors}
        files = filter(None, map(graph.file, graph.holding(USES, use.name, "python") if models else ()))
        namesakes = ((own, other.target) for own in files for other in graph.uses(own, use.name))
        for file, target in namesakes:
            if isinstance(target, Lookup) and target.way == ANNOTATION:
                rows = rows_behind(graph, file, target.base)
                if any(isinstance(row, Unknown) or models.intersection(classes_behind(graph, row)) for row in rows):
                    return True
        return False

    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        return False


class WithdrawnName(SpecialAbsence):
    """The other side of a relation, or `objects`. Python's rule takes these for members of Django's own class."""

    def covers(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        models = _models_lacking(graph, use)
        if use.name == "objects":
            return any(has_no_objects(graph, model) for model in models)
        return bool(models) and lost.kind == "field" and use.name in lost.members

    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        return use.role != "write"


class StillAColumn(UseRule):
    """A method that assigns to a lost column keeps the name alive, but its value is neither loaded nor saved."""

    roles = frozenset({"read", "write"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        field = _field_of(use)
        if field is None or not field.flags & ASSIGNED or field.parent is None or not is_model(graph, field.parent):
            return None
        return Fault("deleted", field, f"`{field.dotted_name}` is no longer a column, and is only assigned.", False)

    def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool | None:
        field = _field_of(earlier)
        return True if field is not None and field.flags & INTRODUCED else None


def _field_of(use: Occurrence) -> Symbol | None:
    return next((place.symbols[0] for place in use.places if isinstance(place, Found)), None)


def _models_lacking(graph: Graph, use: Occurrence) -> list[Symbol]:
    receivers = (place.receiver for place in use.places if isinstance(place, Absent))
    return [own for receiver in receivers for own in classes_behind(graph, receiver) if is_model(graph, own)]
