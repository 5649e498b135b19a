"""A path as code writes it."""

from enum import Enum, auto
from typing import NamedTuple


class Start(Enum):
    """Where a path starts."""

    HERE = auto()
    """In the folder of the file that writes it."""
    WORKING = auto()
    """It is opened as it stands, or joined to the project's own folder."""
    UNKNOWN = auto()
    """It is joined to a folder that the file does not spell, or handed to code that may join it."""
    CLASS = auto()
    """In the package of the class that asks, on the class path."""
    CLASS_PATH = auto()
    FIXTURES = auto()
    """In any folder of Django's fixtures."""
    IMPORT = auto()
    """It is a module's specifier."""


class Written(NamedTuple):
    start: Start
    path: str
    """With a star, it is a glob. `**` stands for any number of folders, or at the end for all below."""
    offset: int
    """Characters from the start of the file."""
    is_needed: bool = False
    """The code cannot be built or loaded without it."""
    is_loose: bool = False
    """It only stands in a list or the like, so it may be any text."""
    names: tuple[str, ...] = ()
    """What an import calls it."""
    is_embedded: bool = False
    """By `go:embed`."""
    skips_hidden: bool = False
    """Its `**` leaves out the names that start with a dot or an underscore."""
