"""The strings that a piece of code may give."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, product
from typing import Final

from graphd.facts.wires import Argument, Piece, Text
from graphd.languages.kit.bounds import bounded
from graphd.languages.wiring.shapes import Choice, Filled, Joined, Notation, Quoted
from graphd.languages.wiring.terms import MAX_STEPS, Parameter, Term

MAX_TEXTS: Final = 8
"""For one piece of code."""
_MAX_PIECES: Final = 64
_UNKNOWN: Final[list[Text]] = [(None,)]


class Texts:
    def __init__(self, notation: Notation, functions: Mapping[str, Callable[[Term], Sequence[Text]]]) -> None:
        self._notation, self._functions = notation, functions
        self._known: dict[Term, list[Text]] = {}
        self._depth = 0

    def __call__(self, term: Term) -> list[Text]:
        if term not in self._known:
            if self._depth > MAX_STEPS:
                return _UNKNOWN
            self._depth += 1
            self._known[term] = _UNKNOWN  # for a local that is given itself
            self._known[term] = list(dict.fromkeys(self._read(term)))[:MAX_TEXTS] or _UNKNOWN
            self._depth -= 1
        return self._known[term]

    def _read(self, term: Term) -> Sequence[Text]:
        shape, at = term.shape, term.file.term
        if isinstance(shape, Quoted):
            return joined([(piece,)] if isinstance(piece, str) else self(at(piece)) for piece in shape.pieces)
        if isinstance(shape, Joined):
            return joined(self(at(part)) for part in shape.parts)
        if isinstance(shape, Choice):
            return [text for option in shape.options for text in self(at(option))]
        if isinstance(shape, Filled):
            values = list(map(at, shape.values))
            return [text for pattern in self(at(shape.format).assigned) for text in self._filled(pattern, values)]
        if isinstance(term.given, Parameter):
            return [(Argument(term.given.position),)]
        if term.given is not None:
            return self(term.given)
        if term.is_call and term.name in self._functions and (texts := self._functions[term.name](term)):
            return texts
        if term.is_call and term.name in self._notation.conversions and (inner := term.argument(0) or term.receiver):
            return self(inner)
        return [(bounded(term.target),)]

    def _filled(self, pattern: Text, values: list[Term]) -> list[Text]:
        """A format that is kept elsewhere stays as it is: its placeholders are then read as unknown."""
        pieces: list[Sequence[Text]] = []
        remaining = iter(values)
        for piece in pattern:
            if not isinstance(piece, str):
                pieces.append([(piece,)])
                continue
            first, *others = self._notation.placeholder.split(piece)
            pieces.append([(first,)])
            for after in others:
                value = next(remaining, None)
                pieces += [_UNKNOWN if value is None else self(value), [(after,)]]
        return joined(pieces)


def joined(parts: Iterable[Sequence[Text]]) -> list[Text]:
    """Each way to put one text of each part end to end."""
    ways = islice(product(*parts), MAX_TEXTS)
    return [_merged([piece for text in way for piece in text if piece != ""]) for way in ways]


def _merged(pieces: Iterable[Piece]) -> Text:
    merged: list[Piece] = []
    for piece in pieces:
        if merged and isinstance(piece, str) and isinstance(last := merged[-1], str):
            merged[-1] = last + piece
        else:
            merged.append(piece)
    return tuple(merged) if len(merged) <= _MAX_PIECES else (None,)
