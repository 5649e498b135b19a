"""Ways through a file's definitions, for layouts."""

from collections.abc import Iterator

from graphd.facts.language import Declared, Files


def top_level(files: Files, path: str) -> Iterator[Declared]:
    return (each for each in files.definitions(path) if each.parent is not None and each.parent.kind == "file")


def outwards(definition: Declared | None) -> Iterator[Declared]:
    """The definition itself, and then each one around it, up to the file."""
    while definition is not None:
        yield definition
        definition = definition.parent
