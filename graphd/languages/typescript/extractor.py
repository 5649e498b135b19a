"""The facts of one file."""

from graphd.facts.packed import PackedFacts
from graphd.languages.typescript.modules import extract as read


def extract(source: bytes, dialect: str) -> PackedFacts:
    return read(source, dialect)
