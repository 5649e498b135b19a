"""Razor Pages. A page's model lies beside it, and has a handler for each verb."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from graphd.facts.definitions import PRIVATE
from graphd.facts.expressions import Defined
from graphd.facts.wires import ROUTE, Offer, Setting
from graphd.frameworks.aspnet.templates import FAMILY, STYLE
from graphd.frameworks.routing.files import FileRoute, FileRoutes, settings
from graphd.graph import Graph
from graphd.graph.wires import definitions_at
from graphd.languages.csharp import projects
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_PAGE: Final = "aspnet.page"
_HANDLER: Final = re.compile(r"On(Get|Post|Put|Patch|Delete)\w*")
_MODEL: Final = re.compile(r"(?:^|/)(?:Areas/(?P<area>[^/]+)/)?Pages/(?P<page>.+)\.cshtml\.cs$")
_DIRECTIVE: Final = re.compile(rb'@page[ \t]+"([^"\n]*)"')


def _read(reading: "Reading") -> None:
    for index, method in enumerate(reading.facts.definitions):
        handler = _HANDLER.fullmatch(method.name) if method.kind == "method" and not method.flags & PRIVATE else None
        if handler and (name := reading.name_of(index)):
            reading.add(name, Setting(_PAGE, (handler[1].upper(),), Defined(index)))
            reading.add(name, Offer(ROUTE, Defined(index)))


def _routes(graph: Graph) -> Iterator[FileRoute]:
    """A query chooses among the handlers of one verb, so a request may get to any."""
    for file, wire, setting in settings(graph):
        if setting.name != _PAGE or not (model := _MODEL.search(file.path)):
            continue
        directive = _DIRECTIVE.search(graph.text(file.path.removesuffix(".cs")))
        template = directive[1].decode(errors="replace").removeprefix("~") if directive else ""
        page = posixpath.join(model["area"] or "", model["page"])
        pages = [page, posixpath.dirname(page)] if posixpath.basename(page) == "Index" else [page]
        handlers = [method.owner for method in definitions_at(graph, file, setting.about)]
        root = next((own.path for own in projects.around(graph, file.path)), "")
        for path in dict.fromkeys(posixpath.join(one, template).strip("/") for one in pages):
            yield FileRoute(handlers, path, STYLE.name, (str(setting.value[0]),), root, wire)


RECOGNISER: Final = Recogniser(
    family=FAMILY, signs=(b" OnGet", b" OnPost", b" OnPut", b" OnPatch", b" OnDelete"), kinds=(ROUTE,), read=_read
)
ROUTES: Final = FileRoutes("", _routes)
