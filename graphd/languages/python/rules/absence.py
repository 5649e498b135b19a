"""Whether a name that has lost its definition is surely an error, in a language where much can stand in for one."""

import builtins
import re
from collections import Counter
from collections.abc import Iterable

from graphd.facts.definitions import ANNOTATED, INJECTED, INTRODUCED, OVERRIDES
from graphd.facts.expressions import Lookup, Member, Name
from graphd.facts.keys import DECLARES
from graphd.graph import hierarchy, links
from graphd.graph.graph import Graph
from graphd.graph.resolve import lineage, members, modules
from graphd.graph.resolve.rules import Absence, Occurrence
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, ModuleValue
from graphd.graph.symbols import WILDCARDS, Symbol
from graphd.languages.python.rules.libraries import library_bases, library_has
from graphd.languages.python.vocabulary import ANSWERS, FIXTURE_NAME
from graphd.strategies.rules.absence import receiver_classes


class UnlessDynamic(Absence):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        if isinstance(use.expression, Lookup) and use.expression.way == FIXTURE_NAME:
            # A plugin may have a fixture of any name, but nobody renames a fixture to uncover one.
            return _is_renamed(graph, lost, graph.definitions(lost.path)) and not _has_rival(graph, use, lost)
        verdicts: set[bool | None] = set()
        for receiver in (place.receiver for place in use.places if isinstance(place, Absent)):
            if isinstance(receiver, ModuleValue):
                tops = modules.providers(graph, receiver, lost.name)
                verdicts.update(_module_lacks(graph, use, top) for top in tops)
                verdicts.add(use.role != "write" or _is_checked(use))
            else:
                verdicts.update(_class_lacks(graph, use, owner, lost) for owner in classes_behind(graph, receiver))
        if not verdicts:
            return None if hasattr(builtins, use.name) else _module_lacks(graph, use, use.file.symbols[0])
        return None if None in verdicts else all(verdicts)

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """A decorator may give its class any member."""
        owners = receiver_classes(graph, use)
        classes = {ancestor for owner in owners for ancestor in lineage.of(graph, owner).ancestors}
        decorators = (decorator for own in classes for decorator in graph.detail(own).decorators)
        return Counter(decorator.name if isinstance(decorator, Name | Member) else "" for decorator in decorators)


def _is_checked(use: Occurrence) -> bool:
    """Whether a type checker probably reads the code. It rejects what is only supplied at run time."""
    return any(scope.flags & ANNOTATED for scope in (use.holder, *use.holder.ancestors()))


def _module_lacks(graph: Graph, use: Occurrence, top: Symbol) -> bool | None:
    if ANSWERS + use.name in top.members:
        return None
    sources = modules.wildcard_sources(graph, top, 0) if WILDCARDS in top.members else ()
    is_ours = (isinstance(source, ModuleValue) and not source.module.is_library for source in sources)
    return ANSWERS not in top.members and all(is_ours)


def _class_lacks(graph: Graph, use: Occurrence, owner: Symbol, lost: Symbol) -> bool | None:
    name, is_attribute = lost.name, not isinstance(use.expression, Lookup)
    inherited = library_has(graph, owner, name)
    if name == "__init__" and use.shape is not None and (use.shape.positional or use.shape.keywords):
        return not library_bases(graph, owner) and inherited is False and _is_checked(use)
    if inherited or hasattr(object, name) or members.in_class(graph, owner, ANSWERS + name):
        return None if is_attribute else True
    if members.in_class(graph, owner, ANSWERS):
        return False
    ancestors = lineage.of(graph, owner).ancestors
    slot_lists = (slots for ancestor in ancestors for slots in ancestor.members.get("__slots__", ()))
    if is_attribute and any(slot.name == name for slots in slot_lists for slot in graph.detail(slots).parameters):
        return None if use.role == "write" else False  # the attribute is still there, though perhaps never set
    is_renamed = _is_renamed(graph, lost, ancestors)
    if inherited is None and not lost.flags & INTRODUCED:
        # Overriding goes by name, so what is renamed overrode nothing. Nor, as a rule, did what is private.
        is_private = name.startswith("_") and not name.endswith("__")
        if not (is_renamed or is_private) or _may_have_overridden(graph, owner, lost):
            return False
    return is_renamed or not is_attribute or _is_checked(use) or not _is_supplied_at_run_time(graph, use, owner)


def _is_renamed(graph: Graph, lost: Symbol, scopes: Iterable[Symbol]) -> bool:
    """Whether its scope, which is among the present `scopes`, has a new member in its place with the same text."""
    before = lost.parent
    now = next((scope for scope in scopes if before is not None and scope.id == before.id), None)
    if before is None or now is None:
        return False
    # The two are aligned from either end, as the diff may also add or delete members on one side of it.
    old_names, new_names = list(before.members), list(now.members)
    place = old_names.index(lost.name)
    for name in (*new_names[place:][:1], *new_names[: len(new_names) - len(old_names) + place + 1][-1:]):
        new, either_name = now.members[name][0], re.compile(rf"\b({re.escape(lost.name)}|{re.escape(name)})\b".encode())
        is_added = new.is_symbol and name not in before.members
        if is_added and either_name.sub(b"", graph.code_of(lost)) == either_name.sub(b"", graph.code_of(new)):
            return True
    return False


def _may_have_overridden(graph: Graph, owner: Symbol, lost: Symbol) -> bool:
    """It said so, it called `super`, or an unrelated class on the same library's base has a namesake."""
    if lost.flags & OVERRIDES or re.search(rb"super\(.*\)\.%s\b" % re.escape(lost.name.encode()), graph.code_of(lost)):
        return True
    bases = {base for base in library_bases(graph, owner) if not base.is_standard}
    classes = (namesake.parent for namesake in _namesakes(graph, lost) if namesake.parent and namesake.parent.is_class)
    unrelated = (other for other in classes if lost.parent and lost.parent.id not in _ancestor_ids(graph, other))
    return any(bases & library_bases(graph, other) for other in unrelated)


def _ancestor_ids(graph: Graph, symbol: Symbol) -> set[str]:
    return {ancestor.id for ancestor in lineage.of(graph, symbol).ancestors}


def _has_rival(graph: Graph, use: Occurrence, fixture: Symbol) -> bool:
    """Whether the test that runs may bring a fixture of that name to the one that asks for it."""
    serves_others = use.holder.flags & INJECTED or use.holder.kind == "method"
    return bool(serves_others) and any(other.flags & INJECTED for other in _namesakes(graph, fixture))


def _namesakes(graph: Graph, lost: Symbol) -> list[Symbol]:
    files = (graph.file(path) for path in graph.holding(DECLARES, lost.name, lost.file.language.family))
    return [symbol for file in files if file is not None for symbol in file.named(lost.name)]


def _is_supplied_at_run_time(graph: Graph, use: Occurrence, owner: Symbol) -> bool:
    """Whether the use itself assigns it, other code does, or every subclass that can have instances has it."""
    if use.role == "write":
        return True
    heirs = hierarchy.descendants(graph, owner)[1:]
    with_heirs = {base for heir in heirs for base in list(lineage.of(graph, heir).ancestors)[1:]}
    if heirs and all(members.in_class(graph, heir, use.name) for heir in heirs if heir not in with_heirs):
        return True
    found = links.named(graph, use.file.language, use.name)
    related = {*lineage.of(graph, owner).ancestors, *heirs}
    for link in (*found.possible, *found.foreign):
        is_near = link.file is use.file or (link.receiver is not None and not link.file.is_test_code)
        may_be_ours = link.receiver is None or link.receiver in related
        if is_near and may_be_ours and any(site.role in ("write", "probe") for site in link.sites.unpack()):
            return True
    return False
