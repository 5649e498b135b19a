"""Which classes are models, and which one a label or the setting for users names."""

import re
from typing import Final

from graphd.facts.expressions import FILE
from graphd.facts.language import Module, library_module
from graphd.frameworks.django import settings
from graphd.frameworks.django.models.vocabulary import DJANGO_MODEL, USER_SETTING
from graphd.graph.graph import Graph
from graphd.graph.memo import inferred
from graphd.graph.resolve import lineage
from graphd.graph.symbols import SourceFile, Symbol
from graphd.languages.python import layout

STUB: Final = library_module("python", "django").file or ""
_QUOTED_LABEL: Final = re.compile(rb"""["'](\w+\.\w+)["']""")
_APP_LABEL: Final = re.compile(rb"""\n +label *= *["'](\w+)""")


def described(graph: Graph, name: str) -> Symbol:
    """A class of the stub."""
    return graph.definitions(STUB)[FILE].members[name][0]


def is_model(graph: Graph, symbol: Symbol) -> bool:
    """Where Django is part of the repository, its own code says what a model has, and nothing is added to that."""
    found = lineage.of(graph, symbol)
    return found.has_foreign_base and any(
        DJANGO_MODEL in ancestor.members or (ancestor.name == "User" and ancestor.path == STUB)
        for ancestor in found.ancestors
    )


def is_django_ours(graph: Graph, file: SourceFile) -> bool:
    return isinstance(layout.find(graph, file.path, "django.db"), Module)


def classes_in(graph: Graph, path: str) -> list[Symbol]:
    return [symbol for symbol in graph.definitions(path) if symbol.kind == "class"]


def app_directory(path: str) -> str:
    directory = f"/{path}".partition("/models/")[0] if "/models/" in f"/{path}" else f"/{path}".rpartition("/")[0]
    return directory[1:]


def app_label(graph: Graph, path: str) -> str:
    directory = app_directory(path)
    config = graph.file(f"{directory}/apps.py".lstrip("/"))
    written = config and _APP_LABEL.search(graph.source(config))
    return written[1].decode() if written else directory.rpartition("/")[2]


@inferred(())
def labelled(graph: Graph, file: SourceFile, label: str) -> tuple[Symbol, ...]:
    """With no app in the label, it is the file's own."""
    app, _, name = label.rpartition(".")
    if label.lower() == "auth.user":
        return (described(graph, "User"),)
    spellings = sorted({name, name.capitalize()})  # Django ignores the case
    tops = ((top, own) for own in spellings for path in graph.declaring(own) for top in graph.definitions(path)[:1])
    models = [own for top, spelled in tops for own in top.members.get(spelled, ()) if own.kind == "class"]
    models = [model for model in models if is_model(graph, model)]
    if app:
        return tuple([model for model in models if app_label(graph, model.path) == app])
    near = [model for model in models if app_directory(model.path) == app_directory(file.path)]
    return tuple([model for model in near if model.file is file] or near)


@inferred(())
def user_models(graph: Graph, file: SourceFile) -> tuple[Symbol, ...]:
    """With no settings in the repository, it is not known."""
    definitions = settings.definitions(graph, file, USER_SETTING)
    if not definitions:
        return (described(graph, "User"),) if settings.modules_for(graph, file) else ()
    labels = (match[1].decode() for own in definitions if (match := _QUOTED_LABEL.search(graph.code_of(own))))
    return tuple(dict.fromkeys(model for label in labels for model in labelled(graph, file, label)))
