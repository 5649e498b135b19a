"""From `call_command` to the management command that it runs."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final

from graphd.facts.wires import RELAY, Ask, Wire
from graphd.frameworks.relays import Relayed
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.resolve import lineage
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import known_strings
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_COMMAND: Final = "management_command"
_HOME: Final = re.compile(r"(?:^|/)management/commands/[\w-]+\.py\Z")
_RUN: Final = ("handle", "add_arguments", "handle_label", "handle_app_config")


class Commands(Relayed):
    kind = _COMMAND
    edge = "calls"
    homes = _HOME
    methods = frozenset(_RUN)

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        found = []
        for name in known_strings(graph, file, wire.says.name):
            paths = nearest_to(file.path, list(filter(_HOME.search, graph.manifests(f"{name}.py"))))
            tops = (top for path in paths for top in graph.definitions(path)[:1])
            for command in (one for top in tops for one in top.members.get("Command", ()) if one.is_class):
                ancestors = [one for one in lineage.of(graph, command).ancestors if not one.file.is_library]
                methods = ([own for one in ancestors for own in one.members.get(method, ())][:1] for method in _RUN)
                found += [Target(one.owner, name) for one in (command, *(own for first in methods for own in first))]
        return found

    def lacks(self, graph: Graph, file: SourceFile, wire: Wire, lost: Target) -> tuple[str, bool]:
        """It may have stood in for one of a library's."""
        return f"There is no command `{lost.label}` now.", False


def _calls(reading: "Reading") -> None:
    for call in reading.calls("call_command"):
        if name := call.argument(0, "command_name"):
            for text in reading.texts(name):
                reading.relay(name, Ask(_COMMAND, text))


RECOGNISER: Final = Recogniser(family="python", signs=(b"call_command",), kinds=(_COMMAND, RELAY), read=_calls)
