"""What a language's checker rejects. A language lists its rules in `Semantics.rules`.

A rule judges one version of the code. `graphd.queries.breaks` asks it again about the older version, and reports only
what is new. So a rule may misjudge code that it does not understand, as long as it does so alike in both versions.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from graphd.facts.demands import Demand
from graphd.facts.expressions import Expr
from graphd.facts.sites import CallShape, Role
from graphd.graph.graph import Graph
from graphd.graph.resolve.values import Places
from graphd.graph.symbols import SourceFile, Symbol

Reason: TypeAlias = Literal["deleted", "signature", "hidden", "unimplemented"]


class Fault(NamedTuple):
    reason: Reason
    target: Symbol
    """The definition that the code no longer fits."""
    detail: str
    """One sentence that says what is wrong, with names in backticks."""
    is_sure: bool = True
    """If not, it is reported as a suspect."""
    only_if_unedited: bool = False
    """It is sure only in code that the diff left alone. Code that was written for the new declaration may be right."""


class Occurrence(NamedTuple):
    """One site of a name, and where the name leads."""

    file: SourceFile
    name: str
    expression: Expr
    """The use's target. Where arguments choose among overloads it is the whole `Call`."""
    holder: Symbol
    role: Role
    shape: CallShape | None
    places: Places
    """With all overloads."""


class UseRule(ABC):
    """Judges a use whose name leads to a definition."""

    roles: ClassVar[frozenset[Role]]
    """Of the sites that it is asked about."""
    tells_halfway: ClassVar[bool] = True
    """Edited code that it faults in both versions, in two different ways, is broken rather than misjudged."""
    judges_modules: ClassVar[bool] = False
    """It is also asked about a name that leads to one of the repository's modules."""

    @abstractmethod
    def check(self, graph: Graph, use: Occurrence) -> Fault | None: ...

    def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool | None:
        """Asked of a new fault, with the use among the older declarations. False makes it a suspect, None drops it."""
        return True


class Flaw(NamedTuple):
    """A fault, and the name in the code at which it is reported."""

    fault: Fault
    holder: Symbol
    name: str
    line: int
    column: int


def flaw_at(graph: Graph, symbol: Symbol, fault: Fault) -> Flaw:
    position = graph.position(symbol)
    return Flaw(fault, symbol, symbol.name, position.name_line, position.name_column)


class ClassRule(ABC):
    """Judges a type whose members or bases have changed, or one of its heirs."""

    @abstractmethod
    def check(self, graph: Graph, symbol: Symbol) -> Iterable[Flaw]: ...


class DemandRule(ABC):
    """Judges what code takes for granted of values, which need have no name: that one can be passed as a type, say."""

    @abstractmethod
    def paths_in_doubt(self, before: Graph, earlier: Symbol | None, graph: Graph, symbol: Symbol) -> Iterable[str]:
        """The files whose demands a definition may fail, now that it or one of its members is declared otherwise."""

    @abstractmethod
    def demands(self, graph: Graph, file: SourceFile) -> Iterable[Demand]: ...

    @abstractmethod
    def check(self, graph: Graph, file: SourceFile, demand: Demand) -> list[Fault] | None:
        """None if too little is known to tell."""


class Absence(ABC):
    """Judges a use that led to a definition, and now leads nowhere."""

    @abstractmethod
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        """False if something unseen may stand in for `lost`, and None if something surely does.

        `lost` is of the older version: its declaration and text may be read, but nothing may be resolved from it.
        It is the import itself where that brought something from a library.
        """

    def is_only_hidden(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        """Whether `lost` lives on under a name that the use cannot see, where a name's spelling decides that."""
        return False

    def was_meant(self, graph: Graph, use: Occurrence) -> bool:
        """Asked of the older version: whether the use can really have meant what it led to."""
        return True

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        """Whatever may generate the name. None did beside its definition, so only a new one makes it a suspect."""
        return Counter()


class SpecialAbsence(Absence):
    """Takes the place of the language's own for some uses, such as those of names that a framework supplies."""

    @abstractmethod
    def covers(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool: ...


class _NeverSure(Absence):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Rules:
    absence: Absence = field(default_factory=_NeverSure)
    special_absences: tuple[SpecialAbsence, ...] = ()
    uses: tuple[UseRule, ...] = ()
    classes: tuple[ClassRule, ...] = ()
    is_unchecked: Callable[[Graph, SourceFile, int, int, Fault], bool] | None = None
    """Whether the checker lets a fault pass at a line and column, as after a directive. It is then a suspect."""
    callbacks_fit_exactly: bool = False
    """A function that is handed on as a value is a suspect once it takes another number of arguments."""
    demands: DemandRule | None = None
    extensions: tuple[ClassRule, ...] = ()
    """These are given each extension that has changed, or whose interface or class has. Its type may be a library's."""
    package_of: Callable[[SourceFile], str] = lambda file: ""
    """The package that a file says it is in. Given another, all its names are in doubt."""

    def absence_for(self, graph: Graph, use: Occurrence, lost: Symbol) -> Absence:
        return next((special for special in self.special_absences if special.covers(graph, use, lost)), self.absence)
