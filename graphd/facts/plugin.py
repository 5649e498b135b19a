"""What a framework adds to the understanding of a language. The language asks its plugins, and names none of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True, eq=False)
class Plugin:
    """Its code is named by strings, so that a worker loads no resolver and the daemon no parser."""

    language: str
    reading: str = ""
    """The module whose `READING` the language's extractor calls on."""
    semantics: str = ""
    """The module whose `ADDITIONS` join the language's semantics."""
    stubs: Mapping[str, Path] = field(default_factory=dict)
    """By the name of an outside module, the file that describes it. One file may serve several."""
    members: Mapping[str, str] = field(default_factory=dict)
    """By the name of a library's class, a pattern for all its members."""
    members_of_records: Mapping[str, str] = field(default_factory=dict)
    """The same, for a name so common that it means that class only where the heir is known to be a record."""
    implied_names: Callable[[bytes], Iterable[str]] | None = None
    """Names that `reading` may index a file under although it does not spell them."""


def stub_for(path: Path, modules: str) -> dict[str, Path]:
    """`modules` has their names, with spaces between. The file's name must differ from that of every other stub."""
    return dict.fromkeys(modules.split(), path)
