"""What the compiler or the linker rejects. Macros and system headers are not expanded, so much is only a suspect."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

from graphd.facts.arguments import accepts
from graphd.facts.definitions import ABSTRACT, CONSTRUCTOR, IN_CLASS, IN_HEIRS, PROTOTYPE, WRAPPED
from graphd.facts.expressions import Call, Lookup, Name
from graphd.facts.keys import QUOTES, USES
from graphd.facts.names import words
from graphd.graph.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.resolve import lineage, members
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.rules import Absence, Fault, Flaw, Occurrence, UseRule
from graphd.graph.resolve.type_parameters import classes_behind
from graphd.graph.resolve.values import Absent, Found, Instance
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.c import linkage
from graphd.languages.c.includes import notes
from graphd.languages.c.overloads import fit
from graphd.languages.c.views import view
from graphd.languages.c.vocabulary import (
    CONDITIONAL,
    DEFINITION,
    EXPANDED,
    FIXTURE_METHODS,
    HELD,
    MACRO,
    OPERATOR,
    PASSED,
    UNSPECIFIED,
)
from graphd.strategies import crowds, rules
from graphd.strategies.fit import Fit
from graphd.strategies.rules.arguments import Overload, misfit
from graphd.strategies.rules.inheritance import unimplemented
from graphd.strategies.rules.wording import named

_OFTEN_THE_SYSTEMS: Final = words(
    b"MIN MAX min max abs assert bool true false NULL offsetof static_assert alloca strdup strndup strlcpy strlcat "
    b"strnlen strsep strtoll strtoull strcasecmp strncasecmp snprintf vsnprintf asprintf vasprintf getline getopt "
    b"getopt_long memmem memmove isnan isinf round va_copy PATH_MAX SIZE_MAX inline restrict swap move make_unique "
    b"string vector string_view optional"
)
_RESERVED: Final = re.compile(r"__\w+__|_\w+_SOURCE|u?int\w+_t|s?size_t")


def _way(use: Occurrence) -> str:
    return use.expression.way if type(use.expression) is Lookup else ""


def _is_compiled(graph: Graph, use: Occurrence) -> bool:
    """A macro's body is not, unless something uses the macro."""
    return not use.holder.flags & MACRO or bool(graph.holding(USES, use.holder.name, "c"))


def _may_be_in_an_unread_part(graph: Graph, file: SourceFile, line: int, column: int, fault: Fault) -> bool:
    """The file may see a declaration of its own that was not understood, as in an amalgamated copy of a library."""
    name, seen = fault.target.name, view(graph, file.path).paths
    others = (path for path in graph.holding(USES, name, "c") if path in seen and path != fault.target.path)
    return _is_unread_in(graph, others, name)


def _is_unread_in(graph: Graph, paths: Iterable[str], name: str) -> bool:
    return any(name in own["unread"] for path in paths if (own := notes(graph, path)))


def _may_be_generated(graph: Graph, name: str) -> bool:
    """Whether a macro, or a declaration that was not understood, may define the name."""
    if _is_unread_in(graph, graph.holding(USES, name, "c"), name):
        return True
    parts = (part for cut in range(2, len(name) - 1) for part in (name[:cut], name[cut:]) if "_" in part[0] + part[-1])
    return any(graph.file(path) for part in parts for path in graph.holding(QUOTES, part, "c"))


class _UnlessOutOfSight(Absence):
    def is_rejected(self, graph: Graph, use: Occurrence, lost: Symbol) -> bool | None:
        if use.role == "probe" and use.name in FIXTURE_METHODS:
            return None
        if _way(use) == DEFINITION or not _is_compiled(graph, use) or _may_be_generated(graph, use.name):
            return False
        owners = [
            own for place in use.places if isinstance(place, Absent) for own in classes_behind(graph, place.receiver)
        ]
        if owners:
            return not any(lineage.may_have_more(graph, own) for own in owners)
        if (owner := lineage.class_of(graph, use.holder.parent)) is not None and lost.kind in ("method", "field"):
            return not lineage.may_have_more(graph, owner)
        # What stands in an `#if`, or has a standard name, is there for the systems that lack it.
        is_standard = use.name in _OFTEN_THE_SYSTEMS or _RESERVED.fullmatch(use.name)
        return not (lost.flags & CONDITIONAL or is_standard or lost.kind == "alias")

    def was_meant(self, graph: Graph, use: Occurrence) -> bool:
        """A macro may take an argument for a field's name, paste it, or drop it."""
        is_passed = type(use.expression) is Name and use.expression.space == PASSED
        return not (
            is_passed
            and any(own.kind == "field" for own in linkage.namesakes(graph, use.name) if own not in _meant(use))
        )

    def unseen_sources(self, graph: Graph, use: Occurrence) -> Counter[str]:
        is_a_member = any(isinstance(place, Absent) and classes_behind(graph, place.receiver) for place in use.places)
        return Counter(() if is_a_member else view(graph, use.file.path).outside)


def _meant(use: Occurrence) -> list[Symbol]:
    return [symbol for place in use.places if isinstance(place, Found) for symbol in place.symbols]


class _ArgumentsFit(UseRule):
    roles = frozenset({"call", "construct"})
    tells_halfway = False  # a macro among the arguments may stand for any number of them

    @crowds.trying_the_likely_first
    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        if use.shape is None or _way(use) == HELD or not all(isinstance(place, Found) for place in use.places):
            return None
        each = [_overloads(graph, use, symbol) for symbol in _meant(use)]
        overloads = [overload for listed in each for overload in listed]
        if not all(each) or (fault := misfit(overloads, use.shape)) is None:
            return None
        # Another namespace may have an overload, which the arguments' types would find.
        functions = (own for own in linkage.namesakes(graph, use.name) if own.kind == "function")
        others = (own for own in functions if own.parent_index or linkage.has_hidden_namespaces(graph, own))
        has_rival = (
            type(use.expression) is Call
            and type(use.expression.callee) is Name
            and any(accepts(graph.detail(own).parameters, use.shape) for own in others)
        )
        is_sure = fault.is_sure and _is_compiled(graph, use) and not has_rival
        return fault._replace(target=_defined(graph, overloads[0].symbol), is_sure=is_sure)


def _defined(graph: Graph, symbol: Symbol) -> Symbol:
    found = linkage.definitions_of(graph, symbol) if symbol.flags & PROTOTYPE else ()
    return (found[0] if found else symbol).owner


def _overloads(graph: Graph, use: Occurrence, symbol: Symbol) -> Sequence[Overload]:
    """Empty if it may take any arguments."""
    if symbol.file.is_library or (symbol.flags & UNSPECIFIED and use.file.path.endswith((".c", ".h"))):
        return ()
    if symbol.kind in ("function", "method"):
        arms = symbol.definitions() if symbol.flags & CONDITIONAL else [symbol]
        if (
            symbol.flags & MACRO
            and use.shape
            and not use.shape.positional
            and len(linkage.signature(graph, symbol)) == 1
        ):
            return ()  # the one argument is empty
        return [Overload(own, graph.detail(own).parameters) for own in arms]
    if symbol.kind != "class" or symbol.flags & WRAPPED or len(symbol.definitions()) > 1:
        return ()
    made = [own for own in members.constructors(graph, symbol) if own.name == symbol.name]
    is_a_copy = use.shape is not None and use.shape.positional == 1
    if is_a_copy and _may_be_a_copy(graph, use, symbol):
        return ()
    return [Overload(own, graph.detail(own).parameters) for own in made]


def _may_be_a_copy(graph: Graph, use: Occurrence, made: Symbol) -> bool:
    """Every class can be made from one of its own."""
    passed = use.expression.arguments if type(use.expression) is Call else ()
    return not passed or fit(graph, (Instance(made),), evaluate(graph, use.file, passed[0])) != Fit.NO


class _IsDefined(UseRule):
    """The linker needs a definition behind each prototype that is used, and it has to take the same parameters."""

    roles = frozenset({"call", "read", "write"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        meant = [
            own
            for own in _meant(use)
            if own.kind not in ("function", "method") or accepts(graph.detail(own).parameters, use.shape)
        ]
        if _way(use) in (HELD, OPERATOR) or not meant or any(self._is_defined(graph, own) for own in meant):
            return None
        alike = linkage.alike_but_for_hidden_namespaces(graph, meant[0])
        may_be_defined = _may_be_generated(graph, use.name) or any(not own.flags & PROTOTYPE for own in alike)
        is_sure = _is_compiled(graph, use) and not may_be_defined
        if others := linkage.definitions_of(graph, meant[0]):
            detail = f"{named(others[0])} is defined with other parameters than {meant[0].path} declares."
            return Fault("signature", others[0].owner, detail, is_sure)
        return Fault("deleted", meant[0].owner, f"{named(meant[0])} is declared, but no longer defined.", is_sure)

    def _is_defined(self, graph: Graph, symbol: Symbol) -> bool:
        if symbol.flags & (PROTOTYPE | ABSTRACT) != PROTOTYPE or symbol.file.is_library:
            return True
        count = len(linkage.signature(graph, symbol))
        found = linkage.definitions_of(graph, symbol)
        return any(symbol.flags & UNSPECIFIED or len(linkage.signature(graph, own)) == count for own in found)

    def is_borne_out(self, before: Graph, earlier: Occurrence) -> bool | None:
        """What had no definition in the repository before is a library's."""
        return any(not own.flags & PROTOTYPE or linkage.definitions_of(before, own) for own in _meant(earlier)) or None


class _DefinitionIsDeclared(UseRule):
    """A member that is defined outside its class matches one inside."""

    roles = frozenset({"implement"})
    tells_halfway = False

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        declared = [own for own in _meant(use) if own.kind == "method" and own.parent is not use.holder.parent]
        count = len(graph.detail(use.holder).parameters)
        if not declared or any(len(linkage.signature(graph, own)) == count for own in declared):
            return None
        return Fault("signature", declared[0].owner, f"{named(declared[0])} is declared with other parameters.", False)


class _CanBeMade(UseRule):
    """A class is abstract for as long as it lacks a pure virtual method, so the fault is where one is made."""

    roles = frozenset({"construct"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        for made in _meant(use) if use.shape is not None else ():
            for wanted in unimplemented(graph, made) if made.kind == "class" else ():
                detail = f"{named(made)} does not implement {named(wanted)}, and so cannot be made."
                return Fault("unimplemented", wanted, detail, not _may_be_generated(graph, wanted.name))
        return None


class _Access(UseRule):
    roles = frozenset({"call", "read", "write"})

    def check(self, graph: Graph, use: Occurrence) -> Fault | None:
        meant = _meant(use)
        if (
            _way(use) in (EXPANDED, OPERATOR)
            or not meant
            or not all(own.flags & (IN_CLASS | IN_HEIRS) for own in meant)
        ):
            return None
        member, around = meant[0], (lineage.class_of(graph, outer) for outer in (use.holder, *use.holder.ancestors()))
        classes = [outer for own in around if own is not None for outer in (own, *own.ancestors()) if outer.is_class]
        if member.flags & IN_HEIRS:
            classes = [base for own in classes for base in lineage.of(graph, own).ancestors]
        if member.parent is None or any(own.id == member.parent.id for own in classes) or use.holder.kind == "type":
            return None
        has_friends = _has_friends(graph, member.parent)
        return Fault("hidden", _defined(graph, member), f"{named(member)} is not visible from here.", not has_friends)


@memoised
def _has_friends(graph: Graph, owner: Symbol) -> bool:
    return b"friend" in graph.code_of(owner).lower()


class _OverridesExist(rules.OverridesExist):
    def check(self, graph: Graph, symbol: Symbol) -> Iterator[Flaw]:
        return (flaw for flaw in super().check(graph, symbol) if not flaw.holder.flags & CONSTRUCTOR)

    def may_override_unseen(self, graph: Graph, symbol: Symbol, method: Symbol) -> bool:
        return lineage.may_have_more(graph, symbol) or _may_be_generated(graph, method.name)


RULES: Final = rules.Rules(
    absence=_UnlessOutOfSight(),
    uses=(_ArgumentsFit(), _IsDefined(), _DefinitionIsDeclared(), _CanBeMade(), _Access()),
    classes=(_OverridesExist(),),
    is_unchecked=_may_be_in_an_unread_part,
)
