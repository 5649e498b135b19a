"""The constructors that libraries generate from a class's fields."""

from typing import NamedTuple

from msgspec.structs import replace

from graphd.facts.definitions import ADDRESSABLE, Parameter
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage
from graphd.graph.symbols import Symbol
from graphd.languages.python.vocabulary import DATACLASS, MODEL, RECORD_STYLES, STRUCT


class Generated(NamedTuple):
    style: str
    """The mark of the nearest class that has one."""
    fields: dict[str, Symbol]
    parameters: dict[str, Parameter]
    """By the field's name, in the constructor's order."""
    initialiser: Symbol | None
    """An `__init__` that runs instead, and may pass its arguments on."""
    is_whole: bool
    """Nothing is taken or needed besides `parameters`."""


@inferred(None)
def generated(graph: Graph, made: Symbol) -> Generated | None:
    found = lineage.of(graph, made)
    ancestors = list(found.ancestors)
    marked = ((owner, style) for owner in ancestors for style in RECORD_STYLES if style in owner.members)
    nearest, style = next(marked, (None, ""))
    if nearest is None:
        return None
    nearer = ancestors[: ancestors.index(nearest) + 1]
    fields: dict[str, Symbol] = {}
    parameters: dict[str, Parameter] = {}
    for owner in reversed(ancestors):
        is_a_dataclass = DATACLASS in owner.members or MODEL in owner.members
        for field in owner.members_flagged(ADDRESSABLE) if is_a_dataclass or style != DATACLASS else ():
            for parameter in graph.detail(field).parameters if field.name != "__slots__" else ():
                if style not in (DATACLASS, STRUCT):
                    parameter = replace(parameter, passing="keyword")
                elif field.name in parameters and parameters[field.name].optional:  # the default is inherited
                    parameter = replace(parameter, optional=True)
                fields[field.name], parameters[field.name] = field, parameter
    initialiser = next((own for owner in nearer for own in owner.members.get("__init__", ())), None)
    is_open = any(MODEL in owner.members for owner in ancestors) or (found.foreign_from or len(nearer)) < len(nearer)
    # A dataclass also takes the fields of a library's dataclass, which may have required ones.
    has_unseen_fields = style == DATACLASS and found.has_unknown_base
    return Generated(style, fields, parameters, initialiser, not (is_open or has_unseen_fields))
