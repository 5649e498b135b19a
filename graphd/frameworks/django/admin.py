"""The pages that the admin site makes for each registered model. The model's admin class stands for their handlers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import FILE, Defined, Expr
from graphd.facts.wires import ROUTE, Address, Argument, Route, Setting
from graphd.frameworks.django.paths import PATH
from graphd.frameworks.routing.files import settings
from graphd.frameworks.routing.styles import Generated, PathStyle
from graphd.graph import Graph
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import known_strings, symbols_at
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading
    from graphd.languages.wiring.terms import Term

_PREFIX: Final = "django admin"
"""The name of a `Setting` whose value is the path of the site."""
_PAGES: Final = {
    "changelist": "",
    "add": "add/",
    "history": "<path:object_id>/history/",
    "delete": "<path:object_id>/delete/",
    "change": "<path:object_id>/change/",
}
_APPLICATION: Final = re.compile(r"(?:^|/)(\w+)/models(?:/|\.py\Z)")


def _read(reading: "Reading") -> None:
    def add(model: "Term", admin: Expr) -> None:
        if model.target is not None:  # the name carries the model, from which `_pages` makes the real names
            reading.add(model, Route(Defined(FILE), (), admin, name=(model.target,), style=STYLE.name))

    for marker, admin in reading.markers("register"):
        for model in marker.arguments if marker.origin.startswith("django.contrib.admin") else ():
            add(model, Defined(admin))
    for call in reading.calls("register"):
        if call.origin.endswith("admin.site.register") and len(call.arguments) == 2:
            for model in call.arguments[0].items():
                add(model, call.arguments[1].target)
    for call in reading.calls("path"):
        if len(call.arguments) > 1 and call.arguments[1].origin.endswith("admin.site.urls"):
            for text in reading.texts(call.arguments[0]):
                reading.add(call, Setting(_PREFIX, text))


def _pages(graph: Graph, file: SourceFile, route: Route, router: PathStyle | None) -> Iterator[Generated]:
    [named] = route.name
    assert not isinstance(named, str | Argument | Address)
    given = ((at, setting) for at, _, setting in settings(graph) if setting.name == _PREFIX)
    prefixes = dict.fromkeys(prefix for at, setting in given for prefix in known_strings(graph, at, setting.value))
    admins = symbols_at(graph, file, route.subject)
    for model in symbols_at(graph, file, named):
        # An application's label is the name of its folder, unless its configuration gives another.
        if application := _APPLICATION.search(model.path):
            label, name = application[1], model.name.lower()
            for prefix in prefixes:
                for page, path in _PAGES.items():
                    piece = PATH.read(f"{prefix}{label}/{name}/{path}")
                    yield Generated(piece, (), admins, f"admin:{label}_{name}_{page}", "")


STYLE: Final = replace(PATH, name="django admin", family=PATH.name, generate=_pages)
RECOGNISER: Final = Recogniser(
    family="python", signs=(b"admin.register(", b"admin.site.", b"contrib.admin import"), kinds=(ROUTE,), read=_read
)
