"""The paths that one file writes, each with the code that depends on it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Final, NamedTuple

from graphd.facts.sites import pack_sites
from graphd.facts.wires import Ask
from graphd.frameworks.files import directives
from graphd.frameworks.files.joining import joined_paths
from graphd.frameworks.files.places import is_glob, split_glob
from graphd.frameworks.files.written import Start, Written
from graphd.freshness.paths import name_of
from graphd.graph import Graph
from graphd.graph.links import Link
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.wires import wires_in

EMBED: Final = "embed"
"""The key of all that `go:embed` names. Its file has to import the package of that name."""
_DIRECTIVES: Final[Mapping[str, Callable[[str], Iterable[Written]]]] = {
    "javascript": directives.imports,
    "go": directives.embeds,
    "python": directives.fixtures,
}
_PIECE: Final = re.compile(r"%[sdv](?=\.)|([^/\\\s:*{}?!%]+)")
_WORD: Final = re.compile(r"\b[^\W\d]\w*")
_MAX_STRING_BYTES: Final = 300


class Naming(NamedTuple):
    file: SourceFile
    written: Written
    places: Sequence[tuple[int, int, int]]
    """The holder, the lines from the holder's start and the column: of the path, then of each use of its import."""

    def link(self, target: Symbol, with_uses: bool = True) -> Link:
        places = self.places if with_uses else self.places[:1]
        sites = pack_sites([(*place, "read", None) for place in places])
        return Link(self.file, name_of(self.written.path), 0, "references", sites, "", target)


def word_of(key: str) -> str:
    """A word of the key that the index of words has. An extension is the last choice."""
    return max(_WORD.findall(key.rpartition(".")[0]) or _WORD.findall(key), key=len, default="")


@memoised
def pieces_in(graph: Graph, file: SourceFile) -> frozenset[str]:
    """The parts of its strings that may each be the name of a file or a folder."""
    words = graph.words(file.path)
    if not words.spans:
        return frozenset()
    source, offsets = graph.text(file.path), words.offsets()
    strings = (source[start:end] for start, end in zip(offsets[::2], offsets[1::2], strict=True))
    fit = [string for string in strings if len(string) <= _MAX_STRING_BYTES and b" " not in string]
    return frozenset(_PIECE.findall(b" ".join(fit).decode(errors="replace")))


@memoised
def namings_in(graph: Graph, file: SourceFile) -> Mapping[str, Sequence[Naming]]:
    """By key: the one of its `pieces_in` through which the path is found from the other end."""
    if not (pieces := pieces_in(graph, file)):
        return {}
    graph.checkpoint()
    text = graph.source(file).decode(errors="replace")
    lines = _Lines(graph, file, text)
    directed = list(_DIRECTIVES.get(file.language.family, lambda text: ())(text))
    taken = {written.offset for written in directed}
    put_together = joined_paths(text, file.is_test_code, lines.scope_end, graph.checkpoint)
    joined = (one for one in put_together if one.offset not in taken)
    asked = {wire.line for wire in wires_in(graph, file) if isinstance(wire.says, Ask)}
    found: dict[str, list[Naming]] = {}
    for written in (*directed, *joined):
        key = _key(written, pieces)
        if key in pieces and word_of(key) and lines.number(written.offset) not in asked and lines.is_code(written):
            uses = (use for name in written.names for use in graph.uses(file, name) if use.edge != "imports")
            sites = [(site.holder, site.offset, site.column) for use in uses for site in use.sites.unpack()]
            found.setdefault(key, []).append(Naming(file, written, [lines.place(written), *sites]))
    return found


def _key(written: Written, pieces: frozenset[str]) -> str:
    if written.is_embedded:
        return EMBED
    if not is_glob(written):
        return name_of(written.path)
    folder, parts = split_glob(written)
    names = [name for name in folder.rpartition("..")[2].split("/") if name in pieces and word_of(name)]
    if names or written.start is not Start.HERE or ".." in folder.removeprefix("_/.."):
        return names[-1] if names else ""
    return f".{parts[-1].rpartition('.')[2]}"


class _Lines:
    """Which symbol each line of a file belongs to."""

    def __init__(self, graph: Graph, file: SourceFile, text: str) -> None:
        self._graph, self._text = graph, text
        self._starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
        self._holders = [file.symbols[0]] * (len(self._starts) + 1)
        for symbol in file.symbols[1:]:  # inner ones come later
            if symbol.is_symbol:
                position = graph.position(symbol)
                first, last = position.start_line, min(position.end_line, len(self._starts))
                self._holders[first : last + 1] = [symbol] * (last + 1 - first)

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def is_code(self, written: Written) -> bool:
        start = self._starts[self.number(written.offset) - 1]
        return written.is_embedded or not self._text[start : start + 80].lstrip().startswith(("//", "* ", "/*", "# "))

    def scope_end(self, offset: int) -> int:
        holder = self._holders[self.number(offset)]
        function = next((one for one in (holder, *holder.ancestors()) if one.kind in ("function", "method")), None)
        last = len(self._starts) if function is None else self._graph.position(function).end_line
        return self._starts[min(last, len(self._starts) - 1)]

    def place(self, written: Written) -> tuple[int, int, int]:
        line = held = self.number(written.offset)
        start = self._starts[line - 1]
        column = len(self._text[start : min(written.offset, start + _MAX_STRING_BYTES)].encode())
        # The directive stands above its variable, which is where the edge starts.
        while written.is_embedded and not self._holders[held].index and held < len(self._starts):
            held += 1
        holder = self._holders[held]
        start_line = self._graph.position(holder.owner).start_line
        return holder.index, max(line - start_line, 0), column
