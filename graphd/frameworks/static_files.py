"""From the name by which a page links to a static file, to that file."""

import re
from collections.abc import Sequence
from typing import Final

from graphd.facts.wires import Ask, Wire
from graphd.freshness.paths import name_of, nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Convention, Target
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import known_strings

STATIC: Final = "static_file"
"""The kind of an `Ask` for one."""


class StaticFiles(Convention):
    kind = STATIC
    edge = "references"
    homes = re.compile(r"(?:^|/)static/")
    leads_to_files = True

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        found = []
        for name in known_strings(graph, file, wire.says.name):
            paths = [path for path in graph.manifests(name_of(name)) if f"/{path}".endswith(f"/static/{name}")]
            found += [Target(one, name) for path in nearest_to(file.path, paths) for one in graph.definitions(path)[:1]]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """A build may make it. A name that was edited may be that of an image, which the graph does not hold."""
        assert isinstance(wire.says, Ask)
        is_same = lost.label in known_strings(graph, file, wire.says.name)
        return f"There is no static file `{lost.label}` now." if is_same else "", False

    def runs_target(self, file: SourceFile) -> bool:
        return False
