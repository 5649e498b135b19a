"""What a framework supplies."""

from dataclasses import dataclass

from graphd.facts.plugin import Plugin
from graphd.frameworks.routing.files import FileRoutes
from graphd.frameworks.routing.styles import PathStyle
from graphd.graph.conventions import Convention
from graphd.languages.wiring.recognisers import Recogniser


@dataclass(frozen=True, kw_only=True, eq=False)
class Framework:
    name: str
    recognisers: tuple[Recogniser, ...] = ()
    """They record a file's wires, and the uses that its strings stand for."""
    plugins: tuple[Plugin, ...] = ()
    """What it lends to a language's own extractor and resolver: stubs, members, and further uses of fields."""
    styles: tuple[PathStyle, ...] = ()
    """How its routes are written."""
    file_routes: tuple[FileRoutes, ...] = ()
    conventions: tuple[Convention, ...] = ()
    """Its own ways to join wires. Those for routes and templates serve every framework."""
