"""Which lagging files can change an answer.

An answer is a function of what it read, so it can change only if one of those reads does. A file can
change a read in three ways: it was read itself, its coming or going alters a probe or a listing, or it
would now turn up under a name that was looked up. The last is decided from the file's bytes, which is
sound because a file enters the name index only under names that its bytes hold.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, filterfalse
from typing import Final

import msgspec
from msgspec.structs import replace

from graphd.freshness.paths import directories_above, name_of, parent_of

MENTION: Final = "~"
"""In front of each name of a lagging file that is no code, so that a search for a use does not find it there."""
_FEW_WORDS: Final = 16


def as_mention(word: str) -> str:
    return MENTION + word


@dataclass(slots=True)
class Footprint:
    """What an answer read."""

    paths: set[str] = field(default_factory=set)
    """Files whose facts were read, or were asked for and absent."""
    probed: set[str] = field(default_factory=set)
    """Files and directories of which only existence mattered."""
    listed: set[str] = field(default_factory=set)
    """Directories whose own files were listed."""
    walked: set[str] = field(default_factory=set)
    """Directories that were listed to any depth."""
    searched: set[str] = field(default_factory=set)
    """Directories whose files that are no code were listed, to any depth."""
    names: set[str] = field(default_factory=set)
    """Names that were looked up in the index."""
    local_names: dict[str, set[str]] = field(default_factory=dict)
    """By directory, the names that were looked up among its own files alone."""
    marked_names: dict[str, set[str]] = field(default_factory=dict)
    """By a mark, the names that were looked up only among the files that hold the mark too."""
    mentioned: set[str] = field(default_factory=set)
    """Those of `names` that only a file that is no code can hold. Each starts with MENTION."""
    manifests: set[str] = field(default_factory=set)
    """File names that were searched for in every directory."""
    everything: bool = False
    """All the code."""
    is_unknown: bool = False
    """Any file at all may have been read."""


class PackedNames(Collection[str]):
    """A file's names in one string, as thousands of files can be pending at once."""

    __slots__ = ("_text",)

    def __init__(self, names: Iterable[str]) -> None:
        self._text = " ".join(names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._text.split())

    def __len__(self) -> int:
        return self._text.count(" ") + bool(self._text)

    def __contains__(self, name: object) -> bool:
        return f" {name} " in f" {self._text} "

    @property
    def are_mentions(self) -> bool:
        return self._text.startswith(MENTION)


class Lag(msgspec.Struct, frozen=True, gc=False):
    """How a file on disk may differ from the index."""

    path: str
    names: Collection[str] | None
    """The names in its current bytes: empty when it is gone, None when they are not known."""
    comes_or_goes: bool
    """It is on disk and not in the index, or the other way round."""
    directories: tuple[str, ...] = ()
    """The directories that may come or go with it."""
    is_text: bool = False
    """It is no code, so no layout sees it."""


def in_scope(footprint: Footprint, lag: Lag) -> bool:
    if lag.names is None or footprint.is_unknown or (footprint.everything and not lag.is_text):
        return True
    return was_read(footprint, lag) or alters_layout(footprint, lag) or holds_a_name(footprint, lag)


def clues_to(path: str, names: Iterable[str]) -> Iterator[str]:
    """A file on disk can change an answer only if one of these is among its footprint's `clues_in`."""
    if isinstance(names, PackedNames) and names.are_mentions:
        names = [MENTION]  # docs have more words than code, and an answer seeks few of them
    return chain(names, _as_places([path, name_of(path), *directories_above(path)]))


def clues_in(footprint: Footprint, is_directory: Callable[[str], bool]) -> Iterable[str] | None:
    """None if any file can change the answer."""
    if footprint.everything:
        return None
    # A probe that found a directory gives the same result however many files are added to it.
    probed = filterfalse(is_directory, footprint.probed)
    places = chain(footprint.paths, footprint.manifests, footprint.listed, footprint.walked, footprint.searched, probed)
    names = chain(footprint.names, *footprint.local_names.values(), *footprint.marked_names.values())
    return chain(names, [MENTION] if footprint.mentioned else [], _as_places(places))


def _as_places(paths: Iterable[str]) -> Iterator[str]:
    """A slash keeps paths apart from names: a top-level directory is often also a word that most files hold."""
    return ("/" + path for path in paths)


def worth_waiting_for(footprint: Footprint, lags: Iterable[Lag]) -> Iterator[Lag]:
    """Thin out files that are in scope: where many would only make the same probed directory exist, one is enough."""
    made: set[str] = set()
    for lag in lags:
        directories = footprint.probed.intersection(lag.directories)
        is_on_disk = bool(lag.names)
        makes_nothing_new = is_on_disk and bool(directories) and directories <= made
        if makes_nothing_new and not in_scope(footprint, replace(lag, directories=())):
            continue
        made |= directories
        yield lag


def was_read(footprint: Footprint, lag: Lag) -> bool:
    return lag.path in footprint.paths


def holds_a_name(footprint: Footprint, lag: Lag) -> bool:
    if lag.names is not None and lag.is_text and len(footprint.mentioned) <= _FEW_WORDS:
        return any(word in lag.names for word in footprint.mentioned)
    held = lag.names or ()
    local_names = footprint.local_names.get(parent_of(lag.path))
    marked = (names for mark, names in footprint.marked_names.items() if mark in held)
    return any(not sought.isdisjoint(held) for sought in (footprint.names, local_names, *marked) if sought)


def alters_layout(footprint: Footprint, lag: Lag) -> bool:
    if lag.is_text and footprint.searched and not footprint.searched.isdisjoint(directories_above(lag.path)):
        return True
    if not lag.comes_or_goes:
        return lag.is_text and name_of(lag.path) in footprint.manifests
    if lag.path in footprint.probed or not footprint.probed.isdisjoint(lag.directories):
        return True
    if parent_of(lag.path) in footprint.listed or name_of(lag.path) in footprint.manifests:
        return True
    return bool(footprint.walked) and not footprint.walked.isdisjoint(directories_above(lag.path))
