"""Matches a path with a route's regular expression, in bounded time.

The expression comes from the repository. `re` can backtrack for hours on one such as `(\\w+-?)+` or `.*/.*/.*/.*`, and
nothing interrupts it. So those are matched by following all ways at once: a set of positions in the path is the bits of
a number, and each part of the expression takes one such set to the next.
"""

import re
import warnings
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from importlib import import_module
from operator import or_
from typing import Any, Final

from graphd.frameworks.routing.styles import OR_UNKNOWN, SEGMENT

_parser, _compiler = import_module("re._parser"), import_module("re._compiler")

_WHOLE_SEGMENT: Final = re.compile(re.escape(f"/(?:{SEGMENT}{OR_UNKNOWN})") + r"(?=/|\Z)")
"""A plain parameter between slashes, which leaves little choice."""
_LITERAL_START: Final = re.compile(r"(?:(?:[\w/-]|\\[.~/-])(?![?*{]))+", re.ASCII)
_REPEATED_GROUP: Final = re.compile(r"\)[*+{]")
_CHOICE: Final = re.compile(r"[*+|]|(?<!\()\?|,\d*\}")
_MAX_REPEATS: Final = 2
_MAX_CHOICES: Final = 12
_CHARACTERS: Final = ("LITERAL", "NOT_LITERAL", "ANY", "IN")

Step = Callable[[str, int], int]
"""From a path and the positions at which a part may start, to those at which it may end."""


@lru_cache(maxsize=1 << 14)
def matcher(regex: str) -> Callable[[str], object]:
    """What it gives is true for a path that the whole expression fits."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if not _may_backtrack_long(regex):
                return re.compile(regex).fullmatch
            parsed = _parser.parse(regex)
            step = _sequence(parsed, parsed.state.flags)
    except (re.error, RecursionError, OverflowError):  # in a dialect that is not Python's; it then fits nothing
        return lambda path: False
    return lambda path: step(path, 1) >> len(path)


def literal_start(regex: str) -> str:
    """Text with which every path that fits starts. A route's choices all stand in brackets."""
    start = _LITERAL_START.match(regex)
    return start[0].replace("\\", "") if start else ""


def _may_backtrack_long(regex: str) -> bool:
    choices = _CHOICE.findall(_WHOLE_SEGMENT.sub("/", regex).replace(OR_UNKNOWN, "|"))
    repeats = sum(choice not in "|?" for choice in choices)
    return repeats > _MAX_REPEATS or len(choices) > _MAX_CHOICES or _REPEATED_GROUP.search(regex) is not None


def _sequence(parts: Any, flags: int) -> Step:
    steps = [_step(kind, value, flags) for kind, value in parts]

    def follow(path: str, starts: int) -> int:
        for step in steps:
            if not (starts := step(path, starts)):
                break
        return starts

    return follow


def _step(kind: Any, value: Any, flags: int) -> Step:
    """Atomic and possessive parts count as plain ones, and a back reference as any text."""
    match kind.name:
        case "SUBPATTERN":
            _, added, removed, parts = value
            return _sequence(parts, (flags | added) & ~removed)
        case "ATOMIC_GROUP":
            return _sequence(value, flags)
        case "BRANCH":
            ways = [_sequence(parts, flags) for parts in value[1]]
            return lambda path, starts: reduce(or_, (way(path, starts) for way in ways))
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, parts = value
            repeat = partial(_repeat, _sequence(parts, flags), least, most)
            return repeat if all(part.name in _CHARACTERS for part, _ in parts) else _remembered(repeat)
        case "ASSERT" | "ASSERT_NOT":
            direction, parts = value
            behind = parts.getwidth()[0] if direction < 0 else 0
            return partial(_look_around, _remembered(_sequence(parts, flags)), behind, kind.name == "ASSERT")
        case "GROUPREF" | "GROUPREF_EXISTS":
            return lambda path, starts: (2 << len(path)) - (starts & -starts)
    # One character, or an anchor.
    places = _places(_compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]), flags))
    width = int(kind.name != "AT")
    return lambda path, starts: (starts & places(path)) << width


@lru_cache(maxsize=1024)
def _places(atom: re.Pattern[str]) -> Callable[[str], int]:
    return lru_cache(maxsize=1)(lambda path: sum(1 << found.start() for found in atom.finditer(path)))


def _remembered(step: Step) -> Step:
    """Position by position, so that nesting does not multiply the work."""

    @lru_cache(maxsize=1)
    def ends_in(path: str) -> dict[int, int]:
        return {}

    def follow(path: str, starts: int) -> int:
        known, ends = ends_in(path), 0
        for start in _each(starts):
            if start not in known:
                known[start] = step(path, start)
            ends |= known[start]
        return ends

    return follow


def _repeat(step: Step, least: int, most: int, path: str, starts: int) -> int:
    for _ in range(min(least, len(path) + 1)):  # more rounds than characters change nothing
        starts = starts and step(path, starts)
    ends, rounds = starts, least
    while starts and rounds < most:
        starts = step(path, starts) & ~ends
        ends, rounds = ends | starts, rounds + 1
    return ends


def _look_around(step: Step, behind: int, must_fit: bool, path: str, starts: int) -> int:
    return sum(start for start in _each(starts) if bool(step(path, start >> behind)) == must_fit)


def _each(positions: int) -> list[int]:
    return [1 << at for at in range(positions.bit_length()) if positions >> at & 1]
