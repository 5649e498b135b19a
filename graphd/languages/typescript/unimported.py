"""Where a name or a tag leads that its file does not import. `scans` says what an application offers."""

import posixpath
from typing import Final

from graphd.facts.definitions import LOCAL
from graphd.facts.expressions import ANY_SPACE, PRELUDE, VALUES, Lookup, Name
from graphd.facts.keys import USES
from graphd.facts.language import Module, library_module
from graphd.graph.graph import Graph
from graphd.graph.resolve import members, modules
from graphd.graph.resolve.evaluation import evaluate
from graphd.graph.resolve.values import UNKNOWN, Foreign, Found, ModuleValue, Places, is_known
from graphd.graph.symbols import SourceFile
from graphd.languages.paths import is_within, nearest
from graphd.languages.typescript import apps, manifests, scans
from graphd.languages.typescript.conventions import REGISTERED
from graphd.strategies import Lexical

_RUNES: Final = ("$state", "$derived", "$bindable")


class AutoImporting(Lexical):
    def outside(self, graph: Graph, file: SourceFile, name: Name) -> Places:
        if name.scope == PRELUDE or file.is_library:
            return super().outside(graph, file, name)
        if name.name in _RUNES:
            return _export(graph, file, library_module(file.language.name, "svelte"), name.name, name.space)
        return _auto_imported(graph, file, name.name, name.space) or super().outside(graph, file, name)


def auto_import(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return _auto_imported(graph, file, lookup.name, ANY_SPACE) or (Foreign(lookup.name, unbound=True),)


def unless_foreign(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    ours = [value for value in evaluate(graph, file, lookup.base) if isinstance(value, ModuleValue)]
    return [place for module in ours for place in members.member(graph, module, lookup.name)]


def auto_import_if_any(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return _auto_imported(graph, file, lookup.name, VALUES)


def _auto_imported(graph: Graph, file: SourceFile, name: str, space: int) -> Places:
    if (app := graph.remember(apps.around, posixpath.dirname(file.path))) is None:
        return ()
    exports = graph.remember(scans.exports, app, scans.is_on_the_server(app, file.path))
    sources = [exports.by_name[name]] if name in exports.by_name else [(path, name) for path in exports.passing_on]
    for path, exported in sources:
        if is_known(places := _export(graph, file, Module(path), exported, space)):
            return places
    of_vue = _export(graph, file, library_module(file.language.name, "vue"), name, space)
    if any(isinstance(place, Found) for place in of_vue):
        return of_vue
    # A module of the framework can offer any other export, in code that is not followed.
    others = (graph.file(path) for path in graph.declaring(name) if is_within(path, app.root))
    namesakes = (own for other in others if other for own in other.symbols[0].members.get(name, ()))
    return UNKNOWN if any(not own.flags & LOCAL and space & ~own.flags for own in namesakes) else ()


def global_component(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    return _component(graph, file, lookup.name) or (Foreign(lookup.name, unbound=True),)


def unregistered(graph: Graph, file: SourceFile, lookup: Lookup) -> Places:
    """Unknown where the tag leads nowhere, which makes it an import that may mean a file of its name."""
    return () if _component(graph, file, lookup.name) else UNKNOWN


def _component(graph: Graph, file: SourceFile, tag: str) -> Places:
    app = graph.remember(apps.around, posixpath.dirname(file.path))
    if app is not None and (paths := graph.remember(scans.components, app).get(tag)):
        return [place for path in paths for place in _export(graph, file, Module(path), "default", ANY_SPACE)]
    registering = (graph.file(path) for path in graph.holding(USES, "component", file.language.family))
    lists = (listed for other in registering if other for listed in other.symbols[0].members.get(REGISTERED, ()))
    found = [listed for listed in lists if tag in listed.members]
    ours = [listed for listed in found if _package_of(graph, listed.path) == _package_of(graph, file.path)]
    return [place for listed in ours for place in modules.in_scope(graph, listed, tag, ANY_SPACE, 0)]


def _package_of(graph: Graph, path: str) -> str | None:
    return nearest(graph, posixpath.dirname(path), manifests.PACKAGE)


def _export(graph: Graph, file: SourceFile, module: Module, name: str, space: int) -> Places:
    return members.member(graph, ModuleValue(file.language, module), name, space)
