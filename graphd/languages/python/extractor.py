"""The facts of one file."""

from graphd.facts.packed import PackedFacts
from graphd.languages.python.definitions import Extractor


def extract(source: bytes, dialect: str) -> PackedFacts:
    return Extractor(source, is_stub=bool(dialect)).extract()
