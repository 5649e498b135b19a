"""From the name of a template to its file. Engines look for that name below each of their folders of templates."""

import re
from collections.abc import Sequence
from posixpath import dirname, join, normpath
from typing import Final

from graphd.facts.resources import TEMPLATE_PATH, is_template
from graphd.facts.wires import RELAY, Ask, Wire
from graphd.frameworks.relays import Relayed
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import known_strings

TEMPLATE: Final = "template"
"""The kind of an `Ask` for one."""
_FOLDER: Final = re.compile(r"(?:^|/)(?:\w*templates?|jinja2?|views)/\Z")


class Templates(Relayed):
    kind = TEMPLATE
    edge = "renders"
    homes = TEMPLATE_PATH
    leads_to_files = True
    offered_by = (RELAY,)

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        names = known_strings(graph, file, wire.says.name)
        return [Target(symbol, name) for name in names for symbol in templates_named(graph, file.path, name)]

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """A library may have a template of that name, which the lost one took the place of."""
        return f"There is no template `{lost.label}` now.", False


def templates_named(graph: Graph, asker: str, name: str) -> list[Symbol]:
    return [symbol for path in _paths(graph, asker, name) for symbol in graph.definitions(path)[:1]]


def _paths(graph: Graph, asker: str, name: str) -> list[str]:
    """Of several, those nearest to the file that asks. A template that extends its own name means another."""
    alike = [path for path in graph.manifests(name.rpartition("/")[2]) if is_template(path) and path != asker]
    alike = [path for path in alike if graph.file(path)]
    if name.startswith(("./", "../")):
        return [path for path in alike if path == normpath(join(dirname(asker), name))]
    ending = [path for path in alike if f"/{path}".endswith(f"/{name}")]
    below_a_folder = [path for path in ending if _FOLDER.search(path.removesuffix(name))]
    return nearest_to(asker, below_a_folder or ending)
