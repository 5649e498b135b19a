"""The valid code that the grammar rejects."""

import re
from typing import Final

from graphd.languages.kit.repairs import Repair, as_a_plain_name

_QUALIFIED_RECORD: Final = rb"\b(?:\w+\.)+[A-Z]\w*(?=\()"


def _with_plain_names(pattern: re.Match[bytes]) -> bytes:
    return re.sub(_QUALIFIED_RECORD, as_a_plain_name, pattern[0])


REPAIRS: Final = (
    Repair(rb"(?<=\bcase )final\b"),
    # A record pattern's qualified name is parsed as one identifier, which the extractor splits.
    Repair(rb"\b(?:case|instanceof) [\w.<>?]+\([\w\s.,<>?\[\]()]{0,500}", _with_plain_names),
    # `this(...)` or `super(...)` after other statements is parsed as a method call, and known by its text.
    Repair(rb"(?<![.\w])(?:this|super)(?=\()", as_a_plain_name),
    # The platform's modules hold nothing of the repository's.
    Repair(rb"\bimport module (?:java|jdk|javafx)\.[\w.]+;"),
    Repair(rb"@(?:Nullable|NonNull)(?= *\.\.\.)"),
)
