"""Path patterns, matched one name at a time.

A pattern is a list of parts, one for each name. Matching keeps the set of *places* in that list that the names so far
can lead to; `**` is why there can be several. So no pattern can make matching slow, and a walk can tell that nothing
below a directory will match. Glob libraries compile a pattern to one regular expression, which gives neither.
"""

import fnmatch
import itertools
import math
import re
from collections.abc import Callable, Iterable
from glob import escape

MAX_PATTERN_LENGTH = 1024
MAX_ALTERNATIVES = 64

_REMEMBERED_DIRECTORIES = 64
_BRACES = re.compile(r"\{([^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]")


class Glob:
    """One pattern without braces. What matches a directory matches everything below it."""

    def __init__(self, pattern: str, *, floating: bool) -> None:
        self.negated = pattern.startswith("!")
        pattern = pattern.removeprefix("!")
        self._directories_only = pattern.endswith("/")
        self.parts = [part for part in pattern.split("/") if part not in ("", ".")]
        if floating and "/" not in pattern.rstrip("/") and self.parts:
            self.parts.insert(0, "**")
        self.prefix = list(itertools.takewhile(lambda part: not _WILDCARD.search(part), self.parts))
        """The leading names that hold no wildcard."""
        self._tests = [None if part == "**" else _name_test(part) for part in self.parts]
        """For each part, whether a name fits it. None stands for `**`."""
        self._end = len(self.parts)
        self._reached = {"": self._skipping_stars({0})}

    def matches(self, path: str) -> bool:
        directory, _, name = path.rpartition("/")
        places = self._places(directory)
        if self._end in places:
            return True
        return bool(places) and not self._directories_only and self._end in self._step(places, name)

    def covers(self, directory: str) -> bool:
        return self._end in self._places(directory)

    def may_match_under(self, directory: str) -> bool:
        return bool(self._places(directory))

    def _places(self, directory: str) -> frozenset[int]:
        """How far into the pattern the directory's names can lead."""
        if (places := self._reached.get(directory)) is None:
            places = self._reached[""]
            for name in directory.split("/"):
                if self._end not in places:
                    places = self._step(places, name)
            if len(self._reached) > _REMEMBERED_DIRECTORIES:
                self._reached = {"": self._reached[""]}
            self._reached[directory] = places
        return places

    def _step(self, places: frozenset[int], name: str) -> frozenset[int]:
        """The places after one more name."""
        following = set()
        for place in places:
            if (test := self._tests[place]) is None:
                following.add(place)
            elif test(name):
                following.add(place + 1)
        return self._skipping_stars(following)

    def _skipping_stars(self, places: set[int]) -> frozenset[int]:
        """`**` may match no name at all, so the place after it is reached too."""
        for place in range(self._end):
            if place in places and self._tests[place] is None:
                places.add(place + 1)
        return frozenset(places)


class Globs:
    """A list of patterns, of which the last to match decides. A `floating` one with no slash matches at any depth."""

    def __init__(self, patterns: Iterable[str], *, floating: bool) -> None:
        self.globs = [Glob(expanded, floating=floating) for pattern in patterns for expanded in expand(pattern)]

    def matches(self, path: str) -> bool:
        for glob in reversed(self.globs):
            if glob.matches(path):
                return not glob.negated
        return False

    def covers(self, directory: str) -> bool:
        """Whether every file below the directory is selected."""
        for glob in reversed(self.globs):
            if glob.negated and glob.may_match_under(directory):
                return False
            if glob.covers(directory):
                return True
        return False

    def may_match_under(self, directory: str) -> bool:
        for glob in reversed(self.globs):
            if glob.negated and glob.covers(directory):
                return False
            if not glob.negated and glob.may_match_under(directory):
                return True
        return False


def _name_test(part: str) -> Callable[[str], object]:
    part = part.replace("[^", "[!")  # fnmatch spells a negated class with "!" alone
    part = re.sub(r"\\(.)", lambda match: escape(match[1]), part)  # and it has no backslash
    return re.compile(fnmatch.translate(part)).match


def expand(pattern: str) -> list[str]:
    """The patterns that `*.{ts,tsx}` stands for. Raises ValueError for one that graphd will not use."""
    if not pattern.removeprefix("!").strip():
        raise ValueError("a pattern is empty")
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"a pattern is longer than {MAX_PATTERN_LENGTH} characters")
    choices = []
    for index, piece in enumerate(_BRACES.split(pattern)):
        is_in_braces = index % 2 == 1
        if not is_in_braces:
            choices.append([piece])
        elif "," in piece:
            choices.append(piece.split(","))
        else:  # braces without a comma are ordinary characters
            choices.append(["{" + piece + "}"])
    if math.prod(map(len, choices)) > MAX_ALTERNATIVES:
        raise ValueError(f"the braces in {pattern!r} give more than {MAX_ALTERNATIVES} patterns")
    alternatives = ["".join(pieces) for pieces in itertools.product(*choices)]
    if any(".." in alternative.removeprefix("!").split("/") for alternative in alternatives):
        raise ValueError(f"the pattern {pattern!r} leaves the root; write it from the root down, without `..`")
    return alternatives
