"""Names that led to a definition, and now lead nowhere."""

from graphd.facts.definitions import LOCAL, NOT_CALLABLE
from graphd.facts.expressions import First, Name
from graphd.graph import Graph
from graphd.graph.resolve.rules import Fault, Occurrence
from graphd.graph.resolve.semantics import semantics_of
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Foreign, Found, ModuleValue, Place, Places, Scope
from graphd.graph.symbols import Symbol
from graphd.queries.breaks.properties import source_of_property
from graphd.queries.breaks.versions import Versions


def is_missing(places: Places) -> bool:
    """Whether the name leads nowhere, for at least one of the things that its receiver may be."""
    return any(map(_is_nowhere, places))


def _is_nowhere(place: Place) -> bool:
    if isinstance(place, Absent):
        return not isinstance(place.receiver, Foreign)
    return isinstance(place, Foreign) and place.unbound


def fault_of(versions: Versions, use: Occurrence, earlier: Occurrence) -> Fault | None:
    """`earlier` is the same use among the older declarations."""
    is_wholly_missing = all(map(_is_nowhere, use.places))
    if is_missing(earlier.places) and not is_wholly_missing:
        return None
    lost = _definition_behind(versions.before, earlier) or _deleted_local(versions, earlier)
    lost = lost or _inherited_from_a_library(versions, use, earlier)
    lost = lost or _dropped_import_of_generated(versions, use, earlier)
    source = source_of_property(versions.before, earlier) if lost is None and is_wholly_missing else None
    if source is not None and source_of_property(versions.now, use) is not None:
        return None  # the property is there, and holds a global
    lost = lost or source
    if lost is None and is_wholly_missing and is_missing(earlier.places):
        return _renamed_parameter(versions, use)
    if lost is None or use.role in ("fill", "cover", "convert"):  # those stand beside another site
        return None
    if lost.kind == "alias" and _has_lost_no_import(versions, use, lost):
        return None
    absence = semantics_of(use.file).rules.absence_for(versions.now, use, lost)
    if (is_rejected := absence.is_rejected(versions.now, use, lost)) is None:
        return None
    is_sure = is_wholly_missing and use.role != "probe" and is_rejected
    is_sure = is_sure and absence.was_meant(versions.before, earlier)
    if is_sure and (sources := absence.unseen_sources(versions.now, use)):
        is_sure = sources <= absence.unseen_sources(versions.before, earlier)
    if source is not None:
        return Fault("deleted", source, f"`{source.dotted_name}` no longer gives `{use.name}`.", is_sure)
    if absence.is_only_hidden(versions.now, use, lost):
        return Fault("hidden", lost, f"`{lost.dotted_name}` is no longer exported.", is_sure)
    return _described(versions, use, lost)._replace(is_sure=is_sure)


def _definition_behind(graph: Graph, use: Occurrence) -> Symbol | None:
    """The repository's definition that the use leads to or, failing that, the import by which it leads elsewhere."""
    for place in use.places:
        if isinstance(place, Found) and not place.symbols[0].file.is_library:
            return place.symbols[0]
        if isinstance(place, ModuleValue) and place.module.file and not place.module.is_library:
            return next(iter(graph.definitions(place.module.file)), None)
    return None if is_missing(use.places) else _import_behind(use)


def _import_behind(use: Occurrence) -> Symbol | None:
    scopes = (use.holder, *use.holder.ancestors()) if isinstance(use.expression, Name | First) else ()
    return next((own for scope in scopes for own in scope.members.get(use.name, ()) if own.kind == "alias"), None)


def _has_lost_no_import(versions: Versions, use: Occurrence, earlier: Symbol) -> bool:
    """Its file is new, or its import has only moved to another scope."""
    if (present := _import_behind(use)) is None:
        return False
    return earlier.path == use.file.path and (versions.is_added(present.path) or present.id != earlier.id)


def _dropped_import_of_generated(versions: Versions, use: Occurrence, earlier: Occurrence) -> Symbol | None:
    """What a macro defines is not seen, so its uses led nowhere even while they had an import."""
    if (dropped := _import_behind(earlier)) is None or _import_behind(use) is not None:
        return None
    return dropped if semantics_of(use.file).rules.absence.unseen_sources(versions.before, earlier) else None


def _inherited_from_a_library(versions: Versions, use: Occurrence, earlier: Occurrence) -> Symbol | None:
    """The member that one of the repository's classes had from a base that it has lost."""
    owner = _owner(versions, use)
    if owner is None or owner.file.is_library or len(earlier.places) != 1:
        return None
    place = earlier.places[0]
    if not isinstance(place, Found) or place.receiver is None:
        return None
    is_the_same_class = any(other.id == owner.id for other in classes_behind(versions.before, place.receiver))
    return place.symbols[0] if is_the_same_class else None


def _owner(versions: Versions, use: Occurrence) -> Symbol | None:
    """The class that lacks the member."""
    receivers = (place.receiver for place in use.places if isinstance(place, Absent))
    return next((owner for receiver in receivers for owner in classes_behind(versions.now, receiver)), None)


def _deleted_local(versions: Versions, use: Occurrence) -> Symbol | None:
    """An extractor binds the names inside a function or a class body itself, so no look-up finds one that has gone."""
    name = use.expression.options[-1] if isinstance(use.expression, First) else use.expression
    if not isinstance(name, Name) or not is_missing(use.places):
        return None
    scopes = [use.holder, *(outer for outer in use.holder.ancestors() if outer.kind in ("function", "method"))]
    named = (own for scope in scopes if scope.index for own in scope.members.get(use.name, ()))
    return next((own for own in named if name.space & ~own.flags and not versions.later(own)), None)


def _renamed_parameter(versions: Versions, use: Occurrence) -> Fault | None:
    """One that is dropped rather than renamed may have hidden a global, which the code now means."""
    if not isinstance(use.expression, Name | First) or any(isinstance(place, Absent) for place in use.places):
        return None
    for function in (use.holder, *use.holder.ancestors()):
        if (earlier := versions.earlier(function)) is None:
            continue
        older = [parameter.name for parameter in versions.before.detail(earlier).parameters]
        newer = [parameter.name for parameter in versions.now.detail(function).parameters]
        if use.name in older and use.name not in newer and len(older) == len(newer) and use.role != "probe":
            is_rejected = semantics_of(use.file).rules.absence.is_rejected(versions.now, use, earlier)
            detail = f"`{function.dotted_name}` no longer has a parameter `{use.name}`."
            return Fault("deleted", function.owner, detail) if is_rejected else None
    return None


def _described(versions: Versions, use: Occurrence, lost: Symbol) -> Fault:
    name = f"`{lost.dotted_name or lost.path}`"
    if lost.file.is_library and (heir := _owner(versions, use)) is not None:
        return Fault("deleted", heir, f"`{heir.name}` no longer has {name}.")
    survivor = None if lost.kind == "alias" else versions.later(lost)
    receiver = next((place.receiver for place in use.places if isinstance(place, Absent)), None)
    if survivor is not None and survivor.flags & ~lost.flags & NOT_CALLABLE:
        return Fault("signature", lost, f"{name} can no longer be written with parentheses.")
    is_bare = receiver is None or (isinstance(use.expression, Name) and use.name not in use.file.symbols[0].members)
    if lost.kind == "alias" or (survivor is not None and is_bare and _had_an_import(versions, use)):
        return Fault("deleted", lost, f"`{use.name}` is no longer imported here.")
    if survivor is None:
        return Fault("deleted", lost, f"{name} no longer exists.")
    if use.name in lost.members and use.name not in survivor.members:
        return Fault("deleted", lost, f"{name} is no longer reached as `{use.name}`.")
    if survivor.path != lost.path:
        return Fault("deleted", lost, f"{name} has moved to {survivor.path}.")
    if isinstance(receiver, ModuleValue) and receiver.module.file:
        return Fault("hidden", lost, f"{receiver.module.file} no longer exports `{lost.name or use.name}`.")
    if receiver is None or isinstance(receiver, ModuleValue | Scope) or survivor.flags & LOCAL & ~lost.flags:
        return Fault("hidden", lost, f"{name} is no longer visible from here.")
    owner = next((f"`{owner.name}`" for owner in classes_behind(versions.now, receiver) if owner.name), "The receiver")
    return Fault("deleted", lost, f"{owner} no longer has {name}.")


def _had_an_import(versions: Versions, use: Occurrence) -> bool:
    return use.name in versions.older_file(use.file).symbols[0].members
