"""What a manifest asks for from outside the repository."""

from typing import NamedTuple, TypeAlias

ImportPath: TypeAlias = tuple[str, ...]
"""The parts of a module's name, as `("google", "cloud", "storage")`."""


class Requirement(NamedTuple):
    name: str
    """As the manifest spells it."""
    wanted: str
    """The version, and all else that chooses what is installed."""
    section: str = ""
    other_name: str = ""
    """One more by which it can be asked for, such as its name in the registry."""
    is_own_copy: bool = False
    """The code under this manifest gets this version, whatever a manifest above asks for."""


class Requirements(NamedTuple):
    listed: list[Requirement]
    rest: object
    """All else that the manifest says. If it is equal in two versions, they differ only in what they list."""
