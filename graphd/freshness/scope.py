"""Which lagging files can change an answer.

An answer is a function of what it read, so it can change only if one of those reads does. A file can
change a read in three ways: it was read itself, its coming or going alters a probe or a listing, or it
would now turn up under a name that was looked up. The last is decided from the file's bytes, which is
sound because a file enters the name index only under names that its bytes hold.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import msgspec


@dataclass(slots=True)
class Footprint:
    """What an answer read."""

    paths: set[str] = field(default_factory=set)
    """Files whose facts were read, or were asked for and absent."""
    probed: set[str] = field(default_factory=set)
    """Files and directories of which only existence mattered."""
    listed: set[str] = field(default_factory=set)
    walked: set[str] = field(default_factory=set)
    """Directories that were listed to any depth."""
    names: set[str] = field(default_factory=set)
    manifests: set[str] = field(default_factory=set)
    """File names that were searched for in every directory."""
    everything: bool = False


class PackedNames(Collection[str]):
    """A large file's names in one string. Data can hold millions that no other file has."""

    __slots__ = ("_text",)

    def __init__(self, names: Iterable[str]) -> None:
        self._text = " ".join(names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._text.split())

    def __len__(self) -> int:
        return self._text.count(" ") + bool(self._text)

    def __contains__(self, name: object) -> bool:
        return f" {name} " in f" {self._text} "


class Lag(msgspec.Struct, frozen=True, gc=False):
    """How a file on disk may differ from the index."""

    path: str
    names: Collection[str] | None
    """The names in its current bytes: empty when it is gone, None when they are not known."""
    comes_or_goes: bool
    """It is on disk and not in the index, or the other way round."""
    directories: tuple[str, ...] = ()
    """The directories that may come or go with it."""


def in_scope(footprint: Footprint, lag: Lag) -> bool:
    if footprint.everything or lag.names is None:
        return True
    return was_read(footprint, lag) or alters_layout(footprint, lag) or holds_a_name(footprint, lag)


def was_read(footprint: Footprint, lag: Lag) -> bool:
    return lag.path in footprint.paths


def holds_a_name(footprint: Footprint, lag: Lag) -> bool:
    return lag.names is not None and not footprint.names.isdisjoint(lag.names)


def alters_layout(footprint: Footprint, lag: Lag) -> bool:
    if not lag.comes_or_goes:
        return False
    directory, _, name = lag.path.rpartition("/")
    if lag.path in footprint.probed or not footprint.probed.isdisjoint(lag.directories):
        return True
    if directory in footprint.listed or name in footprint.manifests:
        return True
    return bool(footprint.walked) and any(not each or lag.path.startswith(f"{each}/") for each in footprint.walked)
