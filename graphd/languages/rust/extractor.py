"""The facts of one file."""

from graphd.facts.packed import PackedFacts
from graphd.languages.rust.implied import implied_names
from graphd.languages.rust.items import Extractor


def extract(source: bytes, dialect: str) -> PackedFacts:
    return Extractor(source, is_library=bool(dialect)).extract(implied_names(source))
