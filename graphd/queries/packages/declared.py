"""What the manifests ask for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from graphd.facts.language import Dependencies, Language
from graphd.facts.names import anchor
from graphd.facts.outline import Position, pack_outline
from graphd.facts.packed import PackedFacts
from graphd.facts.requirements import Requirement, Requirements
from graphd.freshness.paths import directories_above, name_of
from graphd.graph import Graph
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.protocol.records import PACKAGE_PREFIX

_NAME = re.compile(rb"([^\w@/.+-])([\w@/.+-]+)")
_BEFORE_A_NAME = (b'"', b"'", b">", b":", b"\n", b"")
"""Likeliest first."""


class Manifest(NamedTuple):
    path: str
    language: Language
    rules: Dependencies
    home: str
    """The directory of the code that it serves."""

    def read(self, text: bytes) -> Requirements | None:
        """None if it cannot be understood."""
        try:
            return self.rules.read(text.decode(errors="replace"), name_of(self.path))
        except (ValueError, RecursionError):
            return None


class Declaration(NamedTuple):
    manifest: Manifest
    name: str
    """As the manifest spells it."""

    def serves(self, graph: Graph, path: str) -> bool:
        """Whether a file lies under the manifest, and under no nearer one that gives it a copy of its own."""
        rules = self.manifest.rules
        for directory in directories_above(path):
            if directory == self.manifest.home:
                return True
            nearer = (f"{directory}/{file_name}".lstrip("/") for file_name in rules.file_names)
            listed = (found for other in nearer for found in listed_in(graph, other))
            if any(found.is_own_copy and found.name == self.name for found in listed):
                return False
        return False


def manifest_at(graph: Graph, path: str) -> Manifest | None:
    """It depends on the path alone."""
    for language in graph.languages:
        if language.dependencies is not None and (home := language.dependencies.home(path)) is not None:
            return Manifest(path, language, language.dependencies, home)
    return None


@memoised
def listed_in(graph: Graph, path: str) -> list[Requirement]:
    manifest = manifest_at(graph, path)
    found = manifest.read(graph.text(path)) if manifest is not None and graph.has_text(path) else None
    return [] if found is None else found.listed


def manifests_for(graph: Graph, name: str) -> Iterator[Manifest]:
    """Those that may list a name: all with a usual file name, and any other that spells it."""
    file_names = (
        found for language in graph.languages if language.dependencies for found in language.dependencies.file_names
    )
    paths = {path for file_name in file_names for path in graph.manifests(file_name)}
    word = anchor(name)
    paths.update(path for spelling in {word, word.lower(), word.title()} for path in graph.mentioning(spelling))
    return filter(None, (manifest_at(graph, path) for path in sorted(paths)))


def declarations_of(graph: Graph, name: str) -> list[Declaration]:
    found = []
    for manifest in manifests_for(graph, name):
        graph.notes(manifest.path)  # so that a broken one is among the answer's `problems`
        normalised = manifest.rules.normalised
        for requirement in listed_in(graph, manifest.path):
            if normalised(name) in (normalised(requirement.name), normalised(requirement.other_name)):
                found.append(Declaration(manifest, requirement.name))
    return list(dict.fromkeys(found))


def line_of(text: bytes, name: str) -> int:
    """The first on which a dependency seems to be named."""
    last_part = name.rpartition(":")[2].encode()
    lines = _lines_of_names(text)
    if line := next(filter(None, (lines.get(before + last_part) for before in _BEFORE_A_NAME)), None):
        return line
    places = (text.find(before + last_part) for before in _BEFORE_A_NAME)  # as in `serde.workspace = true`
    return text.count(b"\n", 0, next((place + 1 for place in places if place >= 0), 0)) + 1


@lru_cache(maxsize=2)
def _lines_of_names(text: bytes) -> dict[bytes, int]:
    """The first line of each whole name, alone and with the character ahead of it."""
    lines: dict[bytes, int] = {}
    for number, line in enumerate(text.split(b"\n"), start=1):
        for before, name in _NAME.findall(b"\n" + line):
            lines.setdefault(before + name, number)
            lines.setdefault(name, number)
    return lines


def package_symbol(name: str, language: Language, path: str, line: int) -> Symbol:
    """What stands for a dependency in an answer. No file of the graph holds it."""
    outline = pack_outline([Position(start_line=line, end_line=line, name_line=line)])
    file = SourceFile(path, language, PackedFacts(outline=outline), is_manifest=True)
    symbol = Symbol(name, "package", 0, 0, file, path, _id=PACKAGE_PREFIX + name)
    symbol.owner = symbol
    return symbol
