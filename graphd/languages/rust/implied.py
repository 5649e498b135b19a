"""Names that a file uses without spelling them."""

import re
from collections.abc import Iterable
from typing import Final

from graphd.facts.keys import IMPLIED

CONVERSIONS: Final = {"into": "from", "try_into": "try_from", "parse": "from_str", "to_string": "fmt"}
"""Methods of the standard library that do nothing but call one of the repository's."""
_IMPL_FOR_A_SLICE: Final = re.compile(rb"\bfor\s*(?:&\s*(?:'\w+\s*)?(?:mut\s*)?)*\[")


def implied_names(source: bytes) -> Iterable[str]:
    implied = [IMPLIED, *(method for word, method in CONVERSIONS.items() if word.encode() in source)]
    return [*implied, "Slice"] if _IMPL_FOR_A_SLICE.search(source) else implied
