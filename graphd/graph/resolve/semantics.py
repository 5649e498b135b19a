"""The questions on which languages differ. A language answers each with a strategy from `graphd.strategies`.

The questions are independent, so any answer to one works with any answer to another.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Final, NamedTuple, TypeAlias, TypeVar

from graphd.facts.expressions import Lookup, Member, Name
from graphd.facts.language import Language
from graphd.graph.graph import Graph
from graphd.graph.resolve.evaluation import Arguments
from graphd.graph.resolve.operations import Operations
from graphd.graph.resolve.rules import Rules, SpecialAbsence, UseRule
from graphd.graph.resolve.values import Bindings, Foreign, Function, Instance, Place, Places, Type, Value
from graphd.graph.symbols import SourceFile, Symbol

_Place = TypeVar("_Place", bound=Place)


class NameLookup(ABC):
    """How a bare name is found."""

    @abstractmethod
    def look_up(self, graph: Graph, file: SourceFile, name: Name) -> Places: ...

    def inheritable(self, members: tuple[Symbol, ...], heir: Symbol) -> tuple[Symbol, ...]:
        """Those of a base's like-named members that are seen from the class `heir`."""
        return members


class Wildcards(ABC):
    """What several wildcard imports bring."""

    @abstractmethod
    def look_up(self, graph: Graph, scope: Symbol, name: str, space: int, hidden: int) -> Places:
        """The name among all that a scope takes in, by the wildcards that have none of the flags `hidden`."""

    def are_all_known(self, graph: Graph, top: Symbol) -> bool:
        """Whether it is plain, without a search, that a file's wildcards lead to no module that was not found."""
        return False


class Chain(NamedTuple):
    """What a class inherits through one of its bases."""

    ancestors: list[Symbol]
    depths: Mapping[Symbol, int]
    """The base's own `Lineage.depths`."""


class MemberOrder(ABC):
    """In which order the ancestors of a class are searched for a member."""

    @abstractmethod
    def merge(self, chains: Sequence[Chain]) -> tuple[list[Symbol], Mapping[Symbol, int]]:
        """The ancestors of all the bases in one order, and how many steps away each is if the order depends on it."""


class MemberAccess:
    """Something besides a plain look-up that reading a member does. A language may have any number of these."""

    def read_field(self, graph: Graph, field: Symbol, held: Type, receiver: Value) -> Type:
        """What reading a field that holds `held` gives."""
        return held

    def stand_ins(self, graph: Graph, receiver: Value, symbol: Symbol) -> Type:
        """The values that are searched for what an instance of the class `symbol` lacks."""
        return ()

    def supplied(self, graph: Graph, receiver: Value, symbol: Symbol, name: str) -> Places:
        """A member that no class declares, but that instances of the class `symbol` are given at run time."""
        return ()

    def unnamed(self, graph: Graph, file: SourceFile, receivers: Type, member: Member) -> Places:
        """What code in `file` gets for a member that none of the receivers has by name."""
        return ()


class Unions:
    """What it means that a value has several options. Here, it is any one of them."""

    def without_marks(self, values: Type) -> Type:
        """The options, less any that only say something about the others."""
        return values

    def receivers(self, values: Type, space: int) -> Type:
        """Those on which a member in this name space is sought."""
        return values

    def members(self, places: list[Place]) -> list[Place]:
        """Given where a member leads on each option, where it leads on the whole."""
        return places

    def callable(self, places: Sequence[_Place]) -> Sequence[_Place]:
        """The options that count when the value is called, or named as a type."""
        return places

    def reached_by_dispatch(self, graph: Graph, places: Places) -> set[Symbol]:
        """The options' methods that a call may run although it does not name them."""
        return set()


class Extensions:
    """Whether a type can be given members from outside its own definition. Here, it cannot."""

    def bodies(self, graph: Graph, symbol: Symbol) -> dict[Symbol, Bindings]:
        """The extensions of a class, in search order, each with its type parameters in terms of the class's."""
        return {}

    def own_members(self, graph: Graph, symbol: Symbol, name: str) -> Sequence[Symbol]:
        """What a class and its extensions define under a name."""
        return symbol.members.get(name, ())

    def count_bases(self, graph: Graph, symbol: Symbol) -> int:
        return len(graph.detail(symbol).bases)

    def member(self, graph: Graph, file: SourceFile, value: Value, name: str, space: int) -> Places:
        """The member, if code in `file` finds it in an extension that is not among the `bodies` of a class."""
        return ()

    def for_receiver(self, graph: Graph, instance: Instance, symbols: tuple[Symbol, ...]) -> tuple[Symbol, ...]:
        """Of like-named SELECTIVE members, those that hold for an instance's type arguments."""
        return symbols

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        """The places that a call's name leads to, once its arguments have chosen among extensions."""
        return places

    def may_extend_a_library(self, graph: Graph, member: Symbol) -> bool:
        """Whether the member may be read from a library's object, on which no look-up finds it."""
        return False


class Overloads(ABC):
    """How a call picks among like-named functions."""

    @abstractmethod
    def choose(self, graph: Graph, function: Function, arguments: Arguments) -> Symbol:
        """The likeliest of several overloads."""

    @abstractmethod
    def contenders(self, graph: Graph, function: Function, arguments: Arguments) -> Sequence[Symbol]:
        """That one, and after it any other that may be meant, as too little is known of the arguments."""

    def for_call(self, graph: Graph, places: Places, arguments: Arguments) -> Places:
        """The places that a call's name leads to, without those that its arguments rule out."""
        return places

    def hides_inherited(self, method: Symbol) -> bool:
        """Whether the method hides every like-named one of its bases, whatever their parameters."""
        return True

    def take_the_same(self, graph: Graph, method: Symbol, base: Symbol) -> bool:
        """Whether two like-named methods are one, so that the first overrides the second and is no overload of it."""
        return True


class Dispatch(ABC):
    """Which calls may run another method than the one that they name."""

    @abstractmethod
    def dispatching_class(self, member: Symbol, owner: Symbol, receiver: Value) -> Symbol | None:
        """The class whose heirs may run their own member, when `member` is read from a receiver of class `owner`."""

    @abstractmethod
    def is_overridable(self, ancestor: Symbol) -> bool:
        """Whether an heir's method takes the place of this ancestor's."""

    def can_see(self, method: Symbol, base: Symbol) -> bool:
        """Whether `base` is visible enough to be overridden or implemented from where `method` is."""
        return True

    def reaching_through_super(self, graph: Graph, method: Symbol, heirs: Sequence[Symbol]) -> list[Symbol]:
        """The classes whose calls of `super` can run the method, in an instance of one of `heirs`."""
        return []

    def may_be_called_by_a_library(self, graph: Graph, method: Symbol, heirs: Sequence[Symbol]) -> bool:
        """Whether the method may override one that is not described, in an instance of one of `heirs`."""
        return False


class Unresolved(NamedTuple):
    """What to remember of a use that leads to no definition."""

    receiver: Symbol | None = None
    """The class in whose heirs the member may be found."""
    is_possible: bool = False
    """Anything of that name may be meant."""


class TypeSystem(ABC):
    """How much a declaration, or the lack of one, tells."""

    @abstractmethod
    def foreign_instance(self, name: str, arguments: Sequence[Type]) -> Foreign:
        """An instance of a library's class that is not described."""

    @abstractmethod
    def foreign_result(self, callee: Foreign, arguments: Arguments) -> Type:
        """What a library's function that is not described returns."""

    @abstractmethod
    def is_value(self, place: Place) -> bool:
        """Whether a name that stands for this can be used as a value."""

    @abstractmethod
    def may_be_a_member(self, symbol: Symbol) -> bool:
        """Whether `receiver.name` can mean the symbol, when nothing is known of the receiver."""

    @abstractmethod
    def absent_member(self, owner: Symbol | None, may_be_foreign: bool) -> Unresolved:
        """A member is read that the receiver's class `owner` is not known to have."""

    @abstractmethod
    def can_stand_in(self, graph: Graph, member: Symbol, wanted: Symbol, structurally: bool) -> bool:
        """Whether one member is close enough to a like-named one to override it or, `structurally`, implement it."""

    def may_inherit_unseen(self, graph: Graph, symbol: Symbol, wanted: Symbol) -> bool:
        """Whether a class that lacks the member `wanted` may still implement it, through a base from a library."""
        return False

    def may_be_passed_on(self, symbol: Symbol) -> bool:
        """Whether a library's object may offer the symbol as its own member, as a framework does with settings."""
        return False

    def may_be_used_unseen(self, graph: Graph, symbol: Symbol) -> bool:
        """Whether code may reach a symbol to which no use leads."""
        return False

    def may_be_read_by_a_library(self, graph: Graph, field: Symbol) -> bool:
        """Whether a library's base class may find the field by its name, as a setting or a column."""
        return False

    def may_be_handed_to_a_library(self, graph: Graph, symbol: Symbol) -> bool:
        """Whether a library may be given the class itself, and then use any of its members by name."""
        return False

    def given_arguments(self, graph: Graph, given: dict[Symbol, Type]) -> dict[Symbol, Type]:
        """An instance's type arguments, by parameter, as its members see them."""
        return given


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """The names that a language's extractor and its library use for what the syntax does without naming it."""

    prelude: str = ""
    """The library file whose names need no import."""
    top_class: str = ""
    """The prelude's class that every object is an instance of. The library describes all its members."""
    described_in_full: frozenset[str] = frozenset()
    """The library's other classes of which it describes all the members."""
    empty_literal: str = ""
    """The implied name that indexes a literal with no key."""
    anonymous_export: str = ""
    """The name that an export with none is given."""
    tuple_class: str = ""
    """The prelude's class, of one type parameter, that gives tuples their members."""
    call_member: str = ""
    """The member that runs when an instance is called."""
    index_member: str = ""
    """The method whose result `instance[...]` is."""
    delegating_methods: tuple[str, ...] = ()
    """The methods that may run when an instance hands on a member that it lacks."""
    conversion_member: str = ""
    """The member whose type a value is converted to, where it does not fit as it is."""
    interfaces_are_bounds: bool = False
    """The library's interfaces are had by types that its description does not list, and by blanket rules."""
    has_structural_types: bool = True
    """If not, no query need look for one that a class implements unsaid."""
    constructors: tuple[str, ...] = ()
    """The names of inherited constructors. With none, a class has only its own, flagged CONSTRUCTOR."""


Lookups: TypeAlias = Mapping[str, Callable[[Graph, SourceFile, Lookup], Places]]
"""For each way of a `Lookup`, where it leads."""


@dataclass(frozen=True, kw_only=True)
class Additions:
    """What a plugin adds to a language's semantics."""

    lookups: Lookups = field(default_factory=dict)
    member_access: tuple[MemberAccess, ...] = ()
    absences: tuple[SpecialAbsence, ...] = ()
    use_rules: tuple[UseRule, ...] = ()
    entry_points: tuple[Callable[[Graph, Symbol], str], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Semantics:
    """One language's answers. Its folder has them as `SEMANTICS` in `semantics.py`."""

    names: NameLookup
    wildcards: Wildcards
    member_order: MemberOrder
    overloads: Overloads
    dispatch: Dispatch
    types: TypeSystem
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    extensions: Extensions = field(default_factory=Extensions)
    unions: Unions = field(default_factory=Unions)
    member_access: tuple[MemberAccess, ...] = ()
    lookups: Lookups = field(default_factory=dict)
    operations: Operations = field(default_factory=lambda: Operations({}))
    rules: Rules = field(default_factory=Rules)
    entry_points: tuple[Callable[[Graph, Symbol], str], ...] = ()
    """Each gives a phrase that says how a library reaches a symbol, if it does and only resolving can tell."""

    def with_additions(self, additions: Sequence[Additions]) -> "Semantics":
        whole = self
        for added in additions:
            whole = replace(
                whole,
                lookups={**whole.lookups, **added.lookups},
                member_access=(*whole.member_access, *added.member_access),
                rules=replace(
                    whole.rules,
                    special_absences=(*whole.rules.special_absences, *added.absences),
                    uses=(*whole.rules.uses, *added.use_rules),
                ),
                entry_points=(*whole.entry_points, *added.entry_points),
            )
        return whole


semantics_of: Final[Callable[[SourceFile], Semantics]] = attrgetter("language.semantics")
operations_of: Final[Callable[[Language], Operations]] = attrgetter("semantics.operations")
