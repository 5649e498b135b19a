"""The code that uses outside dependencies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graphd.facts.definitions import LOCAL, PRIVATE
from graphd.facts.expressions import Call, Member
from graphd.facts.keys import USES
from graphd.facts.language import Language
from graphd.facts.names import anchor
from graphd.facts.requirements import ImportPath
from graphd.facts.sites import UNNAMED
from graphd.graph import Graph, links
from graphd.graph.dependents import Dependent
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.packages.declared import Declaration
from graphd.queries.packages.origins import Origins
from graphd.queries.position import enclosing
from graphd.queries.walk import Tier


class Sought(NamedTuple):
    language: Language
    name: str
    declaration: Declaration | None = None
    """Without one, any file may use it."""

    @property
    def import_paths(self) -> Sequence[ImportPath]:
        rules = self.language.dependencies
        return () if rules is None else rules.import_paths(self.name)

    def given_to(self, graph: Graph, import_path: ImportPath) -> Sequence[str]:
        rules = self.language.dependencies
        return () if rules is None else rules.given_to(graph, import_path)


class PackageSite(NamedTuple):
    holder: Symbol
    edge: str
    line: int
    column: int
    name: str


@dataclass
class Usage:
    sites: list[PackageSite] = field(default_factory=list)
    files: set[SourceFile] = field(default_factory=set)
    """Those that import it, or name it with no import."""


class UsedPackage(NamedTuple):
    symbol: Symbol
    usage: Usage


def first_steps(graph: Graph, packages: Iterable[UsedPackage]) -> Tier:
    """Each user once. An import counts only inside a symbol, where it runs when that does."""
    steps: Tier = {}
    for package in packages:
        for site in sorted(package.usage.sites, key=lambda site: (site.holder.path, site.edge != "calls", site.line)):
            user = site.holder.owner
            if user not in steps and (site.edge != "imports" or user.index):
                edge = "references" if site.edge == "imports" else site.edge
                steps[user] = Dependent(user, edge, site.line - graph.position(user).start_line, package.symbol)
    return steps


def importing_paths(packages: Iterable[UsedPackage]) -> set[str]:
    return {file.path for package in packages for file in package.usage.files}


def steps_for_tests(graph: Graph, packages: Sequence[UsedPackage]) -> Tier:
    """A file that imports a package for its side effects has no user but itself."""
    steps = first_steps(graph, packages)
    with_users = {user.file for user in steps}
    for package in packages:
        for file in sorted(package.usage.files - with_users, key=lambda file: file.path):
            steps.setdefault(file.symbols[0], Dependent(file.symbols[0], "references", 0, package.symbol))
    return steps


def usages_of(graph: Graph, sought: Sequence[Sought]) -> list[Usage]:
    """One for each. They are sought together, as that takes one pass over the text of the files."""
    spelling = graph.spelling({_word_of(path) for package in sought for path in package.import_paths})
    search, usages = _Search(graph), []
    for package in sought:
        given = [package.given_to(graph, import_path) for import_path in package.import_paths]
        paths = sorted(set[str]().union(*given, *(spelling[_word_of(path)] for path in package.import_paths)))
        served = [path for path in paths if package.declaration is None or package.declaration.serves(graph, path)]
        usages.append(search.usage(package, served))
    return usages


def _word_of(path: ImportPath) -> str:
    """One that every importer spells."""
    return anchor(" ".join(path))


class _ForeignUse(NamedTuple):
    origins: set[ImportPath]
    link: links.Link


class _Search:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._origins = graph, Origins(graph)
        self._foreign_uses: dict[tuple[SourceFile, str], list[_ForeignUse]] = {}
        self._unknown_calls: dict[SourceFile, list[PackageSite]] = {}

    def usage(self, package: Sought, paths: list[str]) -> Usage:
        """From the files that spell the package's name, on to those that they may hand its names to."""
        graph, usage, prefixes = self._graph, Usage(), package.import_paths
        seen, sought_names = set(paths), set[str]()
        for path in paths:  # the list grows meanwhile
            graph.checkpoint()
            file = graph.body(path)
            if file is None or file.language.family != package.language.family:
                continue
            uses = [link for name in graph.used_names(file) for link in self._uses(file, name, prefixes)]
            aliases = [alias for alias in file.symbols if _is_within(self._origins.of_aliases([alias]), prefixes)]
            sites = [
                PackageSite(site.holder, link.kind, site.line, site.column, link.name)
                for link in uses
                for site in link.located(graph)
                if link.kind != "references" or _holds_code(site.holder)
            ]
            sites += self._written(file, prefixes)
            sites += self._unexplained_calls(file, aliases, sites)
            usage.sites += sites
            if sites or aliases:
                usage.files.add(file)
            exported = [alias for alias in aliases if not alias.flags & LOCAL]
            names = {alias.name for alias in exported if alias.kind == "alias"}
            if any(link.alias == UNNAMED for link in uses):
                names.update(file.language.layout.import_names(graph, path))
            takers = {
                other
                for name in sorted(names - sought_names)
                for other in graph.holding(USES, name, file.language.family)
                if other not in seen and (taker := graph.body(other)) and self._uses(taker, name, prefixes)
            }
            sought_names |= names
            if any(alias.kind == "wildcard" for alias in exported):
                spelling = graph.spelling(map(anchor, file.language.layout.import_names(graph, path)))
                takers.update(other for others in spelling.values() for other in others)
            paths += sorted(takers - seen)
            seen |= takers
        return usage

    def _uses(self, file: SourceFile, name: str, prefixes: Sequence[ImportPath]) -> list[links.Link]:
        if (file, name) not in self._foreign_uses:
            found = []
            for position, use in enumerate(self._graph.uses(file, name)):
                named = use.target.callee if isinstance(use.target, Call) else use.target
                if origins := self._origins.of(file, named):
                    found.append(_ForeignUse(origins, links.Link(file, name, position, use.edge, use.sites, use.alias)))
            self._foreign_uses[file, name] = found
        matching = [use.link for use in self._foreign_uses[file, name] if _is_within(use.origins, prefixes)]
        # The repository's own code may share a prefix with a dependency.
        resolved = links.in_file(self._graph, file.path, name) if matching else ()
        ours = {link.position for link in resolved if link.target is not None}
        return [link for link in matching if link.position not in ours]

    def _unexplained_calls(
        self, file: SourceFile, aliases: list[Symbol], sites: list[PackageSite]
    ) -> list[PackageSite]:
        """An import that nothing names is there for its methods, which may be any that the graph does not know."""
        graph, rules = self._graph, file.language.dependencies
        named = {site.name for site in sites if site.edge != "imports"}
        has_silent_import = any(alias.flags & PRIVATE and alias.name not in named for alias in aliases)
        if rules is None or not (rules.imports_bring_methods and has_silent_import):
            return []
        if file not in self._unknown_calls:  # a file may import each of a diff's packages
            self._unknown_calls[file] = [
                PackageSite(site.holder, "dispatch", site.line, site.column, name)
                for name in graph.used_names(file)
                if any(use.edge == "calls" for use in graph.uses(file, name))
                for link in links.in_file(graph, file.path, name)
                if link.kind == "calls" and link.target is None and isinstance(link.expression(graph), Member)
                for site in link.located(graph)
            ]
        return self._unknown_calls[file]

    def _written(self, file: SourceFile, prefixes: Sequence[ImportPath]) -> Iterator[PackageSite]:
        rules = file.language.dependencies
        if rules is None or rules.written is None:
            return
        for prefix in prefixes:
            pattern = re.compile(rules.written(prefix).encode())
            for number, line in enumerate(self._graph.lines(file), 1):
                if pattern.search(line):
                    holder = enclosing(self._graph, file, number)
                    yield PackageSite(holder, "references" if holder.index else "imports", number, 0, prefix[-1])


def _holds_code(holder: Symbol) -> bool:
    rules = holder.file.language.dependencies
    return holder.kind not in ("file", "namespace") or rules is None or rules.has_top_level_code


def _is_within(origins: Iterable[ImportPath], prefixes: Sequence[ImportPath]) -> bool:
    return any(origin[: len(prefix)] == prefix for origin in origins for prefix in prefixes)
