"""`django.conf.settings` stands for the module that `DJANGO_SETTINGS_MODULE` names."""

import posixpath
import re
from typing import Final

from graphd.facts.expressions import ANY_SPACE, FILE
from graphd.facts.language import Module
from graphd.frameworks.django.default_settings import DEFAULT_SETTINGS
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import modules
from graphd.graph.resolve.values import Absent, Foreign, Found, ModuleValue, Place, Places
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.python import PYTHON, layout
from graphd.languages.python.vocabulary import ANSWERS

_VARIABLE: Final = "DJANGO_SETTINGS_MODULE"
_NAMING: Final = re.compile(rb"""DJANGO_SETTINGS_MODULE["'\]]{0,2}\s{0,40}(?:[,=]|:[-=]?| )\s{0,40}["']?(\w[\w.]*)""")
"""As Python, a shell, a Dockerfile and the formats of settings write it."""
_DOCS: Final = (".md", ".rst", ".txt")


@inferred(())
def _named_modules(graph: Graph, variable: str) -> tuple[ModuleValue, ...]:
    found: dict[ModuleValue, None] = {}
    for path in graph.mentioning(variable):
        for name in () if path.endswith(_DOCS) else _NAMING.findall(graph.text(path)):
            importer = path if path.endswith(".py") else posixpath.join(posixpath.dirname(path), "manage.py")
            module = layout.find(graph, importer, name.decode())
            if isinstance(module, Module) and module.file is not None:
                found[ModuleValue(PYTHON, module)] = None
    return tuple(found)


def modules_for(graph: Graph, file: SourceFile) -> list[ModuleValue]:
    """A project may have several, such as one for tests. Of several projects, the file's own is the nearest."""
    named = _named_modules(graph, _VARIABLE)
    roots = {module: posixpath.join(layout.source_root(graph, module.module.file or ""), "") for module in named}
    around = [root for root in roots.values() if file.path.startswith(root)]
    return [module for module, root in roots.items() if not around or root == max(around, key=len)]


@inferred(())
def places(graph: Graph, file: SourceFile, name: str) -> Places:
    """Its definition in each of the modules, and in the files that they may be put together from."""
    named = modules_for(graph, file)
    found = [place for module in named for place in modules.in_module(graph, module, name, ANY_SPACE)]
    for path in graph.declaring(name) if named else ():
        if any(_belong_together(module.module.file or "", path) for module in named):
            own = graph.definitions(path)[FILE].members.get(name, ())
            found += [Found((symbol,)) for symbol in own if symbol.kind == "variable"][:1]
    by_owner: dict[object, Place] = {}
    for place in found:
        if not (isinstance(place, Absent) and name in DEFAULT_SETTINGS):
            by_owner.setdefault(place.symbols[0].owner if isinstance(place, Found) else place, place)
    return tuple(by_owner.values()) or (Foreign(name),)


def definitions(graph: Graph, file: SourceFile, name: str) -> list[Symbol]:
    return [symbol for place in places(graph, file, name) if isinstance(place, Found) for symbol in place.symbols]


def _belong_together(module: str, path: str) -> bool:
    """Those of a package of settings, or such as `settings.py` and `settings_test.py`."""
    (directory, _), (other_directory, other_name) = posixpath.split(module), posixpath.split(path)
    if not path.endswith(".py"):
        return False
    if "settings" in posixpath.basename(directory):
        return path.startswith(f"{directory}/")
    return directory == other_directory and "settings" in other_name


def may_have_unseen_names(graph: Graph, file: SourceFile) -> bool:
    """Whether a module computes its names, or takes in a library's. One machine's own file does not count."""
    tops = [top for module in modules_for(graph, file) for top in modules.providers(graph, module, "")]
    for top in tops:
        sources = modules.wildcard_sources(graph, top, 0)
        if ANSWERS in top.members or any(isinstance(source, Foreign) for source in sources):
            return True
        ours = (source for source in sources if isinstance(source, ModuleValue) and not source.module.is_library)
        tops += [other for source in ours for other in modules.providers(graph, source, "") if other not in tops]
    return False


def entry_point(graph: Graph, symbol: Symbol) -> str:
    if symbol.kind != "variable" or symbol.parent_index or not symbol.name.isupper():
        return ""
    if not _named_modules(graph, _VARIABLE):
        return ""
    is_a_setting = any(own.owner is symbol.owner for own in definitions(graph, symbol.file, symbol.name))
    return "a setting that Django or one of its apps may read" if is_a_setting else ""
