"""Which outside modules an expression takes its name from. The resolver keeps only that they are foreign."""

from collections.abc import Iterable

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import (
    PRELUDE,
    ClassOf,
    Defined,
    Either,
    Expr,
    First,
    Import,
    InstanceOf,
    Lookup,
    Member,
    Name,
    TupleOf,
    Unwrap,
)
from graphd.facts.language import Module
from graphd.facts.requirements import ImportPath
from graphd.graph import Graph
from graphd.graph.resolve.evaluation import locate
from graphd.graph.resolve.modules import providers
from graphd.graph.resolve.values import Found, ModuleValue, Scope
from graphd.graph.symbols import WILDCARDS, SourceFile, Symbol

_MAX_REMOVES = 20
"""Aliases followed in one stage."""


class _TooFar(Exception):
    def __init__(self, alias: Symbol) -> None:
        self.alias = alias


class Origins:
    """For one query. It follows imports and aliases, across files too, but no calls or variables."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._of_aliases: dict[Symbol, set[ImportPath]] = {}
        self._removes = 0

    def of(self, file: SourceFile, expression: Expr) -> set[ImportPath]:
        match expression:
            case Import(specifier):
                return self._of_import(file, specifier)
            case Name(name, scope) if scope != PRELUDE:
                return self._of_name(file, expression, name, file.symbols[scope])
            case Defined(index):
                return self.of_aliases([file.symbols[index]])
            case Member(base, name):
                return self._of_member(file, expression, base, name)
            case First((Import() as module, Name(name, scope))) if outside := self.of(file, module):
                # A name that may be a module's own is not also guessed to come from a wildcard.
                return outside | self._of_name(file, None, name, file.symbols[scope])
            case First(options) | Either(options):
                return {path for option in options for path in self.of(file, option)}
            case Lookup(_, TupleOf((Name() as extension, *_)), name) if extension.name == name:
                return self.of(file, extension)  # a member that may be a function which is in scope
            case InstanceOf(inner) | ClassOf(inner) | Unwrap(inner) | Lookup(_, inner):
                return self.of(file, inner)
        return set()

    def of_aliases(self, definitions: Iterable[Symbol]) -> set[ImportPath]:
        """Any definition but an alias or a wildcard is the repository's own."""
        found: set[ImportPath] = set()
        for definition in definitions:
            if definition.kind not in ("alias", "wildcard") or definition.file.is_library:
                continue
            if definition not in self._of_aliases:
                (self._follow if self._removes else self._follow_in_stages)(definition)
            found |= self._of_aliases[definition]
        return found

    def _follow_in_stages(self, alias: Symbol) -> None:
        """The far end of a long chain comes first, so that no length overflows the stack."""
        waiting = [alias]
        while waiting:
            try:
                self._follow(waiting[-1])
                waiting.pop()
            except _TooFar as cut:
                self._of_aliases[waiting[-1]] = set()
                waiting.append(cut.alias)

    def _follow(self, alias: Symbol) -> None:
        if self._removes >= _MAX_REMOVES:
            raise _TooFar(alias)
        self._of_aliases[alias] = set()  # It may lead back to itself.
        self._removes += 1
        try:
            self._of_aliases[alias] = self.of(alias.file, self._graph.detail(alias).value)
        except _TooFar:
            del self._of_aliases[alias]
            raise
        finally:
            self._removes -= 1

    def _of_import(self, file: SourceFile, specifier: str) -> set[ImportPath]:
        rules = file.language.dependencies
        module = file.language.layout.module(self._graph, file.path, specifier)
        is_ours = isinstance(module, Module) and module.file is not None and not module.is_library
        return set() if rules is None or is_ours else set(rules.imported(self._graph, file.path, specifier))

    def _of_name(self, file: SourceFile, expression: Expr, name: str, scope: Symbol) -> set[ImportPath]:
        scopes = [scope, *scope.ancestors()]
        if named := [definition for outer in scopes for definition in outer.members.get(name, ())]:
            return self.of_aliases(named)
        wildcards = [wildcard for outer in scopes for wildcard in outer.members.get(WILDCARDS, ())]
        return self._through(wildcards, file, expression, name)

    def _of_member(self, file: SourceFile, expression: Expr, base: Expr, name: str) -> set[ImportPath]:
        if outside := self.of(file, base):
            return {(*path, name) for path in outside}
        tops = self._scopes_at(file, base, name) if isinstance(base, (Import, Name, Member, First, Defined)) else []
        if named := [definition for top in tops for definition in top.members.get(name, ())]:
            return self.of_aliases(named)
        wildcards = [found for top in tops for found in top.members.get(WILDCARDS, ()) if not found.flags & LOCAL]
        return self._through(wildcards, file, expression, name)

    def _through(self, wildcards: list[Symbol], file: SourceFile, expression: Expr, name: str) -> set[ImportPath]:
        """A name that wildcards bring: one that a module of ours passes on, or else any outside module's.

        With no `expression`, only the former counts.
        """
        found: set[ImportPath] = set()
        outside: set[ImportPath] = set()
        seen = set(wildcards)
        for wildcard in wildcards:  # the list grows meanwhile
            outside |= self.of_aliases([wildcard])
            for top in self._scopes_at(wildcard.file, self._graph.detail(wildcard).value, name):
                found |= self.of_aliases(named for named in top.members.get(name, ()) if not named.flags & LOCAL)
                further = [other for other in top.members.get(WILDCARDS, ()) if other not in seen]
                seen.update(further)
                wildcards += [other for other in further if not other.flags & LOCAL]
        if found or not outside or expression is None:
            return found
        if any(isinstance(place, Found) for place in locate(self._graph, file, expression)):
            return found
        return {(*path, name) for path in outside}

    def _scopes_at(self, file: SourceFile, module: Expr, name: str) -> list[Symbol]:
        """The top levels of a module of ours that may define the name."""
        tops: list[Symbol] = []
        for place in locate(self._graph, file, module):
            if isinstance(place, ModuleValue) and not place.module.is_library:
                tops += providers(self._graph, place, name)
            elif isinstance(place, Scope):
                tops.append(place.symbol)
        return [top for top in tops if not top.file.is_library]
