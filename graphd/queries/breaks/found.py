"""What the search for breaks finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from graphd.graph.resolve.rules import Fault, Reason
from graphd.graph.symbols import Symbol
from graphd.queries.exposure import Exposure
from graphd.queries.mentions.hits import Hit
from graphd.queries.possible import Site
from graphd.queries.walk import Tier


class Break(NamedTuple):
    """One place that a diff has broken, or may have."""

    fault: Fault
    holder: Symbol
    """The present symbol whose code it is in."""
    name: str
    """As the code spells it."""
    line: int
    column: int
    """Bytes from the start of the line."""
    edge: str


class Stray(NamedTuple):
    """A mention that is a suspect."""

    hit: Hit
    name: str
    target: Symbol
    reason: Reason
    detail: str


@dataclass
class Breakage:
    """All that concerns a diff, and that no walk of the present graph from the changed symbols can find."""

    broken: list[Break] = field(default_factory=list)
    suspects: list[Break] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    deleted: list[Symbol] = field(default_factory=list)
    withdrawn: list[Exposure] = field(default_factory=list)
    first_steps: Tier = field(default_factory=dict)
    importers: set[str] = field(default_factory=set)
    possible: list[tuple[str, Site]] = field(default_factory=list)
    """Each with the name of the deleted symbol that it may mean."""

    @property
    def suspect_count(self) -> int:
        return len(self.suspects) + len(self.strays)
