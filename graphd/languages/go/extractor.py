"""The facts of one file."""

from graphd.facts.packed import PackedFacts
from graphd.languages.go.definitions import Extractor


def extract(source: bytes, dialect: str) -> PackedFacts:
    return Extractor(source).extract(is_library=bool(dialect))
