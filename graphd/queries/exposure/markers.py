"""Decorators, annotations and attributes that hand a definition to a framework."""

import re
from collections.abc import Sequence
from typing import Final

from graphd.facts.definitions import ENTRY
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.queries.exposure.found import Exposure

_ROLES: Final = {
    "a route": r"(?:api_)?route|get|post|put|patch|delete|head|options|websocket|api_view|view_config|action|\w*mapping"
    r"|(?:rest)?controller",
    "a task": r"(?:\w+_)?(?:task|job)|actor|scheduled|cron",
    "a command": r"(?:\w+_)?command|group",
    "an entry point": r"main|no_mangle|export_name|wasm_bindgen|py(?:function|class|module)|napi|proc_macro\w*",
    "a handler": r"receiver|listens_for|on(?:_\w+)?|\w*(?:handler|listener)|subscribe|middleware|hookimpl|callback"
    r"|(?:before|after|teardown)_\w+|\w*validator|validates|postconstruct|predestroy",
    "registered": r"register\w*|filter|(?:\w+_)?tag|template_\w+|tool|resource|bean|component|service|repository"
    r"|configuration|injectable|directive|pipe|entity|provides|springbootapplication",
}
"""What frameworks commonly call their markers, in any case. A marker that is not here may only wrap."""
_ROLE_PATTERNS: Final = {role: re.compile(names, re.IGNORECASE) for role, names in _ROLES.items()}
_SEPARATOR: Final = re.compile(r"[.:]+")


def registration(graph: Graph, symbol: Symbol) -> Exposure | None:
    """The extractor flags a definition ENTRY unless it knows that all of its markers register nothing."""
    marked = [marker for own in symbol.definitions() if own.flags & ENTRY for marker in markers_of(graph, own)]
    if not marked:
        return None
    for marker in marked:
        words = _SEPARATOR.split(marker.strip("@#[]"))
        role = next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.fullmatch(words[-1])), None)
        if role is not None:
            return Exposure(symbol, f"{role}, by {marker}" if " " in role else f"{role} by {marker}")
    return Exposure(symbol, f"{', '.join(marked[:3])} may register it", is_sure=False)


def markers_of(graph: Graph, definition: Symbol) -> tuple[str, ...]:
    """Each as it is written, without its arguments."""
    if definition.file.language.publishing.marker is None:
        return ()
    return _markers_in(graph, definition.file).get(definition, ())


def head_of(graph: Graph, definition: Symbol, lines: Sequence[bytes] | None = None) -> str:
    """Its lines, down to the one that has its name."""
    position = graph.position(definition)
    head = (lines or graph.lines(definition.file))[position.start_line - 1 : position.name_line]
    return b"\n".join(head).decode(errors="replace")


@memoised
def _markers_in(graph: Graph, file: SourceFile) -> dict[Symbol, tuple[str, ...]]:
    pattern, lines = file.language.publishing.marker, graph.lines(file)
    found = {}
    for symbol in file.symbols[1:]:
        if pattern is not None and symbol.flags & ENTRY and symbol.is_symbol:
            head = head_of(graph, symbol, lines)
            parameters = head.rfind(f"{symbol.name}(")  # these may have markers of their own
            written = pattern.findall(head if parameters < 0 else head[:parameters])
            found[symbol] = tuple([f"{marker}]" if "[" in marker else marker for marker in written])
    return found
