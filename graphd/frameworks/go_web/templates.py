"""text/template and html/template: the files that code parses, and the templates that are run by name."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Final

from graphd.facts.expressions import FILE, Defined
from graphd.facts.resources import TEMPLATE_PATH, is_template
from graphd.facts.wires import RELAY, Ask, Offer, Wire
from graphd.frameworks.keys import Keys
from graphd.frameworks.relays import Relayed
from graphd.frameworks.templates import Templates
from graphd.freshness.paths import nearest_to
from graphd.graph import Graph
from graphd.graph.conventions import Target
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile
from graphd.graph.wires import HOLE, strings
from graphd.languages.wiring.page import Page
from graphd.languages.wiring.recognisers import Recogniser

if TYPE_CHECKING:
    from graphd.languages.wiring.reading import Reading

_PARSED: Final = "go_template_files"
_NAMED: Final = "go_template"
_PARSING: Final = ("ParseFiles", "ParseGlob", "ParseFS", "LoadHTMLGlob", "LoadHTMLFiles")
_ACTION: Final = re.compile(rb'\{\{-?\s*(define|block|template)\s+"([^"\n]{1,200})"')
_SPELLED: Final = re.compile(r"[A-Za-z]")


def _read_code(reading: "Reading") -> None:
    for call in reading.calls(*_PARSING):
        given = call.arguments[call.name == "ParseFS" :]
        for path in (item for one in given for item in (one.assigned.items() if one.assigned.is_list else [one.value])):
            is_joined = path.is_call and path.name == "Join"
            steps = [piece for step in path.arguments for piece in ("/", *reading.text(step))] if is_joined else []
            for text in [tuple(steps[1:])] if is_joined else reading.texts(path):
                if any(isinstance(piece, str) for piece in text) or path.name:
                    reading.relay(path, Ask(_PARSED, text))
    for call in reading.calls("ExecuteTemplate", "HTML", "Render"):
        for text in reading.texts(call.arguments[1]) if len(call.arguments) == 3 else ():
            reading.relay(call.arguments[1], Ask(_NAMED, text))


def _read_template(page: Page) -> None:
    for action in _ACTION.finditer(page.source):
        name = (action[2].decode(errors="replace"),)
        if action[1] != b"template":
            page.add(*action.span(2), Offer(_NAMED, Defined(FILE), name))
        if action[1] != b"define":
            page.add(*action.span(2), Ask(_NAMED, name))


RECOGNISERS: Final = (
    Recogniser(
        family="go",
        signs=(b'/template"', b"ExecuteTemplate", b"gin-gonic/gin", b"labstack/echo"),
        pattern=rb"\.(?:%b|ExecuteTemplate|HTML|Render)\(" % "|".join(_PARSING).encode(),
        kinds=(_PARSED, _NAMED, RELAY),
        read=_read_code,
    ),
    Recogniser(family="plain", signs=(b"{{",), pattern=_ACTION.pattern, kinds=(_NAMED,), read=_read_template),
)


class Parsed(Templates):
    """A path starts at the working directory or at an embedded folder, so it is matched with the ends of paths."""

    kind = _PARSED

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        assert isinstance(wire.says, Ask)
        found = []
        for written in strings(graph, file, wire.says.name):
            steps = [step for step in written.removeprefix(f"{HOLE}/").split("/") if step not in ("", ".", "..")]
            if HOLE in "".join(steps[:-1]) or not _SPELLED.search(written):
                continue
            steps[-1] = steps[-1].replace(HOLE, "*")  # as in a loop over a folder's pages
            named = _templates(graph) if set(steps[-1]) & set("*?[") else graph.manifests(steps[-1])
            starts = {path: start for path in named if is_template(path) and (start := _start(path, steps))}
            nearest = nearest_to(file.path, set(starts.values()))
            paths = (path for path, start in starts.items() if start in nearest and graph.file(path))
            found += [Target(symbol, "/".join(steps)) for path in paths for symbol in graph.definitions(path)[:1]]
        return found


@memoised
def _templates(graph: Graph) -> list[str]:
    return [path for path in graph.resources_below("") if is_template(path)]


def _start(path: str, steps: list[str]) -> str:
    """A path in the folder at which the pattern must start to fit. Empty if it does not fit."""
    folders = path.split("/")
    fits = len(folders) >= len(steps) and all(map(fnmatchcase, folders[-len(steps) :], steps))
    return "/".join([*folders[: -len(steps)], "."]) if fits else ""


class _Named(Relayed, Keys):
    """Several pages may each define one name, for the layout that runs it. A file's own name is a template's too."""

    homes = TEMPLATE_PATH
    leads_to_files = True

    def resolve(self, graph: Graph, file: SourceFile, wire: Wire) -> Sequence[Target]:
        found = Keys.resolve(self, graph, file, wire) or Templates().resolve(graph, file, wire)
        return [target for target in found if target.symbol.file is not file]


NAMED: Final = _Named(kind=_NAMED, noun="template", edge="renders", finds_all=True)
