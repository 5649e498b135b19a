"""Which of the frameworks' recognisers a file is put to."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, Final

from ahocorasick_rs import BytesAhoCorasick

from graphd.facts.wires import Text, key_name

if TYPE_CHECKING:  # the daemon looks for signs, but should not have to load a parser
    from graphd.languages.wiring.terms import Term

_MIN_LISTED_BYTES: Final = 4


@dataclass(frozen=True, kw_only=True, eq=False)
class Recogniser:
    """It reads only the files that show its signs, so other files cost nothing."""

    family: str
    """Of languages. The family `plain` has the files that are no code."""
    signs: tuple[bytes, ...]
    """A file must hold one of these, none of which may span lines."""
    pattern: bytes | tuple[bytes, ...] = b""
    """It must also match this, or one of these. Lines may end in CRLF. One that starts with a literal is quickest."""
    kinds: tuple[str, ...] = ()
    """Of the wires that it may record."""
    read: Callable[[Any], None]
    """It is given a `Reading` or, for a file that is no code, a `Page`."""
    texts: "Mapping[str, Callable[[Term], Sequence[Text]]]" = field(default_factory=dict)
    """By the name of a function, the strings that a call of it gives. With none, it is a call like any other."""

    def fits(self, data: bytes) -> bool:
        return not self.pattern or any(pattern.search(data) for pattern in self._patterns)

    @cached_property
    def _patterns(self) -> list[re.Pattern[bytes]]:
        return [re.compile(one) for one in ([self.pattern] if isinstance(self.pattern, bytes) else self.pattern)]


def recognisers_for(family: str, data: bytes, is_whole: bool = True) -> list[Recogniser]:
    """For a piece of a file, those that may apply to the whole because of it."""
    if not (signs := _finder_of_signs(family)(data)):
        return []
    signed = (recogniser for recogniser in _of_family(family) if not signs.isdisjoint(recogniser.signs))
    return [recogniser for recogniser in signed if not is_whole or recogniser.fits(data)]


@cache
def _finder_of_signs(family: str) -> Callable[[bytes], set[bytes]]:
    """One pass finds them all. The shortest are sought apart, as a file may hold too many of them to list."""
    signs = {sign for recogniser in _of_family(family) for sign in recogniser.signs}
    short = [sign for sign in signs if len(sign) < _MIN_LISTED_BYTES]
    long = sorted(signs.difference(short))
    automaton = BytesAhoCorasick(long)

    def find(data: bytes) -> set[bytes]:
        matches = automaton.find_matches_as_indexes(data, overlapping=True) if long else ()
        return {*(sign for sign in short if sign in data), *(long[index] for index, _, _ in matches)}

    return find


def implied_by(recognisers: Iterable[Recogniser]) -> set[str]:
    return {key_name(kind) for recogniser in recognisers for kind in recogniser.kinds}


@cache
def _of_family(family: str) -> list[Recogniser]:
    # Frameworks build on languages, so they are found by name, as a language's own extractor is.
    frameworks = import_module("graphd.frameworks").FRAMEWORKS
    return [one for framework in frameworks for one in framework.recognisers if one.family == family]
