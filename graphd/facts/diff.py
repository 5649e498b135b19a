"""A diff, with the facts of each file's two sides."""

from dataclasses import dataclass
from typing import Literal

from graphd.facts.packed import PackedFacts

ChangeKind = Literal["added", "modified", "deleted", "renamed"]


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    kind: ChangeKind
    previous_path: str | None = None
    indexed: bool = True
    """Whether the graph holds this file, or held it before it went."""
    before: PackedFacts | None = None
    after: PackedFacts | None = None
    on_disk: bool = False
    """The newer side is the working tree, so its facts are the index's and `after` is unused."""
