"""The names in a notebook, found without parsing it."""

import re

from graphd.facts.names import words
from graphd.languages.python.load_patterns import implied_names

_JSON_ESCAPE = re.compile(rb"\\(?:u([0-9a-fA-F]{4})|.)")


def escaped_names(piece: bytes) -> frozenset[str]:
    """All that it holds once JSON's escapes are read."""
    text = _JSON_ESCAPE.sub(lambda match: chr(int(match[1] or b"20", 16)).encode(errors="replace"), piece)
    return words(text).union(implied_names(text))
