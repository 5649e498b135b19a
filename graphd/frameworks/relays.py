"""A project's own wrappers. Where a function passes its parameter on to a look-up, each call of it is that look-up."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import Final, NamedTuple
from zlib import crc32

from msgspec.structs import replace

from graphd.facts.expressions import Member, Name
from graphd.facts.language import Language
from graphd.facts.wires import (
    RELAY,
    Address,
    Argument,
    Ask,
    Passed,
    Piece,
    Relay,
    Request,
    Text,
    Wire,
    kind_of,
    takes_arguments,
)
from graphd.frameworks.chains import verb_named
from graphd.graph import Graph
from graphd.graph.conventions import Convention
from graphd.graph.links import LocatedSite
from graphd.graph.memo import memoised
from graphd.graph.symbols import SourceFile, Symbol
from graphd.graph.users import direct_links
from graphd.graph.wires import calls_kept_in, offerings_in, strings, wired_files, wires_in

_MAX_DEPTH: Final = 4
"""Of wrappers around wrappers."""
_MAX_TEXTS: Final = 8
_MAX_CALL_LINES: Final = 3
_PLAIN_CALL: Final = re.compile(rb"""\w+\(\s*(?P<others>(?:[\w.$]+,\s*)*)(["'])(?P<text>[^"'\\{}$#\n]+)\2\s*[,)]""")
"""Up to a string in which no language puts code or an escape."""


class _Wrapper(NamedTuple):
    function: Symbol
    parameters: tuple[str, ...]
    says: Ask | Request
    """Its text names nothing of its file, so that it can move to a caller's."""


class Relayed(Convention):
    """A convention whose wires also come from the calls of wrappers."""

    def askers(self, graph: Graph) -> Sequence[SourceFile]:
        return sorted({*wired_files(graph, self.kind), *_relayed(graph, self.kind)}, key=lambda file: file.path)

    def wires(self, graph: Graph, file: SourceFile) -> Sequence[Wire]:
        return asking_in(graph, file, self.kind)


def asking_in(graph: Graph, file: SourceFile, kind: str) -> list[Wire]:
    own = [wire for wire in wires_in(graph, file, kind) if isinstance(wire.says, Ask | Request)]
    return own if file.is_resource else [*own, *_relayed(graph, kind).get(file, ())]


@memoised
def _relayed(graph: Graph, kind: str) -> Mapping[SourceFile, Sequence[Wire]]:
    wrappers: list[_Wrapper] = []
    for file in wired_files(graph, RELAY):
        for wire in offerings_in(graph, file, RELAY):
            relay = wire.says
            assert isinstance(relay, Relay)
            # Outside tests, a wrapper's client may well be one for another site.
            if kind_of(relay.says) == kind and (isinstance(relay.says, Ask) or file.is_test_code):
                wrappers += _wrappers(graph, file, relay.function, relay.parameters, relay.says)
    found: dict[SourceFile, dict[Wire, None]] = {}
    seen: set[_Wrapper] = set()
    for _ in range(_MAX_DEPTH):
        fresh = [wrapper for wrapper in dict.fromkeys(wrappers) if wrapper not in seen]
        seen.update(fresh)
        wrappers = []
        for wrapper, file, call in _calls(graph, fresh):
            for text in _filled(_text_of(wrapper.says), wrapper.parameters, call):
                says = _with_verb(_saying(wrapper.says, text), call)
                found.setdefault(file, {})[Wire(says, call.holder, call.line, call.column, call.digest)] = None
                if call.function is not None and takes_arguments(text):
                    wrappers += _wrappers(graph, file, call.function, call.parameters, says)
    return {file: sorted(wires, key=lambda wire: (wire.line, wire.column)) for file, wires in found.items()}


def _wrappers(
    graph: Graph, file: SourceFile, function: int, parameters: tuple[str, ...], says: Ask | Request
) -> Iterator[_Wrapper]:
    def spelled(piece: Piece) -> Sequence[Piece]:
        return [piece] if takes_arguments((piece,)) else strings(graph, file, (piece,))

    for text in islice(product(*map(spelled, _text_of(says))), _MAX_TEXTS):
        yield _Wrapper(file.symbols[function].owner, parameters, _saying(says, text))


def _calls(graph: Graph, wrappers: Iterable[_Wrapper]) -> Iterator[tuple[_Wrapper, SourceFile, Passed]]:
    points: dict[SourceFile, dict[tuple[int, int], list[_Wrapper]]] = {}
    for wrapper in wrappers:
        graph.checkpoint()
        for link in direct_links(graph, wrapper.function):
            for site in link.located(graph) if link.kind == "calls" and not link.unbound else ():
                if not _may_say_more(graph, wrapper, link.file, site):
                    continue
                if (call := _written_plainly(wrapper, site, graph.lines(link.file))) is not None:
                    yield wrapper, link.file, call
                else:
                    points.setdefault(link.file, {}).setdefault((site.line, site.column), []).append(wrapper)
    for file, called in points.items():
        graph.checkpoint()
        dialect = file.language.dialect(file.path.rpartition("/")[2])
        if dialect is None:
            continue
        calls = [call for call in calls_kept_in(graph, file) if (call.line, call.column) in called]
        if others := called.keys() - {(call.line, call.column) for call in calls}:
            calls += _passed(file.language, graph.source(file), dialect, tuple(sorted(others)))
        for call in calls:
            yield from ((wrapper, file, call) for wrapper in called[call.line, call.column])


def _may_say_more(graph: Graph, wrapper: _Wrapper, file: SourceFile, site: LocatedSite) -> bool:
    """Not a call that leaves the argument out, or that a recogniser has read itself. Reading a file again is slow."""
    says, shape = wrapper.says, site.shape
    piece, *others = _text_of(says)
    is_plain = shape is not None and not (others or shape.spreads or shape.spreads_keywords)
    if shape and is_plain and isinstance(piece, Argument) and shape.positional <= piece.position:
        return not set(wrapper.parameters[piece.position : piece.position + 1]).isdisjoint(shape.keywords)
    return not (isinstance(says, Ask) and (says.kind, site.line) in _asking_lines(graph, file))


def _written_plainly(wrapper: _Wrapper, site: LocatedSite, lines: Sequence[bytes]) -> Passed | None:
    """Most calls pass a plain string, which is taken from the text. Else each edit would cost a second parse."""
    call = _PLAIN_CALL.match(b"\n".join(lines[site.line - 1 : site.line + _MAX_CALL_LINES]), site.column)
    if call is None or (isinstance(wrapper.says, Request) and wrapper.says.verb_from is not None):
        return None
    position = call["others"].count(b",")
    if _positions_in(_text_of(wrapper.says)) != {position}:
        return None
    arguments: list[Sequence[Text]] = [*[()] * position, [(call["text"].decode(errors="replace"),)]]
    return Passed(arguments, {}, site.holder.index, site.line, site.column, crc32(call["text"]), None, ())


def _positions_in(text: Text) -> set[int]:
    inner = (_positions_in(piece.name) for piece in text if isinstance(piece, Address))
    return {piece.position for piece in text if isinstance(piece, Argument)}.union(*inner)


@memoised
def _asking_lines(graph: Graph, file: SourceFile) -> set[tuple[str, int]]:
    return {(wire.kind, wire.line) for wire in wires_in(graph, file) if isinstance(wire.says, Ask)}


@lru_cache(maxsize=256)
def _passed(language: Language, source: bytes, dialect: str, points: tuple[tuple[int, int], ...]) -> Sequence[Passed]:
    """It is kept by content, so that the older side of a diff and the next query parse nothing again."""
    return language.passed_at(source, dialect, points)


def _filled(text: Text, parameters: Sequence[str], call: Passed) -> Iterator[Text]:
    def options(piece: Piece) -> Sequence[Text]:
        if isinstance(piece, Address):
            return [(Address(name),) for name in _filled(piece.name, parameters, call)]
        if not isinstance(piece, Argument):
            return [(piece,)]
        if piece.position < len(call.arguments):
            return call.arguments[piece.position]
        return call.keywords.get(parameters[piece.position], [(None,)]) if piece.position < len(parameters) else ()

    for way in islice(product(*map(options, text)), _MAX_TEXTS):
        if (filled := tuple([piece for part in way for piece in part])) != (None,):
            yield filled


def _text_of(says: Ask | Request) -> Text:
    return says.name if isinstance(says, Ask) else says.url


def _saying(says: Ask | Request, text: Text) -> Ask | Request:
    return (
        replace(says, name=text, about=None)
        if isinstance(says, Ask)
        else Request(text, says.verb, verb_from=says.verb_from)
    )


def _with_verb(says: Ask | Request, call: Passed) -> Ask | Request:
    """The verb may be a string, a constant that is named after it, or the caller's own parameter."""
    if isinstance(says, Ask) or says.verb_from is None:
        return says
    texts = call.arguments[says.verb_from.position] if says.verb_from.position < len(call.arguments) else ()
    piece = texts[0][0] if len(texts) == 1 and len(texts[0]) == 1 else None
    written = piece if isinstance(piece, str) else piece.name if isinstance(piece, Member | Name) else ""
    return replace(says, verb=verb_named(written), verb_from=piece if isinstance(piece, Argument) else None)
