"""Ways through a file's definitions, for layouts."""

from collections.abc import Iterator

from graphd.facts.language import Declared, Files


def top_level(files: Files, path: str) -> Iterator[Declared]:
    definitions = files.definitions(path)
    return (symbol for symbol in definitions if symbol.parent is not None and symbol.parent.kind == "file")


def outwards(definition: Declared | None) -> Iterator[Declared]:
    """The definition itself, and then each one around it, up to the file."""
    while definition is not None:
        yield definition
        definition = definition.parent
