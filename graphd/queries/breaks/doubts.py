"""What a diff may have broken: the names whose uses are to be checked, and the classes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final, NamedTuple, get_args

from graphd.facts.sites import Role
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.breaks.declarations import Redeclared

ANY_ROLE: Final[frozenset[Role]] = frozenset(get_args(Role))
CALLING: Final[frozenset[Role]] = frozenset({"call", "construct"})
MAKING: Final[frozenset[Role]] = frozenset({"call", "construct", "fill", "match", "implement"})
LISTING: Final[frozenset[Role]] = frozenset({"fill", "cover"})
CONVERTING: Final[frozenset[Role]] = frozenset({"convert"})


class Doubt(NamedTuple):
    name: str
    family: str
    path: str | None = None
    """The only file that can use the name. None if any can."""


@dataclass
class Doubts:
    """Its symbols are as they are now. The dictionaries with no values are sets that keep their order."""

    names: dict[Doubt, frozenset[Role]] = field(default_factory=dict)
    """Each with the roles of the sites that are in doubt."""
    classes: dict[Symbol, None] = field(default_factory=dict)
    reshaped: dict[Symbol, None] = field(default_factory=dict)
    """The classes whose own members have changed."""
    extensions: dict[Symbol, None] = field(default_factory=dict)
    """Those with bases, in a language that has rules for them."""
    redeclared: list[Redeclared] = field(default_factory=list)
    """The changes that all the rest follows from, with both sides of each."""

    def add_names(
        self, file: SourceFile, names: Iterable[str], roles: frozenset[Role] = ANY_ROLE, only_there: bool = False
    ) -> None:
        """In all the files of its family of languages, unless `only_there`."""
        for name in sorted(names):  # the order decides which of its broken uses a dependent is listed with
            doubt = Doubt(name, file.language.family, file.path if only_there else None)
            self.names[doubt] = self.names.get(doubt, frozenset()) | roles
